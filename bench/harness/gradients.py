"""What a gradient costs beside the simulation that it differentiates, in time and in memory."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from harness.running import BENCH, Bench, BenchmarkError, Run, execute, progress, with_constant
from harness.tables import Row, Table, figure, ratio

STEP_COUNTS = (1000, 2000, 4000, 8000)


def run_for_steps(bench: Bench, program: Path, steps: int) -> Run:
    with_constant(program.with_name("measure.py"), "STEPS", steps, bench.scratch)
    return execute(bench.akc(Path(shutil.copy(program, bench.scratch))))


def measure(bench: Bench, program: Path) -> Row:
    progress(program.stem)
    runs = [run_for_steps(bench, program, STEP_COUNTS[0]) for _ in range(bench.rounds)]
    slope, difference = runs[0].reported("slope"), runs[0].reported("difference")
    if not abs(slope - difference) <= 1e-5 * abs(difference):
        raise BenchmarkError(f"{program.name}: the slope is {slope!r}, and {difference!r} by finite differences")
    forward, gradient = (figure(run.reported(name) for run in runs) for name in ("forward", "gradient"))
    row: Row = {"Forward": forward, "Gradient": gradient, "Cost": ratio(gradient, forward)}
    for steps in STEP_COUNTS:
        row[f"Peak at {steps} steps"] = figure([run_for_steps(bench, program, steps).peak_megabytes], "MB")
    return row


def gradients(bench: Bench) -> Iterator[Table]:
    if programs := bench.chosen((BENCH / "gradients").glob("pendulum*.py")):
        rows = {program.stem: measure(bench, program) for program in programs}
        yield Table("gradients", f"Gradients through {STEP_COUNTS[0]} steps", rows)
