"""--compare on the simulator, where the two devices agree unless a fault is planted; and the CPU with itself."""

import re
from pathlib import Path

import numpy as np
import pytest
from gpu.answers import fault_in
from gpu.bit_checks import OF_ONE, OF_TWO, WIDTHS, operands

TESTS = Path(__file__).parent
ACCEPTANCE = sorted(answer.with_suffix(".py") for answer in (TESTS / "programs" / "acceptance").glob("*/*.out"))
ROW = re.compile(r"^\S+:(\d+) +([a-z ]+?) +(\d+) +(\S+) +(\S+) +(\S+) +\S+  (.*)$", re.M)
PRELUDE = "import math\nimport numpy as np\nfrom numba import cuda, njit, prange\n"


@pytest.fixture
def compare(akc):
    def run(*words, source=None, **settings):
        env = {f"PTXSIM_{name}": value for name, value in settings.items()}
        return akc("--compare", *words, stdin=source and PRELUDE + source, device="sim", env=env)

    return run


def rows(result):
    """Each is the line, kind, runs, absolute, relative and ulp difference, and verdict."""
    return ROW.findall(result.stderr)


def assert_identical(result, least_runs):
    assert result.returncode == 0, result.stderr
    assert {row[3:] for row in rows(result)} == {("0", "0", "0", "same")}
    assert sum(int(row[2]) for row in rows(result)) >= least_runs


@pytest.mark.parametrize("width", WIDTHS)
def test_every_elementary_function_agrees(compare, tmp_path, width):
    calls = [f"of_one({name}, x)" for name in OF_ONE] + [f"of_two({name}, x, y)" for name in OF_TWO]
    program = tmp_path / "functions.py"
    text = (TESTS / "gpu" / "programs" / "numerics.py").read_text()
    program.write_text(
        text + "\ndef everything(x, y):\n" + "".join(f"    {call}\n" for call in calls) + "    return 0\n"
    )
    for name, values in zip("xy", operands(width, 2048), strict=True):
        np.save(tmp_path / f"{name}.npy", values)
    result = compare(program, "--entry=everything", f"--arg={tmp_path}/x.npy", f"--arg={tmp_path}/y.npy")
    assert_identical(result, len(calls))


SUMS = """@njit(parallel=True)
def total(x):
    s = x[0] - x[0]
    for i in prange(len(x)):
        s += x[i]
    return s
for n in 40, 1001, 70001:
    x = np.sin(np.arange(n) * 1.7) * np.exp(np.arange(n) % 23)
    y = x.astype(np.float32)
    print(total(x), total(y), x.sum(), y.sum(), x[: n // 8 * 8].reshape(8, -1).sum(axis=0)[3])
    print(cuda.reduce(lambda a, b: a + b)(y))
"""


def test_float_sums_agree_on_both_devices_and_any_threads(akc, compare):
    result = compare(source=SUMS)
    assert_identical(result, 15)
    for threads in (1, 2, 7):
        assert akc(f"--threads={threads}", stdin=PRELUDE + SUMS, device="cpu").stdout == result.stdout


