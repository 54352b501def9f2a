"""Derivatives, in both modes and nested, against finite differences of the same code under CPython."""

import functools
import os
import random
import sys
import types
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs" / "derivatives").glob("*.py"))
POINT = [0.83, 1.27, 0.61, 1.09, 0.94, 1.41]
DIRECTION = [0.3, -0.7, 0.5, 0.9, -0.4, 0.2]
SEED = int(os.environ.get("AKC_SEED", "1"))
ROUNDS = int(os.environ.get("AKC_ROUNDS", "2"))

FIRST_ORDER = f"""
import akc
point, direction = np.array({POINT}), np.array({DIRECTION})
for f in CASES:
    value, gradient = akc.value_and_grad(f)(point)
    print(value, akc.jvp(f, (point,), (direction,))[1], *gradient.tolist())
"""
SECOND_ORDER = f"""
import akc
point, direction = np.array({POINT}), np.array({DIRECTION})
for f in CASES:
    slope = lambda x: akc.jvp(f, (x,), (direction,))[1]
    print(
        akc.jvp(akc.grad(f), (point,), (direction,))[1] @ direction,
        akc.grad(lambda x: akc.grad(f)(x) @ direction)(point) @ direction,
        akc.grad(slope)(point) @ direction,
        akc.jvp(slope, (point,), (direction,))[1],
    )
"""


@functools.cache
def cases_of(source):
    numba = types.SimpleNamespace(njit=lambda **options: lambda function: function, prange=range)
    with mock.patch.dict(sys.modules, numba=numba):
        exec(source, names := {})
    return names["CASES"]


def along(f, direction, step, weights):
    return sum(weight * f(np.array(POINT) + k * step * np.array(direction)) for k, weight in enumerate(weights, -2))


def slope(f, direction, step=1e-5):
    return along(f, direction, step, (1, -8, 0, 8, -1)) / (12 * step)


def curvature(f, direction, step=2e-4):
    return along(f, direction, step, (-1, 16, -30, 16, -1)) / (12 * step**2)


def rows_printed(akc, source, device, env=None):
    result = akc(stdin=source, device=device, env=env)
    assert result.returncode == 0, result.stderr
    return [[float(word) for word in line.split()] for line in result.stdout.splitlines()]


def check_first_order(akc, source, device, env=None):
    for f, row in zip(cases_of(source), rows_printed(akc, source + FIRST_ORDER, device, env), strict=True):
        expected = [f(np.array(POINT)), slope(f, DIRECTION), *(slope(f, unit) for unit in np.eye(len(POINT)))]
        assert row == pytest.approx(expected, rel=1e-6, abs=1e-7), f"{f.__name__} in\n{source}"


def check_second_order(akc, source, device):
    for f, row in zip(cases_of(source), rows_printed(akc, source + SECOND_ORDER, device), strict=True):
        assert row == pytest.approx([curvature(f, DIRECTION)] * 4, rel=1e-4, abs=1e-4), f"{f.__name__} in\n{source}"


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_first_derivatives(akc, device, program):
    check_first_order(akc, program.read_text(), device)


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_second_derivatives_in_every_order_of_modes(akc, program):
    check_second_order(akc, program.read_text(), "cpu")


# ---- Random programs with loops, exits and mutation. Conditions are on integers, so the functions are smooth.


def random_scalar(rng, index, depth=2):
    if depth == 0:
        return rng.choice(("s", "t", f"a[({index}) % 6]", f"b[({index} + 2) % 6]", f"x[{rng.randrange(6)}]", "0.7"))
    first, second = random_scalar(rng, index, depth - 1), random_scalar(rng, index, rng.randrange(depth))
    return rng.choice((f"math.sin({first} * {second})", f"({first} - {second}) / 2", f"{first} / (2 + {second} ** 2)"))


def random_block(rng, indices, depth):
    index = " + ".join(indices) or "n"
    for _ in range(rng.randint(2, 3)):
        name, test = f"i{len(indices)}", f"({index}) % 3 == {rng.randrange(3)}"
        one, other = rng.sample("ab", 2)
        choices = [
            [f"{rng.choice('st')} = {random_scalar(rng, index)}"],
            [f"{one}[({index}) % 6] {rng.choice(('=', '+=', '*='))} {random_scalar(rng, index)}"],
            [f"{one} = np.sin({one} * s + {other}[::-1])"],
            [f"{one}[1:] -= 0.5 * np.cos({rng.choice('ab')}[:-1] * t)"],
            [rng.choice(("a, b = b, a", f"{one} = {other}", f"t = np.tanh({one} @ {other})"))],
            [f"{one} {rng.choice('+-')}= np.sin(np.roll({rng.choice('abx')}, {index}) * s)"],
            [f"{rng.choice('st')} = {rng.choice(('mix', 'spread'))}({one}, {rng.choice('abx')}, s)"],
            [f"{one} = stencil({rng.choice('abx')}, t, {index})"],
            [rng.choice((f"kept.append({random_scalar(rng, index, 1)})", "kept[0] *= math.cos(t)", "s = kept[-1]"))],
        ]
        if indices:
            choices.append([f"if {test}: {rng.choice(('break', 'continue', 'return s + a.sum()'))}"])
        if depth:
            inner = [f"    {line}" for line in random_block(rng, [*indices, name], depth - 1)]
            arms = ([f"    {line}" for line in random_block(rng, indices, depth - 1)] for _ in range(2))
            choices += [
                [f"for {name} in range(n - {rng.randrange(4)}):", *inner],
                [f"{name} = 0", f"while {name} * {name} < n + 2:", f"    {name} += 1", *inner],
                [f"if {test}:", *next(arms), "else:", *next(arms)],
            ] * 2
        yield from rng.choice(choices)


