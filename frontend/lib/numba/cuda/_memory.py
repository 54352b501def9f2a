"""Device arrays. Each is an array like any other, whose buffer moves to the GPU when a kernel needs it."""

import _akc
from _akc import as_device_array, as_host_array, describe, float64, is_on_device, kind_of, refuse, runtime
from numpy._creation import array, empty
from numpy._ndarray import Array

from numba.cuda._streams import SynchronisedAtExit

__all__ = (
    "as_cuda_array",
    "device_array",
    "device_array_like",
    "is_cuda_array",
    "managed_array",
    "mapped",
    "mapped_array",
    "mapped_array_like",
    "pinned",
    "pinned_array",
    "pinned_array_like",
    "to_device",
)


def _scalars_in_element(a):
    return 2 if _akc.dtype_kind(a) == "c" else 1


def _first_byte(a):
    return _akc.offset_of(a) * (a.itemsize // _scalars_in_element(a))


def _empty_like(a):
    """A program that lays an array out by columns does so for its kernels' sake, so its copies keep that order."""
    by_columns = False
    if a.ndim > 1 and not _akc.is_contiguous(a) and _akc.is_constant(_akc.strides_of(a)[0]):
        by_columns = _akc.strides_of(a)[0] == _scalars_in_element(a)
    return empty(a.shape, a.dtype, "F" if by_columns else "C")


def _copy(target, source, to_device):
    """Between arrays of one shape and type. Contiguous ones go straight to the side that is named."""
    if _akc.is_contiguous(target) and _akc.is_contiguous(source) and not _akc.caller_is_parallel():
        runtime("buffer_copy", target, _first_byte(target), source, _first_byte(source), source.nbytes, to_device)
    else:
        target[...] = source


def _shaped_like(device, other):
    """The other array of a copy, with the device array's shape. As in Numba, axes of length 1 do not count."""
    if kind_of(other) != "array":
        refuse(TypeError, f"cannot copy between a device array and {describe(other)}", "make it an array with np.array")
    if device.dtype != other.dtype:
        raise TypeError(f"incompatible dtype: {device.dtype} vs. {other.dtype}")
    if device.ndim == other.ndim:
        fits = device.shape == other.shape
    else:
        fits = [n for n in (1, *device.shape) if n != 1] == [n for n in (1, *other.shape) if n != 1]
    if not fits:
        raise ValueError(f"incompatible shape: {device.shape} vs. {other.shape}")
    return other if device.ndim == other.ndim else other.reshape(device.shape)


class DeviceArray(Array):
    def copy_to_host(self, ary=None, stream=0):
        runtime("synchronize")
        if ary is None:
            copy = as_host_array(_empty_like(self))
            _copy(copy, self, False)
            return copy
        _copy(_shaped_like(self, ary), self, False)
        return ary

    def copy_to_device(self, ary, stream=0):
        _copy(self, _shaped_like(self, ary), True)

    def getitem(self, item, stream=0):
        return self[item]

    def setitem(self, key, value, stream=0):
        self[key] = value

    def bind(self, stream=0):
        return self

    def split(self, section, stream=0):
        if self.ndim != 1:
            refuse(ValueError, "only a 1-D device array can be split")
        for begin in range(0, self.size, section):
            yield self[begin : begin + section]

    @property
    def alloc_size(self):
        return self.nbytes

    def is_c_contiguous(self):
        return self.flags.c_contiguous

    def is_f_contiguous(self):
        return self.flags.f_contiguous


def is_cuda_array(obj):
    return kind_of(obj) == "array" and is_on_device(obj)


def as_cuda_array(obj, sync=True):
    if not is_cuda_array(obj):
        refuse(TypeError, f"{describe(obj)} is not a device array", "copy it with cuda.to_device")
    return obj


def to_device(obj, stream=0, copy=True, to=None):
    if to is not None:
        if copy:
            to.copy_to_device(obj)
        return to
    if kind_of(obj) == "_States":
        return obj._to_device()
    if kind_of(obj) == "Records":
        return obj._each(lambda field: to_device(field, copy=copy))
    if kind_of(obj) != "array":
        return as_device_array(array(obj))
    if is_on_device(obj):
        return obj
    result = device_array_like(obj)
    if copy:
        _copy(result, obj, True)
    return result


def device_array(shape, dtype=float64, strides=None, order="C", stream=0):
    host = pinned_array(shape, dtype, strides, order)
    return host._each(as_device_array) if kind_of(host) == "Records" else as_device_array(host)


def device_array_like(ary, stream=0):
    return ary._each(device_array_like) if kind_of(ary) == "Records" else as_device_array(_empty_like(ary))


def pinned_array(shape, dtype=float64, strides=None, order="C"):
    if strides is not None:
        refuse(None, "choosing the strides of a new array is not supported", "use order=, or slice a larger array")
    return empty(shape, dtype, order)


def pinned_array_like(ary):
    return as_host_array(_empty_like(ary))


def pinned(*arylist):
    return SynchronisedAtExit(None)


def mapped_array(shape, dtype=float64, strides=None, order="C", stream=0, portable=False, wc=False):
    """The host and kernels can both use any device array, so mapped and managed ones need nothing more."""
    return device_array(shape, dtype, strides, order)


def mapped_array_like(ary, stream=0, portable=False, wc=False):
    return device_array_like(ary)


def managed_array(shape, dtype=float64, strides=None, order="C", stream=0, attach_global=True):
    return device_array(shape, dtype, strides, order)


def mapped(*arylist, stream=0):
    views = tuple(as_device_array(ary) for ary in arylist)
    return SynchronisedAtExit(views[0] if len(views) == 1 else views)
