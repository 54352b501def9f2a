"""The machine, and how to run a program on it and read what it reports."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
NO_GPU = "no GPU"

# These would change what is timed. A pinned OpenBLAS core type would slow whichever side uses it.
UNWANTED_VARIABLES = ("AKC_DEVICE", "AKC_PLACE", "AKC_VECTORISE", "AKC_VERIFY", "AKC_CACHE_MB", "NUMBA_ENABLE_CUDASIM")
UNWANTED_VARIABLES_OF_BLAS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")

Command = list[str | Path]


class BenchmarkError(Exception):
    pass


@dataclass
class Run:
    output: str
    errors: str
    seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def reported(self, name: str) -> float:
        line = re.search(rf"^{name} (\S+)$", self.output, re.M)
        if not line:
            raise BenchmarkError(f"a program printed no '{name}' line")
        return float(line[1])


def execute(command: Command, **variables: str) -> Run:
    unwanted = UNWANTED_VARIABLES + UNWANTED_VARIABLES_OF_BLAS
    environment = {name: value for name, value in os.environ.items() if name not in unwanted} | variables
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=output, stderr=errors, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        run = Run(output.read(), errors.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
    if status != 0:
        words = " ".join(map(str, command))
        raise BenchmarkError(f"`{words}` exited with {os.waitstatus_to_exitcode(status)}\n{run.errors[-1500:]}")
    return run


def tolerance_of(program: Path) -> float:
    stated = re.search(r"^# tolerance: (\S+)", program.read_text(encoding="utf-8"), re.M)
    return float(stated[1]) if stated else 1e-9


def agrees(run: Run, reference: Run, tolerance: float) -> bool:
    got, want = run.reported("checksum"), reference.reported("checksum")
    return abs(got - want) <= tolerance * abs(want)


def check_agreement(program: Path, runs: dict[str, list[Run]]) -> None:
    """The first run of the first contestant is the reference."""
    first, (reference, *_) = next(iter(runs.items()))
    for name, own in runs.items():
        for run in own:
            if not agrees(run, reference, tolerance_of(program)):
                got, want = run.reported("checksum"), reference.reported("checksum")
                raise BenchmarkError(f"{program.name}: the checksum is {got!r} for {name}, and {want!r} for {first}")


def with_constant(program: Path, name: str, value: int, folder: Path) -> Path:
    """Writes a copy of a program in which a constant has another value."""
    source, count = re.subn(rf"(?m)^{name} = .*", f"{name} = {value}", program.read_text(encoding="utf-8"))
    if count != 1:
        raise BenchmarkError(f"{program.name} does not define {name} once")
    copy = folder / program.name
    copy.write_text(source, encoding="utf-8")
    return copy


@dataclass
class Bench:
    """What every section needs."""

    compiler: Path
    scratch: Path
    rounds: int
    names: frozenset[str]  # the programs that were asked for; none means all
    cpu: str = ""
    gpu: str | None = None  # the simulator does not count, since its times would mean nothing

    def find_devices(self) -> None:
        cpu, _, gpus = execute([self.compiler, "--devices"]).output.partition("\n")
        gpu = re.match(r"gpu 0: (?!unusable|PTX simulator)(.*)", gpus)
        self.cpu = cpu.removeprefix("cpu: ")
        self.gpu = gpu[1] if gpu and "too old" not in gpu[1] else None

    def akc(self, program: Path, *flags: str, device: str = "cpu") -> Command:
        return [self.compiler, program, f"--device={device}", "--no-cache", *flags]

    def chosen(self, programs: Iterable[Path]) -> list[Path]:
        return [program for program in sorted(programs) if not self.names or program.stem in self.names]


def python(program: Path, *options: str) -> Command:
    """Runs a program under its own library, and adds a line with the time of its first call."""
    return [sys.executable, BENCH / "harness" / "peer.py", program, *options]


def progress(name: str) -> None:
    print(f"bench: {name}", file=sys.stderr, flush=True)
