"""numpy.linalg and numpy.fft. The oracle is NumPy; where a sign or an order is free, a case shows what is fixed."""

from pathlib import Path

import numpy as np
import numpy.fft  # noqa: F401 (plain_numba would unload it, and it cannot be loaded twice)
import plain_numba
import pytest
from numpy_cases import ALL, FINITE, FLOATS, INEXACT, REALS, WHOLE, Array, Case, Choice, Scalar, check_cases

PRELUDE = """
from numpy import fft, linalg as la

def adjoint(a):
    return a.conj().mT
"""
ORDERS = (0, 1, 2, 3, 4, 7, 26)  # the last reaches LAPACK
DOUBLES = ("float64", "complex128")


def noise(rng, dtype, shape):
    return rng.normal(size=shape) + (1j * rng.normal(size=shape) if dtype.kind == "c" else 0)


def regular(rng, dtype, shape):
    """Well conditioned, with its large entries off the diagonal, so that elimination must pivot."""
    return (noise(rng, dtype, shape) + 12 * rng.permutation(np.eye(*shape[-2:]))).astype(dtype)


def definite(rng, dtype, shape):
    a = regular(rng, dtype, shape)
    return a @ a.conj().mT


def deficient(rng, dtype, shape):
    rank = rng.integers(0, min(shape[-2:]) + 1)
    return rng.integers(-3, 4, (*shape[:-1], rank)) @ rng.integers(-3, 4, (*shape[:-2], rank, shape[-1]))


def dense(code, shape, dtypes=INEXACT, values=regular, variants=1, extents=ORDERS, **more):
    a = Array(dtypes, shape=shape, values=values)
    return Case(code, a=a, **more, ulps=4000, variants=variants, draws=8, extents=extents, largest=1500)


def sides(shape, dtypes=INEXACT, **more):
    return Array(dtypes, shape=shape, values=FINITE, **more)


def test_elimination(akc, device):
    cases = [
        dense("la.solve(a, b)", "n n", (*INEXACT, "int16"), b=sides("n"), variants=3),
        dense("la.solve(a, b)", "s n n", b=sides("2 s n m", broadcast=True), variants=2),
        dense("la.solve(a, b)", "n m", b=sides("k 2"), extents=(2, 3)),
        dense("la.inv(a), la.matrix_power(a, -2)", "s n n", variants=2),
        dense("la.det(a), la.slogdet(a)", "n n", variants=3),
        dense("la.det(a), la.slogdet(a).sign", "s n n", "int32"),
        dense("la.cholesky(a), la.cholesky(a, upper=True)", "s n n", values=definite, variants=2),
        dense("la.cholesky(a)", "n n", DOUBLES, values=FINITE, variants=2),
        dense("a[-1] = 0; la.det(a), la.slogdet(a), la.cond(a, 1)", "n n", "float64", extents=ORDERS[1:]),
        dense("a[:, 0] = 0; la.inv(a)", "n n", DOUBLES, extents=ORDERS[1:]),
        dense("t = a.reshape(6, 2, 3); la.tensorinv(t, 1), la.tensorsolve(t, b)", "6 6", DOUBLES, b=sides("6")),
    ]
    check_cases(akc, device, cases, PRELUDE)


def test_decompositions(akc, device):
    modes, some = Choice("reduced", "complete"), ORDERS[1:]
    cases = [
        dense("la.qr(a, mode), la.qr(a, 'r')", "s n m", DOUBLES, mode=modes, variants=2),
        dense("u, s, vh = la.svd(a, False); s, (u * s[..., None, :]) @ vh, adjoint(u) @ u", "s n m", variants=2),
        dense("r = la.svd(a); r.U @ adjoint(r.U), r.Vh @ adjoint(r.Vh), la.svdvals(a)", "n m", variants=2),
        dense(
            "w, v = la.eigh(a, t); w, (v * w) @ adjoint(v), la.eigvalsh(a, t)", "n n", t=Choice("L", "U"), variants=4
        ),
        dense("w, v = la.eig(a); w.dtype, np.sort(abs(w)), (v * w) @ la.inv(v)", "n n", DOUBLES, variants=2),
        dense("w = la.eigvals(a); (w * w.conj()).sum(axis=-1), np.sort(w.imag) + 50", "s n n", "float32"),
        dense("la.lstsq(a, b)", "n m", DOUBLES, b=sides("n", DOUBLES), variants=2),
        dense("x, r, rank, s = la.lstsq(a, b, 1e-9); x + 1, r, rank", "n m", "int64", deficient, b=sides("n 2")),
        dense("la.pinv(a)", "s n m", variants=2),
        dense("la.pinv(a, 1e-9), la.matrix_rank(a), la.matrix_rank(a[0])", "n m", "float64", deficient, extents=some),
        dense("la.matrix_rank(a, 0.01), la.matrix_rank(a @ a.mT, hermitian=True)", "s n m", "float64", deficient),
        dense("la.cond(a), la.cond(a, p)", "2 n n", p=Choice(-2, 1, "fro"), variants=3),
        dense("a[0, 0] = np.nan; la.svd(a)", "n m", extents=some),
        dense("a[0, 0] = np.inf; la.eigvals(a)", "n n", extents=some),
        dense("np.sort(np.roots(np.concatenate(([0], a, [0]))).real), np.poly(a)", "4", "float64", FINITE),
        dense("np.poly(a)", "3 3", "float64"),
        dense("np.polyfit(a, b, 2, full=True)", "26", "float64", FINITE, b=sides("26 2", "a")),
        dense("np.polyfit(a, b, 1, w=abs(b), cov=True)", "26", "float64", FINITE, b=sides("26", "a")),
    ]
    check_cases(akc, device, cases, PRELUDE)


