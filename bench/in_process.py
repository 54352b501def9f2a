"""The Python package against Numba in one process, without the disk cache. A ratio above 1 means that akc is ahead.

Each library has compiled something before it is timed. Every figure is the best of several rounds.
"""

import math
import time
import timeit
from collections.abc import Callable
from typing import Any

import akc
import numba
import numpy as np

ROUNDS = 7


def hypotenuse(library: Any) -> Any:
    def function(x: float, y: float) -> Any:
        return math.sqrt(x * x + y * y)

    return library.njit(function)


def scaling(library: Any) -> Any:
    prange = library.prange

    def function(values: Any, factor: float) -> None:
        for i in prange(len(values)):
            values[i] *= factor

    return library.njit(parallel=True)(function)


def compile_seconds(make: Callable[[], Any], *args: object) -> float:
    """From decorating a new function to the end of its first call."""
    start = time.perf_counter()
    make()(*args)
    return time.perf_counter() - start


def call_seconds(function: Any, first: object, second: object, count: int) -> float:
    function(first, second)
    return timeit.timeit("f(a, b)", globals={"f": function, "a": first, "b": second}, number=count) / count


def main() -> None:
    akc.config.DISK_CACHE = False
    values = np.ones(64)
    cases: dict[str, Callable[[Any], float]] = {
        "compiling a scalar function": lambda library: compile_seconds(lambda: hypotenuse(library), 3.0, 4.0),
        "compiling a prange loop": lambda library: compile_seconds(lambda: scaling(library), values, 1.0),
        "a scalar call": lambda library: call_seconds(hypotenuse(library), 3.0, 4.0, 200_000),
        "a tiny parallel launch": lambda library: call_seconds(scaling(library), values, 1.0, 5_000),
    }
    print(f"{'':30}{'Numba, us':>12}{'akc, us':>12}{'ratio':>8}")
    for name, measure in cases.items():
        theirs, ours = (min(measure(library) for _ in range(ROUNDS)) for library in (numba, akc))
        print(f"{name:30}{theirs * 1e6:12.3f}{ours * 1e6:12.3f}{theirs / ours:8.1f}")


if __name__ == "__main__":
    main()
