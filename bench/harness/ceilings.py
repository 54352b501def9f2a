"""What this machine can do at best: hand-vectorised C, memory bandwidth and arithmetic rate."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.running import BENCH, Bench, execute, progress
from harness.tables import Table, figure, in_turn

FLAGS = ("-std=c11", "-D_GNU_SOURCE", "-O3", "-march=native", "-fopenmp", "-ffp-contract=off", "-fno-math-errno")
LIMITS = {
    "copy": ("Memory bandwidth of a copy", "GB/s"),
    "read": ("Memory bandwidth of a sum", "GB/s"),
    "separate": ("float64 multiplies and adds", "GFLOP/s"),
    "fused": ("float64 fused multiply-adds", "GFLOP/s"),
}


def hand_written(bench: Bench, name: str) -> Path | None:
    """Builds the C version of a program, if it has one."""
    source, built = BENCH / "ceilings" / f"{name}.c", bench.scratch / name
    if not source.exists():
        return None
    execute([os.environ.get("CC", "cc"), *FLAGS, f"-I{BENCH.parent}", source, "-o", built, "-lmvec", "-lm"])
    return built


def ceilings(bench: Bench) -> Iterator[Table]:
    progress("ceilings")
    program = hand_written(bench, "machine")
    assert program
    runs = in_turn(bench.rounds, {"machine": partial(execute, [program])})["machine"]
    table = Table("ceilings", "The machine's limits, on all its cores")
    for name, (title, unit) in LIMITS.items():
        table.rows[title] = {"Measured": figure((run.reported(name) for run in runs), unit)}
    yield table
