"""Data types and their limits."""

import _akc
from _akc import describe, dtype_kind, dtype_name, dtype_of, dtype_size, float32, float64, kind_of, make, refuse

_ALL = (
    _akc.bool_,
    _akc.int8,
    _akc.int16,
    _akc.int32,
    _akc.int64,
    _akc.uint8,
    _akc.uint16,
    _akc.uint32,
    _akc.uint64,
    float32,
    float64,
    _akc.complex64,
    _akc.complex128,
)


def dtype(spec):
    if spec is None:
        return float64
    if kind_of(spec) == "dtype":
        return dtype_of(spec)
    if kind_of(spec) == "str":
        for known in (*_ALL, float, int, complex):
            if spec in (known.__name__, f"{dtype_kind(known)}{dtype_size(known)}"):
                return dtype_of(known)
    refuse(TypeError, f"{describe(spec)} is not a data type that akc supports", "use a type such as np.float64")


class number:
    def includes(value):
        return kind_of(value) == "number" and not _akc.is_weak(value) and dtype_kind(value) != "b"


class integer:
    def includes(value):
        return number.includes(value) and dtype_kind(value) in "iu"


class floating:
    def includes(value):
        return number.includes(value) and dtype_kind(value) == "f"


class finfo:
    bits: int
    eps: float
    max: float
    min: float
    tiny: float

    def __new__(cls, of):
        if dtype_kind(of) not in "fc":
            refuse(ValueError, f"data type {dtype_name(of)} is not inexact")
        if dtype_name(of) in ("float32", "complex64"):
            return make(
                cls,
                32,
                float32(2.0**-23),
                float32(3.4028234663852886e38),
                float32(-3.4028234663852886e38),
                float32(2.0**-126),
            )
        return make(
            cls,
            64,
            float64(2.0**-52),
            float64(1.7976931348623157e308),
            float64(-1.7976931348623157e308),
            float64(2.2250738585072014e-308),
        )


class iinfo:
    bits: int
    min: int
    max: int

    def __new__(cls, of):
        if dtype_kind(of) not in "iu":
            refuse(ValueError, f"data type {dtype_name(of)} is not an integer type")
        bits = 8 * dtype_size(of)
        if dtype_kind(of) == "u":
            return make(cls, bits, 0, _akc.python_scalar(~dtype_of(of)(0)))
        return make(cls, bits, -1 << bits - 1, ~(-1 << bits - 1))


class errstate:
    """akc gives no floating-point warnings, so there are none to silence."""

    def __new__(cls, *, all=None, divide=None, over=None, under=None, invalid=None):
        if "raise" in (all, divide, over, under, invalid):
            refuse(None, "raising on floating-point errors is not supported", "test the result with np.isfinite")
        return make(cls)

    def __enter__(self):
        pass

    def __exit__(self):
        pass
