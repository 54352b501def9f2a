"""The elementary functions: accuracy against MPFR, and the same bits on the CPU and the PTX simulator.

Functions are compiled in batches. Row k of a batch's arrays holds the arguments and results of its k-th function.
"""

import functools
import itertools
import math

import gmpy2
import numpy as np
import pytest

# The largest error allowed, in ulps. Each inner table is one batch.
BATCHES = (
    {"exp": 1, "exp2": 1, "expm1": 1, "log": 1, "log2": 2, "log10": 2, "log1p": 2, "pow": 1, "cbrt": 1, "hypot": 1},
    {"sin": 1, "cos": 1, "tan": 2, "asin": 1, "acos": 1, "atan": 1, "atan2": 2, "fmod": 0, "ldexp": 0, "frexp": 0},
    {"sinh": 2, "cosh": 2, "tanh": 2, "asinh": 2, "acosh": 2, "atanh": 2, "erf": 2, "erfc": 4, "gamma": 2, "lgamma": 2},
)
NAMES = [name for batch in BATCHES for name in batch]
DTYPES = ["float32", "float64"]
BINARY = {"pow", "atan2", "hypot", "fmod", "ldexp"}

# Not a multiple of the vector width, so that the scalar tail runs too.
SAMPLES = 3001

# Arguments that a random sample would miss. Where the true result is a float, it must come out exactly.
LANDMARKS = {
    "exp": [709.782712893384, 709.7827128933841, -745.1332191019411, -745.1332191019412, 88.72283, 88.72284, -103.9],
    "exp2": [-1075, -1074, -150, -149, 127, 128, 1023, 1024],
    "log2": [2.0**n for n in range(-149, 128)],
    "log10": [float(10**n) for n in range(23)],
    "pow": [*itertools.product(range(-10, 11), range(-3, 16)), *((n * n, 0.5) for n in range(30)), (2, -1074)],
    "cbrt": [n**3 for n in range(-50, 50)],
    "hypot": [(3, 4), (5, 12), (20, 21), (3 * 2.0**1000, 4 * 2.0**1000), (3 * 2.0**-1074, 4 * 2.0**-1074)],
    "sin": [math.pi, 6381956970095103 * 2.0**798, 1e22],
    "cos": [math.pi / 2, 45.553093477052, 252.89821, 14461176.67027838, 6381956970095103 * 2.0**797],
    "sinh": [89.4, 89.5, 710.4, 710.5],
    "cosh": [89.4, 89.5, 710.4, 710.5],
    "gamma": [*range(1, 24), 35.04, 171.62, 171.63, -177.5, -184.5],
    "lgamma": [2.55e305, 2.56e305],
}

PROGRAM = """\
import math

import numpy as np
from numba import njit, prange


def frexp_digest(x):
    fraction, exponent = math.frexp(x)
    return math.ldexp(fraction, exponent % 101)


@njit(parallel=True)
def evaluate(x, y):
    result = np.empty_like(x)
{loops}
    return result
"""


def call_text(name, row):
    x, y = f"x[{row}, i]", f"y[{row}, i]"
    if name == "frexp":
        return f"frexp_digest({x})"
    if name == "ldexp":
        return f"math.ldexp({x}, int({y}))"
    return f"math.{name}({x}, {y})" if name in BINARY else f"math.{name}({x})"


def program_text(names):
    loop = "    for i in prange(x.shape[1]):\n        result[{}, i] = {}"
    return PROGRAM.format(loops="\n".join(loop.format(row, call_text(name, row)) for row, name in enumerate(names)))


def special_values(dtype):
    info = np.finfo(dtype)
    values = [0, info.smallest_subnormal, info.tiny, 0.5, 1, 2, 3, 1 / info.eps + 1, info.max, np.inf]
    return [np.nan, *values, *(-float(value) for value in values)]


