"""Explicit signatures: reading them, choosing among them, and converting values to them.

A type is a dtype or one of the records here. Its distance from a value says how poorly the value fits it.
"""

from _akc import (
    cast,
    describe,
    dtype_kind,
    dtype_of,
    evaluate,
    is_contiguous,
    is_list_display,
    is_weak,
    kind_of,
    list_constants,
    plain_tuple,
    promote_types,
    refuse,
)

# Numba prefers an exact match, then a safe conversion, then an unsafe one.
_SAFE = 1
_UNSAFE = 1 << 10
_IMPOSSIBLE = 1 << 20


class Signature:
    result: object  # None if it is left to be inferred
    parameters: tuple


class _Type:
    def __call__(self, *parameters):
        return Signature(self, parameters)

    def distance(self, value):
        return 0 if self.admits(value) else _IMPOSSIBLE

    def convert(self, value):
        return value


class ArrayType(_Type):
    dtype: object
    ndim: int
    is_contiguous: bool

    def admits(self, value):
        return kind_of(value) == "array" and value.ndim == self.ndim and value.dtype == self.dtype


class TupleType(_Type):
    parts: tuple

    def distance(self, value):
        if kind_of(value) != "tuple" or len(value) != len(self.parts):
            return _IMPOSSIBLE
        total = 0
        for part, wanted in zip(value, self.parts):
            total += _distance(part, wanted)
        return total

    def convert(self, value):
        return tuple(_convert(part, wanted) for part, wanted in zip(value, self.parts))


class ListType(_Type):
    item_type: object

    def admits(self, value):
        return kind_of(value) == "list"


class DictType(_Type):
    key_type: object
    value_type: object

    def admits(self, value):
        return isinstance(value, dict)


class Optional(_Type):
    type: object

    def distance(self, value):
        return 0 if value is None else _distance(value, self.type)

    def convert(self, value):
        return None if value is None else _convert(value, self.type)


class Text(_Type):
    def admits(self, value):
        return kind_of(value) == "str"


class Void(_Type):
    def admits(self, value):
        return value is None


void = Void()
unicode_type = Text()


def array_type(dtype, axes):
    axes = axes if kind_of(axes) == "tuple" else (axes,)
    if any(kind_of(axis) != "slice" for axis in axes):
        refuse(TypeError, "an array type has a `:` for each axis", "write it as float64[:, :] or float64[:, ::1]")
    return ArrayType(dtype_of(dtype), len(axes), axes[-1].step is not None)


def Array(dtype, ndim, layout, readonly=False, aligned=True):
    return ArrayType(dtype, ndim, layout == "C")


def Tuple(types):
    return TupleType(plain_tuple(types))


def UniTuple(dtype, count):
    return TupleType((dtype,) * count)


def List(dtype, reflected=False):
    return ListType(dtype)


def typeof(val):
    if kind_of(val) == "number":
        return dtype_of(val)
    if kind_of(val) == "array":
        return ArrayType(val.dtype, val.ndim, is_contiguous(val))
    if kind_of(val) == "list" or (kind_of(val) == "tuple" and is_list_display(val)):
        return ListType(typeof(val[0]))
    if kind_of(val) == "tuple":
        return TupleType(tuple(typeof(part) for part in val))
    if val is not None and kind_of(val) != "str":
        refuse(None, f"typeof() of {describe(val)} is not supported", "leave the signature out")
    return void if val is None else unicode_type


def _parse_one(signature):
    if kind_of(signature) == "str":
        signature = evaluate(signature, "numba.types")
    if kind_of(signature) == "Signature":
        return signature
    if kind_of(signature) == "number" and not is_weak(signature):
        return Signature(dtype_of(signature), ())  # float64() has been taken for a cast
    if kind_of(signature) != "tuple":
        refuse(TypeError, f"{describe(signature)} is not a signature", 'write one as "float64(float64[:], int64)"')
    return Signature(None, signature)


def _known_items(signatures):
    items = list_constants(signatures)
    if any(one is None for one in items):
        refuse(None, "this list of signatures is not known at compile time", "write the list in the decorator")
    if len(items) != len(signatures):
        raise TypeError("this list of signatures is not known at compile time; write it in the decorator")
    return items


def parse(signatures):
    if signatures is None:
        return None
    if kind_of(signatures) == "list":
        return tuple(_parse_one(one) for one in _known_items(signatures))
    is_several = kind_of(signatures) == "tuple" and (
        is_list_display(signatures) or any(kind_of(one) in ("str", "Signature") for one in signatures)
    )
    return tuple(_parse_one(one) for one in (signatures if is_several else (signatures,)))


def _distance(value, wanted):
    if kind_of(wanted) != "dtype":
        return wanted.distance(value)
    if kind_of(value) != "number" or (dtype_kind(value) == "c" and dtype_kind(wanted) != "c"):
        return _IMPOSSIBLE
    return 0 if dtype_of(value) == wanted else _SAFE if promote_types(value, wanted) == wanted else _UNSAFE


def _convert(value, wanted):
    return cast(value, wanted) if kind_of(wanted) == "dtype" else wanted.convert(value)


def match(name, signatures, args):
    """The arguments converted to the nearest signature, and its result type."""
    best, least = None, _IMPOSSIBLE
    for signature in signatures:
        distance = TupleType(signature.parameters).distance(args)
        if distance < least:
            best, least = signature, distance
    if best is None:
        given = ", ".join(tuple(describe(value) for value in args))
        refuse(TypeError, f"no signature of {name}() takes {given}", "convert the arguments, or remove the signature")
    return TupleType(best.parameters).convert(args), best.result


def convert_result(value, wanted):
    if _distance(value, wanted) >= _IMPOSSIBLE:
        refuse(TypeError, f"this function returns {describe(value)}, which is not what its signature says")
    return _convert(value, wanted)
