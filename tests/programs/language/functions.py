"""Arguments, closures, recursion, decorators and scopes."""
from __future__ import annotations

import numpy as np
from numba import jit, njit

# ---- Arguments
def mix(a, b=2, /, c=3, *rest, d, e=5):
    return a, b, c, rest, d, e


print(mix(1, d=4), mix(1, 2, 3, 4, 5, e=0, d=1), mix(*(1, 2), c=7, d=8), (lambda x, y=2: x * y)(4))

# ---- Keyword dictionaries
def scale(x, *, factor=1, offset=0):
    return x * factor + offset


def forward(*args, **kwargs):
    return scale(*args, **kwargs), len(kwargs), "factor" in kwargs, kwargs.get("offset", -1)


settings = {"factor": 3, "offset": 0.5}
print(forward(2), forward(2, factor=5), scale(2, **settings), scale(1, **dict(factor=2), offset=1), settings["factor"])
print(settings, {**settings, "offset": 1}, [name for name in settings], [f"{k}={v}" for k, v in settings.items()])
OPTIONS = dict(nogil=True, fastmath=False)


@njit(**OPTIONS)
def twice(x):
    return 2 * x


print(twice(4))

# ---- Closures see the latest value
def outer():
    x = 1

    def read():
        return x

    before = read()
    x = 5
    return before, read()


def make_adder(n):
    return lambda x: x + n


def compose(f, g):
    def both(x):
        return f(g(x))

    return both


print(outer(), make_adder(2)(3), compose(make_adder(1), make_adder(0.5))(1), [make_adder(i)(1) for i in range(3)])

# ---- A factory of compiled functions
def make_power(exponent):
    @njit
    def power(x):
        return x**exponent

    return power


@njit
def integrate(f, low, high, steps=100):
    width = (high - low) / steps
    return sum(f(low + (i + 0.5) * width) for i in range(steps)) * width


cube = make_power(3)
print(cube(2), make_power(2)(1.5), round(integrate(cube, 0.0, 1.0), 6))
for exponent in range(3):
    print(make_power(exponent)(3))

# ---- nonlocal and global
calls = 0


def count_down(n):
    global calls, latest
    calls += 1
    latest = n


def tally(values):
    total = 0

    def add(x):
        nonlocal total
        total += x

    for value in values:
        add(value)
    return total


for i in range(3):
    count_down(i)
print(calls, latest, tally([1, 2, 3]), tally(np.ones(2)))

# ---- A recursive function rebinds a global
moves = 0


def hanoi(n):
    global moves
    if n:
        hanoi(n - 1)
        moves += 1
        hanoi(n - 1)


hanoi(5)
print(moves)

# ---- A recursive function rebinds an enclosing variable
def queens(n):
    solutions, columns = 0, []

    def place(row):
        nonlocal solutions
        if row == n:
            solutions += 1
            return
        for column in range(n):
            if all(column != c and abs(column - c) != row - r for r, c in enumerate(columns)):
                columns.append(column)
                place(row + 1)
                columns.pop()

    place(0)
    return solutions


print(queens(6))

# ---- A returned closure keeps its state
def make_generator(seed):
    state = seed

    def draw():
        nonlocal state
        state = (state * 1103515245 + 12345) % 2**31
        return state

    return draw


draw, other = make_generator(1), make_generator(2)
print(draw(), draw(), other(), [draw() % 10 for _ in range(4)])

# ---- Recursion
@njit
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


