"""Device arrays. Each is an array like any other, whose buffer moves to the GPU when a kernel needs it."""

from _akc import as_device_array, as_host_array, describe, float64, is_on_device, kind_of, refuse, runtime
from numpy._creation import array, empty
from numpy._ndarray import Array

__all__ = (
    "device_array",
    "device_array_like",
    "is_cuda_array",
    "managed_array",
    "mapped_array",
    "pinned_array",
    "pinned_array_like",
    "to_device",
)


class DeviceArray(Array):
    def copy_to_host(self, ary=None, stream=0):
        runtime("synchronize")
        if ary is None:
            return as_host_array(self).copy()
        _require_alike(self, ary)
        ary[...] = self
        return ary

    def copy_to_device(self, ary, stream=0):
        _require_alike(self, ary)
        self[...] = ary

    @property
    def alloc_size(self):
        return self.nbytes

    def is_c_contiguous(self):
        return self.flags.c_contiguous

    def is_f_contiguous(self):
        return self.flags.f_contiguous


def _require_alike(device, other):
    if kind_of(other) != "array":
        refuse(TypeError, f"cannot copy between a device array and {describe(other)}", "make it an array with np.array")
    if device.dtype != other.dtype:
        raise TypeError(f"incompatible dtype: {device.dtype} vs. {other.dtype}")
    if device.shape != other.shape:
        raise ValueError(f"incompatible shape: {device.shape} vs. {other.shape}")


def is_cuda_array(obj):
    return kind_of(obj) == "array" and is_on_device(obj)


def to_device(obj, stream=0, copy=True, to=None):
    if to is None:
        return obj if is_cuda_array(obj) else as_device_array(array(obj))
    if copy:
        to.copy_to_device(obj)
    return to


def pinned_array(shape, dtype=float64, strides=None, order="C"):
    if strides is not None:
        refuse(None, "choosing the strides of a new array is not supported", "use order=, or slice a larger array")
    return empty(shape, dtype, order)


def pinned_array_like(ary):
    return empty(ary.shape, ary.dtype)


def mapped_array(shape, dtype=float64, strides=None, order="C", stream=0):
    """Host and kernels can both use any array, so mapped and managed ones need nothing more."""
    return pinned_array(shape, dtype, strides, order)


managed_array = mapped_array


def device_array(shape, dtype=float64, strides=None, order="C", stream=0):
    return as_device_array(pinned_array(shape, dtype, strides, order))


def device_array_like(ary, stream=0):
    return as_device_array(empty(ary.shape, ary.dtype))
