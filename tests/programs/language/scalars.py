"""Python's and NumPy's scalars in undecorated code."""
import cmath
import math

import numpy as np

# ---- Operators on every sign
for a in (7, -7, 0):
    for b in (2, -2):
        print(a / b, a // b, a % b, divmod(a, b), a**3, a & b, a | b, a ^ b, ~a, a << 3, a >> 1, a < b <= 2)
for a in (7.5, -7.5, -0.0):
    for b in (2.0, -0.3, math.inf):
        print(a / b, a // b, a % b, divmod(a, b), abs(a), int(a), round(a), bool(a))
print(2**10, 2**-1, 2**0.5, 10**18, (-2) ** 63, -(2**2), 0**0, pow(3, 200, 1000), pow(3, -1, 7), 1e308 * 10)
print(True + True, -True, True & False, ~5, 5 and 0, 0 or 7, not 2.5, 1 == 1.0, 1_000, 0xFF, 0b11, 1 << 62)

# ---- Constants that pass through more than 64 bits
print(2**64 - 1, (1 << 64) - 1, 2**63, 1 << 63, 2**63 - 1, -(2**63), 1 / 2**64, 2**64 * 0.5, 1e3 / 10**20)
print(np.uint64(2**64 - 1), np.uint64(1 << 63), np.uint64((1 << 64) - 59), 0xFFFFFFFFFFFFFFFF >> 1)

# ---- A negative power known only at run time
for k in range(1, 3):
    print(2**-k, 10 ** (-k), 10.0**-k)

# ---- Rounding
print(round(2.5), round(3.5), round(-0.5), round(2.675, 2), round(1234.5, -2), round(1250, -2), round(7, 1))
print(round(np.float64(2.675), 2), round(np.float32(1.5)), round(np.int32(15), -1), (2.0).is_integer(), (255).bit_length())

# ---- Typed scalars keep their type beside Python's
with np.errstate(all="ignore"):
    print(repr(np.int8(100) + np.int8(100)), repr(np.uint8(1) - np.uint8(2)), repr(np.True_ + np.True_))
    print(repr(np.float32(1.5) * 2.0), repr(np.float32(1.5) * 2), repr(np.uint64(1) + np.int64(1)))
    print(repr(np.uint64(5) + 1), repr(np.uint64(5) >> 1), np.uint64(2**60 + 1) == np.int64(2**60))
    print(repr(np.int8(3) * 1.5), repr(np.int16(3) / 2), repr(np.float32(1) + np.int64(1)), repr(np.float32(2) * 1j))
    print(np.float64(1) / 0, np.int64(1) // 0, np.int64(1) % 0, repr(math.sqrt(np.float32(2))), float(np.float32(0.1)))

# ---- A sum takes the type of what is added
total, count = 0.0, 0
for x in np.full(10, 0.1, np.float32):
    total += x
for x in np.full(3, 50, np.uint8):
    count += x
print(repr(total), repr(count), repr(sum(np.full(3, 0.1, np.float32))))

# ---- A Python integer that does not fit
small = np.zeros(1, np.uint8)
for value in (255, 300, -1):
    try:
        small[0] = value
        print(small[0], small[0] - value)
    except OverflowError as error:
        print(error)

# ---- Complex numbers
z, w = 3 + 4j, complex(1, -2)
print(z + w, z - 1, z * w, z / w, z**2, -z, abs(z), z.real, z.imag, z.conjugate(), z == w, z != 3, 2 / w, bool(0j))
for value in (cmath.exp(1j), cmath.sqrt(-4), cmath.log(z), z**0.5, 2**w, cmath.rect(2, 1), cmath.sin(z), cmath.cos(z)):
    print(f"{value:.12f}")
print(round(cmath.phase(z), 12), sum([z, w]), complex(2), cmath.isnan(z), cmath.isclose(z, z + 1e-12))

# ---- The math module
x = [0.37][0]
for value in (math.sqrt(x), math.exp(x), math.log(x), math.log(x, 3), math.log2(x), math.log10(x), math.log1p(x),
              math.pow(x, 2.5), math.sin(x), math.cos(x), math.tan(x), math.asin(x), math.acos(x), math.atan(x),
              math.atan2(x, -1), math.sinh(x), math.cosh(x), math.tanh(x), math.hypot(x, 2), math.erf(x), math.erfc(x),
              math.expm1(x), math.exp2(x), math.gamma(x), math.lgamma(x), math.asinh(x), math.acosh(1 + x),
              math.atanh(x), math.radians(x), math.degrees(x), math.fmod(-7, x), math.dist((0, 0), (x, 1))):
    print(f"{value:.12g}", end=" ")
print(math.floor(-x), math.ceil(x), math.trunc(-x), math.fabs(-3), math.copysign(1, -0.0), math.tau, math.modf(-2.5))
print(math.gcd(12, -18), math.lcm(4, 6), math.isqrt(99), math.factorial(20), math.comb(60, 30), math.prod([2, 3]))
print(math.isnan(x), math.isinf(-math.inf), math.isfinite(3), math.isclose(x, 0.3700000001), math.frexp(8), math.ldexp(x, 3))
print(math.log10(1000), math.log2(8), math.log(math.e), math.gamma(6), math.pow(2, 10), math.hypot(3, 4), 27 ** (1 / 3))

# ---- More of math
print(math.fsum([0.1] * 10), math.fsum([1e100, 1.0, -1e100]), math.perm(5, 2), math.nextafter(1.0, 2.0), math.ulp(1.0))

# ---- isinstance
print(isinstance(1, int), isinstance(True, int), isinstance(1.0, (int, str)), isinstance(np.float64(1), float))
print(isinstance(np.int64(1), int), isinstance([1], list), isinstance((1,), tuple), isinstance(np.ones(1), np.ndarray))