def merge_sort(items):
    if len(items) <= 1:
        return items
    left, right, merged = merge_sort(items[: len(items) // 2]), merge_sort(items[len(items) // 2 :]), []
    while left and right:
        merged.append(left.pop(0) if left[0] <= right[0] else right.pop(0))
    return merged + left + right


def permutations(items):
    if not items:
        return [[]]
    return [[x] + rest for i, x in enumerate(items) for rest in permutations(items[:i] + items[i + 1 :])]


def bezout(a, b):
    if b == 0:
        return a, 1, 0
    g, x, y = bezout(b, a % b)
    return g, y, x - a // b * y


def halve(a):
    return a[0] if len(a) == 1 else halve(a[::2]) + halve(a[1::2])


print(fibonacci(15), is_even(10), is_odd(10), merge_sort([5, 2, 8, 1]), permutations([1, 2, 3]), bezout(240, 46))
print(halve(np.arange(8.0)))

# ---- Decorators of the user's own
def logged(function):
    def wrapper(*args, **kwargs):
        result = function(*args, **kwargs)
        print(function.__name__, args, result)
        return result

    return wrapper


@logged
@njit(cache=False, nogil=True)
def area(width, height=2):
    """The area of a rectangle."""
    return width * height


area(3)
area(1.5, height=4)

# ---- Optional arguments
@njit
def weighted(x, weights=None):
    if weights is None:
        weights = np.ones(len(x))
    return (x * weights).sum()


print(weighted(np.arange(3.0)), weighted(np.arange(3.0), np.arange(3.0)))

# ---- A global is read at each call
FACTOR = 2


@jit(nopython=True)
def scaled(x: float) -> float:
    result: float = x * FACTOR
    return result


print(scaled(1.5))
FACTOR = 0.5
print(scaled(1.5))

# ---- Generators
def evens(limit):
    n = 0
    while True:
        if n >= limit:
            return
        yield n
        n += 2


def both(limit):
    yield -1
    yield from evens(limit)


def naturals():
    n = 0
    while True:
        yield n
        n += 1


for n in evens(100):
    if n == 2:
        continue
    if n > 6:
        break
    print(n, end=" ")
print(list(both(5)), sum(evens(10)), [pair for pair in zip(evens(5), "abc")])
print([(n, c) for n, c in zip(naturals(), "ab")])

# ---- del
temporary = np.ones(3)
del temporary
try:
    print(temporary)
except NameError as error:
    print(error)

# ---- A function defined in a branch or a loop
def choose(flag):
    if flag:
        def step(x):
            return x + 1
    else:
        def step(x):
            return x - 1
    return step(10)


print(choose(True), choose(False))
for k in range(2):
    def shifted(x):
        return x + k

    print(shifted(1))

# ---- A generator expression outlives its frame
def multiples(k):
    return (k * i for i in range(3))


print(list(multiples(4)), sum(multiples(2)))

# ---- A flag selects the type of the result
def summary(values, detailed=False):
    if detailed:
        return sum(values), len(values)
    return sum(values)


total, count = summary([1, 2], detailed=True)
print(summary([1, 2]), total, count)

# ---- Generators that keep state
def fibs():
    a, b = 0, 1
    while True:
        yield a
        a, b = b, a + b
for i, f in enumerate(fibs()):
    if f > 20: break
print(i, f, next(x for x in fibs() if x > 100))
def windows(a, k):
    for i in range(len(a) - k + 1):
        yield a[i:i + k]
print([int(w.sum()) for w in windows(np.arange(6), 3)], max(int(w[0]) for w in windows(np.arange(6), 2)))
def two():
    yield 1
    yield 2.5
for x in two():
    for y in two():
        print(x * y)

# ---- A global that is sometimes a constant
K = 1
def g(): return K
def f(): return g() + 1
for K in range(3): print(f())
K = 10
print(f())
def rec(n): return K if n == 0 else rec(n - 1) + g()
print(rec(3))

# ---- A recursion that builds a string
def brackets(text, opened, closed):
    if closed == 0:
        print(text, end=" ")
    if opened:
        brackets(text + "(", opened - 1, closed)
    if closed > opened:
        brackets(text + ")", opened, closed - 1)


brackets("", 3, 3)
print(__doc__)

# ---- Two closures share a parameter
def mk(n):
    def dec():
        nonlocal n
        n -= 1
        return n
    def get(): return n
    return dec, get
d, g = mk(5)
d(); d()
print(g())
for i in range(2):
    d2, g2 = mk(i)
    d2()
    print(g2(), g())
