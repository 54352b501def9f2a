"""Random loop nests of the shapes that the CPU's vectoriser treats specially.

Each is a function of arrays whose lengths lie on both sides of a vector and of a strip. Serial ones are also given
arrays that overlap, and may run off an array's end: what they have stored by then is part of the answer.
"""

import random

LENGTHS = [0, 1, 7, 8, 9, 17, 31, 32, 33, 65, 70, 129, 150]

PROLOGUE = """\
import numpy as np
from numba import njit, prange

def reals(n, seed):
    return (np.arange(n) * (seed * 2 + 7) % 23 - 9) * 0.375

def digest(a):
    total = 0.0
    for i in range(len(a)):
        total += float(a[i]) * (i % 7 + 1)
    return total

def attempt(name, f, out, x, y, small, offsets, r):
    try:
        print(name, len(x), float(f(out, x, y, small, offsets, r)), digest(out), digest(x))
    except IndexError:
        print(name, len(x), "IndexError", digest(out), digest(x))

def attempts(name, f, is_serial):
    for n in np.array(LENGTHS):
        small, offsets = (np.arange(n) * 37 % 251).astype(np.uint8), np.array([n % 3, 40, 2, -1])
        attempt(name, f, np.zeros(n), reals(n, 1), reals(n, 2), small, offsets, n % 4)
        if is_serial:
            both = reals(n + 45, 3)
            attempt(name, f, both[:n], both[:n], reals(n, 4), small, offsets, 1)
            attempt(name, f, both[3 : n + 3], both[:n], both[45:], small, offsets, 2)
            attempt(name, f, both[40 : n + 40], both[:n], both[1 : n + 1], small, offsets, 2)
            attempt(name, f, np.zeros(n), reals(n, 5), reals(max(n - 9, 0), 6), small, offsets, 3)
""".replace("LENGTHS", str(LENGTHS))


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.is_serial = self.random.random() < 0.6

    def pick(self, *choices):
        return self.random.choice(choices)

    def place(self, inner):
        """A position near i, which may be outside the array."""
        return self.pick("i", "i + 1", "i - 1", "i - 2", "i + r", "i - r", "n - 1 - i", "n - i", *inner)

    def element(self, inner=()):
        array, place = self.pick("x", "x", "y"), self.place(inner)
        safe = [
            f"{array}[min(max({place}, 0), n - 1)]",
            f"{array}[max(min({place}, n - 1), 0)]",
            f"{array}[({place}) % n]",
            f"{array}[({place} + n) % n]",
            f"({array}[{place}] if 0 <= {place} < n else 0.5)",
            f"({array}[i - 1] if i > 0 else {array}[n - 1])",
            f"({array}[0] if i == n - 1 else {array}[i + 1])",
            f"({array}[i + 2] if i + 2 <= n - 1 and i != 0 else -1.0)",
            f"{array}[min(i + offsets[{self.pick(0, 1, 2)}], n - 1)]",
            f"{array}[(i + 5) & 63 if n >= 64 else i]",
            f"{array}[{self.pick(2, 3, 4)} * (i // 5)]",
            f"{array}[i]",
        ]
        unsafe = [f"{array}[{place}]", f"{array}[i + offsets[3]]", f"{array}[i - offsets[0]]"]
        return self.pick(*safe, *(unsafe if self.is_serial else ()))

    def pixels(self):
        a, b = (f"int(small[{self.pick('i', 'max(i - 1, 0)', '(i + 1) % n')}])" for _ in range(2))
        return self.pick(
            f"({a} - {b}) * ({a} + 3)",
            f"max({a} * {b} * {self.pick(1, 40000)} - 9000, -5)",
            f"({a} * 77 + {b} * 150) >> 8",
            f"({a} + {b}) // 3",
            f"np.int32({a} - {b}) * np.int32(3)",
            f"({a} if x[i] > 0 else -{b})",
            f"int(min(max(x[i], -9.0), 9.0) * {self.pick('3.3', '1e15')})",
        )

    def value(self, inner=()):
        terms = [self.pick(self.element(inner), self.element(inner), f"float({self.pixels()})") for _ in range(3)]
        return f"{terms[0]} * 0.5 - {terms[1]} / 3.0 + {terms[2]}"

    def window(self):
        header, inner = self.pick(
            ("for k in range(-r, r + 1):", ("i + k", "i - k")),
            ("for k in range(max(i - r, 0), min(i + r + 1, n)):", ("k",)),
            ("for k in range(i + r, i - r - 1, -1):", ("k",)),
            ("for k in range(len(offsets) + r):", ("i + k - r",)),
        )
        return ["v = 0.0", header, f"    v = v * 0.5 + {self.element(inner * 9)}"]

    def rows(self):
        """The same strided row, once for each centre. It is longer than a staged row can be if n is 150."""
        return [
            "v, m = 1e9, max(n // 9, 1) if n < 150 else 140",
            "for c in range(3 + r):",
            "    d = 0.0",
            "    for k in range(m):",
            "        d += (table[i * m + k] - k * c) ** 2",
            "    if d < v:",
            "        v = d",
        ]

    def local_array(self):
        return [
            f"w = np.{self.pick('zeros', 'ones')}(6)",
            "for k in range(r + 2):",
            f"    w[{self.pick('k', '(k + i) % 6')}] += {self.element(('i + k',))}",
            "v = w[0] - w[i % 6] * 2 + w[5]",
        ]

    def small_state(self):
        return [
            f"w = {self.pick('np.array([x[i], 1.0])', 'y[:2] if len(y) > 1 else np.ones(2)', 'np.zeros(2)')}",
            "first = w",
            "for k in range(r):",
            "    w = np.array([w[1] + x[i], w[0] * 0.5 - k])",
            "v = w[0] - w[1] + first[1]",
        ]

    def convergence(self):
        return [
            "v = abs(x[i]) + 4.0",
            "while True:",
            "    better = 0.5 * (v + (abs(x[i]) + 1.0) / v)",
            "    if abs(better - v) < 1e-9:",
            "        break",
            "    v = better",
        ]

    def search(self):
        return [
            "low, high = 0, n",
            "while low < high:",
            "    middle = (low + high) // 2",
            "    if x[middle] < x[i]:",
            "        low = middle + 1",
            "    else:",
            "        high = middle",
            "at = i",
            "while at >= 0 and x[at] > -2.0:",
            "    at -= 1",
            "v = float(low + at)",
        ]

    def ending(self):
        if not self.is_serial:
            return self.pick(["out[i] = v"], ["out[i] += v"], ["if v > 0:", "    out[i] = v"])
        return self.pick(
            ["out[i] = v"],
            ["out[i] = v", "s += v"],
            ["s = s * 0.5 + v"],
            ["s = max(s, abs(v))", "out[i] = v"],
            ["if v * v > s:", "    s = v * v"],
            ["s = min(s, -v * 0.0)"],
            ["out[int(abs(v)) % n] += 1.0"],
            ["out[i] = min(v, out[i - 1] + 1.0)"],
            ["x[i] = v * 0.25"],
            ["out[i] = v + 0.5 * out[n // 2]"],
            ["out[n - 1 - i] = v", "s = max(s, abs(out[r * n // 4]))"],
            ["out[i] = v", "out[min(i + 1, n - 1)] = -v"],
            ["s += v", "out[i] = s", "s += y[i + 1]"],
        )

    def function(self, name):
        ranges = [
            "range(n)",
            "range(n)",
            "range(1, n - 1)",
            "range(n - 1, -1, -1)",
            "range(r, n, 2)",
            "range(0, n, r + 1)",
        ]
        header = self.pick(*ranges) if self.is_serial else self.pick("prange(n)", "prange(1, n - 1)")
        starts = [self.window, self.rows, self.local_array, self.small_state, self.convergence, self.search]
        start = self.pick(*[lambda: [f"v = {self.value()}"]] * 5, self.window, *starts)
        body = [f"for i in {header}:", *(f"    {line}" for line in start() + self.ending())]
        if self.random.random() < 0.5:
            body = ["for _ in range(len(offsets) - 2 + r % 2):", *(f"    {line}" for line in body)]
        lines = ["n, s = len(x), 0.0", "table = np.arange(n * 140) % 13 * 0.5", *body, "return s"]
        signature = f"@njit(parallel={not self.is_serial})\ndef {name}(out, x, y, small, offsets, r):"
        return "\n    ".join([signature, *lines]) + f'\nattempts("{name}", {name}, {self.is_serial})\n'


def random_loops(seeds):
    return PROLOGUE + "\n".join(Writer(seed).function(f"loop{seed}") for seed in seeds)
