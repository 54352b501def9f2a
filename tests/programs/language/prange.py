"""Reductions and private variables in parallel loops. Every float here is exact, so order cannot matter."""
import math

import numpy as np
from numba import njit, prange

whole = (np.arange(1000) * 37 + 11) % 101 - 50
real = whole * 0.25

# ---- Every operator at once
@njit(parallel=True)
def operators(n, x):
    add, subtract, multiply, divide, both, either, toggle, low, high = 1, 2.0, 3, 4096.0, -1, 0, 5, 99, -99.0
    for i in prange(len(n)):
        add += n[i]
        subtract -= x[i]
        both &= n[i] | 6
        either |= n[i] & 12
        toggle ^= n[i]
        low = min(n[i], low)
        high = max(high, x[i], -x[i])
        if i % 100 == 0:
            multiply *= 2
            divide /= 2
    return add, subtract, multiply, divide, both, either, toggle, low, high


print(*operators(whole, real), *operators(whole[:0], real[:0]))

# ---- Spelt out, nested, stepped and skipped
@njit(parallel=True)
def shapes(x):
    spelt, nested, count = 0.0, 0, 0
    for i in prange(3, len(x)):
        spelt = x[i] + spelt - 1
        if x[i] < 0:
            continue
        for j in prange(i % 4):
            nested += j
        k = i
        while k > 1:
            k //= 4
            count += 1
    return spelt, nested, count


print(*shapes(real))

# ---- Narrow starts
@njit(parallel=True)
def narrow(n, x):
    count, total, peak = np.int32(0), np.float32(0), np.float32(-99)
    for i in prange(len(n)):
        count += n[i]
        total += x[i]
        peak = max(peak, x[i])
    return int(count), float(total), float(peak)


print(narrow(whole.astype(np.int32), real.astype(np.float32)))

# ---- A complex sum
@njit(parallel=True)
def complex_sum(x):
    total = 1j
    for i in prange(len(x)):
        total += complex(x[i], i)
    return total


print(complex_sum(real))

# ---- A complex product
@njit(parallel=True)
def complex_product(n):
    product = 2 + 0j
    for i in prange(n):
        product *= 1 + 1j if i % 10 == 0 else 1j
    return product


print(complex_product(101))

# ---- Flags
@njit(parallel=True)
def flags(n, wanted):
    found, all_small, status = False, True, 0
    for i in prange(len(n)):
        if n[i] == wanted:
            found = True
            status = 7
        if n[i] > wanted:
            all_small = False
    return found, all_small, status


print(flags(whole, 3), flags(whole, 500), flags(whole[:0], 0))

# ---- An extreme written with if
@njit(parallel=True)
def extremes(n, x):
    high, low = -math.inf, 1000
    for i in prange(len(n)):
        if x[i] > high:
            high = x[i]
        value = n[i] * 2
        if low >= value:
            low = value
    return float(high), int(low)


print(extremes(whole, real), extremes(whole[:2], np.array([math.nan, 1.0])))

# ---- Private variables, and their values afterwards
@njit(parallel=True)
def private(x):
    out = np.zeros(len(x))
    scale = 2.0
    for i in prange(len(x)):
        scratch = np.zeros(3)
        if x[i] > 0:
            t = 1.0
        else:
            t = -1.0
        for j in range(3):
            scratch[j] = t * j * scale
        out[i] = scratch.sum()
    t = 0.0
    for i in prange(len(x)):
        t += out[i]
    return float(t)


print(private(real))

# ---- A reduction inside a serial loop
@njit(parallel=True)
def rounds(x):
    total = 0.0
    for sweep in range(3):
        change = 0.0
        for i in prange(len(x)):
            change += x[i] * sweep
            total += 1
        total += change
    return float(total)


print(rounds(real))

