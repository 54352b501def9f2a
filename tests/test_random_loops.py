"""Random loops with edges, windows, steps and recurrences, against CPython."""

import os
from functools import cache

import pytest
from plain_numba import python_output
from random_loops import random_loops

FIRST_SEED = int(os.environ.get("AKC_SEED", "0")) * 1000
LOOPS = 20


@cache
def program_and_answer(batch):
    program = random_loops(range(FIRST_SEED + batch * LOOPS, FIRST_SEED + (batch + 1) * LOOPS))
    return program, python_output(program).splitlines()


def check(result, answer):
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == answer


@pytest.mark.parametrize("vectorise", ["always", "by cost"])
@pytest.mark.parametrize("batch", range(4))
def test_loops_on_the_cpu(akc, batch, vectorise):
    program, answer = program_and_answer(batch)
    check(akc(stdin=program, device="cpu", env={"AKC_VECTORISE": vectorise}), answer)


def test_loops_on_every_device(akc, device):
    program, answer = program_and_answer(4)
    check(akc(stdin=program, device=device), answer)
