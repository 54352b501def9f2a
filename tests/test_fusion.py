"""Fusion and in-place assignment: seeded programs against NumPy, and what the passes leave of typical ones."""

import contextlib
import io
import os
import random
import re
import textwrap
from collections import Counter

import pytest

SEED = int(os.environ.get("AKC_SEED", "1"))
ROUNDS = int(os.environ.get("AKC_ROUNDS", "4"))

# ---- Random statements on square integer matrices that may share memory


def random_operand(rng, names):
    name = rng.choice(names)
    views = ("{}.T", "{}[::-1]", "{}[k]", "{}[:, k, None]", "{}[:1]", "{}[order]", "{}[:, ::-1]")
    return name if rng.random() < 0.7 else rng.choice(views).format(name)


def random_expression(rng, names, depth):
    if depth == 0:
        return rng.choice(names)
    whole, other = random_expression(rng, names, depth - 1), random_operand(rng, names)
    return rng.choice(
        (
            f"({whole} + {other})",
            f"({other} - {whole})",
            f"({whole} * 3 ^ {other})",
            f"np.maximum({whole}, {other})",
            f"blend({whole}, {other})",
            f"({whole} + ({rng.choice(names)} + 1).sum(axis={rng.randrange(2)}, keepdims={rng.random() < 0.5}))",
            f"({whole} + ({other} & 7).sum())",
        )
    )


def random_statement(rng, names):
    value, target = random_expression(rng, names, rng.randint(1, 2)), rng.choice(names)
    if rng.random() < 0.55:
        names.append(f"t{len(names)}")
        return f"{names[-1]} = {value}"
    return rng.choice(
        (
            f"{target} += {value}",
            f"{target}[:] = {value}",
            f"{target}[k, 0] = 5",
            f"{target}[:, k] = {rng.choice(names)}[:, 0] + {rng.choice(names)}[k]",
            f"{target}[1:, ::2] -= {rng.choice(names)}[:-1, ::-2]",
            f"{target}[k] = ({value}).max(axis={rng.randrange(2)})",
            f"total += ({value}).sum()",
        )
    )


def random_program(rng):
    names = ["a", "b", "c"]
    statements = "\n        ".join([random_statement(rng, names) for _ in range(10)])
    return f"""
import numpy as np

def blend(x, y):
    return x * 2 - y

def update(a, b, c, order):
    total = 0
    for k in range(min(len(a), 2)):
        {statements}
        total += ({names[-1]} * (1 + order)).sum()
    return total

for n in (1, 3, 40):
    weights = np.arange(n * n).reshape(n, n)
    x, y, z = weights % 7, weights % 11, weights % 13
    order = (np.arange(n) * 7 + 1) % n
    for shares in (False, True):
        print(update(x, x if shares else y, y if shares else z, order), (x * weights).sum(), (y * weights).sum())
"""


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("number", range(ROUNDS))
def test_random_statements_match_numpy(akc, device, number):
    program = random_program(random.Random(SEED * 1000 + number))
    with contextlib.redirect_stdout(io.StringIO()) as expected:
        exec(program, {})
    result = akc(stdin=program, device=device, env={"AKC_VECTORISE": "auto"} if number % 2 else None)
    assert (result.stdout, result.stderr) == (expected.getvalue(), ""), program


def test_an_unused_gather_still_checks_its_indices(akc, device):
    result = akc(stdin="import numpy as np\na = np.arange(40)\nb = a[a + 1] * 2\n", device=device)
    assert result.returncode == 1
    assert result.stderr.startswith("<stdin>:3:")
    assert "IndexError" in result.stderr


def test_a_handler_sees_the_first_error_and_no_partial_assignment(akc, device):
    program = textwrap.dedent("""
    import numpy as np
    a, b, index = np.arange(1.0, 7.0), np.zeros(4), np.array([0, 1, 9, 2])
    def update(b):
        b += a[index] * 2
    try:
        update(b)
    except IndexError:
        print(b)
    try:
        print((a[index] * (1 // int(b[0]))).sum())
    except IndexError:
        print("index")
    """)
    assert akc(stdin=program, device=device).stdout == "[0. 0. 0. 0.]\nindex\n"


