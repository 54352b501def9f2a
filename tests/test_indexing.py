"""Masks, index arrays and the functions that select elements, against NumPy."""

import re
import subprocess
import sys

import pytest
from numpy_cases import BOOL, FLOATS, INTEGERS, REALS, WHOLE, Array, Case, Choice, Scalar, check_cases


def indices(extent, shape, dtypes=INTEGERS, slack=0, **options):
    """Into an axis of this extent, repeated and negative too. With `slack`, some are out of range."""
    return Array(dtypes, shape=shape, values=(f"-{extent} - {slack}", f"{extent} - 1 + {slack}"), **options)


def mask(shape, **options):
    return Array(BOOL, shape=shape, **options)


VECTOR, MATRIX, CUBE = Array(shape="n"), Array(shape="n m"), Array(shape="n m k")
ROWS, COLUMNS = indices("len(a)", "p"), indices("a.shape[1]", "p", broadcast=True)
LONG = {"extents": (31, 33, 2047, 2048, 2049, 4500), "largest": 4500, "draws": 4, "variants": 1}

READS = [
    Case("a[i]", a=Array(), i=indices("len(a)", "p q"), variants=4),
    Case("a[i]", a=Array(ranks=(1, 2)), i=indices("len(a)", "p", slack=1), variants=3),
    Case("a[i, j]", a=Array(ranks=(2, 3)), i=indices("len(a)", "q 1"), j=indices("a.shape[1]", "p")),
    Case("a[i, j]", a=MATRIX, i=ROWS, j=indices("a.shape[1]", "q"), extents=(1, 2, 3), variants=1),
    Case("a[:, j], a[::-1, j, None], a[..., None, j, 1:]", a=CUBE, j=COLUMNS, variants=1),
    Case("a[i, :, 0], a[0, :, i % 1], a[:, 0, i % 1], a[i, None, j]", a=CUBE, i=ROWS, j=COLUMNS, variants=1),
    Case("a[None, i, ..., j], a[None, i, j]", a=MATRIX, i=ROWS, j=COLUMNS, variants=1),
    Case("a[[0, -1, 0]], a[(0, 0), :], a[[[0], [-1]], [0, -1]], a[[]], a[range(len(a))]", a=MATRIX, variants=1),
    Case("a[i], a[i, ...]", a=Array(ranks=(1, 2)), i=indices("len(a)", "")),
    Case("a[m]", a=Array(ranks=(1, 2, 3)), m=Array(BOOL, "a"), variants=4),
    Case("a[m]", a=Array(shape="n"), m=mask("n"), **LONG),
    Case("a[m]", a=MATRIX, m=mask("p q"), extents=(1, 2), variants=1),
    Case("a[m], a[m, 1:], a[m, 0]", a=MATRIX, m=mask("n"), variants=1),
    Case("a[:, m], a[0, m], a[..., m, None]", a=CUBE, m=mask("m k"), variants=1),
    Case("a[r, c]", a=MATRIX, r=mask("n"), c=mask("m"), extents=(1, 2, 3), variants=1),
    Case("a[r, :, i]", a=CUBE, r=mask("n"), i=indices("a.shape[2]", "q 1"), variants=1),
    Case("a[[True, False]], a[t], a[0, t]", a=Array(shape="2 m"), t=Scalar(bool), variants=1),
    Case("a.flat[i], a.flat[1::3], a.flat[a.ravel() != 0]", a=Array(values=WHOLE), i=indices("a.size", "p q")),
    Case("(a[i] * 2 + a[i[::-1]]).sum()", a=Array(REALS, shape="n", values=WHOLE), i=ROWS, variants=1),
]

