"""Runs each program under its own library and under akc on the CPU, in turn. A ratio above 1 means that akc is ahead.

The interpreter that runs this script must have Numba. AKC names the compiler.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WHOLE_COMMAND = ROOT / "tests" / "programs" / "acceptance" / "numba" / "write_once.py"
AKC = [os.environ.get("AKC", str(ROOT / "build" / "akc")), "--device=cpu", "--no-cache"]
PYTHON = [sys.executable]
TOLERANCE = 1e-9
GRADIENTS = sorted((ROOT / "bench" / "gradients").glob("pendulum*.py"))
STEP_COUNTS = (1000, 2000, 4000, 8000)


class BenchmarkError(Exception):
    pass


@dataclass
class Suite:
    folder: str
    peer: str
    peer_suffix: str = ""  # if the peer runs another file: NAME + suffix

    def programs(self) -> list[Path]:
        files = sorted((ROOT / "bench" / self.folder).glob("*.py"))
        return [path for path in files if not (self.peer_suffix and path.stem.endswith(self.peer_suffix))]


SUITES = [Suite("programs", "Numba"), Suite("textbook", "NumPy"), Suite("blocks", "Numba prange", "_prange")]


@dataclass
class Run:
    output: str
    seconds: float
    peak_megabytes: float


def execute(command: list[str], program: Path, **variables: str) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        with subprocess.Popen([*command, program], stdout=output, env=os.environ | variables) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            raise BenchmarkError(f"{command[0]} exited with {os.waitstatus_to_exitcode(status)}")
        output.seek(0)
        return Run(output.read(), seconds, usage.ru_maxrss * 1024 / 1e6)


def reported(run: Run, name: str) -> float:
    line = re.search(rf"^{name} (\S+)$", run.output, re.M)
    if not line:
        raise BenchmarkError(f"it printed no '{name}' line")
    return float(line[1])


def print_row(name: str, peer: float, ours: float, unit: str) -> None:
    print(f"{name:20}{peer:10.1f} {unit}{ours:10.1f} {unit}{peer / ours:8.2f}x", flush=True)


def race_kernel(suite: Suite, program: Path, rounds: int) -> float:
    """Compares the best times that the program reports, which leave out compilation, and returns their ratio."""
    peer_program = program.with_stem(program.stem + suite.peer_suffix)
    pairs = [(execute(PYTHON, peer_program), execute(AKC, program)) for _ in range(rounds)]
    for pair in pairs:
        want, got = (reported(run, "checksum") for run in pair)
        if not abs(got - want) <= TOLERANCE * abs(want):
            raise BenchmarkError(f"akc's checksum is {got!r}, and that of {suite.peer} is {want!r}")
    peer, ours = (min(reported(run, "seconds") for run in runs) for runs in zip(*pairs, strict=True))
    print_row(program.stem, 1000 * peer, 1000 * ours, "ms")
    return peer / ours


def race_suite(suite: Suite, names: list[str], rounds: int) -> None:
    if programs := [program for program in suite.programs() if program.stem in names]:
        print(f"{suite.folder:20}{suite.peer:>13}{'akc':>13}{'ratio':>9}")
        ratios = [race_kernel(suite, program, rounds) for program in programs]
        print(f"{'geometric mean':46}{statistics.geometric_mean(ratios):8.2f}x\n")


def race_whole_command(program: Path, rounds: int) -> None:
    pairs = [(execute(PYTHON, program, NUMBA_ENABLE_CUDASIM="1"), execute(AKC, program)) for _ in range(rounds)]
    if any(peer.output != ours.output for peer, ours in pairs):
        raise BenchmarkError("akc's output differs from Numba's")
    peer, ours = (min(runs, key=lambda run: run.seconds) for runs in zip(*pairs, strict=True))
    print(f"{program.name} from the command to the answer, with Numba's CUDA simulator")
    print_row("time", 1000 * peer.seconds, 1000 * ours.seconds, "ms")
    print_row("peak memory", peer.peak_megabytes, ours.peak_megabytes, "MB")


def run_for_steps(program: Path, steps: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        shared = program.with_name("measure.py").read_text()
        Path(folder, "measure.py").write_text(re.sub(r"(?m)^STEPS = .*", f"STEPS = {steps}", shared))
        return execute(AKC, Path(shutil.copy(program, folder)))


def measure_gradient(program: Path, rounds: int) -> None:
    runs = [run_for_steps(program, STEP_COUNTS[0]) for _ in range(rounds)]
    slope, difference = reported(runs[0], "slope"), reported(runs[0], "difference")
    if not abs(slope - difference) <= 1e-5 * abs(difference):
        raise BenchmarkError(f"the gradient gives the slope {slope!r}, and finite differences {difference!r}")
    forward, gradient = (min(reported(run, name) for run in runs) for name in ("forward", "gradient"))
    peaks = [run.peak_megabytes for run in (runs[0], *(run_for_steps(program, steps) for steps in STEP_COUNTS[1:]))]
    times = f"{1000 * forward:10.1f} ms{1000 * gradient:10.1f} ms{gradient / forward:8.2f}x"
    print(f"{program.stem:20}{times}{''.join(f'{peak:8.0f}' for peak in peaks)}", flush=True)


def measure_gradients(names: list[str], rounds: int) -> None:
    if programs := [program for program in GRADIENTS if program.stem in names]:
        counts = ", ".join(map(str, STEP_COUNTS))
        print(f"{'gradients':20}{'forward':>13}{'gradient':>13}{'cost':>9}   peak MB at {counts} steps")
        for program in programs:
            measure_gradient(program, rounds)
        print()


def parse_arguments(known: list[str]) -> tuple[list[str], int]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of: {', '.join(known)}")
    parser.add_argument("--rounds", type=int, default=2, help="runs on each side, of which the best counts")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no such program: {', '.join(sorted(unknown))}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return [name for name in known if name in (arguments.names or known)], arguments.rounds


def main() -> None:
    known = [program.stem for suite in SUITES for program in suite.programs()]
    names, rounds = parse_arguments([*known, *(program.stem for program in GRADIENTS), WHOLE_COMMAND.stem])
    try:
        for suite in SUITES:
            race_suite(suite, names, rounds)
        measure_gradients(names, rounds)
        if WHOLE_COMMAND.stem in names:
            race_whole_command(WHOLE_COMMAND, rounds)
    except (BenchmarkError, OSError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
