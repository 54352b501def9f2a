"""Whether compile time and memory grow linearly with a program, and a long-lived process stays flat."""

import contextlib
import gc
import linecache
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness.long_programs import SHAPES, Shape, program
from harness.running import Bench, execute, progress
from harness.tables import Row, Table, figure, in_turn, ratio

SMALL, LARGE = 1_000, 10_000
CALLS, COMPILATIONS = 100_000, 2_000


def growth(bench: Bench, shape: Shape) -> Row:
    progress(shape.__name__)
    trials = {}
    for lines in (SMALL, LARGE):
        path = bench.scratch / f"{shape.__name__}_{lines}.py"
        path.write_text(program(shape, lines), encoding="utf-8")
        trials[str(lines)] = partial(execute, bench.akc(path, "--threads=1"))
    runs = in_turn(bench.rounds, trials).values()
    small_time, large_time = (figure(run.cpu_seconds for run in own) for own in runs)
    small_peak, large_peak = (figure([max(run.peak_megabytes for run in own)], "MB") for own in runs)
    return {
        "CPU time": large_time,
        "Its growth": ratio(large_time, small_time),
        "Peak memory": large_peak,
        "The peak's growth": ratio(large_peak, small_peak),
    }


def resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def drift(count: int, step: Callable[[int], object]) -> Row:
    """A tenth as many steps come first, to fill the pools and free lists."""
    for k in range(count // 10):
        step(count + k)
    before = resident_megabytes()
    for k in range(count):
        step(k)
    return {"Before": figure([before], "MB"), "After": figure([resident_megabytes()], "MB")}


def long_lived_process(folder: Path) -> Table:
    import akc
    import numpy as np

    akc.config.DISK_CACHE = False

    def compiled(k: int) -> Callable[..., object]:
        """Every function is a different one, and is dropped after its use."""
        path = folder / "generated.py"
        path.write_text(
            f"def f(a, n):\n    parts = [a[i:] * {k} for i in range(n)]\n    return parts[n - 1], f'{{a.sum()}}'\n"
        )
        linecache.clearcache()
        names: dict[str, Callable[..., object]] = {}
        exec(compile(path.read_text(), path, "exec"), names)
        function: Callable[..., object] = akc.jit(names["f"], device="cpu")
        return function

    array, function = np.arange(100.0), compiled(0)

    def call(k: int) -> None:
        with contextlib.suppress(IndexError):  # one call in four fails
            function(array, k % 4)

    rows = {
        f"{CALLS:,} calls": drift(CALLS, call),
        f"{COMPILATIONS:,} compilations": drift(COMPILATIONS, lambda k: compiled(k)(array, 2)),
    }
    return Table("long_lived", "The memory of one Python process", rows)


def scaling(bench: Bench) -> Iterator[Table]:
    rows = {shape.__name__: growth(bench, shape) for shape in SHAPES}
    yield Table("scaling", f"Compiling and running {LARGE:,} lines, and the growth from {SMALL:,}", rows)
    yield long_lived_process(bench.scratch)