WRITES = [
    Case("a[i] = v", a=VECTOR, i=ROWS, v=Array("a", shape="p", broadcast=True), variants=3),
    Case("a[i] = v", a=VECTOR, i=indices("len(a)", "p", slack=1), v=Array("a", shape="q"), extents=(1, 2, 3)),
    Case("a[i] = v", a=MATRIX, i=indices("len(a)", "p q"), v=Array("a", shape="q m", broadcast=True)),
    Case("a[i % 7] = v", a=Array(shape="7"), i=Array(INTEGERS, shape="p"), v=Array("a", shape="p"), **LONG),
    Case("a[i, :, j] = v", a=CUBE, i=ROWS, j=indices("a.shape[2]", "p"), v=Array("a", shape="1 p m")),
    Case("a[:, j] = x", a=MATRIX, j=indices("a.shape[1]", "p", slack=1), x=Scalar((bool, int), values=(0, 9))),
    Case("a[:, j] = v", a=MATRIX, j=indices("a.shape[1]", "p"), v=Array("a", shape="n p"), variants=1),
    Case("a[i] += 1", a=Array(REALS), i=ROWS),
    Case("a[i, j] *= v", a=Array(FLOATS, shape="n m"), i=ROWS, j=COLUMNS, v=Array("a", shape="p")),
    Case("a[a] = a[::-1]", a=Array(INTEGERS, shape="9", values=(-9, 8))),
    Case("a[[0, -1]] = a[[-1, 0]]; a[:, [0]] -= [[1]]", a=Array(FLOATS, shape="n m"), variants=1),
    Case("a[:] = a[i]", a=VECTOR, i=indices("len(a)", "n"), variants=1),
    Case("a[m] = x", a=Array(), m=Array(BOOL, "a", overlap=False), x=Scalar("a"), variants=3),
    Case("a[~~a[::-1]] = False; a[~~a[:, 0]] = False", a=mask("n m"), variants=1),
    Case("a[r] = 1; a[:, c] = 0; a[r, -1] = 1", a=MATRIX, r=mask("n"), c=mask("m"), variants=1),
    Case("a[m] = v[: m.sum()]", a=Array(ranks=(1, 2)), m=Array(BOOL, "a"), v=Array("a", shape="p")),
    Case("a[m] = v", a=MATRIX, m=mask("n"), v=Array("a", shape="m"), variants=1),
    Case("a[a < 0] *= -1; a[m] += 2; a[~m] -= a[0]", a=Array(FLOATS, shape="n"), m=mask("n")),
    Case("a[m] = a[m] * b[m] - abs(b[m]) + 1", a=Array(REALS), m=Array(BOOL, "a"), b=Array("a", "a"), variants=3),
    Case("a[b > 0] += np.sqrt(b[b > 0])", a=Array(FLOATS, shape="n"), b=Array(FLOATS, shape="p"), extents=(3, 4)),
    Case(
        "a[m] = b[m] + a[: m.sum()]; a[m] += a.max()",
        a=Array(REALS, 1, values=WHOLE),
        m=Array(BOOL, 1),
        b=Array("a", 1),
    ),
    Case("a[m] += b[m] * 2", a=Array(FLOATS, shape="n 3"), m=mask("n"), b=Array("a", shape="n 1"), variants=1),
    Case("a.flat[i] = v", a=Array(), i=indices("a.size", "p"), v=Array("a", shape="q", overlap=False)),
    Case("a.flat[::2] += 1; a.flat[1::3] = 7; a.flat[2::3] = [1, 2]", a=Array(REALS)),
    Case("a.flat = v", a=MATRIX, v=Array("a", shape="q", overlap=False), variants=1),
]

