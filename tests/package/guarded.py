"""Arrays between inaccessible pages, and random loops that index them wildly. The oracle is CPython."""

import ctypes
import mmap
import random

import numpy as np

LARGEST, SMALLEST = 2**63 - 1, -(2**63)
EXTREMES = (LARGEST, SMALLEST, LARGEST - 20, SMALLEST + 20, 2**62, -(2**62), 2**61, 2**48, 2**32, -(2**32), 2**31)
_protect = ctypes.CDLL(None).mprotect
_protect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


def guarded(values, at_end):
    """A copy that ends or starts at a page which cannot be touched."""
    page = mmap.PAGESIZE
    room = -(-values.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    assert not _protect(memory.ctypes.data, page, 0) and not _protect(memory.ctypes.data + page + room, page, 0)
    start = page + (room - values.nbytes if at_end else 0)
    copy = np.ndarray(values.shape, values.dtype, memory, start)
    copy[...] = values
    return copy


def wrapped(x, bits=64, is_signed=True):
    low = -(1 << bits - 1) if is_signed else 0
    return (int(x) - low) % (1 << bits) + low


def checked(a, index):
    """NumPy has other errors for an index that is far outside."""
    if not -len(a) <= index < len(a):
        raise IndexError
    return index


# For the oracle, `w` wraps as akc's integers do. For akc it is left out.
ORACLE = {"w": wrapped, "at": checked, "prange": range, "narrow": wrapped}


class Loops:
    """Each method gives a pair of texts: akc's and the oracle's."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *choices):
        return self.random.choice(choices)

    def constant(self):
        return self.pick(1, 1, 2, 3, 7, -1, -2, 16, 1024, 2**32, 2**61, 2**62, -(2**62), LARGEST)

    def integer(self, names, depth):
        if depth == 0:
            return (self.pick(*names, "p", "q", "len(a)", f"(zero + {self.constant()})"),) * 2
        x = self.integer(names, depth - 1)
        y = self.integer(names, self.random.randrange(depth))
        bits, kind = self.pick(8, 16, 32), self.pick("int", "uint")
        forms = [(f"({{0}} {op} {{1}})", f"w({{0}} {op} {{1}})") for op in "++--*&"]
        forms += [(f"{name}({{0}}, {{1}})",) * 2 for name in ("min", "max")]
        tails = (f"* {self.constant()}", f"// {self.constant()}", f"% {self.constant()}", ">> 2", "<< 61", "<< 1")
        forms += [(f"({{0}} {tail})", f"w({{0}} {tail})") for tail in tails]
        forms += [
            ("abs({0})", "w(abs({0}))"),
            ("({0} if {0} < {1} else q)",) * 2,
            ("({0} % max(len(a), 1))",) * 2,
            ("ix[{0}]", "int(ix[at(ix, {0})])"),
            (f"np.int64(np.{kind}{bits}({{0}} + zero))", f"narrow({{0}}, {bits}, {kind == 'int'})"),
        ]
        return tuple(form.format(*texts) for form, *texts in zip(self.pick(*forms), x, y, strict=True))

    def index(self, names):
        """Mostly affine, since those are the ones whose checks go."""
        if self.random.random() < 0.35:
            return self.integer(names, self.pick(1, 2, 3))
        terms = [f"{self.pick(1, 1, 1, 1, -1, -1, 2, 1024, 2**62)} * i"]
        terms += [f"{self.pick(1, -1, 8)} * j"] * ("j" in names)
        text = " + ".join(terms) + self.pick("", " - p", " - p", " + p + q", " + q", " - 1", " + 1", " + len(a) - 1")
        return text, f"w({text})"

    def access(self, names):
        """Lines that read `a` or write `b`, perhaps under a test."""
        own, oracle = self.index(names)
        target = self.pick("a", "b")
        form = "s += a[{}]" if target == "a" else self.pick("b[{}] = 1", "b[{}] = 1", "b[i - p] = a[{}] * 0 + 1")
        checked_form = form.replace("[i - p]", "[at(b, w(i - p))]")
        lines = form.format(own), checked_form.format(f"at({'a' if 'a[' in form else 'b'}, {oracle})")
        tests = ("0 <= {0} < len(a)", "{0} < len(a)", "{0} >= 0", "{0} <= len(a)", "{0} < {1}", "{1} != {0}", "i % 3")
        test, other = self.pick(*tests, *tests[:2], "True", "True", "True"), self.integer(names, 1)
        return tuple(f"if {test.format(x, y)}: {line}" for x, y, line in zip((own, oracle), other, lines, strict=True))

    def function(self, name, is_parallel):
        ranges = ["0, n", "0, len(a)", "1, len(a) - 1", "p, w(p + n)", "p, w(p + n)", "w(p - n), p"]
        ranges += [] if is_parallel else ["len(a) - 1, -1, -1", "p, w(p - n), -2", f"p, {LARGEST}, {2**62}"]
        outer = f"    for i in {'prange' if is_parallel else 'range'}({self.pick(*ranges)}):"
        lines = [(outer.replace("w(", "("), outer)]
        if self.random.random() < 0.4:
            limits = self.pick("0, 3", "-1, 2", "2, -1, -1", "q, w(q + 3)", "i, w(i + 2)")
            inner = f"        for j in range({limits}):"
            lines.append((inner.replace("w(", "("), inner))
        names, indent = ("i", "j")[: len(lines)], "    " * (len(lines) + 1)
        lines += [tuple(indent + text for text in self.access(names)) for _ in range(self.pick(1, 1, 2))]
        head = f"def {name}(a, b, ix, p, q, n, zero):\n    s = 0\n"
        return tuple(head + "\n".join(texts) + "\n    return s\n" for texts in zip(*lines, strict=True))

    def arguments(self):
        length = self.pick(0, 1, 7, 8, 16, 31, 33, 64, 67)

        def number():
            return self.pick(0, 0, 0, 1, -1, 5, -9, length, -length, self.pick(*EXTREMES), self.pick(*EXTREMES))

        p, n = number(), self.pick(length, length, length + 1, length + 40, 9)
        p = min(max(p, SMALLEST + n), LARGEST - n)  # or a loop's limit would wrap, and it would be endless
        indices = np.array([self.random.randrange(-length, length + 1) for _ in range(length)], np.int64)
        indices[length // 2 : length // 2 + self.pick(0, 0, 1)] = self.pick(*EXTREMES)
        return np.arange(1, length + 1, dtype=np.int32), np.zeros(length, np.int32), indices, p, number(), n, 0
