"""What the extension does not do itself: unusual arguments, and output."""

import signal
import sys
import weakref
from typing import Any

import numpy as np

from akc import _gpu_arrays
from akc._kinds import is_data, is_named_tuple, is_static

DEVICE_ARRAY, GPU_MEMORY, JAX = 1 << 2, 1 << 3, 1 << 4  # as in akc.h

Adapted = tuple[object, int, object]
"""What to pass in an object's place, flags for it, and the extra that python/native/inwards.c describes."""

_PLAIN: tuple[Any, ...] = (int, float, complex, dict)

named_tuples: weakref.WeakValueDictionary[str, type] = weakref.WeakValueDictionary()


def _usable(array: np.ndarray[Any, Any], flags: int) -> Adapted:
    """Only an array that is misaligned, or whose bytes are swapped, has to be copied."""
    if array.dtype.kind not in "biufc" or array.dtype.char in "gG":
        raise TypeError(f"compiled code cannot use an array of {array.dtype}")
    if array.flags.aligned and array.dtype.isnative:
        return array, flags, None
    if flags & GPU_MEMORY:
        raise TypeError("an array on the GPU must be aligned, and in the machine's byte order")
    copy = array.astype(array.dtype.newbyteorder("="))
    copy.flags.writeable = array.flags.writeable
    return copy, flags, (lambda: np.copyto(array, copy)) if array.flags.writeable else None


def _on_host(value: Any) -> np.ndarray[Any, Any]:
    if isinstance(value, bytes):
        return np.frombuffer(value, np.uint8)
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        return np.asarray(value)
    array = np.from_dlpack(value)
    if array.flags.writeable or not hasattr(value, "__array__"):
        return array
    # The first version of DLPack cannot say that memory may be written, so NumPy assumes not.
    other = np.asarray(value)
    return other if other.ctypes.data == array.ctypes.data else array


def _adapt_array(value: Any) -> Adapted:
    if "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray):
        raise TypeError("compiled code would ignore the mask of a masked array; pass its .filled() or its .data")
    flags = JAX if type(value).__module__.startswith("jax") else 0
    on_gpu = _gpu_arrays.import_array(value)
    if on_gpu is not None:
        return _usable(on_gpu, GPU_MEMORY | (flags or DEVICE_ARRAY))
    array = _on_host(value)
    return (array[()], flags, None) if flags and not array.ndim else _usable(array, flags)


def adapt(value: Any) -> Adapted | None:
    """None for what is compiled in."""
    if hasattr(type(value), "_as_argument"):
        own: Adapted = value._as_argument()
        return own
    if is_static(value):
        return None
    if is_named_tuple(type(value)):
        names = " ".join((type(value).__name__, *value._fields))
        named_tuples[names] = type(value)
        return value, 0, names
    if isinstance(value, tuple | list):
        return value, 0, None
    if isinstance(value, range):
        return (value.start, value.stop, value.step, None), 0, "_sequences.range start stop step parallel"
    if isinstance(value, str):
        return str.__str__(value), 0, None
    for plain in _PLAIN:
        if isinstance(value, plain):
            return plain(value), 0, None
    if isinstance(value, np.generic) or not is_data(value):
        hint = "; pass a seed, and make the generator inside" if isinstance(value, np.random.Generator) else ""
        raise TypeError(f"compiled code cannot take a {type(value).__name__}{hint}")
    return _adapt_array(value)


def write(stream: int, text: bytes) -> None:
    file = sys.stdout if stream == 1 else sys.stderr
    if file is not None:
        file.write(text.decode(errors="replace"))


def stops_at_once() -> bool:
    return signal.getsignal(signal.SIGINT) is signal.default_int_handler
