"""From the command to the answer, for whole scripts."""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.running import BENCH, Bench, BenchmarkError, Command, execute, progress
from harness.tables import Row, Table, figure, in_turn, ratio

SCRIPTS = BENCH.parent / "tests" / "programs" / "acceptance" / "numba"


def measure(bench: Bench, script: Path) -> Row:
    progress(script.stem)
    akc: Command = [bench.compiler, script]
    cache = str(bench.scratch / "cache")
    # Without a GPU, Numba can run a CUDA kernel only on its simulator.
    simulates = not bench.gpu and "cuda" in script.read_text(encoding="utf-8")
    trials = {
        "Numba": partial(execute, [sys.executable, script], NUMBA_ENABLE_CUDASIM=str(int(simulates))),
        "akc": partial(execute, [*akc, "--no-cache"]),
        "akc, cached": partial(execute, akc, AKC_CACHE_DIR=cache),
    }
    trials["akc, cached"]()
    runs = in_turn(bench.rounds, trials)
    if len({run.output for own in runs.values() for run in own}) > 1:
        raise BenchmarkError(f"{script.name}: akc's output differs from Numba's")
    times = {name: figure(run.seconds for run in own) for name, own in runs.items()}
    return {
        **times,
        "Ratio": ratio(times["Numba"], times["akc"]),
        "Ratio, cached": ratio(times["Numba"], times["akc, cached"]),
        "Numba's peak": figure([max(run.peak_megabytes for run in runs["Numba"])], "MB"),
        "akc's peak": figure([max(run.peak_megabytes for run in runs["akc"])], "MB"),
        "Numba's CUDA": "simulated" if simulates else "",
    }


def latency(bench: Bench) -> Iterator[Table]:
    if rows := {script.stem: measure(bench, script) for script in bench.chosen(SCRIPTS.glob("*.py"))}:
        table = Table("latency", "From the command to the answer", rows)
        table.summarise("Median", statistics.median)
        yield table