# ---- Structure

VECTOR, MATRIX = "f64[::1]", "f64[:,::1]"
HEADER = "import numpy as np\nfrom numba import njit, prange\n"


@pytest.fixture
def ops(akc):
    def count(source, *types):
        source = HEADER + textwrap.dedent(source)
        result = akc("-", "--entry=f", f"--sig={','.join(types)}", "--emit=opt", stdin=source)
        assert result.returncode == 0, result.stderr
        return Counter(re.findall(r"^ +(?:%[^=\n]*= )?([a-z_]+)", result.stdout, re.M))

    return count


@pytest.mark.parametrize(
    ("body", "loops", "arrays"),
    [
        ("t = a * b; u = t + 1; return np.sqrt(u)", 1, 1),
        ("t = np.exp(a * b); return t / (1 + t) + t * a", 1, 1),
        ("t = a - b; return t.sum() + (t * t).sum()", 2, 0),
        ("t = np.exp(a); return t / t.sum()", 3, 2),
        ("t = a * b; u = np.empty(5); u[0] = 1; return t + 1, u", 1, 2),
        ("t = a * b; b[0] = 1; return t + 1", 2, 2),
        ("return double(a) + double(double(b))", 1, 1),
        ("return np.exp(a)[:, None] * b", 2, 2),
        ("a += 2 * a", 1, 0),
    ],
)
def test_loops_and_arrays_that_are_left(ops, body, loops, arrays):
    counts = ops(f"def double(x): return 2 * x\ndef f(a, b): {body}", VECTOR, VECTOR)
    assert (counts["parallel"], counts["alloc"]) == (loops, arrays)


def test_small_arrays_in_a_parallel_loop_are_not_allocated(ops):
    source = """
    @njit(parallel=True)
    def f(points, out):
        for i in prange(len(points)):
            bins = np.zeros(4)
            for x in points[i]:
                bins[int(x) % 4] += x
            gap = points[i] - points[0]
            out[i] = (gap * gap).sum() + gap.max() + bins[1]
    """
    counts = ops(source, MATRIX, VECTOR)
    assert (counts["parallel"], counts["alloc"]) == (1, 0)


# ---- Traffic on the simulator


@pytest.fixture
def driver_calls(akc, tmp_path):
    def run_and_log(source):
        log = tmp_path / "log"
        result = akc(stdin=HEADER + textwrap.dedent(source), device="sim", env={"PTXSIM_LOG": log})
        assert result.returncode == 0, result.stderr
        return log.read_text()

    return run_and_log


def test_stencil_steps_copy_each_array_at_most_once_each_way(driver_calls):
    calls = driver_calls("""
    n = 128
    a, b = np.empty((n, n)), np.empty((n, n))
    for i in range(n):
        for j in range(n):
            a[i, j] = b[i, j] = i * j % 7
    for _ in range(100):
        b[1:-1, 1:-1] = 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:])
        b[0] = b[1]
        b[5, 5] = 1.0
        a, b = b, a
    print(sum([x for x in a.flat]))
    """)
    assert calls.count("launch ") == 200
    assert [calls.count(f"copy {way} bytes={8 * 128 * 128}") for way in ("HtoD", "DtoH")] == [2, 1]


def test_short_slices_in_a_serial_loop_launch_nothing(driver_calls):
    calls = driver_calls("""
    a = np.full((100, 100), 0.001)
    for i in range(100):
        for j in range(100):
            a[i, j] -= a[i, :j] @ a[:j, j]
        a[i, i:] *= 2
    print(a[99, 99])
    """)
    assert calls.count("launch ") == 1


def test_rows_with_temporaries_run_on_the_gpu(driver_calls):
    calls = driver_calls("""
    @njit(parallel=True)
    def softmax(out, x):
        for r in prange(len(x)):
            e = np.exp(x[r] - x[r].max())
            out[r] = e / e.sum()

    for n in (5, 70):
        x = np.zeros((9, n))
        softmax(x, x)
        assert abs(x[3, 2] * n - 1) < 1e-12
    """)
    assert calls.count("launch ") == 2
