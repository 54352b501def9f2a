"""The class of a device array, for isinstance and annotations."""

from numba.cuda._memory import DeviceArray as DeviceNDArray

__all__ = ("DeviceNDArray",)
