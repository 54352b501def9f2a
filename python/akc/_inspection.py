"""emit and compare."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from akc._compiled import Compiled, Device
from akc._exchange import adapt
from akc._jit import jit
from akc._kinds import is_data, is_named_tuple
from akc._linker import Wrapping
from akc.cuda._arrays import as_cuda_array, is_cuda_array
from akc.cuda._kernels import Launch


def _compiled(function: Callable[..., Any]) -> Compiled:
    return function if isinstance(function, Compiled) else jit(function)


def emit(function: Callable[..., Any], stage: str, /, *args: Any, **keywords: Any) -> str:
    """The text of a stage of any function, for the types of these arguments."""
    return _compiled(function).emit(stage, *args, **keywords)


@dataclass(frozen=True)
class Comparison:
    """It is true if the devices agree."""

    differences: tuple[str, ...]
    """A line for each result or argument that differs by more than the tolerance."""
    max_abs: float
    cpu_seconds: float
    gpu_seconds: float
    """With the copies to and from the GPU, and without compiling."""
    cpu_result: Any
    gpu_result: Any

    def __bool__(self) -> bool:
        return not self.differences

    def __repr__(self) -> str:
        verdict = "MISMATCH" if self.differences else "within tolerance" if self.max_abs else "same"
        times = f"cpu {self.cpu_seconds * 1e3:.3f} ms, gpu {self.gpu_seconds * 1e3:.3f} ms"
        return "\n    ".join((f"{verdict}: max abs {self.max_abs:.3g}, {times}", *self.differences))


def _host_copy(value: Any, copies: dict[int, Any]) -> Any:
    """An array that is passed twice is copied once."""
    if isinstance(value, dict):
        return {key: _host_copy(item, copies) for key, item in value.items()}
    if isinstance(value, tuple | list):
        items = [_host_copy(item, copies) for item in value]
        return type(value)(*items) if is_named_tuple(type(value)) else type(value)(items)
    if not is_data(value) or value is None or isinstance(value, int | float | complex | str | range | np.generic):
        return value
    if id(value) not in copies:
        adapted = None if is_cuda_array(value) else adapt(value)
        if adapted is None or hasattr(value, "copy_to_host"):
            copies[id(value)] = (value if adapted else as_cuda_array(value)).copy_to_host()
        else:
            copies[id(value)] = adapted[0].copy("K") if isinstance(adapted[0], np.ndarray) else value
    return copies[id(value)]


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | tuple | list):
        yield f"the length of {name}", len(value)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{name}[{key!r}]", item)
    elif isinstance(value, int | float | complex | str | np.generic) or hasattr(value, "__array__"):
        yield name, value


def _difference(name: str, cpu: Any, gpu: Any, rtol: float, atol: float) -> tuple[str | None, float]:
    cpu, gpu = np.asarray(cpu), np.asarray(gpu)
    if cpu.shape != gpu.shape:
        return f"{name}: the shape is {cpu.shape} on the CPU and {gpu.shape} on the GPU", np.inf
    is_float = cpu.dtype.kind in "fc"
    differs = ~np.isclose(gpu, cpu, 0, 0, equal_nan=True) if is_float else np.asarray(cpu != gpu)
    if not differs.any():
        return None, 0.0
    largest = float(np.abs(gpu[differs] + 0j - cpu[differs]).max()) if cpu.dtype.kind in "biufc" else np.inf
    is_wrong = ~np.isclose(gpu, cpu, rtol, atol, equal_nan=True) if is_float else differs
    if not is_wrong.any():
        return None, largest
    first = tuple(int(i) for i in np.argwhere(is_wrong)[0])
    return f"{name}{list(first) or ''}: cpu {cpu[first]}, gpu {gpu[first]}", largest


def _run_on(device: Device, function: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, Any, float]:
    """The first of two runs compiles. Gives the second's result, its arguments afterwards and its time."""
    is_launch = isinstance(function, Launch)
    placed: Any = Compiled(function.kernel if is_launch else _compiled(function), Wrapping("numba", "{f}"), device)
    placed = Launch(placed, function.configuration) if is_launch else placed
    for _ in range(2):
        own_args, own_keywords = _host_copy((args, keywords), {})
        start = time.perf_counter()
        result = placed(*own_args, **own_keywords)
        seconds = time.perf_counter() - start
    return result, {**dict(enumerate(own_args)), **own_keywords}, seconds


def compare(
    function: Callable[..., Any], /, *args: Any, rtol: float = 0, atol: float = 0, **keywords: Any
) -> Comparison:
    """Runs a function, or `kernel[blocks, threads]`, on both devices, on copies of the arguments.

    Its results are compared, and so are the arguments afterwards. The tolerances are those of np.isclose.
    """
    gpu_result, gpu_args, gpu_seconds = _run_on("gpu", function, args, keywords)
    cpu_result, cpu_args, cpu_seconds = _run_on("cpu", function, args, keywords)
    on_cpu = dict([*_leaves("result", cpu_result), *_leaves("arguments", cpu_args)])
    on_gpu = dict([*_leaves("result", gpu_result), *_leaves("arguments", gpu_args)])
    found = [_difference(name, value, on_gpu[name], rtol, atol) for name, value in on_cpu.items() if name in on_gpu]
    differences = tuple(line for line, _ in found if line)
    largest = float(np.max([size for _, size in found]))
    return Comparison(differences, largest, cpu_seconds, gpu_seconds, cpu_result, gpu_result)
