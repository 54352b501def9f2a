"""Programs as a new user would write them, with no thought for akc's subset.

Each .out file is what CPython printed with NumPy, Numba, Numba's CUDA simulator, Warp or JAX.
"""

from pathlib import Path

import pytest
from gpu.answers import fault_in

PROGRAMS = sorted((Path(__file__).parent / "programs/everyday").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_answer(akc, program, device):
    assert fault_in(program, akc(program, device=device)) is None