def random_values(rng, dtype):
    """A shuffled mix of every magnitude, the ordinary ranges, and the neighbourhoods of 1 and of multiples of pi/2."""
    info = np.finfo(dtype)
    count = SAMPLES // 8 + 1
    signs = rng.choice([-1.0, 1.0], count)
    groups = [
        np.frombuffer(rng.bytes(count * info.bits // 8), dtype),
        rng.uniform(-1, 1, count),
        rng.uniform(-6, 6, count),
        rng.uniform(-40, 40, count),
        rng.uniform(-1.1, 1.1, count) * math.log(info.max),
        signs * 2 ** rng.uniform(-60, 60, count),
        1 + signs * 2 ** rng.uniform(-info.nmant, 0, count),
        np.rint(2 ** rng.uniform(0, 45, count)) * (math.pi / 2),
    ]
    return rng.permutation(np.concatenate(groups))[:SAMPLES]


@functools.cache
def arguments(name, dtype):
    """The seeded x and y of one function. A unary function ignores y."""
    rng = np.random.default_rng(NAMES.index(name))
    info = np.finfo(dtype)
    with np.errstate(all="ignore"):
        x, y = random_values(rng, dtype), random_values(rng, dtype)
        if name == "pow":
            # Most random powers overflow or vanish, so aim half of them across the finite range.
            x[::2] = np.abs(x[::2])
            y[::2] = rng.uniform(-1.05, 1, len(y[::2])) * math.log(info.max) / np.log(x[::2])
        if name == "ldexp":
            y = np.rint(rng.uniform(-2.2, 2.2, SAMPLES) * info.maxexp)
            chosen = list(itertools.product(special_values(dtype), [0, 1, -1, 10**9, -(10**9)]))
        elif name in BINARY:
            chosen = [*itertools.product(special_values(dtype), repeat=2), *LANDMARKS.get(name, [])]
        else:
            chosen = [(value, 0) for value in special_values(dtype) + LANDMARKS.get(name, [])]
        x[: len(chosen)], y[: len(chosen)] = np.transpose(chosen)
        return x.astype(dtype), y.astype(dtype)


def reference(name, x, y):
    """The true result, to the precision of the current MPFR context."""
    if name == "frexp":
        fraction, exponent = math.frexp(x)
        return gmpy2.mpfr(math.ldexp(fraction, exponent % 101))
    x, y = gmpy2.mpfr(x), gmpy2.mpfr(y)
    if name == "pow":
        return x**y
    if name == "ldexp":
        return x * gmpy2.exp2(y)
    if name == "lgamma":
        return gmpy2.lgamma(x)[0]
    return getattr(gmpy2, name)(x, y) if name in BINARY else getattr(gmpy2, name)(x)


def is_acceptable(actual, true, dtype, ulps, smallest_magnitude):
    """Whether `actual` is within `ulps` of `true`, taking ulps to be no finer than at `smallest_magnitude`."""
    with np.errstate(over="ignore"):
        nearest = float(np.dtype(dtype).type(float(true)))
    if math.isnan(nearest) or math.isnan(actual):
        return math.isnan(nearest) and math.isnan(actual)
    if math.copysign(1, actual) != math.copysign(1, nearest):
        return False
    if ulps == 0 or math.isinf(nearest) or true == 0:
        return actual == nearest
    _, exponent = math.frexp(max(abs(nearest), smallest_magnitude))
    return abs(actual - true) <= ulps * gmpy2.exp2(exponent - 1 - np.finfo(dtype).nmant)


@pytest.fixture(scope="module")
def finished_batches():
    return {}


@pytest.fixture
def results(akc, tmp_path, finished_batches):
    """results(name, dtype, device) is what the compiled function returns for arguments(name, dtype)."""

    def run_batch(names, dtype, device):
        x, y = zip(*(arguments(name, dtype) for name in names), strict=True)
        np.save(tmp_path / "x.npy", x)
        np.save(tmp_path / "y.npy", y)
        (tmp_path / "batch.py").write_text(program_text(names))
        out = tmp_path / f"{device}.npy"
        options = ["--entry=evaluate", f"--arg={tmp_path / 'x.npy'}", f"--arg={tmp_path / 'y.npy'}", f"--out={out}"]
        process = akc(str(tmp_path / "batch.py"), *options, device=device)
        assert process.returncode == 0, process.stderr
        return np.load(out)

    def lookup(name, dtype, device):
        names = next(tuple(batch) for batch in BATCHES if name in batch)
        key = names, dtype, device
        if key not in finished_batches:
            finished_batches[key] = run_batch(*key)
        return finished_batches[key][names.index(name)]

    return lookup


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("name", "ulps"), [entry for batch in BATCHES for entry in batch.items()])
def test_error_against_mpfr(results, name, ulps, dtype):
    xs, ys = arguments(name, dtype)
    tiny = float(np.finfo(dtype).tiny)
    failures = []
    with gmpy2.context(precision=100):
        for x, y, actual in zip(xs.tolist(), ys.tolist(), results(name, dtype, "cpu").tolist(), strict=True):
            true = reference(name, x, y)
            # Near its negative zeros, lgamma bounds only the absolute error.
            smallest_magnitude = 1 / 16 if name == "lgamma" and x < 0 else tiny
            if not is_acceptable(actual, true, dtype, ulps, smallest_magnitude):
                failures.append(f"x={x!r} y={y!r}: {actual!r}, not {true}")
    assert not failures, f"{len(failures)} wrong:\n" + "\n".join(failures[:10])


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", NAMES)
def test_representable_results_are_exact(results, name, dtype):
    """This covers powers, roots and factorials, and limits such as tanh(inf)."""
    xs, ys = arguments(name, dtype)
    with gmpy2.context(precision=100), np.errstate(over="ignore"):
        for x, y, actual in zip(xs.tolist(), ys.tolist(), results(name, dtype, "cpu").tolist(), strict=True):
            true = reference(name, x, y)
            if true.rc == 0 and true == float(np.dtype(dtype).type(float(true))):
                assert actual == true, f"x={x!r} y={y!r}"


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", NAMES)
def test_simulator_gives_the_same_bits(results, name, dtype):
    def bits(device):
        values = results(name, dtype, device)
        return np.where(np.isnan(values), np.nan, values).view(f"u{values.itemsize}")

    np.testing.assert_array_equal(bits("sim"), bits("cpu"))
