"""Calling compiled functions. test_package.py runs these in a process of their own on each device."""

import collections
import enum
import math
import pickle
import sys
from math import sqrt

import akc
import helpers_module
import numpy as np
import pytest
from akc import float32, float64, guvectorize, int64, njit, prange, typed, vectorize

Point = collections.namedtuple("Point", "x y")
OFFSET, TABLE, AXIS = 1, np.arange(3.0), 0


class Mode(enum.IntEnum):
    FAST = 2


class Trouble(ValueError):
    pass


@njit
def same(x):
    return x


@njit
def pick(a, i):
    return a[i]


def test_values_come_back_as_they_went():
    for value in (None, True, -(2**63), 2**64 - 1, 0.1, 1 + 2j, "é{}", (1, (2.5, "a")), [1, 2], [], [[1.5], []]):
        assert same(value) == value and type(same(value)) is type(value)
    assert same({"a": 1, "b": (2.0,)}) == {"a": 1, "b": (2.0,)}
    assert same(Point(1, 2.0)) == (1, 2.0) and type(same(Point(1, 2.0))) is Point
    assert same(np.int8(-3)) == -3 and same(np.float16(0.5)) == 0.5 and same(np.complex64(1j)) == 1j
    assert same([1, "a"]) == [1, "a"] and njit(lambda r: sum(r))(range(2, 9, 3)) == 15
    with pytest.raises(OverflowError):
        same(2**64)
    for value in (object(), np.array(["a"]), np.ma.array([1]), {1, 2}):
        with pytest.raises(TypeError, match="compiled code"):
            same(value)


def test_keywords_defaults_and_arguments_that_must_be_constants():
    step = 2

    @njit
    def f(a, axis=0, *, scale=step * 2, kind=np.float32):
        return a.sum(axis=axis).astype(kind) * scale

    a = np.arange(6).reshape(2, 3)
    assert f(a).tolist() == [12, 20, 28] and f(a, scale=1, axis=1).tolist() == [3, 12]
    assert f(a, 1, kind=np.int16, scale=1).dtype.kind == "i"


def test_functions_as_arguments():
    twice = njit(lambda f, x: f(f(x)))
    assert [twice(f, 16.0) for f in (sqrt, same, lambda x: x + 1, np.negative, sqrt)] == [2, 16, 18, 16, 2]


def test_globals_and_closures_are_read_at_each_call(monkeypatch):
    bias = 0.5

    @njit
    def f(x):
        return helpers_module.scaled(x) + OFFSET + TABLE[1] + bias + Mode.FAST + math.floor(0.5)

    assert f(1) == 7.5
    for offset in (2, 3, 4.5):
        monkeypatch.setitem(globals(), "OFFSET", offset)
        assert f(1) == 6.5 + offset
    bias = 1.5
    monkeypatch.setitem(globals(), "TABLE", np.array([0, 10]))
    monkeypatch.setattr(helpers_module, "SCALE", 100)
    assert f(1) == 118
    monkeypatch.setattr(helpers_module, "scaled", same)
    assert f(1) == 19
    monkeypatch.delitem(globals(), "TABLE")
    with pytest.raises(NameError, match="'TABLE' is not defined"):
        f(1)


def test_a_changing_global_that_must_be_a_constant(monkeypatch):
    total = njit(lambda a: a.sum(axis=AXIS))
    for axis in (0, 1, 0):
        monkeypatch.setitem(globals(), "AXIS", axis)
        assert total(np.ones((2, 3))).shape == (3 - axis,)


def test_mutual_recursion():
    @njit
    def even(n):
        return True if n == 0 else odd(n - 1)

    @njit
    def odd(n):
        return False if n == 0 else even(n - 1)

    assert even(10) and odd(7) and not odd(8)


