"""The textbook kernels of bench/, at a smaller size, against NumPy."""

import contextlib
import functools
import io
import re
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent.parent / "bench" / "textbook").glob("*.py"))
SIZES = {"radix_fft": 9, "convolution_layer": 6, "stencil_3d": 12, "cavity_flow": 9, "tridiagonal": 9}


def shrunk(program):
    source, changes = re.subn(r"^N = \d+$", f"N = {SIZES.get(program.stem, 70)}", program.read_text(), flags=re.M)
    assert changes == 1
    return source


def checksum(output):
    return float(re.search(r"^checksum (\S+)$", output, re.M)[1])


@functools.cache
def numpy_checksum(program):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(shrunk(program), {})
    return checksum(output.getvalue())


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_kernel_matches_numpy(akc, device, program):
    result = akc(stdin=shrunk(program), device=device)
    assert result.returncode == 0, result.stderr
    assert checksum(result.stdout) == pytest.approx(numpy_checksum(program), rel=1e-11)