MODES = Choice("raise", "wrap", "clip")
FUNCTIONS = [
    Case("np.nonzero(a), np.flatnonzero(a), np.argwhere(a)", a=Array(values=WHOLE), variants=3),
    Case("a.nonzero()", a=mask("n"), **LONG),
    Case(
        "np.take(a, i, axis, mode=mode)",
        a=Array(),
        i=indices("2", "p"),
        axis=Choice(None, 0, -1),
        mode=MODES,
        variants=4,
    ),
    Case("a.take(0, -1), a.take([0, 0], 0, a[:2])", a=MATRIX, where="a.size", variants=1),
    Case(
        "np.put(a, i, v, mode)",
        a=Array(),
        i=indices("a.size", "p"),
        v=Array("a", shape="q", overlap=False),
        mode=MODES,
        variants=3,
    ),
    Case("a.put(0, 1)", a=MATRIX, variants=1),
    Case("np.take_along_axis(a, i, 1)", a=MATRIX, i=indices("a.shape[1]", "n p", broadcast=True)),
    Case("np.put_along_axis(a, i, v, 0)", a=MATRIX, i=indices("len(a)", "p m"), v=Array("a", shape="p m"), variants=1),
    Case("np.compress(m, a, 1), a.compress(m)", a=MATRIX, m=mask("m"), variants=1),
    Case("np.extract(m, a)", a=MATRIX, m=Array(REALS, shape="n m", values=WHOLE), variants=1),
    Case("np.place(a, m, v)", a=MATRIX, m=mask("n m"), v=Array("a", shape="p", overlap=False), variants=1),
    Case("np.putmask(a, m, v)", a=MATRIX, m=mask("n m"), v=Array("a", (0, 1, 2), overlap=False), variants=3),
    Case(
        "np.choose(i, (a, 1, b), mode=mode)",
        i=indices("3", "n"),
        a=MATRIX,
        b=Array(shape="1"),
        mode=MODES,
        extents=(0, 3),
        variants=3,
    ),
    Case("i.choose(a)", a=MATRIX, i=Array(INTEGERS, shape="m", values=(0, "len(a)")), where="len(a) < 64", variants=1),
    Case("np.select([a < 0, a > 2], [-a, b], 5)", a=Array(REALS), b=Array(ranks=1)),
    Case("tests = [a < 0, a > 2]; values = [-a, a * a]; np.select(tests, values)", a=Array(REALS), variants=1),
    Case("np.delete(a, i, axis)", a=Array(), i=Scalar(int, values=(-3, 3)), axis=Choice(None, 0, -1)),
    Case(
        "np.delete(a, i, 0), np.delete(a, np.s_[::2], 1), np.delete(a, m, 0)", a=MATRIX, i=ROWS, m=mask("n"), variants=1
    ),
    Case(
        "np.insert(a, i, v, axis)",
        a=MATRIX,
        i=Scalar(int, values=(-3, 3)),
        v=Array("a", (0, 1)),
        axis=Choice(None, 0, 1),
        variants=3,
    ),
    Case("np.insert(a, i, v, 0)", a=MATRIX, i=indices("len(a)", "p", "int64"), v=Array("a", shape="p 1"), variants=1),
    Case(
        "np.packbits(a, axis, order)",
        a=Array(BOOL + INTEGERS, values=(0, 2)),
        axis=Choice(None, 0, -1),
        order=Choice("big", "little"),
    ),
    Case(
        "np.unpackbits(a, -1), np.unpackbits(a, None, n, 'little')",
        a=Array("uint8"),
        n=Scalar(int, (-9, 30)),
        where="a.size",
        variants=1,
    ),
    Case("np.trim_zeros(a), np.trim_zeros(a, 'b')", a=Array(REALS, 1, values=(0, 1)), variants=1),
    Case("a[np.ix_(i, m)], a[np.index_exp[1:]]", a=MATRIX, i=ROWS, m=mask("m"), variants=1),
    Case(
        "np.unravel_index(i, a.shape, order)",
        a=Array(BOOL),
        i=Array(INTEGERS, shape="p", values=(0, "a.size")),
        order=Choice("C", "F"),
    ),
    Case("np.unravel_index(i, a.shape)", a=mask("n m k"), i=Scalar(int, values=(-1, "a.size")), variants=1),
    Case(
        "np.ravel_multi_index((i, j), (3, 4), mode, order)",
        i=Array("int32", shape="p", values=(0, 3)),
        j=Array("int64", shape="q 1", values=(0, 3)),
        mode=Choice("raise", "wrap", ("clip", "raise")),
        order=Choice("C", "F"),
        variants=3,
    ),
    Case(
        "np.tril_indices(len(a), k), np.triu_indices(3, k, len(a))",
        a=mask("n"),
        k=Scalar(int, WHOLE),
        largest=9,
        variants=1,
    ),
    Case("np.tril_indices_from(a), np.triu_indices_from(a, 1)", a=mask("n m"), variants=1),
    Case(
        "np.diag_indices(len(a), 3), np.diag_indices_from(a), np.mask_indices(len(a), np.triu)",
        a=mask("n n"),
        variants=1,
    ),
]


