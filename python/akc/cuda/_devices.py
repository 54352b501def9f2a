"""The one device that kernels run on: the first GPU, or else the CPU, which answers as a GPU with its limits would."""

import contextlib
from typing import Any, Self

from akc import _driver
from akc._compiled import Device as Placement
from akc._compiled import library_function
from akc.cuda._streams import synchronize


def _ask(question: str) -> Any:
    device: Placement = "gpu" if _driver.holds_device_arrays() else "cpu"
    return library_function("numba.cuda", f"lambda: {{m}}.{question}", device)()


class CudaSupportError(ImportError):
    """Never raised, since there is always a device."""


class Device:
    id = 0

    def __getattr__(self, name: str) -> Any:
        if not name.isupper() and name not in ("name", "compute_capability"):
            raise AttributeError(f"'Device' object has no attribute '{name}'")
        return vars(self).setdefault(name, _ask(f"get_current_device().{name}"))

    def reset(self) -> None:
        """Arrays stay usable, since each is freed with its last reference."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """It is the current device anyway."""

    def __repr__(self) -> str:
        return f"<CUDA device 0 '{self.name}'>"


class _DeviceList(tuple[Device, ...]):
    @property
    def current(self) -> Device:
        return self[0]


class _Context:
    def __init__(self) -> None:
        self.device = gpus[0]
        self.deallocations: list[object] = []

    def get_memory_info(self) -> Any:
        return _ask("current_context().get_memory_info()")

    synchronize = reset = staticmethod(synchronize)
    defer_cleanup = contextlib.nullcontext


gpus = _DeviceList((Device(),))


def list_devices() -> _DeviceList:
    return gpus


def get_current_device() -> Device:
    return gpus[0]


def select_device(device_id: int) -> Device:
    if device_id != 0:
        raise IndexError("from Python akc uses only the first GPU; choose another with CUDA_VISIBLE_DEVICES")
    return gpus[0]


def current_context(devnum: int | None = None) -> _Context:
    select_device(devnum or 0)
    return _Context()


def is_available() -> bool:
    """Kernels always run, on the CPU if need be."""
    return True


def detect() -> bool:
    return bool(_ask("detect()"))


def defer_cleanup() -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext()


profiling = defer_cleanup
close = profile_start = profile_stop = synchronize