# ---- Reducing into an array
@njit(parallel=True)
def columns(x):
    sums, grid = np.zeros(4), np.zeros((2, 4))
    for i in prange(len(x) // 4):
        sums += x[4 * i : 4 * i + 4]
    for i in prange(len(x) // 4):
        row = grid[1]
        row += x[4 * i : 4 * i + 4]
    return sums, grid


print(*columns(np.arange(400000.0)))

# ---- Steps
@njit(parallel=True)
def stepped(start, stop, step):
    total = 0
    for i in prange(start, stop, step):
        total += i
    return total


print(stepped(0, 100, 7), stepped(100, -5, -3), stepped(5, 0, 1))

# ---- A list of its own, and a shared one
@njit(parallel=True)
def lists(n):
    out, shared = np.zeros(n, np.int64), [0]
    for i in prange(n):
        digits = [i % 10]
        digits.append(i // 10)
        out[i] = sum(digits)
    for i in prange(n):
        shared.append(i)
    return int(out.sum()), len(shared)


print(lists(500))

# ---- A callee that appends to a shared list
@njit
def note(log, value):
    log.append(value)


@njit(parallel=True)
def logged(n):
    log = [0]
    for i in prange(n):
        note(log, i)
    return len(log), sum(log)


print(logged(200000))

# ---- break in an inner loop, and a comprehension over prange
@njit(parallel=True)
def first_factors(n):
    total = 0
    for i in prange(2, n):
        for factor in range(2, i + 1):
            if i % factor == 0:
                break
        total += factor
    return total, [i * i for i in prange(4)]


print(first_factors(300))

# ---- Variables that an iteration may leave unassigned
@njit(parallel=True)
def m(n, it):
    out = np.zeros((n, n), np.int32)
    for k in range(2):
        pass
    for rep in range(2):
        for i in prange(n):
            for j in range(n):
                z = 0j
                c = complex(i / n * 3 - 2, j / n * 2 - 1)
                for k in range(it):
                    z = z * z + c
                    if abs(z) > 2:
                        break
                if k > 5:
                    w = 1
                elif k <= 5:
                    w = 2
                out[i, j] += k + w
    for i in prange(n):
        for k in range(3):
            out[i, 0] += 1
        out[i, 1] += k
    for k in range(it):
        pass
    return int(out.sum()), k
print(m(20, 30))

# ---- A start value that may be missing
@njit(parallel=True)
def f(x, n):
    for r in range(n):
        total = 0.0
    for i in prange(len(x)):
        total += x[i]
    return float(total)
print(f(np.ones(100), 2))
try:
    print(f(np.ones(100), 0))
except UnboundLocalError as e:
    print(e)

# ---- Private variables that had values before
@njit(parallel=True)
def f(x, t):
    i = 5
    j = 0
    a = np.zeros(3)
    for i in prange(len(x)):
        j = 0
        t = x[i] * 2
        a = np.ones(2)
        while j < 3:
            j += 1
            t += a[0]
        x[i] = t
    return float(x.sum())
print(f(np.ones(100), 2.0))

# ---- Reductions under enumerate and zip
@njit(parallel=True)
def f(x):
    s = 0.0
    hi = 0.0
    for i in prange(len(x)):
        for j, v in enumerate(x[i]):
            s += v * j
            if v > hi:
                hi = v
        for a, b in zip(x[i], x[i - 1]):
            s -= a * b
        for d in (1, 2):
            s += d
    return float(s), float(hi)
print(f(np.arange(300.0).reshape(100, 3)))

# ---- A recursive callee
@njit
def fib(n): return n if n < 2 else fib(n-1) + fib(n-2)
@njit(parallel=True)
def f(n):
    s = 0
    for i in prange(n):
        s += fib(i)
    return s
print(f(15))

# ---- A flag that decides whether to go round again
@njit(parallel=True)
def f(x):
    ok = True
    changed = 0
    sweeps = 0
    go = True
    while go:
        go = False
        for i in prange(len(x)):
            ok = False
            if x[i] > 0:
                x[i] -= 1
                go = True
                changed += 1
        sweeps += 1
    return changed, sweeps, ok
print(f(np.arange(50)))

# ---- A flag that starts at its raised value
@njit(parallel=True)
def f(x, s):
    for i in prange(len(x)):
        if x[i] > 40: s = 0
    return s
for s in (0, 1, -1): print(f(np.arange(50), s), f(np.arange(5), s))
