"""The GPU's columns of a race, and CUDA kernels against their peers on the GPU."""

import importlib.util
import math
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness.running import (
    BENCH,
    NO_GPU,
    Bench,
    BenchmarkError,
    Command,
    Run,
    check_agreement,
    execute,
    progress,
    python,
)
from harness.tables import Row, Table, figure, in_turn, ratio

ON_GPU, CONTRACTED, DEVICE_COPY = "akc, GPU", "akc, GPU, contracted", "Device copy"
COLUMNS = (ON_GPU, "Transfers", "CPU to GPU difference")
KERNELS = BENCH / "kernels"
ARRAY_PEERS = KERNELS / "peers" / "array_libraries.py"
ARRAY_KERNELS, STREAMING_KERNEL = ("interference", "saxpy"), "saxpy"

# Each peer's module, and a command that fails unless it can use the GPU.
PROBES: dict[str, tuple[str, Command]] = {
    "numba-cuda": ("numba_cuda", python(KERNELS / "small_launches.py")),
    "CuPy": ("cupy", [sys.executable, "-c", "import cupy; cupy.arange(2).sum().item()"]),
    "JAX": ("jax", [sys.executable, "-c", "import jax; jax.devices('gpu')"]),
}

# A row of --compare that has figures: the runs, the three differences, and the times of the CPU, kernel and transfers.
COMPARED_ROW = re.compile(
    r"^\S+:\d+ +[a-z ]+? +(\d+) +\S+ +\S+ +([\d.e+]+|inf) +[\d.]+(?: +[\d.]+ +([\d.]+))?  \w", re.M
)


def contestants(bench: Bench, program: Path) -> dict[str, Command]:
    return {ON_GPU: bench.akc(program, device="gpu")} if bench.gpu else {}


def cells(bench: Bench, program: Path, runs: dict[str, list[Run]]) -> Row:
    """`Transfers` is the time to copy the arrays of the most often run region to the GPU, and its results back."""
    if not bench.gpu:
        return dict.fromkeys(COLUMNS, NO_GPU)
    report = execute([bench.compiler, program, "--compare", "--no-cache"]).errors
    regions = [(int(count), float(ulps), float(ms or math.nan)) for count, ulps, ms in COMPARED_ROW.findall(report)]
    row: Row = {ON_GPU: figure(run.reported("seconds") for run in runs[ON_GPU])}
    if not regions:
        return row | dict.fromkeys(COLUMNS[1:], "no region")
    count, _, milliseconds = max(regions)
    largest = max(ulps for _, ulps, _ in regions)
    row["Transfers"] = "not timed" if math.isnan(milliseconds) else figure([milliseconds / count / 1000])
    row["CPU to GPU difference"] = figure([largest], "ulp") if math.isfinite(largest) else "infinite"
    return row


def is_installed(peer: str) -> bool:
    return importlib.util.find_spec(PROBES[peer][0]) is not None


def probe_of(peer: str) -> Command:
    return PROBES[peer][1]


def peer_commands(program: Path) -> dict[str, Command]:
    commands: dict[str, Command] = {"numba-cuda": python(program)}
    if program.stem in ARRAY_KERNELS:
        commands |= {peer: [sys.executable, ARRAY_PEERS, program.stem, peer] for peer in ("CuPy", "JAX")}
    return commands


def device_copy(compiler: Path) -> Command:
    """It moves as many bytes as the streaming kernel does."""
    return [compiler, KERNELS / "peers" / "device_copy.py", "--device=gpu"]


def absence_of(peer: str) -> str | None:
    if not is_installed(peer):
        return "not installed"
    try:
        execute(probe_of(peer))
    except BenchmarkError:
        return "cannot use the GPU"
    return None


def race_kernel(bench: Bench, program: Path, absences: dict[str, str | None]) -> Row:
    progress(program.stem)
    peers = peer_commands(program)
    commands = {"akc": bench.akc(program), **contestants(bench, program)}
    if bench.gpu:
        # The peers contract multiply-adds unless told otherwise.
        commands[CONTRACTED] = bench.akc(program, "--fast-math", device="gpu")
        commands |= {peer: command for peer, command in peers.items() if not absences[peer]}
        commands |= {DEVICE_COPY: device_copy(bench.compiler)} if program.stem == STREAMING_KERNEL else {}
    runs = in_turn(bench.rounds, {name: partial(execute, command) for name, command in commands.items()})
    check_agreement(program, {name: own for name, own in runs.items() if name != DEVICE_COPY})
    times = {name: figure(run.reported("seconds") for run in own) for name, own in runs.items()}
    row: Row = {"akc": times["akc"], **cells(bench, program, runs), CONTRACTED: times.get(CONTRACTED, NO_GPU)}
    row |= {peer: absences[peer] or times[peer] for peer in peers}
    row["Ratio to numba-cuda"] = ratio(row["numba-cuda"], row[CONTRACTED])
    if program.stem == STREAMING_KERNEL:
        row["Share of a device copy"] = ratio(times.get(DEVICE_COPY, NO_GPU), row[ON_GPU])
    return row


def kernels(bench: Bench) -> Iterator[Table]:
    if programs := bench.chosen(KERNELS.glob("*.py")):
        absences = {peer: absence_of(peer) if bench.gpu else NO_GPU for peer in PROBES}
        rows = {program.stem: race_kernel(bench, program, absences) for program in programs}
        yield Table("kernels", "CUDA kernels, on the CPU and against their peers on the GPU", rows)
