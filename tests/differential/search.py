"""Judges batches of samples, and shrinks those that fail."""

import tempfile
from dataclasses import replace
from pathlib import Path

from .oracles import ORACLES
from .samples import generate, run_alone
from .shrink import shrink
from .verdicts import judge


def judge_batch(dialect, *flags):
    """Each sample, with its verdict."""
    batch = generate(f"--dialect={dialect}", *flags)
    wanted = ORACLES[dialect][0]([sample for sample, _ in batch])
    return [(sample, judge(sample, runs, answer)) for (sample, runs), answer in zip(batch, wanted, strict=True)]


def judge_alone(sample):
    """None also if the oracle refuses the sample, as it does most edits."""
    with tempfile.TemporaryDirectory() as folder:
        # Warp checks no index, so a kernel that akc stops must not reach it.
        if sample.dialect == "warp":
            runs = run_alone(sample, Path(folder), sum(value.ndim > 0 for value in sample.inputs))
            if isinstance(runs["scalar"], str) and ("IndexError" in runs["scalar"] or "not finish" in runs["scalar"]):
                return None
        (wanted,) = ORACLES[sample.dialect][0]([sample])
        if isinstance(wanted, Exception):
            return None
        return judge(sample, run_alone(sample, Path(folder), len(wanted)), wanted)


def smallest_failing(sample, verdict, seconds):
    def still_fails(source):
        found = judge_alone(replace(sample, source=source))
        return found is not None and found.kind == verdict.kind

    return replace(sample, source=shrink(sample.source, still_fails, seconds)) if still_fails(sample.source) else sample
