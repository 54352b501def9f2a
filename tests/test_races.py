"""--check-races. The oracle is CUDA's memory model: each program is racy or not by construction.

In a racy program `# race` marks the lines of the two accesses.
"""

import re
import textwrap
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
HEADER = """\
import numba
import numpy as np
from numba import cuda, njit, prange

a = np.arange(128.0)
m = np.zeros((8, 16))
flags = np.zeros(4, np.int32)
"""


def kernel(body, launch="1, 64"):
    source = "@cuda.jit\ndef k(a, m, flags):\n    t, b = cuda.threadIdx.x, cuda.blockIdx.x\n"
    return source + textwrap.indent(textwrap.dedent(body), "    ") + f"\nk[{launch}](a, m, flags)\n"


def loop(body, bounds="8", before=""):
    source = f"@njit(parallel=True)\ndef f(a, m, flags):\n    {before}\n    for i in prange({bounds}):\n"
    return source + textwrap.indent(textwrap.dedent(body), "        ") + "\nf(a, m, flags)\n"


def thread(block, x, y=0):
    return f"block ({block}, 0, 0), thread ({x}, {y}, 0)"


# The program, the element, and what the two threads do.
RACES = {
    "lost update": (kernel("a[3] += 1  # race"), "a[3]", f"{thread(0, 1)} reads", f"{thread(0, 0)} writes"),
    "two values": (kernel("m[2, 5] = t  # race"), "m[2, 5]", f"{thread(0, 1)} writes", f"{thread(0, 0)} writes"),
    "write after read": (
        kernel("x = a[t + 1]  # race\na[t] = x  # race"),
        "a[1]",
        f"{thread(0, 1)} writes",
        f"{thread(0, 0)} reads",
    ),
    "a second axis": (
        kernel("m[1, t] = cuda.threadIdx.y  # race", "1, (4, 2)"),
        "m[1, 0]",
        f"{thread(0, 0, 1)} writes",
        f"{thread(0, 0)} writes",
    ),
    "a barrier is for one block": (
        kernel(
            """
            a[b * 32 + t] = t  # race
            cuda.syncthreads()
            if b == 1 and t == 2:
                m[0, 0] = a[7]  # race
            """,
            "2, 32",
        ),
        "a[7]",
        f"{thread(1, 2)} reads",
        f"{thread(0, 7)} writes",
    ),
    "a missing barrier": (
        kernel(
            """
            tile = cuda.shared.array((8, 8), np.float64)
            tile[t // 8, t % 8] = a[t]  # race
            if t == 40:
                m[0, 0] = tile[1, 2]  # race
            """
        ),
        "tile[1, 2]",
        f"{thread(0, 40)} reads",
        f"{thread(0, 10)} writes",
    ),
    "a missing barrier at the end of a loop": (
        kernel(
            """
            tile = cuda.shared.array(2, np.float64)
            for step in range(20):
                if t == 0:
                    tile[1] = step  # race
                cuda.syncthreads()
                a[t] += tile[1]  # race
            """,
            "1, 2",
        ),
        "tile[1]",
        f"{thread(0, 0)} writes",
        f"{thread(0, 1)} reads",
    ),
    "dynamic memory under two types": (
        kernel(
            """
            words, small = cuda.shared.array(0, np.int64), cuda.shared.array(0, np.uint8)
            words[t] = t  # race
            if t == 5:
                flags[0] = small[19]  # race
            """,
            "1, 8, 0, 64",
        ),
        "small[19]",
        f"{thread(0, 5)} reads",
        f"{thread(0, 2)} writes",
    ),
    "shared memory through a variable": (
        kernel(
            """
            old, new = cuda.shared.array(2, np.float64), cuda.shared.array(2, np.float64)
            for step in range(flags[0] + 3):
                old[t] = step  # race
                if step == 1 and t == 1:
                    a[0] = old[0]  # race
                cuda.syncthreads()
                old, new = new, old
            """,
            "1, 2",
        ),
        "old[0]",
        f"{thread(0, 1)} reads",
        f"{thread(0, 0)} writes",
    ),
    "syncwarp is for one warp": (
        kernel("a[t] = 1  # race\ncuda.syncwarp()\nif t == 33:\n    m[0, 0] = a[4]  # race"),
        "a[4]",
        f"{thread(0, 33)} reads",
        f"{thread(0, 4)} writes",
    ),
    "syncwarp is for its mask": (
        kernel(
            """
            a[t] = 1  # race
            cuda.syncwarp(0xFFFF if t < 16 else 0xFFFF0000)
            if t == 20:
                m[0, 0] = a[17] + a[4]  # race
            """,
            "1, 32",
        ),
        "a[4]",
        f"{thread(0, 20)} reads",
        f"{thread(0, 4)} writes",
    ),
    "a shuffle orders no write": (
        kernel("a[t] = 1  # race\nx = cuda.shfl_sync(-1, t, 0)\nif t == 9:\n    m[0, 0] = a[x]  # race", "1, 32"),
        "a[0]",
        f"{thread(0, 9)} reads",
        f"{thread(0, 0)} writes",
    ),
    "a store against an atomic": (
        kernel("if t == 0:\n    flags[2] = 0  # race\ncuda.atomic.add(flags, 2, 1)  # race"),
        "flags[2]",
        f"{thread(0, 1)} updates it atomically",
        f"{thread(0, 0)} writes",
    ),
    "a load against an atomic": (
        kernel("cuda.atomic.max(m, (1, 2), t)  # race\nif t == 1:\n    a[0] = m[1, 2]  # race", "1, 2"),
        "m[1, 2]",
        f"{thread(0, 1)} reads",
        f"{thread(0, 0)} updates it atomically",
    ),
    "an atomic without a fence": (
        kernel("a[b] = 2  # race\nif cuda.atomic.add(flags, 0, 1) == 1:\n    m[0, 0] = a[0]  # race", "2, 1"),
        "a[0]",
        f"{thread(1, 0)} reads",
        f"{thread(0, 0)} writes",
    ),
    "a fence for one block": (
        kernel(
            """
            a[b] = 2  # race
            cuda.threadfence_block()
            if cuda.atomic.add(flags, 0, 1) == 1:
                m[0, 0] = a[0]  # race
            """,
            "2, 1",
        ),
        "a[0]",
        f"{thread(1, 0)} reads",
        f"{thread(0, 0)} writes",
    ),
    "a write after the fence": (
        kernel(
            """
            cuda.threadfence()
            a[b] = 2  # race
            if cuda.atomic.add(flags, 0, 1) == 1:
                m[0, 0] = a[0]  # race
            """,
            "2, 1",
        ),
        "a[0]",
        f"{thread(1, 0)} reads",
        f"{thread(0, 0)} writes",
    ),
    "one array under two names": (
        "@cuda.jit\ndef k(x, y):\n    t = cuda.grid(1)\n    y[t] = x[t + 1]  # race\nk[1, 8](a, a)\n",
        "y[1]",
        f"{thread(0, 1)} writes",
        f"{thread(0, 0)} reads",
    ),
    "prange": (loop("a[i] = a[i - 1] + 1  # race", "5, 50"), "a[5]", "iteration 6 reads", "iteration 5 writes"),
    "a histogram": (loop("flags[i % 3] += 1  # race"), "flags[0]", "iteration 3 reads", "iteration 0 writes"),
    "a reversed view": (
        loop("v[1, 2] = i  # race", before="v = m[::-2, ::-1].T"),
        "v[1, 2]",
        "iteration 1 writes",
        "iteration 0 writes",
    ),
    "an array expression": (
        loop("m[i // 2, 3:] = a[:13] + i  # race"),
        "m[i // 2, 3:][0]",
        "iteration 1",
        "iteration 0",
    ),
    "an update of a row": (loop("m[0] += a[i : i + 16]  # race"), "m[0][0]", "iteration 1 reads", "iteration 0 writes"),
    "a sum": (
        loop("a[i] = a[:20].sum()  # race"),
        "element [0] of an array",
        "iteration 1 reads",
        "iteration 0 writes",
    ),
    "a shared scratch array": (
        loop("work[0] = a[i]  # race\nm[i, 0] = work[flags[0]]", before="work = np.empty(4)"),
        "work[0]",
        "iteration 1 writes",
        "iteration 0 writes",
    ),
    "a flag that is read": (
        loop("if flags[0] == 0:  # race\n    flags[0] = 1  # race"),
        "flags[0]",
        "iteration 1 reads",
        "iteration 0 writes",
    ),
    "a recursive callee": (
        "@njit\ndef fill(x, n):\n    if n:\n        x[n] += 1  # race\n        fill(x, n - 1)\n" + loop("fill(a, i)"),
        "x[1]",
        "iteration 2 reads",
        "iteration 1 writes",
    ),
    "an array in a list": (
        loop("rows[i % 2][4] = i  # race", before="rows = [m[0], m[1]]"),
        "rows[i % 2][4]",
        "iteration 2 writes",
        "iteration 0 writes",
    ),
    "one that is caught": (
        loop("a[0] = i  # race").replace("\nf(a, m, flags)", "\ntry:\n    f(a, m, flags)\nexcept Exception:\n    pass"),
        "a[0]",
        "iteration 1 writes",
        "iteration 0 writes",
    ),
}