def test_arrays_in_any_layout_are_not_copied():
    @njit
    def bump(a):
        a += 1
        return a[::-1], a * 2

    for view in (lambda a: a, lambda a: a.T, lambda a: a[::-2, 1:], lambda a: a[:, 1], lambda a: a[:0]):
        base, expected = np.arange(12.0).reshape(3, 4), np.arange(12.0).reshape(3, 4)
        view(expected)[...] += 1
        turned, doubled = bump(view(base))
        assert np.array_equal(base, expected) and np.array_equal(doubled, view(expected) * 2)
        assert np.array_equal(turned, view(expected)[::-1]) and (np.shares_memory(turned, base) or not turned.size)
    assert same(base) is base
    swapped, packed = np.arange(3, dtype=">f8"), np.zeros(3, "u1, f8")["f1"]
    bump(swapped), bump(packed)
    assert swapped.tolist() == [1, 2, 3] and packed.tolist() == [1, 1, 1]


def test_overlapping_arguments():
    def shift(a, b):
        a[:] = b + 1

    def run_on(a, b):
        for i in range(len(a)):
            a[i] = b[i] + 1

    for function in (shift, run_on):
        for parts in (lambda x: (x[1:], x[:-1]), lambda x: (x[::-1], x), lambda x: (x.view(np.int64)[2:], x[:-2])):
            ours, theirs = np.arange(200, dtype=np.uint64), np.arange(200, dtype=np.uint64)
            njit(function)(*parts(ours)), function(*parts(theirs))
            assert np.array_equal(ours, theirs)


def _parallel(a):
    for i in prange(len(a)):
        a[i] = 0


def _through_a_list(a):
    for each in [a, a.copy()]:
        each[0] = 1


def _store(a):
    a[0] = 1


WRITES = [_parallel, _through_a_list, _store, lambda a: a.sort(), lambda a: np.random.shuffle(a), lambda a: a.fill(1)]


@pytest.mark.parametrize("write", WRITES)
def test_a_read_only_array_is_never_written(write):
    a = np.frombuffer(np.arange(50.0)[::-1].tobytes())
    with pytest.raises(ValueError, match="read-only"):
        njit(parallel=True)(write)(a)
    assert a.tolist() == list(range(49, -1, -1))


def test_a_read_only_array_is_read():
    view, total = njit(lambda a: (a[1:], np.sort(a).sum() + a @ a))(np.broadcast_to(2.0, 100))
    assert total == 600 and not view.flags.writeable


def test_dlpack_producers():
    class Tensor:
        def __init__(self, array):
            self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    a = np.zeros((2, 3))
    njit(_store)(Tensor(a.T))
    assert a.tolist() == [[1, 0, 0], [1, 0, 0]]


def test_lists_are_updated():
    @njit
    def grow(rows, x):
        rows[0].append(x)
        return rows

    inner = [1]
    rows = [inner, [2]]
    assert grow(rows, 5) is rows and rows[0] is inner and rows == [[1, 5], [2]]
    items = typed.List.empty_list(float64)
    njit(lambda items: items.append(1))(items)
    assert items == [1.0] and type(items[0]) is float
    assert type(njit(lambda: typed.List([1, 2]))()) is typed.List
    assert [a.sum() for a in njit(lambda arrays: [a + 1 for a in arrays])([np.ones(2), np.ones(6)[::2]])] == [4, 6]


def test_errors_have_their_class_and_place():
    line = pick.py_func.__code__.co_firstlineno + 2
    with pytest.raises(IndexError, match=rf"cases_calls.py:{line}:12: error: IndexError: index 5 is out"):
        pick(np.ones(2), 5)

    @njit
    def refuse(x):
        raise Trouble(f"bad {x}")

    with pytest.raises(Trouble) as caught:
        refuse(3)
    assert str(caught.value) == "bad 3" and "cases_calls.py" in caught.value.__notes__[0]
    with pytest.raises(akc.CompileError, match=r"cases_calls.py:\d+:\d+: .*cannot use dumps") as caught:
        njit(lambda x: pickle.dumps(x))(1)
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), TypeError)
    with pytest.raises(AttributeError, match="did you mean 'zeros'"):
        njit(lambda: np.zerps(3))()
    with pytest.raises(akc.CompileError, match="source"):
        njit(eval("lambda: 1"))()


def test_output_is_in_order(capsys):
    print("one")
    njit(lambda: (print("two"), print("aside", file=sys.stderr)))()
    print("three")
    assert capsys.readouterr() == ("one\ntwo\nthree\n", "aside\n")


