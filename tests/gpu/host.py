"""What every check needs: the bundle's files, a way to run them before the deadline, and a way to give a verdict."""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gpu.answers import describe_exit

SECONDS_FOR_A_RUN = 90

# These would change what is checked or timed.
UNWANTED_VARIABLES = ("AKC_DEVICE", "AKC_PLACE", "AKC_VECTORISE", "AKC_VERIFY", "NUMBA_ENABLE_CUDASIM")


class Failed(Exception):
    pass


class Skipped(Exception):
    pass


# A check has a name. It raises Failed or Skipped, or passes and may return the seconds that it measured.
Times = dict[str, float]
Check = tuple[str, Callable[[], Times | None]]


@dataclass
class Host:
    bundle: Path
    scratch: Path
    deadline: float
    is_quick: bool
    is_simulator: bool = False

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        limit = min(SECONDS_FOR_A_RUN, self.deadline - time.monotonic())
        if limit <= 0:
            raise Failed("the time for the whole check ran out")
        environment = {name: value for name, value in os.environ.items() if name not in UNWANTED_VARIABLES}
        environment["AKC_CACHE_MB"] = "0"
        try:
            return subprocess.run(
                command, env=environment, capture_output=True, encoding="utf-8", errors="replace", timeout=limit
            )
        except subprocess.TimeoutExpired:
            raise Failed(f"no answer in {limit:.0f} s") from None
        except OSError as error:
            raise Failed(str(error)) from None

    def akc(self, *args: str | Path) -> subprocess.CompletedProcess[str]:
        return self.run(self.bundle / "akc", *args)


def succeeded(run: subprocess.CompletedProcess[str]) -> subprocess.CompletedProcess[str]:
    if run.returncode != 0:
        raise Failed(describe_exit(run))
    return run
