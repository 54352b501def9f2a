"""Judges what akc gave in each mode: bit for bit against the other modes, and within rounding against the oracle."""

import re
from dataclasses import dataclass, replace

import numpy as np

from .oracles import ORACLES

UNSTABLE = "unstable"
NUDGES = 6


@dataclass(frozen=True)
class Verdict:
    kind: str  # stays the same while the sample is shrunk
    detail: str

    @property
    def is_failure(self):
        return self.kind != UNSTABLE


def precision_of(sample):
    is_single = sample.dialect in ("warp", "jax") or "float32" in sample.source
    return np.float32 if is_single or any(value.dtype == np.float32 for value in sample.inputs) else np.float64


def tolerance_of(sample):
    return 1e-4 if precision_of(sample) == np.float32 else 1e-10


def differing(got, expected, tolerance):
    """A mask. The tolerance is a share of the largest value, since an element may be a difference of large ones."""
    if got.dtype.kind != "f":
        return got != expected
    scale = max(1.0, np.abs(expected[np.isfinite(expected)]).max(initial=0.0))
    if not tolerance:
        return ((got != expected) | (np.signbit(got) != np.signbit(expected))) & ~(np.isnan(got) & np.isnan(expected))
    return ~np.isclose(got, expected, rtol=0, atol=tolerance * scale, equal_nan=True)


def same_type(sample, got, expected):
    # Numba hands back a scalar as one of Python's numbers.
    return got.dtype == expected.dtype or sample.dialect == "numba" and not got.ndim


def difference(sample, outputs, wanted, tolerance):
    """Describes the first, if there is one."""
    if len(outputs) != len(wanted):
        return f"{len(outputs)} outputs, not {len(wanted)}"
    for number, (got, expected) in enumerate(zip(outputs, wanted, strict=True)):
        if got.shape != expected.shape or not same_type(sample, got, expected):
            return f"output {number} is {got.dtype}{list(got.shape)}, not {expected.dtype}{list(expected.shape)}"
        if (mask := differing(got, expected, tolerance)).any():
            index = tuple(np.argwhere(mask)[0].tolist())
            return f"output {number}{list(index)} is {got[index]}, not {expected[index]} ({mask.sum()} differ)"
    return None


def nudged(sample, seed):
    """Each float input moves by a few roundings of the sample's precision."""
    random, step = np.random.default_rng(seed), 4 * np.finfo(precision_of(sample)).eps
    inputs = [
        np.asarray(value * random.uniform(1 - step, 1 + step, value.shape), value.dtype)
        if value.dtype.kind == "f"
        else value
        for value in sample.inputs
    ]
    return replace(sample, inputs=inputs)


def is_unstable(sample, outputs, wanted):
    """Whether rounding alone moves the oracle's own answer, at every element where akc differs from it."""
    if [(a.shape, a.dtype.kind) for a in outputs] != [(a.shape, a.dtype.kind) for a in wanted]:
        return False
    tolerance = tolerance_of(sample)
    unexplained = [differing(got, expected, tolerance) for got, expected in zip(outputs, wanted, strict=True)]
    if not any(mask.any() for mask in unexplained):
        return False
    for moved in ORACLES[sample.dialect][0]([nudged(sample, seed) for seed in range(NUDGES)]):
        if isinstance(moved, Exception):
            return False
        unexplained = [m & ~differing(a, b, tolerance) for m, a, b in zip(unexplained, moved, wanted, strict=True)]
    return not any(mask.any() for mask in unexplained)


def error_kind(message):
    """The first line, without the place and the values."""
    return re.sub(r"-?\d+|'[^']*'", "_", message.splitlines()[0].split("error: ")[-1])


def judge_modes(sample, runs):
    (first_mode, first), *others = runs.items()
    for mode, outputs in runs.items():
        if isinstance(outputs, str):
            return Verdict(f"{mode} fails: {error_kind(outputs)}", outputs)
    for mode, outputs in others:
        if found := difference(sample, outputs, first, tolerance_of(sample) if sample.may_round_differently else 0):
            return Verdict(f"{mode} differs from {first_mode}", found)
    return None


def judge(sample, runs, wanted):
    """`runs` has each mode's outputs or error message, and `wanted` is from the first oracle. None means agreement."""
    verdict = judge_modes(sample, runs)
    outputs, tolerance = next(iter(runs.values())), tolerance_of(sample)
    for oracle in ORACLES[sample.dialect][1:]:
        if isinstance(wanted, Exception) or not verdict and difference(sample, outputs, wanted, tolerance):
            (wanted,) = oracle([sample])
    if isinstance(wanted, Exception):
        return Verdict(f"the oracle raises {type(wanted).__name__}", str(wanted))
    if verdict or not (found := difference(sample, outputs, wanted, tolerance)):
        return verdict
    return Verdict(UNSTABLE if is_unstable(sample, outputs, wanted) else "akc differs from the oracle", found)
