"""hash(). Numbers and tuples get CPython's values, which decide the order of a set."""

import _akc
from _akc import cast, describe, dtype_kind, has_member, kind_of, python_int, refuse, select, uint64

_MODULUS = (1 << 61) - 1
_OF_NONE = 0xFCA86420
_OF_INFINITY = 314159
_IMAGINARY_FACTOR = 1000003


def _signed(magnitude, is_negative):
    value = cast(magnitude, python_int)
    return select(is_negative, select(value == 1, -2, -value), value)


def _of_integer(x):
    if dtype_kind(x) != "i":
        return cast(cast(x, uint64) % uint64(_MODULUS), python_int)
    x = cast(x, python_int)
    return _signed(cast(select(x < 0, -x, x), uint64) % uint64(_MODULUS), x < 0)


@_akc.primitive
def _of_float(x):
    """Modulo 2**61 - 1, a power of two is a rotation."""
    bits = _akc.bitcast(x, _akc.int64)
    exponent, fraction = bits >> 52 & 0x7FF, bits & (1 << 52) - 1
    if exponent == 0x7FF:
        return select(fraction == 0, _signed(_OF_INFINITY, x < 0), 0)
    mantissa, shift = select(exponent > 0, fraction | 1 << 52, fraction), (max(exponent, 1) - 1075) % 61
    return _signed(mantissa << shift & _MODULUS | mantissa >> 61 - shift, x < 0)


def _of_sequence(items):
    first, second, fifth = uint64(11400714785074694791), uint64(14029467366897019727), uint64(2870177450012600261)
    total = fifth
    for item in items:
        total += cast(hash(item), uint64) * second
        total = (total << uint64(31) | total >> uint64(33)) * first
    total = cast(total + (cast(len(items), uint64) ^ fifth ^ uint64(3527539)), python_int)
    return select(total == -1, 1546275796, total)


def _of_anything(value):
    if value is None:
        return _OF_NONE
    kind = kind_of(value)
    if kind == "number" and dtype_kind(value) == "c":
        return hash(value.real) + _IMAGINARY_FACTOR * hash(value.imag)
    if kind == "number":
        return _of_float(cast(value, _akc.float64)) if dtype_kind(value) == "f" else _of_integer(value)
    if kind == "str":
        return _akc.runtime("string_hash", value)
    if kind == "LongTuple" or (kind == "tuple" and not _akc.is_list_display(value)):
        return _of_sequence(value)
    if has_member(value, "__hash__"):
        return value.__hash__()
    if kind not in ("object", "class", "dtype", "function"):
        refuse(TypeError, f"{describe(value)} is unhashable, so it cannot be a key or be in a set", "make it a tuple")
    return 0


def hash(value, /):
    """Never -1."""
    code = cast(_of_anything(value), python_int)
    return select(code == -1, -2, code)
