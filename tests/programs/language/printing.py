"""Numbers, containers and formats print exactly as Python prints them."""
import math
import sys

import numpy as np
from numba import njit

# ---- Scalars
print(1, -2.5, True, None, 1e16, 1e-5, 0.1 + 0.2, -0.0, math.inf, math.nan, 2j, 1 - 0.5j, 2**63 - 1)
print(np.float32(0.1), np.float64(0.1), np.int8(-3), np.uint64(2**63), np.bool_(True), np.complex64(0.1 + 2j))
print((np.float32(0.1), np.float64(2), np.int8(-3), np.bool_(False)), [np.int64(1), np.int64(2)])

# ---- Containers
print((), (1,), (1, 2.0, "a", None), [], [1, 2], [[1.5], []], [(1, "x")], ["it's", 'a"b', "a\n"], range(3))
print([1, 2.5, "a"], [None, None], ((1, 2), [3]), [True, False])

# ---- A list display keeps integers apart from floats
print([1, 2.5], f"{[1, 2.5]}")

# ---- Keywords of print
print(1, 2, sep=", ", end="!\n")
print()
print("a", "b", sep="", end="", flush=True)
print(*(1, 2), *[3, 4], sep="-", file=sys.stdout)

# ---- Unpacking a sequence of any length
row = [i * i for i in range(4)]
print(*row)
print("row:", *np.arange(3), "end", sep=",")
print(*(f"{x:3d}" for x in row))
print(*row[:0])
print(*range(3), *"ab")

# ---- Format specifications
n, x, word = 1234567, 3.14159265, "ab"
print(f"{n:d} {n:,} {n:_x} {n:#b} {n:>12} {n:<12}| {n:+012d} {n:e} {n:.1f} {-n:^14,d} {255:02X} {True:d} {True}")
print(f"{x:.3f} {x:10.2e} {x:g} {x:.1%} {x:+08.2f} {x:<8.3}| {x:*^12.4f} {1e21:.0f} {-0.0:.1f} {math.nan:8.2f}")
width, digits = 9, 3
print(f"{x:{width}.{digits}f} {word:>{width}} {word!r:>6} {word:.1} {{braces}} {1 + 2j:.2f}")
print(f"{n=} {x=:.2f} {word=} {n + 1 = } {word=!s}")

# ---- A float32 widens in a format, and not in str()
single = np.float32(0.1)
print(f"{single} {single!s} {single!r} {single:.3f} {single:12}", str(single), format(single), "%s" % single)
print(f"{np.complex64(0.1j)}", "{}".format(single), f"{np.bool_(True)} {np.uint8(7):03d} {np.float64(2):g}")

# ---- Percent formatting
print("%d %5d|%-5d|%05d %+d %x %#o %c %%" % (1, 2, 3, -4, 5, 255, 8, 65))
print("%f %.2f %8.3e %g %s %r %5s|%-5s|%.2s" % (1, 2.345, 1234.5, 1e-7, 1.5, "a", "b", "c", "xyz"))
print("%s" % [1, 2], "%d" % 3.9, "%s and %s" % ((1, 2), None), "%i%%" % True, "%ld %*.*f" % (7, 8, 2, 2.5))

# ---- str.format
print("{} {:.2f} {!r} {{}}".format(1, 2.0, "a"), "{1} {0} {1:>4}".format("a", "b"))
print("{name} is {value:.1f}".format(name="pi", value=math.pi), "{:{}.{}f}".format(2.5, 8, 2))

# ---- Compiled code prints too
@njit
def describe(count, mean):
    print("count", count, "mean", mean, (count, mean), [count])
    return f"{count} items"


print(describe(3, 1.5))

# ---- Types
print(type(1), type(2.0), type(True), type(1j), type("a"), type([1]), type((1,)), type(None))
print(type(1).__name__, type(np.float32(1)).__name__, type("a").__name__, type([1]).__name__, type(1) is int)
print(type("a") is str, type([1]) == list, type(2.0) == float, type(np.int8(1)) == np.int8)

# ---- Formatting a sequence of any length
point = np.arange(3) * 0.5
print("%.1f %.2f %g" % tuple(point), "{:.1f} {} {}".format(*point))