def test_norms(akc, device):
    def norm(code, ranks, variants, **more):
        return Case(code, a=Array(ALL, ranks, values=FINITE), **more, ulps=64, variants=variants, draws=6)

    cases = [
        norm("la.norm(a, keepdims=k)", (1, 3), 2, k=Choice(False, True)),
        norm("la.norm(a, o, axis=-1), la.vector_norm(a, ord=o)", (1, 2), 5, o=Choice(0, 1, 2, 3, -1.5)),
        norm("la.norm(a, np.inf, 0, True), la.norm(a, -np.inf, 0)", 2, 1),
        norm("la.norm(a, o, (2, 0), True), la.matrix_norm(a, ord=o)", 3, 4, o=Choice("fro", "nuc", -1, 2)),
        norm("la.norm(a, 1), la.norm(a, np.inf)", 2, 1),
        norm("la.norm(a, 3)", 2, 1),
    ]
    check_cases(akc, device, cases, PRELUDE)


# Each radix, a folded line, and short and long lines with a large prime factor, whole and halved.
LENGTHS = (*range(13), 16, 30, 49, 64, 127, 131, 262, 600, 1001, 1031, 2048)


def test_fourier_transforms(akc, device):
    def line(code, dtypes, variants=1, **more):
        a = Array(dtypes, shape="n", values=FINITE)
        return Case(code, a=a, **more, ulps=16, variants=variants, draws=16, extents=LENGTHS, largest=2048)

    def grid(code, dtypes, ranks=(2, 3), variants=1, **more):
        return Case(code, a=Array(dtypes, ranks, values=FINITE), **more, ulps=16, variants=variants)

    n, norm = Scalar(int, values=(0, 40)), Choice(None, "ortho", "forward")
    cases = [
        line("fft.fft(a), fft.ifft(a)", ("float64", "complex128", "complex64"), 3),
        line("fft.rfft(a), fft.ihfft(a)", FLOATS, 2),
        line("fft.irfft(a), fft.irfft(a, 2 * len(a) - 1), fft.hfft(a)", "complex128"),
        grid("fft.fft(a, n, 0, norm), fft.ifft(a, n, -1, norm)", ALL, n=n, norm=norm, variants=3),
        # NumPy's irfft of an empty line reads memory that it never set.
        grid("fft.rfft(a, n, 0, norm), fft.irfft(a, n, 1, norm)", REALS, n=n, norm=norm, variants=3, where="a.size"),
        grid("fft.fft2(a), fft.ifft2(a, (4, 9)), fft.fftn(a), fft.ifftn(a, axes=(1, 0))", INEXACT),
        grid("s = fft.rfft2(a); s, fft.irfft2(s), fft.irfftn(fft.rfftn(a), a.shape, (0, 1, 2))", FLOATS, 3),
        grid("fft.fft(a, out=a)", "complex128", 2),
        Case("fft.fftfreq(n, 0.3), fft.rfftfreq(n)", n=n, variants=1),
        Case("fft.fftshift(a), fft.ifftshift(a, axes=0)", a=Array(ALL, values=WHOLE)),
    ]
    check_cases(akc, device, cases, PRELUDE)


@pytest.mark.parametrize("name", ["everyday", "errors", "updates"])
def test_program_prints_what_numpy_prints(akc, device, name):
    program = Path(__file__).parent / "programs" / "linalg" / f"{name}.py"
    result = akc(program, device=device)
    assert result.returncode == 0, result.stderr
    assert result.stdout == plain_numba.python_output(program.read_text())


def test_eigenvalues_are_real_under_njit(akc):
    source = """
import numpy as np
from numba import njit
values = njit(lambda a: np.linalg.eig(a)[0])
print(repr(values(np.diag(np.array([2.0, 3.0])))))
values(np.array([[0.0, 1.0], [-1.0, 0.0]]))
"""
    result = akc("-", stdin=source, device="cpu")
    assert result.stdout == "array([2., 3.])\n"
    assert "ValueError: eig() argument must not cause a domain change." in result.stderr


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("a @ 2", "ValueError: matmul: Input operand 1 does not have enough dimensions"),
        ("np.linalg.inv(a[0])", "LinAlgError: 1-dimensional array given"),
        ("np.linalg.inv(a)", "LinAlgError: Singular matrix"),
        ("np.linalg.qr(a, 'raw')", "ValueError: this mode of qr is not supported"),
        ("np.linalg.norm(a[0], 'fro')", "ValueError: Invalid norm order 'fro' for vectors"),
        ("np.einsum('ijk', a)", "ValueError: einstein sum subscripts string contains too many subscripts"),
        ("np.einsum('ij->k', a)", "output subscript 'k' which never appeared in an input"),
        ("np.einsum('i.j', a)", "a '.' that is not part of an ellipsis"),
        ("np.einsum('ij,jk', a)", "ValueError: fewer operands provided"),
        ("np.einsum(a, [0, 1])", "einsum needs a string of subscripts"),
        ("np.fft.rfft(a + 1j)", "TypeError: rfft needs real numbers"),
        ("np.fft.fft(a, 2**50)", "MemoryError: Unable to allocate"),
    ],
)
def test_a_mistake_is_located(akc, code, message):
    result = akc("-", stdin=f"import numpy as np\na = np.ones((2, 2))\nprint({code})\n", device="cpu")
    assert result.returncode == 1
    assert result.stderr.startswith("<stdin>:3:7: error: ")
    assert message in result.stderr
