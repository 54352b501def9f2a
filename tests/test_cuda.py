"""numba.cuda: launches, device arrays and atomic additions.

Each .out file is what Numba 0.68 prints for the program beside it, with NUMBA_ENABLE_CUDASIM=1.
"""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs" / "kernels").glob("cuda_*.py"))
TEMPLATE = """import numpy as np
from numba import cuda
a = np.zeros(4)
@cuda.jit
def kernel(a):
    {body}
{launch}
"""
BODY_LINE, LAUNCH_LINE = 6, 7


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_what_numba_prints(akc, device, program):
    result = akc(program, "--run", device=device)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == program.with_suffix(".out").read_text().splitlines()


@pytest.fixture
def error_at(akc, tmp_path):
    """Runs a kernel that must fail at a given line, and returns the error."""

    def run(line, *, body="a[0] = 1", launch="kernel[1, 4](a)", device=None):
        program = tmp_path / "mistake.py"
        program.write_text(TEMPLATE.format(body=body, launch=launch))
        result = akc(program, "--run", device=device)
        assert result.returncode == 1
        assert result.stderr.startswith(f"{program}:{line}:"), result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        ("kernel(a)", "without a launch configuration"),
        ("kernel[4](a)", "needs at least the grid and the block"),
        ("kernel[0, 4](a)", "a grid of (0, 1, 1) blocks is invalid"),
        ("kernel[(1, 65536), 4](a)", "a grid of (1, 65536, 1) blocks is invalid"),
        ("kernel[1, (1, 1, 65)](a)", "a block of (1, 1, 65) threads is invalid"),
        ("kernel[1, (33, 32)](a)", "a block of (33, 32, 1) threads is invalid"),
        ("kernel[1, (1, 1, 1, 1)](a)", "blockdim must be a sequence of 1, 2 or 3 integers"),
        ("kernel[len(a) / 2, 2](a)", "use // to divide integers"),
        ("kernel[1, 4]()", "missing required argument 'a'"),
        ("kernel[1, 4]([1.0])", "a kernel cannot take a list"),
        ("kernel.forall(-1)(a)", "negative task count"),
        ("cuda.jit(device=True)(lambda a: 0)[1, 4](a)", "is not a kernel"),
        ("cuda.to_device(a).copy_to_host(np.zeros(4, int))", "incompatible dtype: float64 vs. int64"),
        ("cuda.device_array(4, strides=(16,))", "choosing the strides of a new array is not supported"),
    ],
)
def test_mistake_on_the_host(error_at, launch, message):
    assert message in error_at(LAUNCH_LINE, launch=launch)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("cuda.grid(4)", "the constant 1, 2 or 3"),
        ("cuda.atomic.add(a, (0, 0), 1)", "needs an index for each axis"),
        ("cuda.atomic.add(a[0], 0, 1)", "cannot update a float64"),
        ("cuda.atomic.add(a, 0, 1j)", "needs a real number"),
        ("cuda.atomic.xor(a, 0, 1)", "32-bit or 64-bit integers"),
        ("cuda.local.array(len(a), np.float32)", "must be known at compile time"),
        ("cuda.cg.this_grid().sync()", "second launch"),
    ],
)
def test_mistake_in_a_kernel(error_at, body, message):
    assert message in error_at(BODY_LINE, body=body)


@pytest.mark.parametrize("body", ["cuda.atomic.add(a, cuda.grid(1) + 1, 1)", "a[:9][cuda.grid(1) + 1] = 1"])
def test_index_is_checked_on_every_device(error_at, device, body):
    assert "IndexError: index 4 is out of bounds for axis 0 with size 4" in error_at(
        BODY_LINE, body=body, device=device
    )
