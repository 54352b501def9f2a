"""Device arrays. They are in the GPU's memory if there is one in use, and otherwise in the host's."""

import contextlib
import operator
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np

from akc import _driver, _gpu_arrays
from akc._exchange import DEVICE_ARRAY, GPU_MEMORY, adapt
from akc._gpu_arrays import Array, OnGpu, assign

Order = Literal["C", "F"]


def _order_of(array: Any) -> Order:
    flags = getattr(array, "flags", None)
    return "F" if flags is not None and flags.f_contiguous and not flags.c_contiguous else "C"


def _memory_of(value: Any) -> Any:
    if isinstance(value, DeviceNDArray):
        return value._array
    on_gpu = _gpu_arrays.import_array(value)
    return value if on_gpu is None else on_gpu


def _shaped_like(device: Array, other: Array) -> Array:
    """As in Numba, axes of length 1 do not count."""
    if device.dtype != other.dtype:
        raise TypeError(f"incompatible dtype: {device.dtype} vs. {other.dtype}")
    if device.squeeze().shape != other.squeeze().shape:
        raise ValueError(f"incompatible shape: {device.shape} vs. {other.shape}")
    return other.reshape(device.shape, copy=False)


class DeviceNDArray:
    def __init__(self, array: Array) -> None:
        self._array = array

    def _as_argument(self) -> tuple[object, int, None]:
        return self._array, DEVICE_ARRAY | GPU_MEMORY * isinstance(self._array, OnGpu), None

    # ---- Its layout

    @property
    def shape(self) -> tuple[int, ...]:
        shape: tuple[int, ...] = self._array.shape
        return shape

    @property
    def strides(self) -> tuple[int, ...]:
        return self._array.strides

    @property
    def dtype(self) -> Any:
        return self._array.dtype

    @property
    def ndim(self) -> int:
        return self._array.ndim

    @property
    def size(self) -> int:
        return self._array.size

    @property
    def nbytes(self) -> int:
        return self._array.nbytes

    alloc_size = nbytes

    @property
    def flags(self) -> Any:
        return self._array.flags

    def is_c_contiguous(self) -> bool:
        return self._array.flags.c_contiguous

    def is_f_contiguous(self) -> bool:
        return self._array.flags.f_contiguous

    def __len__(self) -> int:
        return len(self._array)

    def __repr__(self) -> str:
        return f"<device array of {self.dtype}, shape {self.shape}>"

    # ---- Views

    def reshape(self, *shape: Any, order: Order = "C") -> "DeviceNDArray":
        return DeviceNDArray(self._array.reshape(shape[0] if len(shape) == 1 else shape, order=order, copy=False))

    def ravel(self, order: Order = "C", stream: object = 0) -> "DeviceNDArray":
        return self.reshape(-1, order=order)

    def squeeze(self, axis: int | tuple[int, ...] | None = None, stream: object = 0) -> "DeviceNDArray":
        return DeviceNDArray(self._array.squeeze(axis))

    def transpose(self, axes: tuple[int, ...] | None = None) -> "DeviceNDArray":
        return DeviceNDArray(self._array.transpose(axes))

    @property
    def T(self) -> "DeviceNDArray":
        return self.transpose()

    def view(self, dtype: Any) -> "DeviceNDArray":
        return DeviceNDArray(self._array.view(np.dtype(dtype)))

    def split(self, section: int, stream: object = 0) -> Iterator["DeviceNDArray"]:
        if self.ndim != 1:
            raise ValueError("only a 1-D device array can be split")
        return (self[begin : begin + section] for begin in range(0, self.size, section))

    def bind(self, stream: object = 0) -> Self:
        return self

    # ---- Elements

    def _part(self, key: Any) -> Array:
        """Always a view, since NumPy must not read the elements."""
        parts = key if isinstance(key, tuple) else (key,)
        if any(isinstance(part, bool | np.bool) for part in parts):
            raise TypeError("a device array is indexed by integers and slices")
        plain = tuple(x if x is None or x is ... or isinstance(x, slice) else operator.index(x) for x in parts)
        return self._array[plain if ... in plain else (*plain, ...)]

    def __getitem__(self, key: Any) -> Any:
        part = DeviceNDArray(self._part(key))
        return part if part.ndim else part.copy_to_host()[()]

    def __setitem__(self, key: Any, value: Any) -> None:
        assign(self._part(key), _memory_of(value))

    def getitem(self, item: Any, stream: object = 0) -> Any:
        return self[item]

    def setitem(self, key: Any, value: Any, stream: object = 0) -> None:
        self[key] = value

    def copy_to_host(self, ary: Array | None = None, stream: object = 0) -> Array:
        target = np.empty(self.shape, self.dtype, _order_of(self)) if ary is None else ary
        assign(_shaped_like(self._array, target), self._array)
        return target

    def copy_to_device(self, ary: Any, stream: object = 0) -> None:
        assign(self._array, _shaped_like(self._array, np.asanyarray(_memory_of(ary))))

    # ---- Other libraries

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(self.copy_to_host(), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (self.copy_to_host(),)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not isinstance(self._array, OnGpu):
            raise AttributeError("no GPU is in use, so this array has no __cuda_array_interface__")
        return _gpu_arrays.export_interface(self._array)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _gpu_arrays.DLPACK_CUDA if isinstance(self._array, OnGpu) else _gpu_arrays.DLPACK_CPU, 0

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if not isinstance(self._array, OnGpu):
            return self._array.__dlpack__(max_version=max_version, dl_device=dl_device, copy=copy)
        if dl_device == (_gpu_arrays.DLPACK_CPU, 0) and copy is not False:
            return self.copy_to_host().__dlpack__(max_version=max_version)
        if dl_device not in (None, self.__dlpack_device__()):
            raise BufferError(f"the array is not on the device {dl_device}")
        source = to_device(self, to=device_array_like(self)) if copy else self
        return _gpu_arrays.export_capsule(source._array, max_version)


class MappedNDArray(Array):
    """The host and kernels can both use any NumPy array, so a mapped or a managed one needs nothing more."""

    def copy_to_host(self, ary: Array | None = None, stream: object = 0) -> Array:
        return DeviceNDArray(np.asarray(self)).copy_to_host(ary)


def from_result(array: Array) -> DeviceNDArray:
    """A device array that compiled code has made comes back on the host."""
    return to_device(array) if not isinstance(array, OnGpu) and _driver.holds_device_arrays() else DeviceNDArray(array)


def is_cuda_array(obj: object) -> bool:
    return isinstance(obj, DeviceNDArray) or hasattr(obj, "__cuda_array_interface__")


def as_cuda_array(obj: Any, sync: bool = True) -> DeviceNDArray:
    memory = _memory_of(obj)
    if memory is obj:
        raise TypeError(f"a {type(obj).__name__} is not a device array; copy it with cuda.to_device")
    return obj if isinstance(obj, DeviceNDArray) else DeviceNDArray(memory)


def from_cuda_array_interface(desc: dict[str, Any], owner: object = None, sync: bool = True) -> DeviceNDArray:
    return DeviceNDArray(_gpu_arrays.from_interface(desc, owner))


def _refuse_strides(strides: object) -> None:
    if strides is not None:
        raise TypeError("choosing the strides of a new array is not supported; use order=, or slice a larger array")


def device_array(
    shape: Any, dtype: Any = np.float64, strides: None = None, order: Order = "C", stream: object = 0
) -> DeviceNDArray:
    _refuse_strides(strides)
    adapt(np.empty(0, dtype))  # which refuses a type that kernels cannot use
    dtype = np.dtype(dtype).newbyteorder("=")
    if not _driver.holds_device_arrays():
        return DeviceNDArray(np.empty(shape, dtype, order))
    return DeviceNDArray(_gpu_arrays.allocate(np.broadcast_shapes(shape), dtype, order == "F"))


def device_array_like(ary: Any, stream: object = 0) -> DeviceNDArray:
    return device_array(ary.shape, ary.dtype, order=_order_of(ary))


def to_device(obj: Any, stream: object = 0, copy: bool = True, to: DeviceNDArray | None = None) -> Any:
    if to is not None:
        if copy:
            to.copy_to_device(obj)
        return to
    if hasattr(obj, "_to_device"):
        return obj._to_device()
    if _memory_of(obj) is not obj:
        return as_cuda_array(obj)
    host = np.asarray(obj)
    result = device_array_like(host)
    if copy:
        assign(result._array, host)
    return result


def pinned_array(shape: Any, dtype: Any = np.float64, strides: None = None, order: Order = "C") -> Array:
    _refuse_strides(strides)
    return np.empty(shape, dtype, order)


def pinned_array_like(ary: Any) -> Array:
    return pinned_array(ary.shape, ary.dtype, order=_order_of(ary))


def pinned(*arylist: Array) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext()


def mapped_array(shape: Any, dtype: Any = np.float64, strides: None = None, order: Order = "C", **hints: Any) -> Array:
    return pinned_array(shape, dtype, strides, order).view(MappedNDArray)


managed_array = mapped_array


def mapped_array_like(ary: Any, **hints: Any) -> Array:
    return pinned_array_like(ary).view(MappedNDArray)


def mapped(*arylist: Array, stream: object = 0) -> contextlib.AbstractContextManager[Any]:
    views = [each.view(MappedNDArray) for each in arylist]
    return contextlib.nullcontext(views[0] if len(views) == 1 else views)
