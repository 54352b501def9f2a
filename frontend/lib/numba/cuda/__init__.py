"""numba.cuda: kernels, their threads, and device arrays."""

import _akc
from _akc import int32, int64, kind_of, refuse, select, thread_register

from numba._left_out import cuda_advice as _advice
from numba._signatures import parse as _parse
from numba.cuda._device import (
    close,
    default_stream,
    detect,
    event,
    event_elapsed_time,
    get_current_device,
    is_available,
    pinned,
    stream,
    synchronize,
)
from numba.cuda._memory import (
    device_array,
    device_array_like,
    is_cuda_array,
    managed_array,
    mapped_array,
    pinned_array,
    pinned_array_like,
    to_device,
)

warpsize = 32


def jit(
    func_or_sig=None,
    device=False,
    inline=False,
    *,
    fastmath=False,
    cache=False,
    debug=False,
    opt=True,
    lineinfo=False,
    max_registers=None,
    launch_bounds=None,
    forceinline=False,
    boundscheck=None,
):
    def decorate(function, signatures=None):
        function = _akc.set_kernel(_akc.set_jit(function), not device)
        function = _akc.set_unchecked(_akc.set_fast_math(function, fastmath), boundscheck is False)
        return _akc.set_signatures(function, signatures)

    if kind_of(func_or_sig) == "function":
        return decorate(func_or_sig)
    signatures = _parse(func_or_sig)
    return lambda function: decorate(function, signatures)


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


def selp(a, b, c):
    return select(a, b, c)


def fma(a, b, c):
    return _akc.fma(a, b, c) if _akc.dtype_kind(a * b + c) == "f" else a * b + c
