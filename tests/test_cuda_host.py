"""The host's side of numba.cuda: copies, reductions, random streams and devices.

Each .out file is what Numba 0.68 prints with NUMBA_ENABLE_CUDASIM=1. Its simulator has only part of cuda.reduce and no
managed arrays, so functools.reduce and np.empty stood in for those.
"""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs" / "cuda_host").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_what_numba_prints(akc, device, program):
    result = akc(program, device=device)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == program.with_suffix(".out").read_text().splitlines()
