"""float16, against NumPy."""

import numpy as np
import pytest
from numpy_cases import ALL, FINITE, WHOLE, Array, Case, Choice, Scalar, check_cases
from plain_numba import python_output

HALF = "float16"

# The numbers on and beside every tie, which show a second rounding.
CONVERSIONS = """
import numpy as np

def digest(values, word):
    bits = np.where(values == values, values.view(word), 1).astype(np.uint64)
    print(values.dtype, (bits * np.arange(1, 2 * len(bits), 2).astype(np.uint64)).sum())

halves = np.arange(65536).astype(np.uint16).view(np.float16)
digest(halves.astype(np.float32), np.uint32)
digest(halves.astype(np.float64), np.uint64)
digest(np.arange(-70000, 70000).astype(np.float16), np.uint16)
ties = (halves[1:].astype(np.float64) + halves[:-1]) / 2
for nudge in (1.0, 1 + 2.0**-52, 1 - 2.0**-52, 1 + 2.0**-23, 1 - 2.0**-23, 1.001, 1e-40, 1e40):
    digest((ties * nudge).astype(np.float16), np.uint16)
    digest((ties * nudge).astype(np.float32).astype(np.float16), np.uint16)
other = np.roll(halves, 12345)[::-1]
digest(halves * other + halves / other - np.sqrt(halves), np.uint16)
print(np.float16(65519.99), np.float16(65520), np.float16(2.0**-25), np.float16(2.0**-25 * 1.0000001))
print(np.float16(1 + 2.0**-11 + 2.0**-50))
"""

PAIR = {"a": Array(HALF, ranks=(1, 2)), "b": Array(HALF, ranks=1), "variants": 1}
WHOLES = {"a": Array(HALF, ranks=2, values=WHOLE), "zero_signs": False, "variants": 1}
CASES = [
    Case("a + b, a - b, a * b, a / b, -a, abs(a), a * 0.1, a / 2**-20, 3 - a", **PAIR),
    Case("a // b, a % b, a < b, a == b, np.floor(a), np.isnan(a), np.where(a > 0, a, b)", **PAIR),
    Case("np.maximum(a, b), np.clip(a, -1, 2), np.copysign(a, b), np.rint(a), np.sign(a)", zero_signs=False, **PAIR),
    Case("np.exp(a), np.tanh(a), np.log(a), np.hypot(a, b), a**b, a**2, a**3", each_ulps=1, **PAIR),
    Case("a * b, a + 1j", a=Array(HALF, 1, values=FINITE), b=Array(ALL, 1, values=WHOLE), variants=4, zero_signs=False),
    Case("a.astype(dtype)", a=Array(HALF, 1, values=(0, 120)), dtype=Choice("?", "i1", "u4", "u8", "c8"), variants=3),
    Case("np.sqrt(a)", a=Array(("bool", "int8", "uint8"), 1)),
    Case("a[1:] += a[:-1]; a[0] = 0.1", a=Array(HALF, ranks=(1, 2))),
    Case("a.sum(), a.sum(0), a.max(), a.argmin(1), a.cumsum(1), np.sort(a), a @ a.T, np.unique(a)", **WHOLES),
    Case("a.mean(), a.std(), np.median(a)", ulps=4, where="a.size", **WHOLES),
    Case(
        "x + y, x * 2.5, x // y, x % y, x > y, -x, abs(x), float(x), f'{x} {x!r} {x:.2f}'",
        x=Scalar(HALF),
        y=Scalar(HALF),
        draws=60,
    ),
    Case(
        "np.linspace(0, 1, 7, dtype='f2'), np.arange(5, dtype='f2'), np.full(2, 0.1, 'f2'), np.array([0.1, 7e4], 'f2')"
    ),
]


def test_conversions_round_once(akc, device):
    assert akc("--run", stdin=CONVERSIONS, device=device).stdout == python_output(CONVERSIONS)


def test_conversions_need_no_f16c(akc):
    result = akc("--run", stdin=CONVERSIONS, device="cpu", env={"AKC_WITHOUT_F16C": 1})
    assert result.stdout == python_output(CONVERSIONS)


def test_operations_match_numpy(akc, device):
    check_cases(akc, device, CASES)


@pytest.mark.parametrize("stage", ["llvm", "ptx"])
def test_a_loop_over_halves_is_vector_code(akc, stage):
    source = "def f(a, b):\n    return a * b + 1\n"
    text = akc(f"--emit={stage}", "--sig=f16[::1], f16[::1]", stdin=source, env={"AKC_WITHOUT_F16C": 1}).stdout
    assert ("f16" if stage == "ptx" else " x i16>") in text


def test_kernels_and_prange_loops_take_halves(akc, device, tmp_path):
    source = """
from numba import cuda, njit, prange

@cuda.jit
def scale(a, factor):
    i = cuda.grid(1)
    if i < len(a):
        a[i] = a[i] * factor

@njit(parallel=True)
def largest(a):
    best = a[0]
    for i in prange(len(a)):
        best = max(best, a[i])
    return best

def main(a):
    scale[4, 32](a, a[3])
    a[0] = largest(a)
    return a
"""
    a = np.linspace(-3, 5, 100, dtype=np.float16)
    np.save(tmp_path / "a.npy", a)
    result = akc("--entry=main", f"--arg={tmp_path}/a.npy", f"--out={tmp_path}/out.npy", stdin=source, device=device)
    assert result.returncode == 0, result.stderr
    a *= a[3]
    a[0] = a.max()
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), a, strict=True)
