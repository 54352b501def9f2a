"""The device, its streams and its events. Work runs in the order of the program, which is valid for any streams."""

from _akc import make, runtime
from numpy._creation import zeros

from numba.cuda import _launch

__all__ = (
    "close",
    "default_stream",
    "detect",
    "event",
    "event_elapsed_time",
    "get_current_device",
    "is_available",
    "pinned",
    "stream",
    "synchronize",
)

_MONOTONIC_CLOCK = 1


def synchronize():
    runtime("synchronize")


def is_available():
    """Kernels always run, on the CPU if need be."""
    return True


detect = is_available
close = synchronize


class _Limits:
    """What a launch is held to, on every device."""

    WARP_SIZE = 32
    MAX_THREADS_PER_BLOCK = _launch.MOST_THREADS
    MAX_BLOCK_DIM_X = _launch.LARGEST_BLOCK[0]
    MAX_BLOCK_DIM_Y = _launch.LARGEST_BLOCK[1]
    MAX_BLOCK_DIM_Z = _launch.LARGEST_BLOCK[2]
    MAX_GRID_DIM_X = _launch.LARGEST_GRID[0]
    MAX_GRID_DIM_Y = _launch.LARGEST_GRID[1]
    MAX_GRID_DIM_Z = _launch.LARGEST_GRID[2]


def get_current_device():
    return _Limits()


class _SynchronisedAtExit:
    value: object

    def __enter__(self):
        return self.value

    def __exit__(self):
        synchronize()


def pinned(*arylist):
    return _SynchronisedAtExit(None)


class stream:
    def synchronize(self):
        synchronize()

    def auto_synchronize(self):
        return _SynchronisedAtExit(self)


default_stream = stream


class event:
    nanoseconds: object  # an array of one element, since a record cannot change

    def __new__(cls, timing=True):
        return make(cls, zeros(1, int))

    def record(self, stream=0):
        synchronize()
        self.nanoseconds[0] = runtime("clock", _MONOTONIC_CLOCK)

    def synchronize(self):
        """Recording has already waited."""

    def wait(self, stream=0):
        """Recording has already waited."""

    def elapsed_time(self, evtend):
        return float(evtend.nanoseconds[0] - self.nanoseconds[0]) / 1e6


def event_elapsed_time(evtstart, evtend):
    return evtstart.elapsed_time(evtend)
