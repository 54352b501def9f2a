"""From the command to the answer, for whole scripts."""

import math
import statistics
import sys
from collections.abc import Iterator
from functools import partial
from itertools import starmap, zip_longest
from pathlib import Path

from harness.running import BENCH, Bench, BenchmarkError, Command, execute, progress
from harness.tables import Row, Table, figure, in_turn, ratio

SCRIPTS = BENCH.parent / "tests" / "programs" / "acceptance" / "numba"


def same_words(one: str, other: str) -> bool:
    """Numba's sums and elementary functions may differ from akc's in their last digits."""
    try:
        return one == other or math.isclose(float(one), float(other), rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return False


def same_answers(one: str, other: str) -> bool:
    return all(starmap(same_words, zip_longest(one.split(), other.split(), fillvalue="")))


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
    if not all(same_answers(run.output, runs["Numba"][0].output) for own in runs.values() for run in own):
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