def test_signatures_and_stages():
    f = njit(lambda a, k: a[0] * k)
    f(np.ones(2, np.float32), 2), f(np.ones((2, 2)).T, 1.5)
    assert f.signatures == [(float32[::1], int64), (float64[::1, :], float64)]
    assert "define" in f.inspect_llvm(f.signatures[0]) and "ret" in f.inspect_asm()[f.signatures[1]]
    assert ".func" in f.emit("ptx", np.ones(2), 2.0) and ".entry" in akc.emit(np.cos, "ptx", np.ones(2))
    assert njit(int64(float64))(lambda x: x * 2)(2.7) == 5 and f.py_func([3], 2) == 6


def test_ufuncs():
    add = vectorize([float64(float64, float64)])(lambda x, y: x + y)

    @guvectorize([(float64[:], float64[:])], "(n)->()")
    def total(row, out):
        out[0] = row.sum()

    a, out = np.arange(6.0).reshape(2, 3), np.empty((2, 3))
    assert add(a, 1, out=out) is out and np.array_equal(out, a + 1) and add(1, 2) == 3
    assert add.reduce(a, axis=1).tolist() == total(a).tolist() == [3, 12] and add.nin == 2
    assert njit(lambda a: total(add(a, a)))(a).tolist() == [6, 24] and ".entry" in add.emit("ptx", a, a)
    assert akc.stencil(lambda a: a[-1] + a[1])(np.arange(4.0)).tolist() == [0, 2, 4, 0]


def test_transformations():
    def loss(weights, x):
        return np.sum((weights["w"] * x + weights["b"][0]) ** 2)

    x, weights = np.arange(3.0), {"w": np.ones(3), "b": [1.0]}
    value, slopes = akc.value_and_grad(loss)(weights, x)
    assert value == 14 and slopes["w"].tolist() == [0, 4, 12] and slopes["b"] == [12]
    cube = njit(lambda x: x**3)
    assert akc.grad(akc.grad(cube))(2.0) == 12 and akc.vmap(akc.grad(cube))(x).tolist() == [0, 3, 12]
    assert njit(lambda x: akc.grad(cube)(x))(1.0) == 3 and akc.jvp(cube, (2.0,), (1.0,)) == (8, 12)
    assert akc.grad(cube).emit("opt", 2.0)


def test_pickles_hold_the_globals_of_their_time(monkeypatch):
    @njit
    def factorial(n):
        return OFFSET if n == 0 else n * factorial(n - 1) + Point(0, 0).x

    first = pickle.dumps(factorial)
    monkeypatch.setitem(globals(), "OFFSET", 2)
    assert pickle.loads(first)(4) == 24 and pickle.loads(pickle.dumps(factorial))(4) == 48
    assert pickle.loads(first) is pickle.loads(first) and pickle.loads(first).py_func(3) == 6
    assert pickle.loads(pickle.dumps(akc.grad(np.sin)))(0.0) == 1


def test_calls_keep_no_references():
    a, items = np.ones(3), [np.ones(2)]
    f = njit(lambda a, items: (a[1:], items[0], a + 1))
    f(a, items)
    before = sys.getrefcount(a), sys.getrefcount(items), sys.getrefcount(items[0])
    for _ in range(10):
        f(a, items)
    assert (sys.getrefcount(a), sys.getrefcount(items), sys.getrefcount(items[0])) == before


def test_a_result_may_be_none():
    def halves(n):
        first = np.arange(n) if n > 1 else None
        return n / 2 if n % 2 else None, first, [k if k else None for k in range(n)], "x"

    compiled = njit(halves)
    for n in range(4):
        np.testing.assert_equal(compiled(n), halves(n))
    assert [njit(lambda n: n if n > 0 else None)(n) for n in (1, 0)] == [1, None]


BIAS, GAIN = np.ones(2), 3.0


def test_stablehlo_has_the_shapes_of_the_arguments():
    text = akc.emit(
        lambda pair, k: np.tanh(pair[0] @ pair[1]) * k * GAIN, "stablehlo", (np.ones((5, 3)), np.ones(3)), 2
    )
    assert all(word in text for word in ("tensor<5x3xf64>", "tensor<i64>", "dot_general", "tanh", "3.0"))
    with pytest.raises(akc.CompileError, match="a global whose value"):
        akc.emit(lambda x: x + BIAS, "stablehlo", np.ones(2))
