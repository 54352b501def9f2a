"""Branches, loops and the variables that pass through them."""
import numpy as np
from numba import njit

# ---- Loops with else
@njit
def find(values, wanted):
    for i in range(len(values)):
        if values[i] == wanted:
            break
    else:
        i = -1
    n = wanted
    while n > 1:
        if n % 5 == 0:
            break
        n -= 1
    else:
        n = -n
    return i, n


print(find(np.arange(9), 7), find(np.arange(3), 4), find(np.arange(0), 1))

# ---- Swapping arrays of different layouts
@njit
def relax(steps):
    a, b = np.arange(8.0)[::2], np.zeros(4)
    for _ in range(steps):
        for i in range(4):
            b[i] = a[i - 1] + 1
        a, b = b, a
    return a


print(relax(0), relax(3))

# ---- A name that is used again for another type
for n in range(2):
    value = n
    print(value)
    value = "text"
    print(value)
for value in (np.ones(2), np.ones((1, 2)), np.ones(2, np.int8)):
    print(value.shape, value.dtype)

# ---- The walrus, and loops that never repeat
n, steps = 27, 0
while (n := n // 2 if n % 2 == 0 else 3 * n + 1) != 1:
    steps += 1
while True:
    break
for k in range(5):
    break
for k in ():
    print("never")
print(steps, k)

# ---- Ranges at the limits
top = 2**63 - 1
print([i - top for i in range(top - 3, top, 2)], [i + top for i in range(-top + 2, -top - 1, -2)])

# ---- A constant that changes in a later iteration
flag, label, pair = False, "start", (0, 0.5)
for i in range(3):
    print(flag, label, pair)
    if i == 1:
        flag, label, pair = True, "later", (i, 1.5)

# ---- Augmented assignment evaluates its target once
def index():
    print("index")
    return 0


cells = np.zeros(2, np.int64)
cells[index()] += 5
cells[0], cells[1] = cells[1], cells[0]
i = 0
i, cells[i] = 1, 9
print(cells)

# ---- A conditional statement with arms of different types
for n in range(2):
    n and print("odd")
    print("one") if n else 0

# ---- A loop that is sure to run may change a variable's type
def repeat(function, times):
    result = None
    for _ in range(times):
        result = function()
    return result


grid = "not yet"
for size in (2, 3):
    for step in range(2, 0, -1):
        grid = np.full((size, size), step)
print(repeat(lambda: np.arange(3) * 2, 3), repeat(lambda: 1.5, 1), grid)


def short_ranges_unroll(limit):
    nested = ()
    for depth in range(3):
        nested = (nested, depth)
    for turn in range(20):
        for picked in (("a", 1, 2.5)[k] for k in range(2, -1, -1)):
            print(picked)
            if turn == limit:
                break
        if turn > limit:
            break
    return nested


print(short_ranges_unroll(1))
