"""The CPU and the GPU must give the same bits, apart from the payloads of NaNs."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpu.host import Check, Failed, Host, succeeded

Floats = NDArray[np.floating[Any]]

WIDTHS = ("float32", "float64")
# Expressions in programs/numerics.py.
OF_ONE = """
    math.exp math.exp2 math.expm1 math.log math.log2 math.log10 math.log1p math.sin math.cos math.tan math.asin
    math.acos math.atan math.sinh math.cosh math.tanh math.asinh math.acosh math.atanh math.erf math.erfc math.gamma
    math.lgamma math.cbrt math.sqrt frexp
""".split()
OF_TWO = "math.pow math.atan2 math.hypot math.fmod ldexp divide multiply_add".split()
QUICK = ("math.sin", "math.pow")

SAMPLES, QUICK_SAMPLES = 1 << 18, 1 << 10
# One that leaves a warp partly idle, one with a ragged last block, and one with blocks of the largest size.
REDUCTION_LENGTHS = (5, 1001, 3_000_017)


def special_values(width: str) -> Floats:
    limits = np.finfo(np.dtype(width))
    sizes = [0, 0.5, 1, 2, 3, np.pi, np.inf, np.nan, limits.max, limits.tiny, limits.smallest_subnormal]
    return np.array(sizes + [-size for size in sizes], dtype=width)


def random_values(width: str, count: int, seed: int) -> Floats:
    """A mixture of arbitrary bit patterns and the ranges where the functions vary most."""
    random, part = np.random.default_rng(seed), count // 4
    patterns = np.frombuffer(random.bytes(part * np.dtype(width).itemsize), dtype=width)
    ranges = [random.uniform(-reach, reach, part).astype(width) for reach in (1, 10, 750)]
    return random.permutation(np.concatenate([patterns, *ranges]))


def operands(width: str, count: int) -> list[Floats]:
    """Two arrays, which start with every pair of special values."""
    pairs = np.meshgrid(special_values(width), special_values(width))
    return [np.concatenate([side.ravel(), random_values(width, count, seed)]) for seed, side in enumerate(pairs)]


def evaluate(host: Host, device: str, arguments: list[str]) -> Floats:
    saved = host.scratch / "result.npy"
    saved.unlink(missing_ok=True)
    program = host.bundle / "gpu" / "programs" / "numerics.py"
    run = succeeded(host.akc(program, *arguments, f"--out={saved}", f"--device={device}", "--report"))
    if device == "gpu" and not re.search(r"^gpu: [1-9]\d* launch", run.stderr, re.M):
        raise Failed("nothing was launched on the GPU")
    result: Floats = np.load(saved)
    return result


def evaluate_on_both(host: Host, arguments: list[str], arrays: list[Floats]) -> tuple[Floats, Floats]:
    files = [host.scratch / f"argument{position}.npy" for position in range(len(arrays))]
    for file, array in zip(files, arrays, strict=True):
        np.save(file, array)
    arguments = arguments + [f"--arg={file}" for file in files]
    return evaluate(host, "cpu", arguments), evaluate(host, "gpu", arguments)


def differences(cpu: Floats, gpu: Floats) -> NDArray[np.intp]:
    bits = f"u{cpu.itemsize}"
    return np.flatnonzero((cpu.view(bits) != gpu.view(bits)) & ~(np.isnan(cpu) & np.isnan(gpu)))


def check_function(host: Host, function: str, width: str) -> None:
    entry, arity = ("of_one", 1) if function in OF_ONE else ("of_two", 2)
    arrays = operands(width, QUICK_SAMPLES if host.is_quick else SAMPLES)[:arity]
    cpu, gpu = evaluate_on_both(host, [f"--entry={entry}", f"--arg={function}"], arrays)
    if len(wrong := differences(cpu, gpu)):
        first = wrong[0]
        at = ", ".join(str(array[first]) for array in arrays)
        raise Failed(f"{len(wrong)} of {len(cpu)} differ; at ({at}) the CPU gives {cpu[first]}, the GPU {gpu[first]}")


def check_reductions(host: Host, entry: str, width: str) -> None:
    for length in REDUCTION_LENGTHS[1:2] if host.is_quick else REDUCTION_LENGTHS:
        values = np.random.default_rng(length).normal(size=length).astype(width)
        cpu, gpu = evaluate_on_both(host, [f"--entry={entry}"], [values])
        if len(differences(cpu, gpu)):
            raise Failed(f"for {length} elements the CPU gives {cpu.tolist()}, the GPU {gpu.tolist()}")


def bit_checks(host: Host) -> Iterator[Check]:
    for width in WIDTHS:
        for function in QUICK if host.is_quick else OF_ONE + OF_TWO:
            yield f"same bits {function} {width}", partial(check_function, host, function, width)
        for entry in ("loop_reductions", "array_reductions"):
            yield f"same bits {entry} {width}", partial(check_reductions, host, entry, width)
