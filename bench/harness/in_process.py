"""The Python package against Numba in one process, without the disk cache."""

import math
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import akc
import numba
import numpy as np

from harness.running import Bench, progress
from harness.tables import Table, figure, in_turn, ratio

TRIES = 5  # in each round, of which the best counts, so that neither library is timed as it warms up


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


def best_of_tries(measure: Callable[[Any], float], library: Any) -> float:
    return min(measure(library) for _ in range(TRIES))


def in_process(bench: Bench) -> Iterator[Table]:
    akc.config.DISK_CACHE = False
    values = np.ones(64)
    cases: dict[str, Callable[[Any], float]] = {
        "Compiling a scalar function": lambda library: compile_seconds(lambda: hypotenuse(library), 3.0, 4.0),
        "Compiling a prange loop": lambda library: compile_seconds(lambda: scaling(library), values, 1.0),
        "A scalar call": lambda library: call_seconds(hypotenuse(library), 3.0, 4.0, 200_000),
        "A tiny parallel launch": lambda library: call_seconds(scaling(library), values, 1.0, 5_000),
    }
    table = Table("in_process", "The Python package")
    for name, measure in cases.items():
        progress(name.lower())
        trials = {"Numba": partial(best_of_tries, measure, numba), "akc": partial(best_of_tries, measure, akc)}
        theirs, ours = map(figure, in_turn(bench.rounds, trials).values())
        table.rows[name] = {"Numba": theirs, "akc": ours, "Ratio": ratio(theirs, ours)}
    yield table
