"""Streams and events. Work runs in the order of the program, which is a valid order for any streams."""

from _akc import make, runtime
from numpy._creation import zeros

__all__ = (
    "default_stream",
    "event",
    "event_elapsed_time",
    "legacy_default_stream",
    "per_thread_default_stream",
    "stream",
    "synchronize",
)

_MONOTONIC_CLOCK = 1


def synchronize():
    runtime("synchronize")


class SynchronisedAtExit:
    value: object

    def __enter__(self):
        return self.value

    def __exit__(self):
        synchronize()


class stream:
    def synchronize(self):
        runtime("synchronize")

    def auto_synchronize(self):
        return SynchronisedAtExit(self)

    def __repr__(self):
        return "<CUDA stream>"

    __str__ = __repr__


default_stream = stream
legacy_default_stream = stream
per_thread_default_stream = stream


class event:
    """Recording waits for the device and reads the host's clock, so it times work wherever that ran."""

    nanoseconds: object  # an array of one element, since a record cannot change; 0 until it is recorded
    timing: bool

    def __new__(cls, timing=True):
        return make(cls, zeros(1, int), bool(timing))

    def record(self, stream=0):
        runtime("synchronize")
        self.nanoseconds[0] = runtime("clock", _MONOTONIC_CLOCK)

    def query(self):
        return True

    def synchronize(self):
        """Recording has already waited."""

    def wait(self, stream=0):
        """Recording has already waited."""

    def elapsed_time(self, evtend):
        if not (self.timing and evtend.timing):
            raise RuntimeError("an event made with timing=False has no time")
        if self.nanoseconds[0] == 0 or evtend.nanoseconds[0] == 0:
            raise RuntimeError("both events must be recorded before the time between them is asked for")
        return float(evtend.nanoseconds[0] - self.nanoseconds[0]) / 1e6


def event_elapsed_time(evtstart, evtend):
    return evtstart.elapsed_time(evtend)
