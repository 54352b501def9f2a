"""Numba's decorators, signatures and types.

Each .out file is what Numba 0.68 prints for the program beside it: `python numba_options.py > numba_options.out`.
"""

from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "programs"
PROGRAMS = sorted([*FOLDER.glob("kernels/numba_*.py"), *FOLDER.glob("numba/*.py")])
PRELUDE = "import numba\nimport numpy as np\nfrom numba import njit\n"


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_what_numba_prints(akc, device, program):
    result = akc(program, "--run", device=device)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == program.with_suffix(".out").read_text().splitlines()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("njit('f8(f8[:])')(lambda a: a[0])(np.arange(3))", "takes a 1-D int64 array"),
        ("njit('f8(f8[:])')(lambda a: a[0])(np.eye(3))", "takes a 2-D float64 array"),
        ("njit('f8(f8)')(lambda x: x)(1j)", "takes a complex"),
        ("njit('void(f8)')(lambda x: x)(1)", "returns a float64, which is not what its signature says"),
        ("njit('f8(f8')", "is not a type or a signature"),
        ("njit('f8')", "is not a signature"),
        ("njit(numba.f8(numba.f8[3]))", "an array type has a `:` for each axis"),
        ("njit(error_model='c')", 'error_model must be "python" or "numpy"'),
        ("njit(paralel=True)", "did you mean 'parallel'?"),
        ("numba.config.DISABLE_JIT = 1", "setting numba.config.DISABLE_JIT is not supported"),
        ("numba.vectorize(['f4(f4)'])(lambda x: x)(np.ones(2))", "(float64), which no signature holds safely"),
        ("numba.vectorize(['f8(f8, f8)'])(lambda x: x)", "a signature has 2 types, but <lambda>() takes 1"),
        ("numba.vectorize(['f8(f8[:])'])(lambda x: x)", "use guvectorize for arrays"),
        ("numba.vectorize(lambda x: (x, x))(np.ones(2))", "must return a number"),
        ("numba.vectorize(target='gpu')(lambda x: x)", "Unsupported target: gpu"),
        ("numba.guvectorize('(n)>(n)')", "is not a layout"),
        ("numba.guvectorize('(n)->(m)')(lambda a, b: None)", "undefined output symbols: m"),
        ("numba.guvectorize(['f8[:], f8[:]'], '(m,n)->()')(lambda a, b: None)", "mismatch for arg #1"),
        ("numba.guvectorize('(n)->()')(lambda a, b: None)(np.ones(2))", "without signatures it needs its outputs"),
        ("numba.guvectorize(['f8[:], f8[:]'], '(n)->()')(lambda a, b: None)(1.0)", "does not have enough dimensions"),
        ("numba.stencil(lambda a, k: a[k])(np.ones(2), np.arange(2)[1])", "'neighborhood' option required"),
        ("numba.stencil(lambda a: a[1])(np.eye(2))", "does not match array dimensionality"),
        ("numba.stencil(lambda a: a[2], neighborhood=((0, 1),))(np.ones(3))", "index 3 is out of bounds"),
        ("numba.stencil(lambda a, b: a[0] + b[0])(np.ones(3), np.ones(2))", "has some dimension smaller"),
        ("numba.stencil('wrap')", "Unsupported mode style wrap"),
        ("numba.typed.Dict()", "numba.typed.Dict is not supported"),
    ],
)
def test_mistake_is_reported_at_its_line(akc, tmp_path, statement, message):
    program = tmp_path / "mistake.py"
    program.write_text(f"{PRELUDE}{statement}\n")
    result = akc(program, "--run")
    assert result.returncode == 1
    assert result.stderr.startswith(f"{program}:4:")
    assert message in result.stderr


def test_unused_import_of_a_missing_name_is_no_error(akc, tmp_path):
    program = tmp_path / "unused.py"
    program.write_text("from numba import cfunc, njit, objmode\nprint(njit(lambda x: x + 1)(2))\n")
    assert akc(program, "--run").stdout == "3\n"
