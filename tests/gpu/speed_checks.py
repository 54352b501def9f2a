"""The benchmarks with each --device. Each prints a checksum and its best time, which counts if the checksums agree."""

import importlib.util
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gpu.answers import tolerance_of
from gpu.host import Check, Failed, Host, Skipped, Times, succeeded

DEVICES = ("cpu", "gpu", "auto")
QUICK = "small_launches"
EMPTY_LAUNCH = "from numba import cuda\n@cuda.jit\ndef empty(): pass\nempty[1, 1]()"


def measure(host: Host, *command: str | Path) -> tuple[float, float]:
    """Returns the checksum and the seconds."""
    printed = re.search(r"^checksum (\S+)\nseconds (\S+)$", succeeded(host.run(*command)).stdout, re.M)
    if not printed:
        raise Failed("it printed no checksum and time")
    return float(printed[1]), float(printed[2])


def race(host: Host, program: Path, commands: dict[str, list[str | Path]]) -> Times:
    results = {name: measure(host, *command, program) for name, command in commands.items()}
    checksums = {name: checksum for name, (checksum, _) in results.items()}
    reference, *others = checksums.values()
    if not all(abs(other - reference) <= tolerance_of(program) * abs(reference) for other in others):
        raise Failed(f"the checksums differ: {checksums}")
    return {} if host.is_simulator else {name: seconds for name, (_, seconds) in results.items()}


def race_devices(host: Host, program: Path) -> Times:
    return race(host, program, {device: [host.bundle / "akc", f"--device={device}"] for device in DEVICES})


def race_numba(host: Host, program: Path) -> Times:
    if host.is_simulator:
        raise Skipped("numba-cuda needs a real GPU")
    if not importlib.util.find_spec("numba_cuda"):
        raise Skipped("numba-cuda is not installed")
    if host.run(sys.executable, "-c", EMPTY_LAUNCH).returncode != 0:
        raise Skipped("numba-cuda cannot launch a kernel here")
    return race(host, program, {"gpu": [host.bundle / "akc", "--device=gpu"], "numba-cuda": [sys.executable]})


def speed_checks(host: Host) -> Iterator[Check]:
    for program in sorted(host.bundle.glob(f"bench/kernels/{QUICK if host.is_quick else '*'}.py")):
        yield f"benchmark {program.stem}", partial(race_devices, host, program)
        yield f"benchmark {program.stem} against numba-cuda", partial(race_numba, host, program)
    for program in sorted(host.bundle.glob("bench/programs/*.py")):
        if not host.is_quick and "prange" in program.read_text(encoding="utf-8"):
            yield f"benchmark {program.stem}", partial(race_devices, host, program)
