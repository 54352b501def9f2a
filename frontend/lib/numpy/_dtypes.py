"""Data types, their families and their limits."""

import _akc
from _akc import (
    cast,
    describe,
    dtype_kind,
    dtype_name,
    dtype_of,
    dtype_size,
    float32,
    float64,
    is_weak,
    kind_of,
    make,
    refuse,
)

__all__ = (
    "complexfloating",
    "dtype",
    "errstate",
    "finfo",
    "floating",
    "iinfo",
    "integer",
    "isscalar",
    "issubdtype",
    "number",
    "promote_types",
    "result_type",
    "seterr",
)

# Each type with its spellings, besides its name and its kind and size ("f8").
_SPELLINGS = (
    (_akc.bool_, "? bool_"),
    (_akc.int8, "b byte"),
    (_akc.int16, "h short"),
    (_akc.int32, "i intc"),
    (_akc.int64, "l q int intp"),
    (_akc.uint8, "B ubyte"),
    (_akc.uint16, "H ushort"),
    (_akc.uint32, "I uintc"),
    (_akc.uint64, "L Q uint uintp"),
    (float32, "f single"),
    (float64, "d float double"),
    (_akc.complex64, "F"),
    (_akc.complex128, "D complex"),
)


def dtype(spec):
    if spec is None:
        return float64
    if kind_of(spec) == "dtype":
        return dtype_of(spec)
    return _named(spec)


def _named(spec):
    hint = "use a boolean, integer, float or complex type, such as np.float64"
    if kind_of(spec) != "str" or not _akc.is_constant(spec):
        refuse(TypeError, f"{describe(spec)} is not a data type that akc supports", hint)
    for known, others in _SPELLINGS:
        code = f"{dtype_kind(known)}{dtype_size(known)}"
        if f" {spec} " in f" {dtype_name(known)} {code} <{code} {others} ":
            return known
    refuse(TypeError, f"'{spec}' is not a data type that akc supports", hint)


def require_fits(x, dtype):
    """NumPy will not wrap one of Python's integers, though Numba will.

    Any of them may go in a uint64, since one such as 2**64 - 1 has already wrapped to a negative number.
    """
    if is_weak(x) and dtype_kind(x) in "iu" and dtype_kind(dtype) in "iu" and _akc.caller_is_strict():
        if dtype != _akc.uint64 and cast(x, dtype) != x:
            raise OverflowError(f"Python integer {x} out of bounds for {dtype}")


def _is_scalar_of(value, kinds):
    return kind_of(value) == "number" and not is_weak(value) and dtype_kind(value) in kinds


class number:
    kinds = "iufc"

    def includes(value):
        return _is_scalar_of(value, number.kinds)


class integer:
    kinds = "iu"

    def includes(value):
        return _is_scalar_of(value, integer.kinds)


class floating:
    kinds = "f"

    def includes(value):
        return _is_scalar_of(value, floating.kinds)


class complexfloating:
    kinds = "c"

    def includes(value):
        return _is_scalar_of(value, complexfloating.kinds)


def issubdtype(arg1, arg2):
    return dtype_kind(dtype(arg1)) in arg2.kinds if kind_of(arg2) == "class" else dtype(arg1) == dtype(arg2)


def promote_types(type1, type2):
    return _akc.promote_types(dtype(type1), dtype(type2))


def result_type(first, *others):
    common = first if kind_of(first) in ("number", "array") else dtype(first)
    for other in others:
        common = _akc.promote_elements(common, other if kind_of(other) in ("number", "array") else dtype(other))
    return dtype_of(common)


def isscalar(element):
    return kind_of(element) in ("number", "str")


class finfo:
    bits: int
    precision: int
    eps: float
    max: float
    tiny: float

    def __new__(cls, of):
        of = dtype_of(of) if kind_of(of) == "number" else dtype(of)
        if dtype_kind(of) not in "fc":
            refuse(ValueError, f"data type {of} is not inexact")
        if of in (float32, _akc.complex64):
            return make(cls, 32, 6, float32(2.0**-23), float32(3.4028234663852886e38), float32(2.0**-126))
        return make(cls, 64, 15, float64(2.0**-52), float64(1.7976931348623157e308), float64(2.0**-1022))

    @property
    def min(self):
        return -self.max

    @property
    def smallest_normal(self):
        return self.tiny

    @property
    def smallest_subnormal(self):
        return self.tiny * self.eps


class iinfo:
    bits: int
    min: int
    max: int

    def __new__(cls, of):
        of = dtype_of(of) if kind_of(of) == "number" else dtype(of)
        if dtype_kind(of) not in "iu":
            refuse(ValueError, f"data type {of} is not an integer type")
        bits = 8 * dtype_size(of)
        if dtype_kind(of) == "u":
            return make(cls, bits, 0, _akc.python_scalar(~of(0)))
        return make(cls, bits, -1 << bits - 1, ~(-1 << bits - 1))


def seterr(all=None, divide=None, over=None, under=None, invalid=None):
    """akc gives no floating-point warnings, so there are none to silence."""
    if "raise" in (all, divide, over, under, invalid):
        refuse(None, "raising on floating-point errors is not supported", "test the result with np.isfinite")


class errstate:
    def __new__(cls, *, all=None, divide=None, over=None, under=None, invalid=None):
        seterr(all, divide, over, under, invalid)
        return make(cls)

    def __enter__(self):
        pass

    def __exit__(self):
        pass
