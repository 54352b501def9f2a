"""The benchmark harness, on small programs of its own. No time is judged here."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).parent.parent / "bench"

# Plain NumPy, which says that it took the time in SECONDS. The harness names its library by the import.
PROGRAM = """\
import time
import numpy as np
import jax
start = time.perf_counter()
total = np.sum(np.sin(np.arange(300.0)) ** 2)
end = time.perf_counter()
print(f"checksum {total:.12e}")
print("seconds 0.004")
"""


@pytest.fixture
def harness(tmp_path, build):
    """Runs a copy of the harness that has one program, with akc's output passed through a sed script."""
    shutil.copytree(BENCH, tmp_path / "bench", ignore=shutil.ignore_patterns("programs"))
    (tmp_path / "bench" / "programs").mkdir()
    (tmp_path / "bench" / "programs" / "tiny.py").write_text(PROGRAM)

    def run(*args, edit="", simulator=False):
        wrapper = tmp_path / "wrapper"
        wrapper.write_text(f'#!/bin/bash\nset -o pipefail\n"{build / "akc"}" "$@" | sed \'{edit}\'\n')
        wrapper.chmod(0o755)
        variables = {"AKC": str(wrapper)} | ({"LD_LIBRARY_PATH": str(build / "ptxsim")} if simulator else {})
        command = [sys.executable, tmp_path / "bench" / "run.py", f"--out={tmp_path / 'out'}", *args]
        result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=300)
        saved = tmp_path / "out" / "results.json"
        return result, json.loads(saved.read_text()) if saved.exists() else None

    return run


def test_a_race_is_printed_and_saved(harness):
    result, saved = harness("tiny", "--rounds=2", edit="s/seconds 0.004/seconds 0.001/", simulator=True)
    assert result.returncode == 0, result.stderr
    row = saved["tables"]["programs"]["rows"]["tiny"]
    assert (row["Peer"]["samples"], row["akc"]["samples"], row["Ratio"]["median"]) == ([0.004] * 2, [0.001] * 2, 4)
    assert row["akc compiles"]["median"] > 0
    assert (saved["machine"]["gpu"], row["akc, GPU"]) == (None, {"note": "no GPU"})
    assert "| 4.00 ms ±0% |" in result.stdout


def test_no_time_is_reported_for_a_wrong_answer(harness):
    result, saved = harness("tiny", "--rounds=1", edit="s/checksum 1/checksum 2/")
    assert (result.returncode, saved) == (1, None)
    assert "tiny.py: the checksum is 2" in result.stderr
    assert " ms" not in result.stdout


def test_a_gpu_gets_its_columns(harness):
    result, saved = harness("tiny", "small_launches", "--rounds=1", edit="s/PTX simulator/Mock/", simulator=True)
    assert result.returncode == 0, result.stderr
    row = saved["tables"]["programs"]["rows"]["tiny"]
    assert (row["akc, GPU"]["median"], row["CPU to GPU difference"]["median"]) == (0.004, 0)
    kernel = saved["tables"]["kernels"]["rows"]["small_launches"]
    assert kernel["akc, GPU, contracted"]["unit"] == "s"
    assert "note" in kernel["numba-cuda"]


def test_an_unknown_name_is_refused(harness):
    result, _ = harness("tinny")
    assert result.returncode == 2
    assert "no such program or section: tinny" in result.stderr


@pytest.mark.parametrize("kernel", ["interference", "saxpy"])
def test_a_peer_on_arrays_does_its_kernels_job(akc, run, kernel):
    peer = run([sys.executable, BENCH / "kernels" / "peers" / "array_libraries.py", kernel, "JAX"])
    ours = akc(BENCH / "kernels" / f"{kernel}.py", device="cpu")
    assert float(ours.stdout.split()[1]) == pytest.approx(float(peer.stdout.split()[1]), rel=1e-6)
