"""Checks and times akc on this machine's first GPU, and writes gpu-check.json to $OUT or the current folder.

The exit status is 0 if nothing failed, 1 if a check failed, and 3 if there is no usable GPU.
"""

import argparse
import json
import os
import re
import tempfile
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path

from gpu.answer_checks import answer_checks, comparison_checks, memory_checks
from gpu.bit_checks import bit_checks
from gpu.host import Check, Failed, Host, Skipped, Times, succeeded
from gpu.speed_checks import speed_checks

SECONDS_FOR_EVERYTHING = 465  # within eight minutes
NO_GPU = 3
VERDICTS = ("passed", "failed", "skipped")


@dataclass
class Result:
    name: str
    verdict: str
    reason: str = ""
    seconds: Times = field(default_factory=dict)
    ratio: float | None = None  # a lone peer's time over akc's on the GPU

    def __str__(self) -> str:
        times = ", ".join(f"{who} {1000 * seconds:.3f} ms" for who, seconds in self.seconds.items())
        if self.ratio is not None:
            times += f"; akc has {self.ratio:.2f} times its speed"
        detail = times or self.reason.partition("\n")[0]
        return f"{self.verdict:8}{self.name}{': ' if detail else ''}{detail}"


def perform(check: Check) -> Result:
    name, action = check
    try:
        seconds = action() or {}
        rivals = [time for who, time in seconds.items() if who != "gpu"]
        has_ratio = len(rivals) == 1 and seconds.get("gpu")
        return Result(name, "passed", seconds=seconds, ratio=rivals[0] / seconds["gpu"] if has_ratio else None)
    except Failed as failure:
        return Result(name, "failed", str(failure))
    except Skipped as skip:
        return Result(name, "skipped", str(skip))


def find_devices(host: Host) -> tuple[str, str]:
    """Returns akc's descriptions of the GPU and the CPU."""
    listing = succeeded(host.akc("--devices")).stdout
    cpu, _, gpus = listing.partition("\n")
    gpu = re.match(r"gpu 0: (?!unusable)(.*)", gpus)
    if not gpu or "too old" in gpu[1]:
        raise Failed(gpus.strip())
    return gpu[1], cpu.removeprefix("cpu: ")


def conclude(about: dict[str, object], results: list[Result]) -> int:
    """Writes the report, prints the totals, and returns the number of failures."""
    counts = Counter(result.verdict for result in results)
    totals = {verdict: counts[verdict] for verdict in VERDICTS}
    folder = Path(os.environ.get("OUT") or ".")
    folder.mkdir(parents=True, exist_ok=True)
    report = {**about, **totals, "checks": [asdict(result) for result in results]}
    (folder / "gpu-check.json").write_text(json.dumps(report, indent=1) + "\n")
    print(", ".join(f"{count} {verdict}" for verdict, count in totals.items()))
    return counts["failed"]


def check_everything(host: Host) -> int:
    try:
        gpu, cpu = find_devices(host)
        version = succeeded(host.akc("--version")).stdout.strip()
    except Failed as failure:
        print(f"no usable GPU: {failure}")
        conclude({"gpu": None}, [Result("devices", "failed", str(failure))])
        return NO_GPU
    host.is_simulator = gpu.startswith("PTX simulator")
    print(f"GPU: {gpu}\nCPU: {cpu}\n{version}")
    if host.is_simulator:
        print("This is not a GPU, so no times are reported.")
    results = []
    kinds = (answer_checks, comparison_checks, bit_checks, speed_checks, memory_checks)
    for check in chain.from_iterable(kind(host) for kind in kinds):
        results.append(perform(check))
        print(results[-1], flush=True)
    about = {"gpu": gpu, "cpu": cpu, "version": version, "simulator": host.is_simulator, "quick": host.is_quick}
    return 1 if conclude(about, results) else 0


def main(bundle: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run a few checks of each kind")
    is_quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as scratch:
        return check_everything(Host(bundle, Path(scratch), time.monotonic() + SECONDS_FOR_EVERYTHING, is_quick))
