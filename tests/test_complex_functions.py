"""The elementary functions of complex numbers, against NumPy, which has the C library's, and against cmath."""

import cmath
import itertools

import numpy as np
import pytest

FUNCTIONS = "sqrt exp log sin cos tan sinh cosh tanh arcsin arccos arctan arcsinh arccosh arctanh log2 log10".split()
ULPS = 5


def points(dtype):
    """Every pair of special parts, which takes in both sides of each cut; points of all sizes; some near |z| = 1."""
    info, rng = np.finfo(dtype), np.random.default_rng(5)
    overflow = np.log(info.max)
    sizes = [0, info.smallest_subnormal, info.tiny, info.eps, 0.5, 1 - info.epsneg, 1, 1 + info.eps, 2, 30]
    sizes += [overflow + 0.2, np.sqrt(info.max) * 4, info.max, np.inf]
    parts = [*sizes, *(-float(size) for size in sizes), np.nan]
    special = [complex(x, y) for x, y in itertools.product(parts, parts)]
    spread = rng.normal(size=(2, 900)) * 10 ** (rng.normal(size=(2, 900)) * np.repeat([0, 2, 8], 300))
    return np.concatenate([special, spread[0] + 1j * spread[1], np.exp(1j * rng.uniform(-4, 4, 100))]).astype(dtype)


def is_right(got, wanted, has_sign):
    """Each part is judged by its own size. Where an argument is not finite, C leaves some signs open."""
    info = np.finfo(got.dtype)
    rounded = wanted.astype(got.dtype)
    is_near = abs(got - wanted) <= ULPS * np.maximum(info.eps * abs(rounded), info.smallest_subnormal)
    is_same = (abs(got) == abs(rounded)) & ((np.signbit(got) == np.signbit(rounded)) | ~has_sign)
    return np.where(
        np.isfinite(rounded) & (rounded != 0), is_near, is_same | (is_near & (got != 0) & np.isfinite(rounded))
    ) | (np.isnan(got) & np.isnan(wanted))


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_each_part_is_accurate_on_both_devices(akc, tmp_path, dtype):
    z = points(dtype)
    np.save(tmp_path / "z.npy", z)
    program = tmp_path / "functions.py"
    calls = "".join(f"    w[{i}] = np.{name}(z)\n" for i, name in enumerate(FUNCTIONS))
    program.write_text(
        f"import numpy as np\ndef f(z):\n    w = np.empty(({len(FUNCTIONS)}, len(z)), z.dtype)\n{calls}    return w\n"
    )
    results = []
    for device in ("cpu", "sim"):
        run = akc(program, "--entry=f", f"--arg={tmp_path}/z.npy", f"--out={tmp_path}/w.npy", device=device)
        assert run.returncode == 0, run.stderr
        results.append(np.load(tmp_path / "w.npy"))
    assert results[0].astype(str).tolist() == results[1].astype(str).tolist()
    wrong = []
    with np.errstate(all="ignore"):
        for name, got in zip(FUNCTIONS, results[0], strict=True):
            wanted = getattr(np, name)(z.astype(np.clongdouble))
            has_sign = np.isfinite(z) | ~np.isnan(z) & np.isin(name, FUNCTIONS[9:] + ["sqrt", "log"])
            right = is_right(got.real, wanted.real, has_sign) & is_right(got.imag, wanted.imag, has_sign)
            wrong += [f"{name}{z[i]} is {got[i]}, not {wanted[i]}" for i in np.flatnonzero(~right)[:4]]
    assert not wrong, "\n".join(wrong)


def test_cmath_gives_and_raises_what_cpython_does(akc, tmp_path):
    names = "sqrt exp log log10 sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh".split()
    source = f"""
import cmath

def attempt(function, z):
    try:
        w = function(z)
        print(f"{{w.real:.13g}} {{w.imag:.13g}}")
    except (ValueError, OverflowError) as error:
        print(error)

for z in [0j, 1 + 0j, 1j, -2 + 0j, 0.3 - 0.7j, 800 + 1j, 1 - 800j, complex(1, cmath.inf), complex(cmath.inf, 1)]:
    for function in ({", ".join(f"cmath.{name}" for name in names)}):
        attempt(function, z)
"""
    lines = []
    exec(source, {"cmath": cmath, "print": lambda value: lines.append(str(value))})
    result = akc("-", stdin=source)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == lines
