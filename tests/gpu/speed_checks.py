"""The benchmarks with each --device. Each prints a checksum and its best time, which counts if the checksums agree."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import gpu as peers
from harness.running import Command

from gpu.answers import tolerance_of
from gpu.host import Check, Failed, Host, Skipped, Times, succeeded

DEVICES = ("cpu", "gpu", "auto")
QUICK = "small_launches"


def measure(host: Host, *command: str | Path) -> tuple[float, float]:
    """Returns the checksum and the seconds."""
    printed = re.search(r"^checksum (\S+)\nseconds (\S+)$", succeeded(host.run(*command)).stdout, re.M)
    if not printed:
        raise Failed("it printed no checksum and time")
    return float(printed[1]), float(printed[2])


def race(host: Host, program: Path, commands: dict[str, Command]) -> Times:
    results = {name: measure(host, *command) for name, command in commands.items()}
    checksums = {name: checksum for name, (checksum, _) in results.items() if name != peers.DEVICE_COPY}
    reference, *others = checksums.values()
    if not all(abs(other - reference) <= tolerance_of(program) * abs(reference) for other in others):
        raise Failed(f"the checksums differ: {checksums}")
    return {} if host.is_simulator else {name: seconds for name, (_, seconds) in results.items()}


def on(host: Host, device: str, program: Path) -> Command:
    return [host.bundle / "akc", f"--device={device}", program]


def race_devices(host: Host, program: Path) -> Times:
    return race(host, program, {device: on(host, device, program) for device in DEVICES})


def race_peer(host: Host, program: Path, peer: str) -> Times:
    """The peers contract multiply-adds, so akc does too."""
    if host.is_simulator:
        raise Skipped(f"{peer} needs a real GPU")
    if not peers.is_installed(peer):
        raise Skipped(f"{peer} is not installed")
    if host.run(*peers.probe_of(peer)).returncode != 0:
        raise Skipped(f"{peer} cannot use the GPU here")
    ours = [*on(host, "gpu", program), "--fast-math"]
    return race(host, program, {"gpu": ours, peer: peers.peer_commands(program)[peer]})


def race_copy(host: Host, program: Path) -> Times:
    copy = peers.device_copy(host.bundle / "akc")
    return race(host, program, {"gpu": on(host, "gpu", program), peers.DEVICE_COPY: copy})


def speed_checks(host: Host) -> Iterator[Check]:
    for program in sorted(host.bundle.glob(f"bench/kernels/{QUICK if host.is_quick else '*'}.py")):
        yield f"benchmark {program.stem}", partial(race_devices, host, program)
        for peer in peers.peer_commands(program):
            yield f"benchmark {program.stem} against {peer}", partial(race_peer, host, program, peer)
        if program.stem == peers.STREAMING_KERNEL:
            yield f"benchmark {program.stem} against a device copy", partial(race_copy, host, program)
    for program in [] if host.is_quick else sorted(host.bundle.glob("bench/programs/*.py")):
        if "prange" in program.read_text(encoding="utf-8"):
            yield f"benchmark {program.stem}", partial(race_devices, host, program)
