"""A seeded batch of generated programs from each dialect, judged as `make fuzz` judges them.

The oracles are CPython with NumPy, and the real Numba, Warp and JAX. AKC_SEED moves the batch.
"""

import os
from dataclasses import replace

import numpy as np
import pytest
from differential import oracles
from differential.samples import MODES, Sample, records_in, sample_of
from differential.search import judge_alone, judge_batch
from differential.shrink import shrink
from differential.verdicts import UNSTABLE, judge

SEED = int(os.environ.get("AKC_SEED", 0))
STEP = Sample("numpy", "def f(x):\n    return (x > 1.0) * 2.0\n", "f", [np.array([0.5, 1.0, 1.5])], (), (), False)


@pytest.mark.parametrize("dialect", oracles.ORACLES)
def test_generated_programs_agree(dialect):
    judged = judge_batch(dialect, f"--seed={SEED}", "--count=20", "--jobs=1")
    assert [(verdict, sample.source) for sample, verdict in judged if verdict and verdict.is_failure] == []
    assert sum(verdict is None for _, verdict in judged) >= 18


def verdict_on(results, **other_modes):
    (wanted,) = oracles.as_written([STEP])
    runs = {mode: other_modes.get(mode, [np.array(results), *STEP.inputs]) for mode in MODES}
    verdict = judge(STEP, runs, wanted)
    return verdict and verdict.kind


def test_planted_differences_are_found():
    assert judge_alone(STEP) is None
    assert verdict_on([0.0, 0.0, 2.0]) is None
    assert verdict_on([0.0, 0.0, 2.000001]) == "akc differs from the oracle"
    assert verdict_on(np.float32([0, 0, 2])) == "akc differs from the oracle"
    assert verdict_on([0.0, 2.0, 2.0]) == UNSTABLE
    assert verdict_on([2.0, 2.0, 2.0]) == "akc differs from the oracle"
    minus_zero = [np.array([-0.0, 0.0, 2.0]), *STEP.inputs]
    assert verdict_on([0.0, 0.0, 2.0], simulator=minus_zero) == "simulator differs from scalar"
    assert verdict_on([0.0, 0.0, 2.0], vectorised="f.py:1:2: error: no 3") == "vectorised fails: no _"


def test_shrinking_keeps_only_the_cause():
    source = """\
def f(x):
    total = 0.0
    for i in range(3):
        if x[i] > 1.0:
            total += abs(x[i] * 3.0 - (x[0] + 1.0) // 2) + 5
    return total
"""

    def still_divides(candidate):
        (outputs,) = oracles.as_written([replace(STEP, source=candidate)])
        return "//" in candidate and not isinstance(outputs, Exception)

    shrunk = shrink(source, still_divides, seconds=60)
    assert "//" in shrunk and not any(word in shrunk for word in ("for", "if", "abs", "*", "return"))


def test_an_update_from_an_overlapping_view():
    """XLA gets this wrong under jit, so JAX's own ops decide."""
    source = """\
import jax.numpy as jnp
def f(x, picks):
    return jnp.zeros(3).at[picks].add(x.at[:-1].set(jnp.exp(-x[::-2])))
"""
    assert judge_alone(Sample("jax", source, "f", [np.float32([1, 2, 3]), np.int32([2, 0, 1])], (), (), False)) is None


def test_no_program_reads_an_array_before_filling_it(monkeypatch):
    flags = ["--dialect=numpy", "--category=loop", "--size=large", "--count=60"]
    samples = [sample_of(record) for record in records_in("scalar", flags) if "np.empty" in record["source"]]
    answers = []
    for filling in (0, 1):
        monkeypatch.setattr(np, "empty", lambda shape, dtype=float, filling=filling: np.full(shape, filling, dtype))
        monkeypatch.setattr(np, "empty_like", lambda model, filling=filling: np.full_like(model, filling))
        answers.append(oracles.as_written(samples))
    monkeypatch.undo()
    assert samples and not any(isinstance(outputs, Exception) for outputs in answers[0])
    np.testing.assert_equal(*answers)
