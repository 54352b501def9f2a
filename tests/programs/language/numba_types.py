"""The types of scalars under @njit, where they differ from Python's. The .out file was recorded from Numba 0.68."""
import cmath
import math

import numpy as np
from numba import njit

i8, u8, i32, u32, i64, u64, f32 = np.int8, np.uint8, np.int32, np.uint32, np.int64, np.uint64, np.float32

# ---- Integers widen
@njit
def arithmetic(a, b):
    return a + b, a - b, a * b, a // b, a % b, a / b, a & b, a | b, a ^ b, a << 3, a >> 1, a < b, a == b, a**2


for pair in ((i8(100), i8(100)), (u8(1), u8(2)), (i32(-7), u32(2)), (u64(2**60 + 1), i64(2**60)), (u32(7), u64(9))):
    print(arithmetic(*pair))

# ---- Unary operators
@njit
def unary(a):
    return -a, +a, ~a, abs(a), not a, int(a), float(a)


for value in (i8(-128), u8(5), i32(-2**31), u32(5), u64(5)):
    print(unary(value))

# ---- Booleans
@njit
def booleans(a, b):
    return a + b, a - b, a * b, a & b, a | b, a ^ b, a + 1.5, max(a, b), a / 2


print(booleans(True, True), booleans(np.False_, np.True_))

# ---- uint64 beside a literal
@njit
def unsigned(a):
    return a + 1, a & 1, a >> 1, a << 1, a * 3, a // 3, a % 10, a ^ 0xFF, a > 0, a * 0x9E3779B97F4A7C15, a / 2, a & (2**64 - 1)


print(unsigned(u64(0xF000000000000001)), unsigned(u64(12)))

# ---- Hashes
@njit
def splitmix(state):
    state = np.uint64(state) + np.uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return z ^ (z >> np.uint64(31)), (z >> np.uint64(11)) * 2.0**-53


@njit
def fnv(data):
    h = 0xCBF29CE484222325
    for byte in data:
        h = (h ^ byte) * np.uint64(0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    return h


@njit
def xorshift(x):
    for _ in range(3):
        x ^= x << 13 & 0xFFFFFFFF
        x ^= x >> 17
        x = np.uint32(x ^ x << 5)
    return x


print(splitmix(1), fnv(np.arange(5).astype(np.uint8)), xorshift(u32(2463534242)), xorshift(7))

# ---- float32
@njit
def single(x, n):
    return x * 2.0, x * 3, x * x, x**2, x / n, x + n, math.sqrt(x), float(x) * x, abs(-x), x // x, min(x, 1), round(x, 3), -x


print(single(f32(0.1), i8(3)), single(f32(0.1), i32(3)), single(f32(0.1), u8(3)))

# ---- A sum that starts at 0.0 is a float64
@njit
def totals(x):
    wide, narrow, counted = 0.0, np.float32(0), 0
    for value in x:
        wide += value
        narrow += value
        counted += value
    return wide, narrow, counted


print(totals(np.full(10, 0.1, np.float32)), totals(np.full(10, 200, np.uint8)))

# ---- Joins
@njit
def joins(flag, small, x):
    a = 1
    if flag:
        a = 2.5
    b = small if flag else -1
    c = x if not flag else 0.1
    return a, b, c, max(3, 2.5), min(small, 1000), flag or 2


print(joins(False, u8(200), f32(0.1)), joins(True, u8(200), f32(0.1)))

# ---- Powers
@njit
def powers(a, b):
    return a**b


print(powers(2, -1), powers(-1, -3), powers(3, 41), powers(-8.0, 0.5), powers(1.1, 7), powers(2, 0.5), powers(f32(1.1), 3))
print(powers(2.0, -2), powers(0, 0), powers(1 + 1j, 2), powers(u8(3), u8(9)))

# ---- Rounding and conversions
@njit
def conversions(x):
    return round(x), round(x, 2), int(x), math.floor(x), math.ceil(x), np.uint8(int(x)), np.int32(x), bool(x), divmod(x, 2)


print(conversions(2.5), conversions(2.675), conversions(-300.5))

# ---- Nothing outside the domain raises
@njit
def domain(x):
    return math.sqrt(x - 1), math.log(x), math.exp(1000 + x), math.acos(2 + x)


print(domain(0.0))

# ---- A store wraps
@njit
def store(a, value):
    a[0] = value
    a[1] += value
    return a[0], a[1]


print(store(np.ones(2, np.uint8), 300), store(np.ones(2, np.int8), -200), store(np.ones(2, np.int32), 2.9))

# ---- Division by zero
@njit(error_model="numpy")
def lenient(a, b):
    return a / b, a // b, a % b


@njit
def strict(a, b):
    return a / b


print(lenient(1, 0), lenient(-1.0, 0.0))
try:
    strict(np.float32(1), np.float32(0))
except ZeroDivisionError as error:
    print(error)

# ---- Complex numbers
@njit
def complexes(z, x):
    return z * x, z + 1, z / 2, abs(z), z.real * x, z.conjugate(), complex(x, x), z == z, cmath.sqrt(z * z)


print(complexes(3 + 4j, 0.1), complexes(np.complex64(3 + 4j), f32(0.1)))

# ---- Results and printed values
@njit
def values(x):
    print(x[0], (x[0], 1), x[0] > 0)
    return x[0], [x[0], x[1]], [(x[0], 1)]


print(values(np.full(2, 0.1, np.float32)), values(np.ones(2, np.uint8)), values(np.ones(2)))

# ---- A list that comes back holds Python's numbers
@njit
def as_list(x):
    return [value for value in x]


items = as_list(np.full(2, 200, np.uint8))
print(items, items[0] + items[1], sum(as_list(np.full(3, 0.1, np.float32))))

# ---- The built-in sum
@njit
def sums(x):
    return sum(x), sum([value * 2 for value in x]), max(x), min(x[0], x[1], 3)


print(sums(np.full(10, 0.1, np.float32)), sums(np.full(10, 200, np.uint8)), sums(np.full(10, 0.1)))

# ---- range over narrow integers
@njit
def narrow_range(n):
    total = 0
    for i in range(n):
        total += i - 2
    return total, math.gcd(n, 6), abs(n - 9)


print(narrow_range(u8(4)), narrow_range(i32(4)), narrow_range(u32(4)))
