"""numba.cuda: kernels, device arrays, streams and events."""

from typing import Any as _Any

from akc._left_out import missing as _missing
from akc.cuda import cudadrv, devicearray, random
from akc.cuda._arrays import (
    as_cuda_array,
    device_array,
    device_array_like,
    from_cuda_array_interface,
    is_cuda_array,
    managed_array,
    mapped,
    mapped_array,
    mapped_array_like,
    pinned,
    pinned_array,
    pinned_array_like,
    to_device,
)
from akc.cuda._devices import (
    CudaSupportError,
    close,
    current_context,
    defer_cleanup,
    detect,
    get_current_device,
    gpus,
    is_available,
    list_devices,
    profile_start,
    profile_stop,
    profiling,
    select_device,
)
from akc.cuda._kernels import InKernel as _InKernel
from akc.cuda._kernels import Reduce, jit, reduce
from akc.cuda._streams import (
    default_stream,
    event,
    event_elapsed_time,
    external_stream,
    legacy_default_stream,
    per_thread_default_stream,
    stream,
    synchronize,
)

__all__ = [
    "CudaSupportError",
    "Reduce",
    "as_cuda_array",
    "close",
    "cudadrv",
    "current_context",
    "default_stream",
    "defer_cleanup",
    "detect",
    "device_array",
    "device_array_like",
    "devicearray",
    "event",
    "event_elapsed_time",
    "external_stream",
    "from_cuda_array_interface",
    "get_current_device",
    "gpus",
    "is_available",
    "is_cuda_array",
    "jit",
    "legacy_default_stream",
    "list_devices",
    "managed_array",
    "mapped",
    "mapped_array",
    "mapped_array_like",
    "per_thread_default_stream",
    "pinned",
    "pinned_array",
    "pinned_array_like",
    "profile_start",
    "profile_stop",
    "profiling",
    "random",
    "reduce",
    "select_device",
    "stream",
    "synchronize",
    "to_device",
]

_IN_KERNELS = (
    "activemask all_sync any_sync atomic ballot_sync blockDim blockIdx brev cbrt cg clz const eq_sync ffs fma grid "
    "gridDim gridsize laneid lanemask_lt local match_all_sync match_any_sync nanosleep popc selp shared "
    "shfl_down_sync shfl_sync shfl_up_sync shfl_xor_sync syncthreads syncthreads_and syncthreads_count "
    "syncthreads_or syncwarp threadIdx threadfence threadfence_block threadfence_system warpsize "
).split()


def __getattr__(name: str) -> _Any:
    if name not in _IN_KERNELS:
        raise _missing("numba.cuda", name)
    return globals().setdefault(name, _InKernel("numba.cuda", name))
