"""Programs in tests/programs/language print what CPython prints for them, or else what their .out file holds.

CPython runs them with a stand-in for Numba. A .out file is for a program whose answer depends on Numba's typing, or on
a rule of akc's own.
"""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
SCRIPTS = sorted([*PROGRAMS.glob("language/*.py"), *PROGRAMS.glob("language/*/main.py")])
PARALLEL_SCRIPTS = [script for script in SCRIPTS if "parallel=True" in script.read_text()]


def name_of(script):
    return str(script.relative_to(PROGRAMS / "language").with_suffix(""))


@functools.cache
def expected_output(script):
    recorded = script.with_suffix(".out")
    if recorded.exists():
        return recorded.read_text()
    # With -P, a script such as `lists.py` cannot shadow a module; only a folder's main.py imports its siblings.
    flags = ["-B", "-W", "ignore", *([] if script.name == "main.py" else ["-P"])]
    environment = {**os.environ, "PYTHONPATH": str(PROGRAMS / "stand_in"), "PYTHONUTF8": "1"}
    return subprocess.check_output([sys.executable, *flags, script], env=environment, encoding="utf-8")


def check(script, result):
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == expected_output(script).splitlines()


@pytest.mark.parametrize("script", SCRIPTS, ids=name_of)
@pytest.mark.parametrize("sanitize", [False, True], ids=["plain", "sanitized"])
def test_output(akc, script, sanitize):
    check(script, akc(script, device="cpu", sanitize=sanitize))


@pytest.mark.parametrize("script", PARALLEL_SCRIPTS, ids=name_of)
def test_output_of_parallel_loops(akc, script, device):
    """Small loops are otherwise left unvectorised."""
    check(script, akc(script, device=device, env={"AKC_VECTORISE": "always"}))


def test_flags_and_extremes_run_in_parallel(akc):
    source = """
from numba import njit, prange

@njit(parallel=True)
def scan(x):
    found, best = False, 0.0
    for i in prange(len(x)):
        if x[i] < 0:
            found = True
        if x[i] > best:
            best = x[i]
    return found, best
"""
    assert " parallel " in akc("--emit=ssa", "--sig=f64[::1]", stdin=source).stdout
