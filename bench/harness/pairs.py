"""`akc pairs` against JAX's lowering and Numba's compile_ptx, on the same functions.

akc's time is that of the whole command: starting, generating, compiling and writing JSON. A peer's is that of its one
call for each function, in one process, after it has imported the function and warmed up on others.
"""

import importlib.util
import json
import os
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from harness.peer import mend_numpy_for_numba_cuda
from harness.running import Bench, execute, progress
from harness.tables import Row, Table, figure, in_turn, ratio

COUNT, WARM_UP_COUNT = 300, 10

Record = dict[str, Any]


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run_akc(bench: Bench, *options: str) -> float:
    return execute([bench.compiler, "pairs", *options, "-o", bench.scratch / "pairs.jsonl"]).seconds


def latest_records(bench: Bench) -> list[Record]:
    return [json.loads(line) for line in (bench.scratch / "pairs.jsonl").read_text(encoding="utf-8").splitlines()]


def entry_of(record: Record, folder: Path) -> Any:
    """Numba reads a function's source, so it must be in a file."""
    path = folder / f"pair_{record['id']}.py"
    path.write_text(record["source"])
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, record["entry"])


def lower_with_jax(record: Record, folder: Path) -> float:
    jax: Any = importlib.import_module("jax")

    jax.config.update("jax_enable_x64", False)
    function = entry_of(record, folder)
    jitted = function if hasattr(function, "lower") else jax.jit(function)
    arguments = [jax.ShapeDtypeStruct(tuple(argument["shape"]), argument["dtype"]) for argument in record["args"]]
    return timed(lambda: jitted.lower(*arguments).as_text())


def compile_with_numba(record: Record, folder: Path) -> float:
    numba: Any = importlib.import_module("numba")
    cuda: Any = importlib.import_module("numba.cuda")
    dispatcher: Any = importlib.import_module("numba.cuda.dispatcher")
    # For a device function it ignores `cc`, and asks a GPU.
    dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(7, 5))

    def type_of(argument: Record) -> Any:
        element = numba.from_dtype(np.dtype(argument["dtype"]))
        return numba.types.Array(element, len(argument["shape"]), "C") if argument["shape"] else element

    function = entry_of(record, folder).py_func
    signature = tuple(type_of(argument) for argument in record["args"])
    return timed(lambda: cuda.compile_ptx(function, signature, cc=(7, 5)))


RACES = {
    "StableHLO, against JAX's lowering": ("jax", "stablehlo", lower_with_jax),
    "PTX, against cuda.compile_ptx": ("cuda", "ptx", compile_with_numba),
}


def race(bench: Bench, dialect: str, stage: str, with_peer: Callable[[Record, Path], float]) -> Row:
    """The peer runs once, since it would remember a function that it had seen."""
    progress(f"{stage} pairs")
    options = (f"--dialect={dialect}", f"--emit={stage}")
    run_akc(bench, *options, f"--count={WARM_UP_COUNT}", "--seed=1")
    for record in latest_records(bench):
        with_peer(record, bench.scratch)
    jobs = {"one job": 1, "all cores": len(os.sched_getaffinity(0))}
    trials = {name: partial(run_akc, bench, *options, f"--count={COUNT}", f"--jobs={jobs[name]}") for name in jobs}
    ours = in_turn(bench.rounds, trials)
    theirs = figure([sum(with_peer(record, bench.scratch) for record in latest_records(bench)) / COUNT])
    row: Row = {"Peer": theirs}
    for name, times in ours.items():
        each = figure(seconds / COUNT for seconds in times)
        row |= {f"akc, {name}": each, f"Ratio, {name}": ratio(theirs, each)}
    return row


def pairs(bench: Bench) -> Iterator[Table]:
    mend_numpy_for_numba_cuda()
    with warnings.catch_warnings(action="ignore"):
        rows = {name: race(bench, *entry) for name, entry in RACES.items()}
    yield Table("pairs", "The time for one pair", rows)
