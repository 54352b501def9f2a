"""Random numbers, against NumPy and CPython. Streams that are akc's own are held to their distributions' moments."""

import math
import random
from pathlib import Path

import numpy as np
import pytest
from numpy_cases import FINITE, Array, Case, check_cases
from plain_numba import python_output

PROGRAMS = Path(__file__).parent / "programs" / "random"
PRELUDE = "import random\nimport numpy as np\nfrom numba import njit, prange\n"
MOMENTS = {
    "random": (1 / 2, 1 / 12),
    "normal": (1, 4),
    "exponential": (3, 9),
    "randint": (1 / 2, 35 / 12),
    "gauss": (0, 2),
    "disc": (0, 1 / 4),
    "poisson": (4, 4),
    "gamma": (6, 12),
}


def output_of(akc, source, *flags, device="cpu"):
    result = akc("--run", *flags, stdin=source, device=device)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("name", ["interface", "python_module"])
def test_program_prints_what_python_prints(akc, device, name):
    source = (PROGRAMS / f"{name}.py").read_text()
    assert output_of(akc, source, device=device).splitlines() == python_output(source).splitlines()


def test_every_distribution_has_numpys_bits(akc):
    source = (PROGRAMS / "distributions.py").read_text()
    assert output_of(akc, source, "--threads=3").splitlines() == python_output(source).splitlines()


def test_multivariate_normal_has_numpys_numbers(akc):
    code = """
    cov = root @ root.T + np.eye(len(root))
    rng, legacy = np.random.default_rng(1), np.random.RandomState(2)
    drawn = rng.multivariate_normal(mean, cov, 3), rng.multivariate_normal(mean, cov, (2, 2), method="cholesky")
    *drawn, legacy.multivariate_normal(mean, cov), legacy.multivariate_normal([1, 2], [[2, 1], [1, 3]], 2, "raise")
    """
    operands = {name: Array("float64", shape=shape, values=FINITE) for name, shape in (("mean", "n"), ("root", "n n"))}
    check_cases(akc, "cpu", [Case(code, **operands, extents=(1, 2, 5), atol=1e-8, variants=1)])


def test_decorated_code_has_global_streams_of_its_own(akc):
    source = """
@njit
def seed(number):
    np.random.seed(number)
    random.seed(number)

def helper():
    return np.random.rand(), random.random()

@njit
def inside():
    return helper()

np.random.seed(1)
random.seed(1)
seed(2)
print(*inside(), *helper(), *inside())
"""
    inside = np.random.RandomState(2).rand(2).tolist()  # Numba seeds `random` as NumPy does
    outside = np.random.RandomState(1).rand(), random.Random(1).random()
    drawn = [float(word) for word in output_of(akc, PRELUDE + source).split()]
    assert drawn == [inside[0], inside[0], *outside, inside[1], inside[1]]


def test_parallel_draws_are_independent_and_the_same_everywhere(akc, device):
    source = (PROGRAMS / "parallel.py").read_text()
    output = output_of(akc, source, "--threads=3", device=device)
    assert output == output_of(akc, source, "--threads=1")
    rows = {name: [float(x) for x in numbers] for name, *numbers in map(str.split, output.splitlines())}
    five_sigmas = 5 / math.sqrt(20000)
    for name, (mean, variance) in MOMENTS.items():
        assert rows[name][0] == pytest.approx(mean, abs=five_sigmas * math.sqrt(variance)), name
        assert rows[name][1] == pytest.approx(variance, rel=2 * five_sigmas), name
        assert rows[name][2] < five_sigmas, name


def test_a_monte_carlo_loop_vectorises_and_runs_on_the_gpu(akc):
    source = """
@njit(parallel=True)
def hits(n):
    count = 0
    for _ in prange(n):
        count += np.random.rand() ** 2 + np.random.rand() ** 2 < 1
    return count
"""
    assert ".entry" in akc("--emit=ptx", stdin=PRELUDE + source).stdout
    assert ": vectorised" in akc("--emit=llvm", "--report", stdin=PRELUDE + source).stderr


def test_streams_that_a_parallel_loop_seeds_or_is_given_keep_numpys_numbers(akc, device):
    source = """
@njit(parallel=True)
def seeded(out):
    for i in prange(len(out)):
        np.random.seed(i)
        out[i] = np.random.randn() + np.random.rand()

@njit(parallel=True)
def shared(out, rng):
    for i in prange(len(out)):
        out[i] = rng.normal() + rng.integers(10)

@njit(parallel=True)
def one_each(out, generators):
    for i in prange(len(out)):
        out[i] = generators[i].random()

out = np.empty(3000)
seeded(out)
print(out.tolist())
shared(out, np.random.default_rng(1))
print(out.tolist())
one_each(out[:50], np.random.default_rng(2).spawn(50))
print(out[:50].tolist())
"""
    assert output_of(akc, PRELUDE + source, "--threads=3", device=device) == python_output(PRELUDE + source)


@pytest.mark.parametrize(
    ("statement", "message", "hint"),
    [
        ("np.random.rand((2, 3))", "a tuple cannot be interpreted as an integer", "random(shape)"),
        ("np.random.Philox(1)", "numpy.random.Philox is not supported", "PCG64"),
        ("np.random.default_rng().random(3, np.int32)", "Unsupported dtype int32", ".astype()"),
        ("np.random.shuffle((1, 2))", "cannot shuffle", "permutation"),
        ("np.random.set_state((1, 2))", "is not a saved state", "saved earlier"),
        ("random.seed('text')", "seeding with", "use an integer"),
    ],
)
def test_refusal_says_where_and_what_to_write(akc, statement, message, hint):
    result = akc("--run", stdin=f"{PRELUDE}{statement}\n")
    assert result.returncode == 1
    assert ":4:" in result.stderr.splitlines()[0]
    assert message in result.stderr
    assert hint in result.stderr.partition("hint:")[2]
