"""Memory on the first GPU, through the CUDA driver and the primary context that the compiled code uses too."""

import ctypes
import functools
import os
import weakref
from typing import Any

from akc._errors import DeviceError

_OUT_OF_MEMORY = 2
_Word = ctypes.c_uint64


def _check(library: ctypes.CDLL, call: str, *arguments: Any) -> None:
    result = getattr(library, call)(*arguments)
    if result:
        name = ctypes.c_char_p()
        library.cuGetErrorName(result, ctypes.byref(name))
        cause = f"{call} failed with {name.value.decode() if name.value else result}"
        raise MemoryError(cause) if result == _OUT_OF_MEMORY else DeviceError(f"the GPU cannot be used: {cause}")


@functools.cache
def _open() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise DeviceError(f"the GPU cannot be used: {error}") from None
    device, context = ctypes.c_int(), ctypes.c_void_p()
    _check(library, "cuInit", 0)
    _check(library, "cuDeviceGet", ctypes.byref(device), 0)
    _check(library, "cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    return library, context


@functools.cache
def _has_gpu() -> bool:
    try:
        _open()
    except DeviceError:
        return False
    return True


def holds_device_arrays() -> bool:
    """Whether new device arrays go on the GPU."""
    wanted = os.environ.get("AKC_DEVICE")
    return wanted == "gpu" or (wanted != "cpu" and _has_gpu())


def _call(call: str, *arguments: Any) -> None:
    library, context = _open()
    _check(library, "cuCtxPushCurrent_v2", context)
    try:
        _check(library, call, *arguments)
    finally:
        library.cuCtxPopCurrent_v2(ctypes.byref(ctypes.c_void_p()))


def synchronize() -> None:
    _call("cuCtxSynchronize")


def _free(address: int, process: int) -> None:
    if process == os.getpid():
        _call("cuMemFree_v2", _Word(address))


class Allocation:
    def __init__(self, size: int) -> None:
        address = _Word()
        _call("cuMemAlloc_v2", ctypes.byref(address), _Word(max(size, 1)))
        self.address = address.value
        weakref.finalize(self, _free, self.address, os.getpid()).atexit = False


def upload(target: int, source: int, size: int) -> None:
    _call("cuMemcpyHtoD_v2", _Word(target), _Word(source), _Word(size))


def download(target: int, source: int, size: int) -> None:
    _call("cuMemcpyDtoH_v2", _Word(target), _Word(source), _Word(size))


def copy(target: int, source: int, size: int) -> None:
    _call("cuMemcpyDtoD_v2", _Word(target), _Word(source), _Word(size))
    synchronize()
