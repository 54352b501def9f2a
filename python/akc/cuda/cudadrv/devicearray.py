"""The class of device arrays, where Numba has it."""

from akc.cuda._arrays import DeviceNDArray

__all__ = ["DeviceNDArray"]