@pytest.mark.parametrize("name", RACES)
def test_a_race_is_reported(akc, name):
    source, element, *deeds = RACES[name]
    source = HEADER + source
    result = akc("-", "--check-races", "--threads=2", stdin=source)
    assert result.returncode == 1, result.stderr
    places = re.findall(r"^<stdin>:(\d+):\d+: (?:error|note): (.*)", result.stderr, re.MULTILINE)
    assert len(places) == 2, result.stderr
    assert places[0][1].startswith(f"RuntimeError: data race on {element}: {deeds[0]}"), result.stderr
    assert places[1][1].startswith(deeds[1]), result.stderr
    marked = {number for number, line in enumerate(source.splitlines(), 1) if line.endswith("# race")}
    assert {int(line) for line, _ in places} == marked, result.stderr


def test_orderly_sharing_is_not_reported(akc):
    result = akc(PROGRAMS / "races/orderly.py", "--check-races", "--threads=3")
    assert (result.returncode, result.stderr, result.stdout) == (0, "", "done\n")


@pytest.mark.parametrize("name", ["gpu_code/every_op.py", "acceptance/numba/edge_detection.py"])
def test_a_correct_program_runs_as_usual(akc, name):
    program = PROGRAMS / name
    result = akc(program, "--check-races")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == akc(program, device="cpu").stdout


def test_it_runs_on_the_cpu_only(akc):
    result = akc("-", "--check-races", "--device=gpu", stdin="pass")
    assert result.returncode == 2
    assert "--check-races runs on the CPU" in result.stderr
