"""Where a thread is in its launch."""

import _akc
from _akc import int32, int64, refuse, thread_register, uint32

__all__ = ("blockDim", "blockIdx", "grid", "gridDim", "gridsize", "laneid", "lanemask_lt", "threadIdx", "warpsize")

warpsize = 32


class _Dim3:
    first_register: int

    def _axis(self, axis):
        return thread_register(self.first_register + axis)

    @property
    def x(self):
        return int32(self._axis(0))

    @property
    def y(self):
        return int32(self._axis(1))

    @property
    def z(self):
        return int32(self._axis(2))


threadIdx = _Dim3(0)
blockIdx = _Dim3(3)
blockDim = _Dim3(6)
gridDim = _Dim3(9)


def _per_axis(ndim, function):
    if not _akc.is_constant(ndim) or ndim not in (1, 2, 3):
        refuse(ValueError, "the number of dimensions must be the constant 1, 2 or 3")
    return int64(function(0)) if ndim == 1 else tuple(int64(function(axis)) for axis in _akc.unrolled(ndim))


def grid(ndim):
    return _per_axis(ndim, lambda axis: blockIdx._axis(axis) * blockDim._axis(axis) + threadIdx._axis(axis))


def gridsize(ndim):
    return _per_axis(ndim, lambda axis: gridDim._axis(axis) * blockDim._axis(axis))


def _lane():
    row = threadIdx._axis(2) * blockDim._axis(1) + threadIdx._axis(1)
    return (row * blockDim._axis(0) + threadIdx._axis(0)) & 31


@property
def laneid():
    return int32(_lane())


def lanemask_lt():
    return uint32((1 << _lane()) - 1)
