"""Explicit signatures: reading them, choosing among them, and converting values to them."""

from _akc import (
    cast,
    describe,
    dtype_kind,
    dtype_of,
    evaluate,
    is_list_display,
    kind_of,
    plain_tuple,
    promote_types,
    refuse,
)


class Signature:
    result: object  # None if it is left to be inferred
    parameters: tuple


class _Type:
    def __call__(self, *parameters):
        return Signature(self, parameters)


class ArrayType(_Type):
    dtype: object
    ndim: int
    is_contiguous: bool


class TupleType(_Type):
    parts: tuple


class Void(_Type):
    pass


void = Void()


def array_type(dtype, axes):
    axes = axes if kind_of(axes) == "tuple" else (axes,)
    return ArrayType(dtype_of(dtype), len(axes), axes[-1].step is not None)


def Array(dtype, ndim, layout, readonly=False, aligned=True):
    return ArrayType(dtype, ndim, layout == "C")


def Tuple(parts):
    return TupleType(plain_tuple(parts))


def UniTuple(dtype, count):
    return TupleType((dtype,) * count)


def _parse_one(signature):
    if kind_of(signature) == "str":
        signature = evaluate(signature, "numba.types")
    if kind_of(signature) == "Signature":
        return signature
    if kind_of(signature) != "tuple":
        refuse(TypeError, f"{describe(signature)} is not a signature", 'write one as "float64(float64[:], int64)"')
    return Signature(None, signature)


def parse(signatures):
    if signatures is None:
        return None
    is_several = kind_of(signatures) == "tuple" and is_list_display(signatures)
    return tuple(_parse_one(one) for one in (signatures if is_several else (signatures,)))


_IMPOSSIBLE = 1 << 20


def _distance(value, wanted):
    """Numba prefers an exact match, then a safe conversion, then an unsafe one."""
    if kind_of(wanted) == "ArrayType":
        fits = kind_of(value) == "array" and value.ndim == wanted.ndim and value.dtype == wanted.dtype
        return 0 if fits else _IMPOSSIBLE
    if kind_of(wanted) == "TupleType":
        fits = kind_of(value) == "tuple" and len(value) == len(wanted.parts)
        return _total_distance(value, wanted.parts) if fits else _IMPOSSIBLE
    if kind_of(wanted) == "Void":
        return 0 if value is None else _IMPOSSIBLE
    if kind_of(value) != "number" or (dtype_kind(value) == "c" and dtype_kind(wanted) != "c"):
        return _IMPOSSIBLE
    return 0 if dtype_of(value) == wanted else 1 if promote_types(value, wanted) == wanted else 1 << 10


def _total_distance(values, types):
    total = 0 if len(values) == len(types) else _IMPOSSIBLE
    for value, wanted in zip(values, types):
        total += _distance(value, wanted)
    return total


def _convert(value, wanted):
    if kind_of(wanted) == "TupleType":
        return tuple(_convert(part, part_type) for part, part_type in zip(value, wanted.parts))
    return cast(value, wanted) if kind_of(wanted) == "dtype" else value


def match(name, signatures, args):
    """The arguments converted to the nearest signature, and its result type."""
    best, least = None, _IMPOSSIBLE
    for signature in signatures:
        distance = _total_distance(args, signature.parameters)
        if distance < least:
            best, least = signature, distance
    if best is None:
        given = ", ".join(tuple(describe(value) for value in args))
        refuse(TypeError, f"no signature of {name}() takes {given}", "convert the arguments, or remove the signature")
    return _convert(args, TupleType(best.parameters)), best.result


def convert_result(value, wanted):
    if _distance(value, wanted) >= _IMPOSSIBLE:
        refuse(TypeError, f"this function returns {describe(value)}, which is not what its signature says")
    return _convert(value, wanted)
