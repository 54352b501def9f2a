"""An array's sum is one fixed tree, wherever it is taken."""

import numpy as np
import pytest
from reduction_tree import array_sum

LENGTHS = [0, 1, 2, 3, 4, 5, 31, 32, 33, 64, 65, 100, 110, 1023, 1024, 1025, 2048, 3000, 4096, 5000, 6200, 7168, 11111]

PROGRAM = """\
import numpy as np
from numba import cuda, njit, prange


@njit(parallel=True)
def in_prange(x, lengths, out):
    for i in prange(len(lengths)):
        out[0, i] = x[: lengths[i]].sum()
        out[1, i] = x[: lengths[i] // 5 * 5].reshape(lengths[i] // 5, 5)[:, :3].sum()


@cuda.jit
def in_kernel(x, lengths, out):
    i = cuda.grid(1)
    if i < len(lengths):
        out[2, i] = x[: lengths[i]].sum()


def sums(x, lengths):
    out = np.zeros((5, len(lengths)), x.dtype)
    in_prange(x, lengths, out)
    in_kernel[2, 16](x, lengths, out)
    for i, n in enumerate(lengths):
        out[3, i] = x[:n].sum()
        out[4, i] = x[: n // 5 * 5].reshape(n // 5, 5)[:, :3].sum()
    return out
"""


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_sums_follow_the_tree(akc, device, tmp_path, dtype):
    x = np.random.default_rng(7).standard_normal(max(LENGTHS)).astype(dtype)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "lengths.npy", LENGTHS)
    (tmp_path / "sums.py").write_text(PROGRAM)
    arguments = [f"--arg={tmp_path / name}" for name in ("x.npy", "lengths.npy")]
    result = akc(tmp_path / "sums.py", "--entry=sums", *arguments, f"--out={tmp_path / 'out.npy'}", device=device)
    assert result.returncode == 0, result.stderr
    whole = [array_sum(x[:n]) for n in LENGTHS]
    strided = [array_sum(x[: n // 5 * 5].reshape(-1, 5)[:, :3]) for n in LENGTHS]
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), [whole, strided, whole, whole, strided])
