"""Timed programs under their own libraries and under akc."""

import re
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import gpu
from harness.ceilings import hand_written
from harness.running import (
    BENCH,
    Bench,
    BenchmarkError,
    Command,
    Run,
    agrees,
    check_agreement,
    execute,
    progress,
    python,
    tolerance_of,
)
from harness.tables import Cell, Figure, Row, Table, figure, in_turn, ratio

OURS, UNCHECKED, BY_HAND = "akc", "akc --unchecked", "Hand-written C"
PRANGE_SUFFIX = "_prange"


def race(bench: Bench, program: Path, peers: dict[str, Command]) -> dict[str, list[Run]]:
    progress(program.stem)
    commands = peers | {OURS: bench.akc(program, "--time"), UNCHECKED: bench.akc(program, "--unchecked")}
    commands |= gpu.contestants(bench, program)
    runs = in_turn(bench.rounds, {name: partial(execute, command) for name, command in commands.items()})
    check_agreement(program, runs)
    return runs


def kernel_time(runs: list[Run]) -> Figure:
    return figure(run.reported("seconds") for run in runs)


def compile_time(runs: list[Run]) -> Figure:
    """A peer compiles in its first call. akc compiles the whole script before it starts."""
    if totals := [
        re.search(r"^compile \(total\) +(\S+) ms", run.errors, re.M) for run in runs if "first " not in run.output
    ]:
        return figure(float(total[1]) / 1000 for total in totals if total)
    return figure(max(run.reported("first") - run.reported("seconds"), 0) for run in runs)


def common_cells(bench: Bench, program: Path, runs: dict[str, list[Run]], peer: Figure) -> Row:
    ours = kernel_time(runs[OURS])
    return {
        OURS: ours,
        "Ratio": ratio(peer, ours),
        "Cost of checks": ratio(ours, kernel_time(runs[UNCHECKED])),
        "akc compiles": compile_time(runs[OURS]),
    } | gpu.cells(bench, program, runs)


def library_of(program: Path) -> str:
    source = program.read_text(encoding="utf-8")
    return next(name for name in ("Warp", "JAX", "Numba") if re.search(rf"(?m)^(import|from) {name.lower()}", source))


def finished(table: Table) -> Iterator[Table]:
    table.summarise("Geometric mean", statistics.geometric_mean)
    if table.rows:
        yield table


def against_own_library(bench: Bench, folder: str, title: str) -> Iterator[Table]:
    table, ceilings = Table(folder, title), Table("hand_written", "akc against hand-vectorised C, which has no checks")
    for program in bench.chosen((BENCH / folder).glob("*.py")):
        by_hand = hand_written(bench, program.stem)
        runs = race(bench, program, {"Peer": python(program)} | ({BY_HAND: [by_hand]} if by_hand else {}))
        peer = kernel_time(runs["Peer"])
        row: Row = {"Library": library_of(program), "Peer": peer, "Peer compiles": compile_time(runs["Peer"])}
        table.rows[program.stem] = row | common_cells(bench, program, runs, peer)
        if by_hand:
            best, ours = kernel_time(runs[BY_HAND]), kernel_time(runs[OURS])
            ceilings.rows[program.stem] = {BY_HAND: best, OURS: ours, "Share of its speed": ratio(best, ours)}
    yield from finished(table)
    if ceilings.rows:
        yield ceilings


def programs(bench: Bench) -> Iterator[Table]:
    return against_own_library(bench, "programs", "The main kernels, against their own libraries")


def varied(bench: Bench) -> Iterator[Table]:
    return against_own_library(bench, "varied", "Kernels of other shapes, against their own libraries")


def numba_entries(program: Path) -> dict[str, Command]:
    """parallel=True is left out where Numba refuses it, or gets a wrong answer from slices that overlap."""
    entries = {"Numba": python(program, "--njit=serial")}
    parallel = python(program, "--njit=parallel")
    try:
        is_right = agrees(execute(parallel), execute(python(program)), tolerance_of(program))
    except BenchmarkError:
        is_right = False
    return entries | ({"Numba, parallel": parallel} if is_right else {})


def textbook(bench: Bench) -> Iterator[Table]:
    table = Table("textbook", "Plain NumPy programs, against the best of NumPy and Numba")
    for program in bench.chosen((BENCH / "textbook").glob("*.py")):
        peers = {"NumPy": python(program)} | numba_entries(program)
        runs = race(bench, program, peers)
        times = {name: kernel_time(runs[name]) for name in peers}
        row: dict[str, Cell] = {**times, "Numba, parallel": times.get("Numba, parallel", "fails")}
        best = min(times.values(), key=lambda time: time.median)
        table.rows[program.stem] = row | common_cells(bench, program, runs, best)
    yield from finished(table)


def blocks(bench: Bench) -> Iterator[Table]:
    table = Table("blocks", "CUDA kernels with barriers on the CPU, against the same job with Numba's prange")
    for program in bench.chosen(path for path in (BENCH / "blocks").glob("*.py") if PRANGE_SUFFIX not in path.stem):
        runs = race(bench, program, {"Peer": python(program.with_stem(program.stem + PRANGE_SUFFIX))})
        peer = kernel_time(runs["Peer"])
        table.rows[program.stem] = {"Peer": peer, **common_cells(bench, program, runs, peer)}
    yield from finished(table)
