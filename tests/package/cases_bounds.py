"""Compiled code on arrays that touch inaccessible pages. test_bounds.py runs these in a process of their own."""

import importlib
import os

import numpy as np
import pytest
from akc import njit, prange
from guarded import ORACLE, Loops, guarded

IS_ON_GPU = os.environ["AKC_DEVICE"] == "gpu"
FIRST_SEED = 1000 * int(os.environ.get("AKC_SEED", 0))
FUNCTIONS = (8 if IS_ON_GPU else 24) * int(os.environ.get("AKC_DRAWS", 1))


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except IndexError:
        return IndexError


def test_random_loops(tmp_path, monkeypatch):
    drawn = []
    for seed in range(FIRST_SEED, FIRST_SEED + FUNCTIONS):
        loops, is_parallel = Loops(seed), IS_ON_GPU or seed % 3 == 0
        drawn.append((f"f{seed}", loops, is_parallel, *loops.function(f"f{seed}", is_parallel)))
    (tmp_path / "loops.py").write_text(
        "import numpy as np\nfrom akc import prange\n" + "".join(one[3] for one in drawn)
    )
    monkeypatch.syspath_prepend(tmp_path)
    module, failures = importlib.import_module("loops"), []
    for name, loops, is_parallel, source, oracle in drawn:
        names = dict(ORACLE)
        exec(oracle, names)
        compiled = njit(parallel=is_parallel)(getattr(module, name))
        for trial in range(40):
            a, b, indices, *numbers = loops.arguments()
            lent = [guarded(x, trial % 2) for x in (a, b, indices)]
            expected = outcome(names[name], a, b, indices, *numbers)
            story = f"{source}with {len(a)} elements and {numbers}"
            assert outcome(compiled, *lent, *numbers) == expected, story
            assert (is_parallel and expected is IndexError) or np.array_equal(lent[1], b), story
            failures.append(expected is IndexError)
    assert 0.1 < np.mean(failures) < 0.9


def shifted(a, b, n):
    for i in prange(n):
        if i < len(a):
            b[i] = a[len(a) - 1 - i]


def neighbours(a, b, n):
    for i in prange(n):
        found = a.dtype.type(0)
        for k in range(3):
            if i + k < len(a):
                found = max(found, a[i + k])
        if i < len(b):
            b[i] = found


def alternate(a, b, n):
    for i in prange((len(a) + 1) // 2):
        b[i] = a[2 * i]


def gathered(a, b, n):
    for i in prange(n):
        place = i * i - 5
        if 0 <= place < len(a):
            b[place] = a[place]


def whole_arrays(a, b, n):
    b[:] = a[::-1] + np.where(a > 3, a, a[:1])
    b[1:] += np.sort(a)[:-1]
    b[a > 5] = a[a > 5]


@pytest.mark.parametrize("dtype", [np.float64] if IS_ON_GPU else [np.uint8, np.float64])
@pytest.mark.parametrize("function", [shifted, neighbours, alternate, gathered, whole_arrays])
def test_vectors_at_the_ends_of_a_page(function, dtype):
    compiled = njit(parallel=True)(function)
    for length in (0, 1, 2, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65):
        for at_end in (False, True):
            a, b = np.arange(length, dtype=dtype), np.zeros(length, dtype)
            lent = guarded(a, at_end), guarded(b, at_end)
            compiled(*lent, length + 70)
            function(a, b, length + 70)
            assert np.array_equal(lent[1], b)
