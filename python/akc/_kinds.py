"""What compiled code can make of an object."""

from types import ModuleType

import numpy as np

from akc._library import Named
from akc.types import Type

_PROTOCOLS = ("_as_argument", "__dlpack__", "__cuda_array_interface__", "__array__", "__array_interface__")


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def is_data(value: object) -> bool:
    """Whether it is passed at each call."""
    if isinstance(value, int | float | complex | str | tuple | list | dict | bytes | bytearray | memoryview | range):
        return True
    is_instance = not isinstance(value, type | ModuleType | Named)
    return value is None or (is_instance and any(hasattr(value, name) for name in _PROTOCOLS))


def is_static(value: object) -> bool:
    """Whether it is compiled in."""
    return isinstance(value, ModuleType | np.dtype | Type | Named) or (callable(value) and not is_data(value))
