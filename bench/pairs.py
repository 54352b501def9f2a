"""`akc pairs` against JAX's lowering and Numba's compile_ptx, on the same functions.

A ratio above 1 means that akc is ahead.
akc's time is that of the whole command: starting, generating, compiling and writing JSON. A peer's is that of its one
call for each function, in one process, after it has imported the function and warmed up on others.
"""

import argparse
import importlib.util
import json
import os
import resource
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

AKC = os.environ.get("AKC", str(Path(__file__).resolve().parent.parent / "build/akc"))
WARM_UP_COUNT = 10

Record = dict[str, Any]


class Seconds(NamedTuple):
    wall: float
    cpu: float


def clocks() -> Seconds:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Seconds(time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime)


def timed(action: Callable[[], object]) -> Seconds:
    start = clocks()
    action()
    end = clocks()
    return Seconds(end.wall - start.wall, end.cpu - start.cpu)


def run_akc(folder: Path, *options: str) -> tuple[Seconds, list[Record]]:
    path = folder / "pairs.jsonl"
    seconds = timed(lambda: subprocess.run([AKC, "pairs", *options, "-o", path], stderr=subprocess.DEVNULL, check=True))
    return seconds, [json.loads(line) for line in path.read_text().splitlines()]


def entry_of(record: Record, folder: Path) -> Any:
    """Numba reads a function's source, so it must be in a file."""
    path = folder / f"pair_{record['id']}.py"
    path.write_text(record["source"])
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, record["entry"])


def lower_with_jax(record: Record, folder: Path) -> Seconds:
    jax: Any = importlib.import_module("jax")

    jax.config.update("jax_enable_x64", False)
    function = entry_of(record, folder)
    jitted = function if hasattr(function, "lower") else jax.jit(function)
    arguments = [jax.ShapeDtypeStruct(tuple(argument["shape"]), argument["dtype"]) for argument in record["args"]]
    return timed(lambda: jitted.lower(*arguments).as_text())


def compile_with_numba(record: Record, folder: Path) -> Seconds:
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


RACES = {"stablehlo": ("jax", "JAX", lower_with_jax), "ptx": ("cuda", "Numba", compile_with_numba)}


def race(stage: str, count: int, rounds: int, folder: Path) -> None:
    dialect, peer, with_peer = RACES[stage]
    options = (f"--dialect={dialect}", f"--emit={stage}")
    for record in run_akc(folder, *options, f"--count={WARM_UP_COUNT}", "--seed=1")[1]:
        with_peer(record, folder)
    ours = {}
    for jobs in sorted({1, len(os.sched_getaffinity(0))}):
        runs = [run_akc(folder, *options, f"--count={count}", f"--jobs={jobs}") for _ in range(rounds)]
        ours[jobs], records = min(seconds for seconds, _ in runs), runs[0][1]
    times = [with_peer(record, folder) for record in records]
    theirs = Seconds(sum(seconds.wall for seconds in times), sum(seconds.cpu for seconds in times))
    print(f"\n{f'{count} {stage} pairs':24}{'a second':>10}{'ratio':>8}{'CPU ms each':>14}{'CPU ratio':>11}")
    rows = {f"{peer}, 1 job": theirs} | {f"akc, {jobs} job{'s' * (jobs > 1)}": took for jobs, took in ours.items()}
    for name, took in rows.items():
        print(
            f"{name:24}{count / took.wall:10.1f}{theirs.wall / took.wall:8.1f}"
            f"{1000 * took.cpu / count:14.2f}{theirs.cpu / took.cpu:11.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help="stablehlo or ptx; the default is both")
    parser.add_argument("--count", type=int, default=300, help="functions in each race")
    parser.add_argument("--rounds", type=int, default=3, help="runs of akc, of which the best counts")
    options = parser.parse_args()
    if unknown := set(options.stages) - set(RACES):
        parser.error(f"there is no race for {', '.join(sorted(unknown))}")
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        for stage in options.stages or RACES:
            race(stage, options.count, options.rounds, Path(folder))


if __name__ == "__main__":
    main()
