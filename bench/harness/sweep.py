"""One kernel at sizes from a thousand to a hundred million elements, to show where threads and the GPU start to pay."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.gpu import KERNELS, ON_GPU, contestants
from harness.running import BENCH, NO_GPU, Bench, check_agreement, execute, progress, python, with_constant
from harness.tables import Figure, Row, Table, figure, in_turn, ratio

EXPONENTS = range(3, 9)
WITH_TRANSFERS = "akc, GPU, with transfers"


def measure_size(bench: Bench, original: Path, size: int) -> Row:
    progress(f"{original.stem} at {size:,}")
    program = with_constant(original, "N", size, bench.scratch)
    commands = {"Numba": python(program), "akc": bench.akc(program), **contestants(bench, program)}
    if bench.gpu:
        round_trip = with_constant(KERNELS / "peers" / "round_trip.py", "N", size, bench.scratch)
        commands["transfers"] = bench.akc(round_trip, device="gpu")
    runs = in_turn(bench.rounds, {name: partial(execute, command) for name, command in commands.items()})
    transfers = [run.reported("seconds") for run in runs.pop("transfers", [])]
    check_agreement(program, runs)
    times = {name: figure(run.reported("seconds") for run in own) for name, own in runs.items()}
    row: Row = {"Numba": times["Numba"], "akc": times["akc"], "Ratio": ratio(times["Numba"], times["akc"])}
    on_gpu = row[ON_GPU] = times.get(ON_GPU, NO_GPU)
    row[WITH_TRANSFERS] = NO_GPU
    if isinstance(on_gpu, Figure):
        row[WITH_TRANSFERS] = figure(kernel + copies for kernel, copies in zip(on_gpu.samples, transfers, strict=True))
    return row


def sweep(bench: Bench) -> Iterator[Table]:
    for program in bench.chosen((BENCH / "sweep").glob("*.py")):
        rows = {f"1e{exponent}": measure_size(bench, program, 10**exponent) for exponent in EXPONENTS}
        yield Table(f"sweep_{program.stem}", f"One call of {program.stem}, by the number of elements", rows)
