"""Whole programs against their recorded answers, on each device; and what they ask of the GPU."""

import re
import subprocess
from pathlib import Path

import pytest
from gpu.answers import fault_in, first_difference

ACCEPTANCE = Path(__file__).parent / "programs" / "acceptance"
PROGRAMS = sorted(ACCEPTANCE.glob("*/*.py"))


@pytest.fixture(params=PROGRAMS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def program(request):
    return request.param


def test_answer(akc, program, device):
    assert fault_in(program, akc(program, device=device)) is None


@pytest.mark.parametrize("setting", ["always", "never"])
def test_answer_when_optimised(akc, program, device, setting):
    """These programs do so little work that most of their loops would otherwise be left unoptimised."""
    assert fault_in(program, akc(program, device=device, env={"AKC_VECTORISE": setting})) is None


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_answer_under_sanitizers(akc, program, device):
    result = akc(program, device=device, sanitize=True)
    assert "Sanitizer" not in result.stderr
    assert fault_in(program, result) is None


@pytest.mark.parametrize("group", ["numba", "corners", "errors"])
def test_ptxas_accepts_every_loaded_module(akc, ptxas, group, tmp_path):
    for program in ACCEPTANCE.glob(f"{group}/*.py"):
        akc(program, device="sim", env={"PTXSIM_DUMP": tmp_path})
    modules = list(tmp_path.glob("*.ptx"))
    assert modules
    for module in modules:
        arch = re.search(r"^\.target (\w+)", module.read_text(), re.M)[1]
        command = [ptxas, f"-arch={arch}", "--warning-as-error", module, "-o", module.with_suffix(".cubin")]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, f"{module}: {result.stderr}"


# ---- The judge itself


@pytest.mark.parametrize(
    ("want", "got", "agrees"),
    [
        ("[1. 2.]", "[ 1.  2. ]", True),
        ("0.1234567", "0.1234568", True),
        ("0.1234567", "0.1234569", False),
        ("3.0", "3", False),
        ("9007199254740993", "9007199254740992", False),
        ("nan", "0.0", False),
        ("a\nb", "a", False),
    ],
)
def test_outputs_are_compared_by_token(want, got, agrees):
    assert (first_difference(want, got) is None) == agrees


@pytest.mark.parametrize(
    ("status", "message", "agrees"),
    [
        (1, "bad.py:2:1: error: IndexError", True),
        (0, "bad.py:2:1: error: IndexError", False),
        (1, "bad.py:21:1: error: IndexError", False),
        (1, "bad.py:2:1: error: ValueError", False),
    ],
)
def test_an_error_needs_its_status_line_and_exception(tmp_path, status, message, agrees):
    program = tmp_path / "bad.py"
    program.write_text("a = []\na[0]  # error: IndexError\n")
    assert (fault_in(program, subprocess.CompletedProcess([], status, "", message)) is None) == agrees


# ---- Lazy transfers

LENGTH = 1 << 16
ARRAY_BYTES = 8 * LENGTH
FAULT_RECORD_BYTES = 64  # read back at each wait for a kernel that can fail
PRELUDE = f"""
import numpy as np
from numba import cuda, njit, prange

@cuda.jit
def kernel(a):
    a[cuda.grid(1)] += 1

@njit(parallel=True)
def loop(a):
    for i in prange(len(a)):
        a[i] += 1

a = np.empty({LENGTH})
for i in range(len(a)):
    a[i] = i
"""
INCREMENTS = {"kernel": "kernel[len(a) // 256, 256](a)", "prange": "loop(a)", "expression": "a += 1"}


@pytest.fixture
def traffic(akc, tmp_path):
    """Runs PRELUDE and more on the simulator. Returns the output, the launches, and the sizes copied up and down."""

    def run_and_log(source):
        log = tmp_path / "log"
        result = akc(stdin=PRELUDE + source, device="sim", env={"PTXSIM_LOG": log})
        assert result.returncode == 0, result.stderr
        calls = log.read_text()
        up, down = ([int(n) for n in re.findall(rf"copy {way} bytes=(\d+)", calls)] for way in ("HtoD", "DtoH"))
        return result.stdout, calls.count("launch "), up, down

    return run_and_log


@pytest.mark.parametrize("increment", INCREMENTS.values(), ids=INCREMENTS)
def test_an_array_is_copied_once_each_way_for_many_launches(traffic, increment):
    output, launches, up, down = traffic(f"for _ in range(100):\n    {increment}\nprint(sum([x for x in a]))\n")
    assert float(output) == sum(range(100, 100 + LENGTH))
    assert launches == 100
    assert up == [ARRAY_BYTES]
    assert [size for size in down if size > FAULT_RECORD_BYTES] == [ARRAY_BYTES]


@pytest.mark.parametrize("increment", INCREMENTS.values(), ids=INCREMENTS)
def test_reading_one_element_does_not_copy_the_array(traffic, increment):
    output, _, up, down = traffic(f"for _ in range(3):\n    {increment}\n    print(a[1000])\n")
    assert output.split() == ["1001.0", "1002.0", "1003.0"]
    assert up == [ARRAY_BYTES]
    assert 0 < sum(down) < 1024
