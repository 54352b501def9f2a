"""Streams and events. A call returns when its work is done, which is a valid order for any streams."""

import contextlib
import time
from collections.abc import Iterator
from typing import Self


def synchronize() -> None:
    """There is never anything to wait for."""


class stream:
    def synchronize(self) -> None:
        """There is never anything to wait for."""

    @contextlib.contextmanager
    def auto_synchronize(self) -> Iterator[Self]:
        yield self

    def _as_argument(self) -> tuple[object, int, None]:
        return 0, 0, None

    def __repr__(self) -> str:
        return "<CUDA stream>"


default_stream = legacy_default_stream = per_thread_default_stream = stream


def external_stream(ptr: int) -> stream:
    return stream()


class event:
    """It reads the host's clock, so it times work wherever that ran."""

    def __init__(self, timing: bool = True) -> None:
        self._timing = timing
        self._seconds: float | None = None

    def record(self, stream: object = 0) -> None:
        self._seconds = time.perf_counter()

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        """What came before it is done."""

    def wait(self, stream: object = 0) -> None:
        """What came before it is done."""

    def elapsed_time(self, evtend: "event") -> float:
        """In milliseconds."""
        if not (self._timing and evtend._timing):
            raise RuntimeError("an event made with timing=False has no time")
        if self._seconds is None or evtend._seconds is None:
            raise RuntimeError("both events must be recorded before the time between them is asked for")
        return (evtend._seconds - self._seconds) * 1e3


def event_elapsed_time(evtstart: event, evtend: event) -> float:
    return evtstart.elapsed_time(evtend)
