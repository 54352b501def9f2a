"""Random kernels with barriers and warp operations, against a model of CUDA's rules that runs on CPython."""

import math
import os
from functools import cache

import pytest
from kernel_model import launch
from random_kernels import MOST_THREADS, random_kernel

FIRST_SEED = int(os.environ.get("AKC_SEED", "0")) * 1000
KERNELS, BLOCKS = 12, 3
INPUT = [(i * i * 31 + 5) % 997 for i in range(MOST_THREADS + 1)]


@cache
def program_and_answer(batch):
    program, answer = ["import numpy as np", "from numba import cuda", f"x = np.array({INPUT})"], []
    for seed in range(FIRST_SEED + batch * KERNELS, FIRST_SEED + (batch + 1) * KERNELS):
        name = f"kernel{seed}"
        source, shapes = random_kernel(name, seed)
        program.append(source)
        for shape in shapes:
            out = [0] * (BLOCKS * math.prod(shape))
            launch(source, name, BLOCKS, shape, INPUT, out)
            answer.append(f"{name} {shape} {' '.join(map(str, out))}")
            program.append(f"out = np.zeros({len(out)}, np.int64)\n{name}[{BLOCKS}, {shape}](x, out)")
            program.append(f'print("{name} {shape}", *out)')
    return "\n".join(program), answer


@pytest.fixture
def check(akc, tmp_path):
    def run(batch, device, **env):
        program, answer = program_and_answer(batch)
        (tmp_path / "kernels.py").write_text(program)
        result = akc(tmp_path / "kernels.py", device=device, env=env)
        assert result.returncode == 0, result.stderr
        assert result.stdout.splitlines() == answer

    return run


@pytest.mark.parametrize("batch", range(3))
def test_kernels_on_every_device(check, device, batch):
    check(batch, device)


@pytest.mark.parametrize(("batch", "threads"), [(0, 2), (1, 7)])
def test_kernels_when_vectorised(check, batch, threads):
    check(batch, "cpu", AKC_VECTORISE="always", AKC_NUM_THREADS=threads)
