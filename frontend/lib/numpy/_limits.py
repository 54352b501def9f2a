"""The limits of the numeric types."""

import _akc
from _akc import cast, dtype_kind, dtype_of, dtype_size, kind_of, make, refuse

from numpy._dtypes import dtype as as_dtype

__all__ = ("finfo", "iinfo")


def _type_of(x):
    return dtype_of(x) if kind_of(x) == "number" else as_dtype(x)


class finfo:
    dtype: object
    bits: int
    nmant: int
    nexp: int
    precision: int

    def __new__(cls, dtype):
        dtype = _type_of(dtype)
        if dtype_kind(dtype) not in "fc":
            refuse(ValueError, f"data type {dtype} is not inexact")
        real = dtype_of(_akc.real_part(dtype(0)))
        size = dtype_size(real)
        return make(cls, real, 8 * size, *((10, 5, 3) if size == 2 else (23, 8, 6) if size == 4 else (52, 11, 15)))

    def __repr__(self):
        largest = f"{self.max:.5e}" if self.bits == 16 else str(self.max)
        return f"finfo(resolution={self.resolution!s}, min=-{largest}, max={largest}, dtype={self.dtype})"

    def _from_bits(self, bits):
        word = _akc.uint16 if self.bits == 16 else _akc.uint32 if self.bits == 32 else _akc.uint64
        return _akc.bitcast(cast(bits, word), self.dtype)

    def _power_of_two(self, exponent):
        return self._from_bits(exponent + self.maxexp - 1 << self.nmant)

    @property
    def iexp(self):
        return self.nexp

    @property
    def maxexp(self):
        return 1 << self.nexp - 1

    @property
    def minexp(self):
        return 2 - self.maxexp

    @property
    def machep(self):
        return -self.nmant

    @property
    def negep(self):
        return -self.nmant - 1

    @property
    def eps(self):
        return self._power_of_two(self.machep)

    @property
    def epsneg(self):
        return self._power_of_two(self.negep)

    @property
    def max(self):
        return self._from_bits((2 * self.maxexp - 1 << self.nmant) - 1)

    @property
    def min(self):
        return -self.max

    @property
    def smallest_normal(self):
        return self._power_of_two(self.minexp)

    tiny = smallest_normal

    @property
    def smallest_subnormal(self):
        return self._from_bits(1)

    @property
    def resolution(self):
        return cast(1e-3 if self.bits == 16 else 1e-6 if self.bits == 32 else 1e-15, self.dtype)


class iinfo:
    dtype: object
    bits: int
    min: int
    max: int

    def __new__(cls, int_type):
        dtype = _type_of(int_type)
        if dtype_kind(dtype) not in "iu":
            refuse(ValueError, f"data type {dtype} is not an integer type")
        bits = 8 * dtype_size(dtype)
        if dtype_kind(dtype) == "u":
            return make(cls, dtype, bits, 0, _akc.python_scalar(~dtype(0)))
        return make(cls, dtype, bits, -1 << bits - 1, ~(-1 << bits - 1))

    def __repr__(self):
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype})"

    @property
    def kind(self):
        return dtype_kind(self.dtype)
