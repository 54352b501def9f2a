"""Numba's decorators, signatures and types.

Each .out file is what Numba 0.68 prints for the program beside it: `python numba_options.py > numba_options.out`.
"""

import functools
from pathlib import Path
from textwrap import dedent

import numpy as np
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
    ],
)
def test_mistake_is_reported_at_its_line(akc, tmp_path, statement, message):
    program = tmp_path / "mistake.py"
    program.write_text(f"{PRELUDE}{statement}\n")
    result = akc(program, "--run")
    assert result.returncode == 1
    assert result.stderr.startswith(f"{program}:4:")
    assert message in result.stderr


def test_cuda_target_keeps_results_on_the_device_and_serves_kernels(akc, device):
    source = """
        import numpy as np
        from numba import cuda, float32, guvectorize, vectorize

        signatures = [f"{name}({name}, {name})" for name in ("int8", "float32")]

        @vectorize(signatures, target="cuda")
        def add(a, b):
            return a + b

        @guvectorize(["float32[:], float32[:]"], "(n)->()", target="cuda")
        def spread(row, out):
            ends = cuda.local.array(2, float32)
            ends[0], ends[1] = row.min(), row.max()
            out[0] = ends[1] - ends[0]

        @cuda.jit
        def kernel(a):
            i = cuda.grid(1)
            if i < len(a):
                a[i] = add(a[i], float32(2))

        host = np.arange(3000, dtype=np.float32)
        there = cuda.to_device(host)
        print(add(there, host).copy_to_host()[-1], add(host, 0.5)[-1], add.reduce(there))
        kernel[12, 256](there)
        print(spread(add(there, there).reshape(-1, 3)).copy_to_host()[-1], there.copy_to_host()[-1])
    """
    result = akc("-", stdin=dedent(source), device=device)
    assert result.stdout.split() == [str(np.float32(x)) for x in (5998, 2999.5, 2999 * 1500, 4, 3001)], result.stderr


def test_effects_of_a_vectorised_function_happen_in_order(akc, device):
    source = """
        import numba
        import numpy as np

        def noted(x):
            global total
            total = total * 2 % 1009 + x
            return total

        def shown(x):
            if x % 10000 == 0:
                print(x)
            return x

        total = 0
        print(np.vectorize(noted)(np.arange(50000))[-1], total)
        numba.vectorize(shown)(np.arange(50000))
    """
    total = functools.reduce(lambda total, x: total * 2 % 1009 + x, range(50000))
    result = akc("-", stdin=dedent(source), device=device)
    assert result.stdout.split() == [str(x) for x in (total, total, *range(0, 50000, 10000))], result.stderr


def test_vectorised_function_fuses_with_its_neighbours(akc):
    source = "@numba.vectorize\ndef f(x):\n    return x if x > 0 else 0\ndef g(a):\n    return f(a * 2 - 1).sum()\n"
    code = akc("-", "--entry=g", "--sig=f64[::1]", "--emit=opt", stdin=PRELUDE + source).stdout
    assert (code.count("parallel"), code.count("alloc")) == (1, 0)


@pytest.mark.parametrize(
    ("program", "name", "arguments", "output", "kernels"),
    [
        ("vectorize", "blend", ["np.arange(3)", "0.5"], "[0.5 2.5 4.5]", 4),
        ("vectorize", "halved", ["3"], "1.5", 1),
        ("guvectorize", "total", ["np.eye(2)", "1"], "[2. 2.]", 2),
        ("stencil", "trailing", ["np.arange(4)"], "[0 0 3 6]", 2),
    ],
)
def test_decorated_function_is_an_entry_point(akc, program, name, arguments, output, kernels):
    command = [FOLDER / "numba" / f"{program}.py", f"--entry={name}"]
    assert akc(*command, *(f"--arg={argument}" for argument in arguments)).stdout == f"{output}\n"
    assert akc(*command, "--emit=ptx").stdout.count(f".entry {name}_") == kernels


def test_unused_import_of_a_missing_name_is_no_error(akc, tmp_path):
    program = tmp_path / "unused.py"
    program.write_text("from numba import cfunc, njit, objmode\nprint(njit(lambda x: x + 1)(2))\n")
    assert akc(program, "--run").stdout == "3\n"
