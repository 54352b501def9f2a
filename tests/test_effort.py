"""Which loops are left unoptimised for doing little work, and code whose form is chosen for compile time."""

import re

import numpy as np

LOOPS = """\
import numpy as np
from numba import njit

@njit
def halving(a):
    step = len(a) // 2
    while step > 0:
        for i in range(step):  # little
            a[i] += a[i + step]
        step //= 2

@njit
def unbounded(a):
    while a[0] > 1:
        for i in range(len(a)):  # much
            a[i] *= 0.5

@njit
def growing(a):
    n = 1
    for k in range(20):
        n += n
    for i in range(n):  # much
        a[i % 64] += 1

@njit
def wrapping(a, seed):
    for k in range(1, 3):
        if (seed + k) * 6364136223846793005 < 0:
            for i in range(1000000):  # much
                a[i % 64] += 1

@njit
def guarded(a, n):
    if n > len(a) * 1000:
        for i in range(1000000):  # little
            a[i % 64] += 1
    for i in range(n):
        a[i] += 1

a = np.ones(64)
halving(a)
unbounded(a)
growing(a)
wrapping(a, 1)
guarded(a, 5)
print(a[0] > 0)
"""


def test_only_loops_that_provably_do_little_are_left_unoptimised(akc, tmp_path, monkeypatch):
    monkeypatch.delenv("AKC_VECTORISE", raising=False)
    (tmp_path / "loops.py").write_text(LOOPS)
    result = akc(tmp_path / "loops.py", "--report", device="cpu")
    assert result.stdout == "True\n"
    left = {int(line) for line in re.findall(r":(\d+): loop on the CPU: not optimised", result.stderr)}
    marked = {number: line.split("# ")[1] for number, line in enumerate(LOOPS.splitlines(), 1) if "# " in line}
    assert marked == {number: "little" if number in left else "much" for number in marked}


def test_vector_loads_of_every_second_element(akc, tmp_path):
    """One view ends at its buffer's last element."""
    source = "import numpy as np\n" + "".join(
        f"a = np.arange(257).astype(np.{dtype})\n"
        "print((a[1::2] ^ a[2::2] + a[:-1:2]).astype(np.int64) @ np.arange(128))\n"
        for dtype in ("int8", "int16", "int32", "int64")
    )
    expected = []
    exec(source, {"np": np, "print": expected.append})
    (tmp_path / "strides.py").write_text(source)
    result = akc(tmp_path / "strides.py", device="cpu", env={"AKC_VECTORISE": "always"})
    assert result.stdout.split() == [str(value) for value in expected]
