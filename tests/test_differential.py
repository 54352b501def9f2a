"""Compares akc with CPython and NumPy, on random programs and on those that an optimiser is likely to get wrong.

AKC_SEED moves the random programs to other seeds.
"""

import functools
import os
import re

import numpy as np
import pytest
from plain_numba import python_output
from random_programs import PRELUDE, random_program

FIRST_SEED = int(os.environ.get("AKC_SEED", 0))
VECTORISED = {"AKC_VECTORISE": "always"}
SCALAR = {"AKC_VECTORISE": "never"}


@pytest.fixture
def output_of(akc, tmp_path):
    def run_source(source, *flags, **options):
        path = tmp_path / "program.py"
        path.write_text(source)
        result = akc(path, *flags, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    return run_source


def seeded(family, count):
    return random_program(family, range(FIRST_SEED, FIRST_SEED + count))


@pytest.mark.parametrize(
    ("family", "count"),
    [
        ("parallel", 12),
        ("serial", 80),
        ("nests", 40),
        ("totals", 100),
        ("pairs", 10),
        ("extremes", 100),
        ("arrays", 20),
    ],
)
def test_random_programs_vectorised(output_of, family, count):
    source = seeded(family, count)
    assert output_of(source, "--threads=3", device="cpu", env=VECTORISED) == python_output(source).splitlines()


@pytest.mark.parametrize(("family", "count"), [("parallel", 12), ("arrays", 12)])
def test_random_programs_on_each_device(output_of, device, family, count):
    source = seeded(family, count)
    assert output_of(source, device=device, env=SCALAR) == python_output(source).splitlines()


@pytest.mark.parametrize(("family", "count"), [("ownership", 25), ("parallel", 2), ("extremes", 20)])
def test_random_programs_under_the_sanitisers(output_of, family, count):
    source = seeded(family, count)
    assert output_of(source, device="cpu", env=VECTORISED, sanitize=True) == python_output(source).splitlines()


def test_ptxas_accepts_random_kernels_and_cannot_contract_them(akc, run, ptxas, tmp_path):
    (tmp_path / "program.py").write_text(seeded("parallel", 8))
    assert akc(tmp_path / "program.py", "--emit=ptx", "-o", tmp_path / "program.ptx").returncode == 0
    result = run([ptxas, "-arch=sm_75", tmp_path / "program.ptx", "-o", tmp_path / "program.cubin"])
    assert result.returncode == 0, result.stderr
    ptx = (tmp_path / "program.ptx").read_text()
    arithmetic = set(re.findall(r"\b(?:add|sub|mul|div|sqrt|rcp|fma|mad)(?:\.\w+)*\.f(?:32|64)\b", ptx))
    assert {"add.rn.f64", "mul.rn.f64", "mul.rn.f32"} <= arithmetic
    assert [name for name in arithmetic if not re.fullmatch(r"(add|sub|mul|div|sqrt|rcp)\.rn\.f\d\d", name)] == []


TRAPS = {
    "an index that wraps round between the ends of an inner loop": """
@njit
def sums(a, out, first):
    for i in range(first, first + 16):
        total = 0
        for j in range(i):
            total += a[4 * j]
        out[i - first] = total

try:
    sums(np.zeros(100, np.int64), np.zeros(16, np.int64), 2**62 + 1)
except IndexError:
    print("IndexError")
""",
    "a negative index that merges with one proved not to be": """
@njit
def twice(a, i):
    total = a[i]
    if i >= 0:
        total += a[max(i, 0)]
    return total

for k in noise(9, 1, -3, 3):
    print(twice(np.arange(5), k))
""",
    "checks that a flag switches off": """
@njit
def pick(out, a, b, mode):
    for i in range(len(out)):
        if mode == 0:
            out[i] = a[i + 1]
        elif mode == 1:
            out[i] = b[i - 3] + b[7]

for mode in range(3):
    for a_length, b_length in ((0, 40), (41, 0), (20, 20), (41, 5)):
        out = np.zeros(40, np.int64)
        try:
            pick(out, np.arange(a_length), np.arange(b_length), mode)
        except IndexError:
            print("IndexError")
        show("out", out)
""",
    "a complex product that overflows": """
print(np.array([1e200 + 0j, 1e200 + 0j]).prod().real)
""",
    "an error ahead of an iteration that would never end": """
@njit
def steps(out, starts, weights):
    for i in range(len(out)):
        x, count = starts[i], 0
        while x != 1:
            x = 3 * x + 1 if x % 2 else x // 2
            count += 1
        out[i] = weights[count]

out = np.zeros(32, np.int64)
try:
    steps(out, (np.arange(32) + 26) % 29, np.arange(50))
except IndexError:
    show("IndexError", out)
""",
    "a running total that feeds another": """
@njit
def fletcher(a):
    low = high = 0
    for i in range(len(a)):
        low += a[i]
        high += low
    return low, high

show("sums", fletcher(noise(100, 1, 0, 256)))
""",
    "conversions between wide integers and floats": """
@njit
def convert(words, reals, back, fractions):
    for i in range(len(words)):
        reals[i] = words[i]
        back[i] = int(reals[i] * 0.75)
        fractions[i] = reals[i] / 7 - math.floor(reals[i] / 7) + math.ceil(-0.5) + int(-reals[i] / 9)

words = np.array([sign * ((1 << bits) + nudge) for bits in range(63) for nudge in (-1, 0, 1) for sign in (1, -1)])
reals, back, fractions = np.empty(len(words)), np.empty_like(words), np.empty(len(words))
convert(words, reals, back, fractions)
show("reals", reals)
show("back", back)
show("fractions", fractions)
""",
    "host loops between launches": """
@cuda.jit
def double(a):
    i = cuda.grid(1)
    if i < len(a):
        a[i] *= 2

@njit
def nudge(a, b):
    for i in range(0, len(a), 3):
        a[i] += b[i + 1]

def alternate(a, b):
    for step in range(6):
        double[2, 32](a)
        a[step] += b[step]
        if step % 2:
            nudge(b, a)
        b[5:] += a[:-5]
        a, b = b, a
    show("a", a)
    show("b", b)

alternate(noise(50, 1, -9, 9), noise(50, 2, -9, 9))
""",
}


@pytest.mark.parametrize("trap", TRAPS)
def test_trap(output_of, device, trap):
    source = PRELUDE + TRAPS[trap]
    assert output_of(source, device=device, env=VECTORISED) == python_output(source).splitlines()


def operations_on(dtype):
    """Each operator, on every pair of awkward values of one type."""
    if dtype.kind == "f":
        tiny, huge = float(np.finfo(dtype).smallest_subnormal), float(np.finfo(dtype).max)
        values = f"[0.0, -0.0, 0.1, -2.5, 7.0, {tiny}, {huge}, -math.inf, math.nan]"
        expressions = ["a / b", "np.sqrt(a)", "np.floor(a)", "a.astype(np.float32)"]
    else:
        low, high = np.iinfo(dtype).min, min(np.iinfo(dtype).max, 2**63 - 1)
        values = [0, 1, 2, 7, 8 * dtype.itemsize, 100, high, high - 1 if low == 0 else -1, low or (high + 1) // 2]
        expressions = ["a // b", "a % b", "a << b", "a >> b", "~a", "(~a).astype(np.float32)", "a.astype(np.int8)"]
    lines = [f"values = np.array({values}, np.{dtype})", f"a = np.empty(81, np.{dtype})", "b = np.empty_like(a)"]
    lines += ["for i in range(81):", "    a[i], b[i] = values[i // 9], values[i % 9]"]
    expressions += ["a * b + a - b", "a < b", "np.abs(a)", "np.where(a != b, a, b)"]
    lines += [f"show('{dtype} {expression}', {expression})" for expression in expressions]
    return "\n    ".join([f"def on_{dtype}():", *lines]) + f"\non_{dtype}()\n"


def test_operators_on_every_type(output_of, device):
    source = PRELUDE + "".join(operations_on(np.dtype(code)) for code in "bBhHiIlLfd")
    assert output_of(source, device=device, env=VECTORISED) == python_output(source).splitlines()


LENGTHS = [0, 1, 2, 3, 31, 32, 33, 63, 65, 97, 1000, 16383, 16384, 16385, 33001, 70003]
SHAPES = [(1, 1, 1), (2, 3, 5), (7, 1, 33), (3, 32, 2), (11, 47, 35)]
SUMS = f"""
@njit(parallel=True)
def loop_sum(a):
    total = 0.0
    for i in prange(len(a)):
        total += a[i]
    return total

def terms(count):
    return noise(count, 5, -99999, 99999) / 7 * noise(count, 6, 1, 999)

for n in {LENGTHS}:
    report(terms(n))
    report(terms(n).astype(np.float32))
    report_loop(terms(n))
for x, y, z in {SHAPES}:
    cube = terms(x * y * (z + 1)).reshape(x, y, z + 1)
    report(cube[:, :, 1:])
    report(cube[0].T)
"""


@functools.cache
def expected_sums():
    reports = (
        "from reduction_tree import array_sum, loop_sum as tree_loop_sum\n"
        "report = lambda a: print(float(array_sum(a)))\n"
        "report_loop = lambda a: print(float(tree_loop_sum(a)))\n"
    )
    return python_output(PRELUDE + reports + SUMS).splitlines()


def sums_by_akc(output_of, *flags, **options):
    reports = "def report(a):\n    print(float(a.sum()))\ndef report_loop(a):\n    print(loop_sum(a))\n"
    return output_of(PRELUDE + reports + SUMS, *flags, **options)


@pytest.mark.parametrize(("threads", "env"), [(1, VECTORISED), (2, SCALAR), (7, VECTORISED)])
def test_sums_follow_the_tree_for_any_thread_count(output_of, threads, env):
    assert sums_by_akc(output_of, f"--threads={threads}", device="cpu", env=env) == expected_sums()


def test_sums_follow_the_tree_on_each_device(output_of, device):
    assert sums_by_akc(output_of, device=device) == expected_sums()


ELEMENTARY = """
@njit
def mixture(x, i):
    if i % 3 == 0:
        return math.sin(x) + math.exp(-abs(x))
    while abs(x) > 4 and i % 5:
        x = math.log(abs(x)) * math.cos(x)
        i += 1
    return math.tanh(x) + abs(x) ** 0.3

@njit(parallel=True)
def apply(out, a):
    for i in prange(len(a)):
        out[i] = mixture(a[i], i)

a = noise(150, 3, -999, 999) / 7 * 2.0 ** noise(150, 4, -10, 83)  # exact in every NumPy
out = np.empty(150)
apply(out, a)
show("", out)
show("", np.array([mixture(a[i], i) for i in range(150)]))
"""


def test_elementary_functions_give_the_same_bits_under_masks(output_of, device):
    parallel, serial = output_of(PRELUDE + ELEMENTARY, device=device, env=VECTORISED)
    assert parallel == serial
    expected = python_output(PRELUDE + ELEMENTARY).splitlines()[0]
    np.testing.assert_allclose(np.array(parallel.split(), float), np.array(expected.split(), float), rtol=1e-9)


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("a[z, y, x + 100 * culprit] = 1", "IndexError"),
        ("if culprit: a[0, 0, 100] = 1", "IndexError"),
        ("a[z, y, x] = 7 // (1 - culprit)", "ZeroDivisionError"),
        ("if culprit: raise ValueError('no')", "ValueError"),
    ],
)
def test_an_error_names_the_failing_thread(akc, device, statement, kind):
    source = f"""{PRELUDE}
@cuda.jit
def kernel(a):
    x, y, z = cuda.grid(3)
    culprit = int(x == 21 and y == 4 and z == 3)
    {statement}

kernel[(2, 3, 2), (16, 2, 2)](np.zeros((4, 6, 32)))
"""
    result = akc("-", stdin=source, device=device, env=VECTORISED)
    assert result.returncode == 1
    assert kind in result.stderr
    assert "block (1, 2, 1), thread (5, 0, 1)" in result.stderr