@pytest.mark.parametrize("cases", [READS, WRITES, FUNCTIONS], ids=["reads", "writes", "functions"])
def test_selection_is_numpys(akc, device, cases):
    check_cases(akc, device, cases)


@pytest.mark.parametrize(
    "statement",
    [
        "return (a[i] * b[i]).sum()",
        "b[:] = a[i * 2] + 1",
        "a[a < 0] = 0",
        "a[m] *= 2",
        "a[~m] = np.sqrt(a[~m]) + b[~m]",
        "b[:] = np.roll(a, 1) + np.roll(a, -1) - 2 * a",
        "return np.pad(a, 2, 'reflect').max()",
    ],
)
def test_idiom_is_one_loop_with_no_temporary(akc, statement):
    source = f"import numpy as np\ndef f(a, b, i, m):\n    {statement}\n"
    result = akc("-", "--entry=f", "--sig=f64[::1],f64[::1],i64[::1],bool[::1]", "--emit=opt", stdin=source)
    assert result.returncode == 0, result.stderr
    usual_lines = [line for line in result.stdout.splitlines() if "!rare" not in line]
    assert re.findall(r"\b(?:parallel|alloc)\b", "\n".join(usual_lines)) == ["parallel"]


def test_arrays_stay_on_the_gpu(akc, tmp_path):
    source = """
import numpy as np
a = np.arange(20000.0)
i = np.arange(20000) * 7 % 5000
for step in range(3):
    a[i] = a[::-1]
    a[i[a > 100]] += 1
    a[a > 19000] = np.sqrt(a[a > 19000][::-1])
    a = np.concatenate((np.roll(a, 3)[:10000], np.repeat(a[:5000], i[:5000] % 2 * 4)))
    a = np.tile(np.pad(a[1:9999], 1, "edge"), 2)
print(a.sum().round(3))
"""
    result = akc(stdin=source, device="sim", env={"PTXSIM_LOG": tmp_path / "log"})
    assert result.stdout == subprocess.run([sys.executable, "-c", source], capture_output=True, text=True).stdout
    copies = re.findall(r"copy (?:HtoD|DtoH) bytes=(\d+)", (tmp_path / "log").read_text())
    assert 0 < max(map(int, copies)) < 1024


def test_iterations_of_a_parallel_loop_may_assign_under_masks_of_their_own(akc, device):
    source = """
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def paint(out, labels, masks, members):
    for label in prange(len(masks)):
        out[masks[label]] = label
        out[labels == label] *= 2
        out[members[label]] += labels[masks[label]].max()
        out[members[label]] = out[members[label]][::-1]

labels = np.arange(3200) * 11 % 64
out = np.zeros(3200, int)
paint(out, labels, labels == np.arange(64)[:, None], labels.argsort().reshape(64, -1))
print((out == 3 * labels).all())
"""
    result = akc("--report", stdin=source, device=device)
    assert result.stdout == "True\n"
    assert "stays on the CPU" not in result.stderr
    assert akc("--check-races", stdin=source).stdout == "True\n"
