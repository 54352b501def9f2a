"""Arrays in the GPU's memory, and the two protocols that exchange them.

Each is described by a NumPy array whose address is the GPU's. NumPy then does the arithmetic of views, and the
bookkeeping of DLPack, but nothing may read or write such an array's elements.
"""

import ctypes
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from akc import _driver

Array = np.ndarray[Any, Any]
DLPACK_CPU, DLPACK_CUDA, _DLPACK_MANAGED = 1, 2, 13

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class OnGpu(Array):
    def __repr__(self) -> str:
        return f"<{self.dtype} array of shape {self.shape} on the GPU>"

    __str__ = __repr__


class _Described:
    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self.__array_interface__ = interface
        self.owner = owner


def _describe(address: int, shape: Any, strides: Any, typestr: str, is_read_only: bool, owner: object) -> Array:
    any_address = 256  # NumPy takes a null one, which an empty array may have, for none
    interface = {"version": 3, "shape": tuple(shape), "strides": strides and tuple(strides), "typestr": typestr}
    return np.asarray(_Described({**interface, "data": (address or any_address, is_read_only)}, owner))


def allocate(shape: tuple[int, ...], dtype: np.dtype[Any], by_columns: bool) -> Array:
    size = np.broadcast_to(np.zeros((), dtype), shape).nbytes
    memory = _driver.Allocation(size)
    rows = _describe(memory.address, shape[::-1] if by_columns else shape, None, dtype.str, False, memory).view(OnGpu)
    return rows.T if by_columns else rows


# ---- Copies


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _is_dense(array: Array) -> bool:
    return array.flags.c_contiguous or array.flags.f_contiguous


def _are_laid_out_alike(one: Array, other: Array) -> bool:
    are_dense = (one.flags.c_contiguous and other.flags.c_contiguous) or (
        one.flags.f_contiguous and other.flags.f_contiguous
    )
    return are_dense and one.shape == other.shape and one.dtype == other.dtype


def _mirror(array: Array, is_filled: bool) -> tuple[Array, Array, int]:
    """Room on the host for all the bytes that it spans; the same view of those; and the address of the first."""
    low, high = byte_bounds(array)
    span = np.empty(high - low, np.uint8)
    if is_filled:
        _driver.download(_address(span), low, span.size)
    return span, np.ndarray(array.shape, array.dtype, span, _address(array) - low, array.strides), low


def _overlap(one: Array, other: Array) -> bool:
    return byte_bounds(one)[0] < byte_bounds(other)[1] and byte_bounds(other)[0] < byte_bounds(one)[1]


def assign(target: Array, source: Any) -> None:
    """`target[...] = source`, where either side may be on the GPU."""
    if not target.flags.writeable:
        raise ValueError("assignment destination is read-only")
    to_gpu, from_gpu = isinstance(target, OnGpu), isinstance(source, OnGpu)
    if not target.size:
        return
    is_direct = (to_gpu or from_gpu) and isinstance(source, np.ndarray) and _are_laid_out_alike(target, source)
    if is_direct and not (to_gpu and from_gpu and _overlap(target, source)):
        move = _driver.copy if to_gpu and from_gpu else _driver.upload if to_gpu else _driver.download
        move(_address(target), _address(source), target.nbytes)
        return
    if from_gpu:
        source = _mirror(source, True)[1] if source.size else np.empty(source.shape, source.dtype)
    if not to_gpu:
        target[...] = source
        return
    span, view, low = _mirror(target, not _is_dense(target))
    view[...] = source
    _driver.upload(low, _address(span), span.size)


# ---- The protocols


def _relabel(capsule: Any, device_type: int) -> Any:
    """Changes the device in a DLPack capsule. It follows the tensor's address, which follows any version's fields."""
    name = _capsule_name(capsule)
    tensor = _capsule_pointer(capsule, name) + (32 if name == b"dltensor_versioned" else 0)
    ctypes.c_int32.from_address(tensor + 8).value = device_type
    return capsule


class _AsIfOnHost:
    def __init__(self, producer: Any) -> None:
        self.producer = producer

    def __dlpack__(self, **options: Any) -> Any:
        wanted = {name: value for name, value in options.items() if name == "max_version"}
        return _relabel(self.producer.__dlpack__(**wanted), DLPACK_CPU)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CPU, 0


def from_interface(interface: dict[str, Any], owner: object) -> Array:
    if interface.get("mask") is not None:
        raise TypeError("compiled code would ignore the mask of this array")
    if interface.get("stream") is not None:
        _driver.synchronize()
    address, is_read_only = interface["data"]
    array = _describe(address, interface["shape"], interface.get("strides"), interface["typestr"], is_read_only, owner)
    return array.view(OnGpu)


def import_array(value: Any) -> Array | None:
    """None if it is not on a GPU."""
    kind, ordinal = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (None, 0)
    if kind in (DLPACK_CUDA, _DLPACK_MANAGED) and ordinal != 0:
        raise ValueError(f"akc uses only the first GPU, and this array is on GPU {ordinal}; set CUDA_VISIBLE_DEVICES")
    if kind != DLPACK_CPU and hasattr(value, "__cuda_array_interface__"):
        interface = value.__cuda_array_interface__
        # Before version 3 a producer could not name its stream.
        return from_interface({**interface, "stream": 1} if interface.get("version", 0) < 3 else interface, value)
    if kind not in (DLPACK_CUDA, _DLPACK_MANAGED):
        return None
    return np.from_dlpack(_AsIfOnHost(value)).view(OnGpu)


def export_interface(array: Array) -> dict[str, Any]:
    """akc has finished with the array by the time a call returns, so there is no stream to wait for."""
    own = array.__array_interface__
    address = _address(array) if array.size else 0
    described = {name: own[name] for name in ("shape", "strides", "typestr")}
    return {**described, "data": (address, not array.flags.writeable), "version": 3, "stream": None}


def export_capsule(array: Array, max_version: tuple[int, int] | None) -> Any:
    return _relabel(array.__dlpack__(max_version=max_version), DLPACK_CUDA)