HELPERS = """import math
import numpy as np
from numba import njit, prange

def mix(u, v, w):
    for k in range(5, 0, -2):
        u[k] = math.sin(u[k] * v[k - 1] + w)
    return u[1]

@njit(parallel=True)
def spread(u, v, w):
    total = 0.0
    for k in prange(6):
        u[k] = math.cos(u[k] * w) + v[k] / 2
        total += u[k] * v[k] / 6
    return math.sin(total)

@njit(parallel=True)
def stencil(u, w, reach):
    out = np.empty(6)
    for k in prange(6):
        value = u[k - 1] * u[0]
        for j in range((k + reach) % 3):
            value = math.sin(value * u[j] + w)
        out[k] = math.tanh(value if k % 2 else value + u[(k + 1) % 6])
    return out
"""


def random_program(rng, count, depth):
    lines = [HELPERS]
    for number in range(count):
        lines += [f"def f{number}(x):", "    n, s, t, a, b = int(4 * x[0]), x[1], 0.5, x * 0.5, np.ones(6)"]
        lines += ["    kept = [x[2]]", *(f"    {line}" for line in random_block(rng, [], depth))]
        lines += ["    return s * t + np.sum(a * b) + sum(kept)"]
    return "\n".join([*lines, f"CASES = ({''.join(f'f{number}, ' for number in range(count))})\n"])


@pytest.mark.parametrize("number", range(ROUNDS))
def test_random_programs(akc, device, number):
    source = random_program(random.Random(SEED * 1000 + number), 2, 2)
    check_first_order(akc, source, device, {"AKC_VECTORISE": "auto"} if number % 2 else None)


@pytest.mark.parametrize("number", range(ROUNDS // 2))
def test_random_programs_to_second_order(akc, number):
    check_second_order(akc, random_program(random.Random(SEED * 1000 + number), 1, 1), "cpu")


# ---- What finite differences under CPython cannot check


def test_a_parallel_loop_makes_the_same_draws_in_its_adjoint(akc, device):
    source = """import akc, numpy as np
from numba import njit, prange
@njit(parallel=True)
def noisy(x):
    np.random.seed(3)
    y = np.empty(len(x))
    for i in prange(len(x)):
        y[i] = x[i] * np.random.normal()
    return y.sum(), y
x = np.ones(40)
gradient, draws = akc.grad(noisy, has_aux=True)(x)
print(abs(gradient - draws).max(), abs(draws - noisy(x)[1]).max(), draws.std())
"""
    [[from_own_draws, from_plain_run, spread]] = rows_printed(akc, source, device)
    assert (from_own_draws, from_plain_run) == (0, 0)
    assert spread > 0.5


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("(x.view(np.int64) | 1).view(np.float64).sum()", "a view of an array as another type"),
        ("np.random.default_rng(1).normal(x[0], 1.0, 3).sum()", "a random draw by its parameters"),
        ("np.linalg.eigvalsh(np.outer(x, x))[0]", "has no derivative"),
        ("np.nextafter(x[0], 9.0)", "the bits of a float"),
    ],
)
def test_what_has_no_derivative_is_a_located_error(akc, body, message):
    result = akc(stdin=f"import akc, numpy as np\nprint(akc.grad(lambda x: {body})(np.ones(3)))", device="cpu")
    assert result.returncode == 1
    assert result.stderr.startswith("<stdin>:2:")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("term", "has_atomics"),
    [
        ("v[i] * v[i]", False),
        ("v[i - 1] ** 2", False),
        ("v[2 * i] * v[2 * i + 1]", False),
        ("m[i, 0] * m[i, 1]", False),
        ("row_product(m, i)", False),
        ("v[0] * v[1] * i", False),
        ("v[i] * v[i - 1]", True),
        ("v[i // 2] ** 2", True),
        ("v[2 * i] * v[2 * i + 2]", True),
        ("m[i, 0] * m[0, i]", True),
    ],
)
def test_atomics_only_where_iterations_share_elements(akc, term, has_atomics):
    source = f"""import akc, numpy as np
from numba import njit, prange
@njit
def row_product(m, i):
    total = 0.0
    for j in range(1, m.shape[1]):
        total += m[i, j] * m[i, j - 1]
    return total
@njit(parallel=True)
def f(v, m):
    total = 0.0
    for i in prange(len(v)):
        total += {term}
    return total
n = np.random.randint(1)
akc.grad(f, (0, 1))(np.ones(n), np.ones((n, np.random.randint(1))))
"""
    result = akc("--print-after=derive", stdin=source, device="sim")
    assert result.returncode == 0, result.stderr
    assert (" atomic " in result.stderr + result.stdout) == has_atomics


def test_loops_of_different_lengths_stay_on_the_gpu(akc):
    source = (PROGRAMS[0].parent / "regions.py").read_text() + "import akc\nakc.grad(inner_products)(np.ones(6))"
    result = akc("--report", stdin=source, device="sim")
    regions = [line for line in (result.stdout + result.stderr).splitlines() if "parallel region" in line]
    assert len(regions) >= 3
    assert all("runs on the GPU" in line for line in regions)
