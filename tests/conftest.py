"""Fixtures that run the built compiler on each device, and find NVIDIA's tools.

AKC_BUILD names the build folder, and AKC the compiler itself.
"""

import ctypes
import functools
import os
import shutil
import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("AKC_BUILD", ROOT / "build")).resolve()
NVIDIA_WHEELS = Path(sysconfig.get_path("purelib")) / "nvidia"
INTERNAL_ERROR = 70

# A sanitiser's report must not pass for the status 1 of an error in the program.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": f"exitcode={INTERNAL_ERROR}:allocator_may_return_null=1:protect_shadow_gap=0",
    "UBSAN_OPTIONS": f"exitcode={INTERNAL_ERROR}:print_stacktrace=1",
}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps every test, and whatever it starts, away from the user's cache of compiled code."""
    os.environ["AKC_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("AKC_CACHE_MB", None)


@functools.cache
def has_real_gpu():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    device, name = ctypes.c_int(), ctypes.create_string_buffer(256)
    if driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0) or driver.cuDeviceGetName(name, 256, device):
        return False
    return b"PTX simulator" not in name.value


def run_program(command, *, simulator=False, stdin=None, env=None, timeout=120):
    """Run a program that we built, and fail the test if it crashes."""
    environment = {**SANITIZER_OPTIONS, **os.environ, "AKC_VERIFY": "1"}
    for setting in ("AKC_DEVICE", "AKC_NUM_THREADS"):
        environment.pop(setting, None)
    if simulator:
        environment["LD_LIBRARY_PATH"] = str(BUILD / "ptxsim")
    environment.update({name: str(value) for name, value in (env or {}).items()})
    command = [str(word) for word in command]
    result = subprocess.run(
        command,
        input=stdin or "",
        env=environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    if result.returncode < 0:
        pytest.fail(f"{' '.join(command)} died of {signal.Signals(-result.returncode).name}\n{result.stderr}")
    if result.returncode == INTERNAL_ERROR:
        pytest.fail(f"{' '.join(command)} reported a bug of its own\n{result.stderr}")
    return result


@pytest.fixture(scope="session")
def build():
    """The build folder."""
    return BUILD


@pytest.fixture(scope="session")
def run():
    """Runs any program that we built; see run_program."""
    return run_program


@pytest.fixture(scope="session")
def akc():
    """Runs akc. The device is None, "cpu", "gpu", or "sim" for the GPU path on the PTX simulator."""

    def run_akc(*args, device=None, stdin=None, env=None, sanitize=False, timeout=120):
        program = os.environ.get("AKC") or BUILD / ("sanitize/akc" if sanitize else "akc")
        flags = [f"--device={'gpu' if device == 'sim' else device}"] if device else []
        return run_program([program, *args, *flags], simulator=device == "sim", stdin=stdin, env=env, timeout=timeout)

    return run_akc


@pytest.fixture(
    scope="session", params=["cpu", "sim", *([pytest.param("gpu", marks=pytest.mark.gpu)] if has_real_gpu() else [])]
)
def device(request):
    return request.param


def find_nvidia_file(in_wheel, in_toolkit):
    """The wheels come first, since they are installed only where the toolkit is missing or too old."""
    places = [NVIDIA_WHEELS / in_wheel]
    if found := shutil.which("ptxas"):
        places.append(Path(found).parent.parent / in_toolkit)
    for place in places:
        if place.exists():
            return place
    pytest.skip(f"no {in_toolkit} from NVIDIA; `make test` installs it")


@pytest.fixture(scope="session")
def ptxas():
    return find_nvidia_file("cuda_nvcc/bin/ptxas", "bin/ptxas")


@pytest.fixture(scope="session")
def cuda_header():
    return find_nvidia_file("cuda_runtime/include/cuda.h", "include/cuda.h")


def forbid_skip_in_ci(report, may_skip):
    """CI has everything but a GPU, so any other skip there hides a test."""
    if os.environ.get("CI") == "true" and report.skipped and not may_skip and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"only GPU tests may be skipped in CI: {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return forbid_skip_in_ci((yield), may_skip=item.get_closest_marker("gpu") is not None)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return forbid_skip_in_ci((yield), may_skip=False)
