"""Device arrays. One is an array like any other, in a buffer of its own, which moves to the GPU when a kernel needs it."""

from _akc import as_device_array, as_host_array, float64, runtime
from numpy._creation import array, empty
from numpy._ndarray import Array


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


def _require_alike(device, host):
    if device.dtype != host.dtype:
        raise TypeError(f"incompatible dtype: {device.dtype} vs. {host.dtype}")
    if device.shape != host.shape:
        raise ValueError(f"incompatible shape: {device.shape} vs. {host.shape}")


def to_device(obj, stream=0, copy=True, to=None):
    if to is None:
        return as_device_array(array(obj))
    to.copy_to_device(obj)
    return to


def device_array(shape, dtype=float64, strides=None, order="C", stream=0):
    return as_device_array(empty(shape, dtype, order))


def device_array_like(ary, stream=0):
    return device_array(ary.shape, ary.dtype)