@pytest.mark.parametrize("program", ACCEPTANCE, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_acceptance_program_differs_only_under_an_exception(compare, program):
    result = compare(program, "--threads=7")
    assert fault_in(program, result) is None
    for *_, absolute, _, ulps, verdict in rows(result):
        assert (absolute, ulps) in [("0", "0"), ("-", "-")] or re.search("atomic|BLAS", verdict)


# ---- Planted differences

HALVE = """@cuda.jit
def halve(a, out):
    out[cuda.grid(1)] = a[cuda.grid(1)] / 2
a, out = np.array([3.0, 3.0, 3.0, 3.0]), np.empty(9)
for _ in range(2000):
    halve[1, 4](a, out)
print(out[:4])
"""


def test_one_wrong_bit_in_thousands_of_runs(compare):
    result = compare(source=HALVE, FAULTY_STORE=4 * 1234 + 3, FAULTY_BIT=2)
    assert (result.returncode, result.stdout) == (1, "[1.5 1.5 1.5 1.5]\n")
    assert rows(result) == [("5", "kernel", "2000", "8.88e-16", "5.92e-16", "4", "MISMATCH in 1 of the runs")]
    lines = result.stderr.splitlines()
    assert lines[2] == "    first difference: run 1235, index 2 of out (float64): cpu 1.5, gpu 1.5000000000000009"
    assert lines[3:] == ["compare: the GPU is simulated, so it has no times", "compare: 1 region, 1 mismatched"]
    assert "kernel ms" not in lines[0]


def test_any_other_device_has_times(akc, build, tmp_path):
    library = (build / "ptxsim" / "libcuda.so.1").read_bytes()
    (tmp_path / "libcuda.so.1").write_bytes(library.replace(b"PTX simulator", b"Imaginary GPU"))
    result = akc("--compare", stdin=PRELUDE + HALVE.replace("2000", "2"), env={"LD_LIBRARY_PATH": tmp_path})
    heading, row, summary = result.stderr.splitlines()
    assert re.search(r"cpu ms +kernel ms +transfer ms  result$", heading)
    assert re.search(r"( +\d+\.\d{3}){3}  same$", row) and row.index("same") == heading.index("result")
    assert summary == "compare: 1 region, 1 the same"


@pytest.mark.parametrize(("option", "status"), [("--rtol=1e-15", 0), ("--rtol=1e-16", 1), ("--atol=1e-15", 0)])
def test_tolerances(compare, option, status):
    result = compare(option, source=HALVE.replace("2000", "1"), FAULTY_STORE=1, FAULTY_BIT=2)
    assert (result.returncode, rows(result)[0][-1]) == (status, "MISMATCH" if status else "within tolerance")


@pytest.mark.parametrize(
    ("value", "bit", "ulps"),
    [("np.nan", 0, "0"), ("np.inf", 0, "inf"), ("0.0", 63, "1"), ("np.int16(-1)", 3, "8"), ("np.float32(1)", 1, "2")],
)
def test_special_values(compare, value, bit, ulps):
    """All NaNs are equal, and the two zeros are not."""
    source = f"@cuda.jit\ndef put(a, x):\n    a[0] = x\nput[1, 1](np.array([{value}]), {value})\n"
    result = compare(source=source, FAULTY_STORE=1, FAULTY_BIT=bit)
    assert (result.returncode, rows(result)[0][5]) == (ulps != "0", ulps)


def test_a_wrong_reduction(compare):
    source = "a = np.empty(999)\nfor i in range(999):\n    a[i] = 1\nprint(a.sum())\n"
    result = compare(source=source, FAULTY_STORE=1)
    assert (result.returncode, result.stdout) == (1, "999.0\n")
    assert "first difference: the result of the reduction (float64): cpu 999, gpu 999.00000000000011" in result.stderr


# ---- The exceptions

ATOMICS = """@cuda.jit
def add(x, total, copy):
    i = cuda.grid(1)
    cuda.atomic.add(total, 0, x[i])
    copy[i] = x[i]
@cuda.jit
def take_ticket(counter, order):
    order[cuda.atomic.add(counter, 0, 1)] = cuda.grid(1)
@cuda.jit
def count(counter):
    cuda.atomic.add(counter, 0, 1)
    if cuda.grid(1) == 5:
        print("once")
x = np.empty(1024, np.float32)
for i in range(1024):
    x[i] = math.sin(i * math.pi / 512)
add[8, 128](x, np.zeros(1, np.float32), np.zeros(1024, np.float32))
take_ticket[8, 128](np.zeros(1, int), np.zeros(1024, int))
count[8, 128](np.zeros(1, int))
"""


def test_atomics_are_judged_as_far_as_their_order_allows(compare):
    result = compare(source=ATOMICS)
    assert (result.returncode, result.stdout) == (0, "once\n")
    assert [row[-1] for row in rows(result)] == [
        "within tolerance (atomic float sums: tolerance 3.5e-04)",
        "not judged: the order of its atomics decides its results",
        "same",
    ]


def test_the_tolerance_of_a_sum_does_not_cover_other_arrays(compare):
    result = compare(source=ATOMICS, FAULTY_STORE=9)
    assert result.returncode == 1 and "of copy (float32)" in result.stderr


def test_regions_that_are_not_compared_say_so(compare):
    source = """@njit(parallel=True)
def lengths(out):
    for i in prange(len(out)):
        out[i] = len(str(i))
lengths(np.zeros(200))
a = np.ones((70, 70))
print((a @ a)[0, 0])
"""
    result = compare(source=source)
    assert (result.returncode, result.stdout) == (0, "70.0\n")
    verdicts = {row[1]: row[-1] for row in rows(result)}
    assert verdicts["parallel loop"] == "not judged: it runs on the CPU only"
    assert "BLAS" in verdicts["matrix product"]


# ---- Failures


def test_an_error_in_the_program_is_reported_as_usual(compare):
    result = compare(source=HALVE.replace("[1, 4]", "[1, 5]"))
    assert result.returncode == 1 and result.stderr.startswith("<stdin>:6:") and "IndexError" in result.stderr


def test_a_failure_of_the_gpu_alone_is_a_mismatch(compare):
    result = compare(source=HALVE, FAIL="cuLaunchKernel:700:3")
    assert (result.returncode, rows(result)[0][-1]) == (1, "MISMATCH: it failed on the GPU only")


def test_it_needs_a_gpu(compare):
    result = compare(source="print(1)", DEVICES=0)
    assert (result.returncode, result.stdout) == (3, "") and "--compare needs a GPU" in result.stderr
