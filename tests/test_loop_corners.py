"""Corners in which the CPU's loop optimisations must hold back. The answers are worked out here, in Python."""

import pytest

HEADER = "import numpy as np\nfrom numba import cuda, njit, prange\n"


@pytest.fixture
def printed(akc):
    def run(source, device="cpu"):
        result = akc(stdin=HEADER + source, device=device, env={"AKC_VECTORISE": "always"})
        assert result.returncode == 0, result.stderr
        return result.stdout.split()

    return run


def test_a_periodic_index_whose_sum_wraps_round(printed):
    offset, length = 2**63 - 151, 300
    source = f"""
@njit
def rotate(out, x, k):
    for i in range(len(x)):
        out[i] = x[(i + k) % len(x)]
out = np.zeros({length}, np.int64)
rotate(out, np.arange({length}), {offset})
print(*out)
"""
    assert printed(source) == [str(((i + offset + 2**63) % 2**64 - 2**63) % length) for i in range(length)]


def test_fast_math_gives_one_answer_on_both_devices(printed):
    source = """
@njit(fastmath=True, parallel=True)
def shift(out, x, w):
    for i in prange(len(out)):
        s = x[i] * 1.1
        for k in range(len(w)):
            s += w[k]
        out[i] = s
out = np.zeros(200)
shift(out, np.sin(np.arange(200.0)), np.cos(np.arange(3) * 1.3))
print(*out)
"""
    assert printed(source) == printed(source, "sim")


def test_atomics_on_a_small_array_keep_their_corners(printed, device):
    source = """
@cuda.jit
def update(least, sums, places):
    i = cuda.grid(1)
    cuda.atomic.nanmin(least, places[i] % 2, np.inf)
    cuda.atomic.add(sums, places[i], 1e308)
    cuda.atomic.add(sums, places[i], 1e308)
least, sums = np.full(2, np.nan), np.full(400, -1e308)
update[4, 100](least, sums, np.arange(400)[::-1].copy())
print(*least, sums.max())
"""
    assert printed(source, device) == ["inf", "inf", str(-1e308 + 1e308 + 1e308)]


def test_a_recursive_function_keeps_small_frames(printed):
    source = """
@njit
def descend(out, points, centres, depth):
    for i in range(len(points)):
        least = 1e9
        for c in range(len(centres)):
            squared = 0.0
            for d in range(points.shape[1]):
                squared += (points[i, d] - centres[c, d]) ** 2
            least = min(least, squared)
        out[i] = least
    return descend(out, points, centres, depth - 1) + 1 if depth else 0
print(descend(np.zeros(16), np.ones((16, 20)), np.ones((2, 20)), 5000))
"""
    assert printed(source) == ["5000"]
