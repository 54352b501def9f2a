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
ROUNDS = int(os.environ.get("AKC_ROUNDS", "3"))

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


def random_program(rng):
    lines = ["import math", "import numpy as np"]
    for number in range(3):
        lines += [f"def f{number}(x):", "    n, s, t, a, b = int(4 * x[0]), x[1], 0.5, x * 0.5, np.ones(6)"]
        lines += [f"    {line}" for line in random_block(rng, [], 2)]
        lines += ["    return s * t + np.sum(a * b)"]
    return "\n".join([*lines, "CASES = (f0, f1, f2)\n"])


@pytest.mark.parametrize("number", range(ROUNDS))
def test_random_programs(akc, device, number):
    source = random_program(random.Random(SEED * 1000 + number))
    check_first_order(akc, source, device, {"AKC_VECTORISE": "auto"} if number % 3 == 2 else None)
    if device == "cpu" and number % 3 == 0:
        check_second_order(akc, source, device)
