"""Seeded random programs whose output under CPython and NumPy is what akc must print.

Every element is converted as it is loaded and every integer is kept small, so that Python's rules and Numba's agree.
`python tests/random_programs.py FAMILY SEED` prints one.
"""

import functools
import random
import sys

PRELUDE = """\
import math

import numpy as np
from numba import cuda, njit, prange


def noise(count, seed, low, high):
    out = np.empty(count, np.int64)
    for i in range(count):
        seed = (seed * 1103515245 + 12345) % 2147483648
        out[i] = low + (seed >> 8) % (high - low)
    return out


def show(label, a):
    print(label, end="")
    for value in a:
        print("", value, end="")
    print()

"""

INTEGER_RANGES = {
    "int8": (-128, 128),
    "uint8": (0, 256),
    "int16": (-32768, 32768),
    "uint16": (0, 65536),
    "int32": (-50000, 50000),
    "uint32": (0, 50000),
    "int64": (-50000, 50000),
}
DTYPES = [*INTEGER_RANGES, "bool_", "float32", "float32", "float64", "float64", "int64"]
CONVERSIONS = {"float": "np.float64", "single": "np.float32"}
COLUMNS = 5


def indent(lines):
    return ["    " + line for line in lines]


def filled(rng, dtype, count):
    """An expression for a new array of random elements."""
    low, high = INTEGER_RANGES.get(dtype, (0, 2) if dtype == "bool_" else (-90, 90))
    if rng.random() < 0.5:
        low, high = max(low, -6), min(high, 9)
    elements = f"noise({count}, {rng.randrange(9999)}, {low}, {high})"
    return f"({elements} / 7).astype(np.{dtype})" if "float" in dtype else f"{elements}.astype(np.{dtype})"


class Body:
    """Statements for iteration `i` of `n`. A subclass says which elements they may load and store."""

    VARIABLES = {"int": ["k0", "k1", "k2"], "float": ["x0", "x1"], "single": ["y0"], "bool": ["c0"]}

    def __init__(self, rng, may_fail):
        self.rng = rng
        self.may_fail = may_fail
        self.counters = []
        self.loop_count = 0

    def pick(self, *choices):
        """Chooses among strings, and functions that make one."""
        choice = self.rng.choice(choices)
        return choice() if callable(choice) else choice

    def chance(self, probability):
        return self.rng.random() < probability

    def small(self):
        return self.rng.randint(-4, 9)

    def loaded(self, kind):
        element, dtype = self.load()
        if kind == "int" and "float" in dtype:
            return f"int(min(999.0, max(-999.0, np.float64({element}))))"
        return f"int(np.int64({element}))" if kind == "int" else f"{CONVERSIONS[kind]}({element})"

    def integer(self, depth=2):
        """Leaves are below 2**17, and each level of depth adds at most 17 bits."""
        if depth <= 0 or self.chance(0.2):
            if depth >= 0 and self.chance(0.3):
                return self.loaded("int")
            return self.pick("i", "i", "n", "u", f"({self.small()})", *self.VARIABLES["int"], *self.counters * 2)
        a, b = self.integer(depth - 1), self.integer(depth - 1)
        divisor = b if self.may_fail and self.chance(0.15) else self.pick("2", "3", "8", "-5", f"({b} | 1)")
        return self.pick(
            f"({a} {self.pick('+', '-', '+', '-', '&', '|', '^')} {b})",
            f"({a} {self.pick('+', '-')} {b})",
            f"({a} * {self.integer(0)})",
            f"({a} {self.pick('//', '%')} {divisor})",
            f"({a} {self.pick('<<', '>>')} ({b} & 7))",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"{self.pick('abs', '-', '~')}({a})",
            lambda: f"({a} if {self.condition(depth - 1)} else {b})",
        )

    def real(self, kind, depth=2):
        convert = CONVERSIONS[kind]
        if depth <= 0 or self.chance(0.2):
            return self.pick(
                lambda: self.loaded(kind),
                lambda: f"{convert}({self.integer(0)})",
                f"{convert}({self.pick(self.small() / 3, 'x0', 'y0')})",
                *self.VARIABLES[kind],
            )
        a, b = self.real(kind, depth - 1), self.real(kind, depth - 1)
        return self.pick(
            f"({a} {self.pick('+', '-', '*')} {b})",
            f"({a} * {b} + {a})",
            f"({a} / (abs({b}) + {convert}(1)))",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"{convert}(math.sqrt(abs(np.float64({a}))))",
            f"np.{self.pick('sqrt', 'floor', 'rint')}(abs({convert}({a})))",
            lambda: f"({a} if {self.condition(depth - 1)} else -{b})",
        )

    def condition(self, depth=1):
        relation = self.pick("<", "<=", ">", ">=", "==", "!=")
        if depth > 0 and self.chance(0.25):
            return f"({self.condition(depth - 1)} {self.pick('and', 'or', 'and not')} {self.condition(depth - 1)})"
        return self.pick(
            "c0",
            f"(u {relation} {self.small()})",
            lambda: f"({self.pick('i', 'k0', *self.counters * 2)} {relation} {self.integer(depth)})",
            lambda: f"({self.integer(depth)} % 3 {relation} 1)",
            lambda: f"({self.integer(0)} & {self.pick(1, 2, 7, 16)} == 0)",
            lambda: f"({self.real('float', depth)} {relation} {self.real('float', 0)})",
        )

    def value_of(self, dtype):
        if dtype in INTEGER_RANGES:
            low, high = INTEGER_RANGES[dtype]
            return f"{self.integer()} % {high - low} + {low}"
        return self.condition() if dtype == "bool_" else self.real(self.pick("float", "single"))

    def assignment(self):
        kind = self.pick("int", "int", "int", "float", "single", "bool")
        name = self.pick(*self.VARIABLES[kind])
        if kind == "int":
            return [f"{name} = ({self.pick(name + ' + ', '')}{self.integer()}) {self.pick('% 1009 - 9', '& 63')}"]
        return [f"{name} = {self.condition() if kind == 'bool' else self.real(kind)}"]

    def branch(self, depth):
        lines = [f"if {self.condition()}:", *indent(self.statements(depth - 1, may_jump=True))]
        if self.chance(0.2):
            lines += [f"elif {self.condition()}:", *indent(self.statements(depth - 1, may_jump=True))]
        if self.chance(0.5):
            lines += ["else:", *indent(self.statements(depth - 1, may_jump=True))]
        return lines

    def bounds(self):
        varying = f"{self.integer(1)} % {self.pick(3, 6)}"
        return self.pick(
            self.pick("3", "11", "u", varying, varying),
            f"{varying}, {self.pick('4', 'u')}",
            f"i, i + {self.pick('2', 'u', varying)}",
            f"max(i - 2, 0), min(i + {self.pick(1, 3)}, n)",
            f"{self.pick('5', 'u', varying)}, -2, {self.pick(-1, -2)}",
            f"{self.small()}, {self.pick('6', '-3', 'u')}, ({varying} - 2) | 1",
        )

    def loop(self, depth):
        self.loop_count += 1
        counter = f"j{self.loop_count}"
        if self.chance(0.6):
            head, first = [f"for {counter} in range({self.bounds()}):"], []
        elif self.chance(0.6):
            head = [f"{counter} = 0", f"while {counter} < 5 and {self.condition()}:"]
            first = [f"{counter} += 1"]
        else:
            head = [f"{counter} = {self.integer(0)} & 3", "while True:"]
            first = [f"{counter} += 1", f"if {counter} > 4:", "    break"]
        self.counters.append(counter)
        inside = self.statements(depth - 1, may_jump=self.chance(0.2))
        self.counters.pop()
        otherwise = ["else:", *indent(self.assignment())] if self.chance(0.15) else []
        return head + indent(first + inside) + otherwise

    def statements(self, depth, may_jump=False):
        lines = []
        for _ in range(self.rng.randint(1, 3)):
            nested = [lambda: self.branch(depth), lambda: self.loop(depth)] if depth > 0 else []
            lines += self.pick(self.assignment, self.assignment, self.effect, *nested, *nested[: 1 + (depth > 1)])
        if may_jump and self.chance(0.45):
            lines += self.pick(*[["break"], ["continue"]] * (2 if self.counters else 0), self.leave)
        return lines

    def start(self):
        return [f"k0, k1, k2 = i, u, {self.small()}", "x0, x1, y0, c0 = 0.5, i / 4, np.float32(1.5), i % 3 == 0"]


class IndependentBody(Body):
    """An iteration stores only to its own elements, so the iterations can run in any order."""

    PARAMETERS = "n, u, a0, a1, a2, order, grid, out0, out1, rows, counts, flags"

    def __init__(self, rng, may_fail):
        super().__init__(rng, may_fail)
        self.dtypes = {name: rng.choice(DTYPES) for name in ("a0", "a1", "a2", "grid", "out0", "out1", "rows")}
        own = ("i", "i", "i", "n - 1 - i", "i - n", "-1 - i", "int(order[i])")
        self.own = {"out0": rng.choice(own), "out1": rng.choice(own)}
        self.is_aliased = self.chance(0.3)
        if self.is_aliased:
            self.own["out1"], self.dtypes["out1"] = "i", self.dtypes["rows"]

    def index(self):
        if self.may_fail and self.chance(0.2):
            return self.pick("i + 1", "i + u", "i - n - 1", "2 * i", "u * 9", "k0", *self.counters)
        nearby = [f"(i + {counter}) % n" for counter in self.counters]
        return self.pick(
            "i", "i", "i - 1", "n - 1 - i", "-i", "i // 2", "0", "-1", "u % n", "order[i]", "k1 % n - n", *nearby
        )

    def column(self):
        return self.pick("0", "-2", *[f"{name} % {COLUMNS}" for name in ("i", "u", "k0", *self.counters)])

    def own_element(self):
        name = self.pick("out0", "out1", "rows")
        return f"rows[i, {self.column()}]" if name == "rows" else f"{name}[{self.own[name]}]", self.dtypes[name]

    def load(self):
        if self.chance(0.2):
            return self.own_element()
        name = self.pick("a0", "a1", "a2", "grid")
        return f"{name}[{self.index()}{', ' + self.column() if name == 'grid' else ''}]", self.dtypes[name]

    def effect(self):
        """Capitals stand for what each form of the loop spells in its own way."""
        element, dtype = self.own_element()
        store = [f"{element} = {self.value_of(dtype)}"]
        offset = self.pick("i + 1", "i - 2", "i + u", "2 * i", "n - i", "k0")
        guarded = [f"if 0 <= {offset} < n:", f"    x1 += np.float64(a0[{offset}])"]
        return self.pick(
            store,
            store,
            store,
            guarded,
            [f"flags[{self.pick('0', '1', 'u & 3', 'k0 & 3')}] = 1"],
            [f"COUNT {self.pick(0, 1)}, {self.integer(1)})"],
            [f"k2 = HELPER({self.PARAMETERS}, i, k0, k1)"],
        )

    def leave(self):
        return [] if self.counters else ["LEAVE"]

    def work(self):
        return self.statements(3) + self.statements(2)

    def finish(self):
        return [f"rows[i, 1] = {self.value_of(self.dtypes['rows'])}", "COUNT 0, k0 + 3 * k1 + 5 * k2 + int(c0))"]

    def arguments(self, n):
        """Lines that make each argument."""
        lines = [f"n, u = {n}, int(noise(1, {self.rng.randrange(99)}, -1, 7)[0])"]
        for name, dtype in self.dtypes.items():
            if name in ("grid", "rows"):
                view = self.pick(f".reshape(n, {COLUMNS})", f".reshape({COLUMNS}, n).T")
                lines.append(f"{name} = {filled(self.rng, dtype, f'n * {COLUMNS}')}{view}")
            else:
                count, view = self.pick(("n", ""), ("n", ""), ("n + 3", "[3:]"), ("2 * n", "[::2]"), ("n", "[::-1]"))
                lines.append(f"{name} = {filled(self.rng, dtype, count)}{view}")
        if self.is_aliased:
            lines.append(f"out1 = rows[:, {self.pick(0, 3)}]")
        return [*lines, "order = np.arange(n) * 211 % n", "counts, flags = np.zeros(2, np.int64), np.zeros(4, np.int8)"]


class PairBody(IndependentBody):
    """Inner loops over the other iterations, which accumulate into a few elements as an N-body code does."""

    def column(self):
        return self.pick("0", "0", "1", "3", self.pick("0", "-2", "u % 5"))

    def bounds(self):
        if self.counters:
            return super().bounds()
        return self.pick("i + 1, n", "i + 1, n", "i, n", "i - 2, n - 3", "i + 3, 20", "n", "i", "u")

    def index(self):
        return self.pick("i", super().index, *self.counters[:1] * self.may_fail, *[f"{j} % n" for j in self.counters])

    def effect(self):
        element, dtype = self.own_element()
        if "float" in dtype:
            update = f"{element} += np.{dtype}({self.real('float', 1)})"
        elif dtype == "bool_":
            update = f"{element} ^= {self.condition()}"
        else:
            update = f"{element} = (int(np.int64({element})) + {self.integer(1)}) % 101"
        return self.pick([update], [f"if {self.condition()}:", f"    {update}"])

    def assignment(self):
        return self.pick(super().assignment, self.effect, self.effect)

    def work(self):
        return self.loop(2) + self.statements(0) + self.loop(1)


class HelperBody(IndependentBody):
    """A function that an independent body calls, and that returns from any depth."""

    def __init__(self, caller):
        super().__init__(caller.rng, caller.may_fail)
        self.dtypes, self.own = caller.dtypes, caller.own

    def effect(self):
        element, dtype = self.own_element()
        return [f"{element} = {self.value_of(dtype)}"]

    def leave(self):
        return [f"return {self.integer(1)} % 101"]


def spell(lines, name, leave, count):
    for line in lines:
        head, _, rest = line.partition("COUNT ")
        yield (
            (head + count(*rest[:-1].split(", ", 1)) if rest else line)
            .replace("LEAVE", leave)
            .replace("HELPER", f"{name}_helper")
        )


def parallel_case(rng, name, kind=IndependentBody):
    """One body as a serial loop, a prange loop and a CUDA kernel."""
    body = kind(rng, may_fail=rng.random() < 0.25)
    helper = HelperBody(body)
    parameters = body.PARAMETERS
    statements = body.start() + body.work() + body.finish()
    helper_statements = [*helper.start()[1:], "k2 = 1", *helper.statements(3), "return k0"]
    lines = ["@njit", f"def {name}_helper({parameters}, i, k0, k1):", *indent(helper_statements)]
    for form, decorator, loop in (("serial", "@njit", "range"), ("prange", "@njit(parallel=True)", "prange")):
        inside = spell(statements, name, "continue", lambda which, value: f"total{which} += {value}")
        lines += [decorator, f"def {name}_{form}({parameters}):", "    total0 = total1 = 0"]
        lines += indent([f"for i in {loop}(n):", *indent(inside), "counts[0], counts[1] = total0, total1"])
    inside = spell(statements, name, "return", lambda which, value: f"cuda.atomic.add(counts, {which}, {value})")
    lines += ["@cuda.jit", f"def {name}_kernel({parameters}):"]
    lines += indent(["i = cuda.grid(1)", "if i >= n:", "    return", *inside])
    n, threads = rng.choice([1, 7, 16, 33, 48, 61, 64, 75]), rng.choice([8, 20, 32, 64])
    calls = [f"{name}_{form}({parameters})" for form in ("serial", "prange", f"kernel[n // {threads} + 1, {threads}]")]
    dispatch = ["if form == 0:", f"    {calls[0]}", "elif form == 1:", f"    {calls[1]}", "else:", f"    {calls[2]}"]
    shown = [f"show('{name} {out}', {out})" for out in ("out0", "out1", "counts", "flags")]
    shown += [f"for column in range({COLUMNS}):", f"    show('{name} rows', rows[:, column])"]
    # Only the serial loop fixes which failure is reported, and what has been stored by then.
    run = ["try:", *indent([*dispatch, "cuda.synchronize()"]), "except (IndexError, ZeroDivisionError):"]
    run += indent([f"print('{name} failed')", "if form:", "    return"])
    lines += [f"def {name}(form):", *indent(body.arguments(n) + run + shown)]
    return [*lines, "for form in range(3):", f"    {name}(form)"]


class DependentBody(Body):
    """Loads and stores at nearby places of views that may overlap, so the order of iterations matters."""

    def __init__(self, rng, may_fail, dtype):
        super().__init__(rng, may_fail)
        self.dtype = dtype
        self.slope = self.pick("i", "i", "i", "i", "2 * i", "n - i", "-i")

    def element(self):
        start = self.slope if self.chance(0.85) else self.pick("i", "n - i", "3", "u", "k0 % n", "u * i")
        offset = self.pick("", "", "", " + 1", " - 1", " + 2", " + 9", " + u", *[f" + {j}" for j in self.counters])
        return f"{self.pick('a', 'b', 'c')}[{start}{offset}]"

    def load(self):
        return self.element(), self.dtype

    def effect(self):
        return [f"{self.element()} = {self.value_of(self.dtype)}"]

    def copy(self):
        value = f"{self.loaded('int')} + {self.loaded('int')} + i"
        return [f"{self.element()} = ({value}) % {2 if self.dtype == 'bool_' else 101}"]

    def leave(self):
        return self.pick(["continue"], ["continue"], ["continue"], ["break"], ["raise ValueError('stop')"])


def serial_case(rng, name):
    """A loop over views of two buffers, which shows all that it stored before any error."""
    dtype, n = rng.choice(DTYPES), rng.choice([9, 24, 41, 70])
    body = DependentBody(rng, rng.random() < 0.2, dtype)
    statements = body.start() + (body.statements(2) if body.chance(0.4) else [])
    for _ in range(rng.randint(1, 2)):
        statements += body.copy() if body.chance(0.7) else [f"if {body.condition()}:", *indent(body.copy())]
    bounds = body.pick("n", "n", "1, n - 1", "u, n", "-5, n", "len(a)", "len(b) - 1", "n, 0, -1")
    lines = ["@njit", f"def {name}_loop(n, u, a, b, c):"]
    lines += indent([f"for i in range({bounds}):", *indent(statements)])
    calls = []
    for _ in range(5):
        views = [
            f"{body.pick('p', 'p', 'q', 'r')}[{rng.choice([0, 0, 1, 2, 7, n])}:{body.pick('', '', -n)}]" for _ in "abc"
        ]
        calls.append(f"{name}_run({rng.randint(-2, 6)}, {', '.join(views)})")
    run = ["try:", f"    {name}_loop({n}, u, a{body.pick('', '', '', '[::-1]')}, b, c)"]
    for error in ("IndexError", "ZeroDivisionError", "ValueError"):
        run += [f"except {error}:", f"    print('{name} {error}')"]
    lines += [f"def {name}_run(u, a, b, c):", *indent(run)]
    shown = [f"show('{name} {array}', {array})" for array in "pqr"]
    made = [f"{array} = {filled(rng, dtype, 2 * n + 20)}" for array in "pqr"]
    return [*lines, f"def {name}():", *indent(made + calls + shown), f"{name}()"]


class TotalsBody(Body):
    """Updates of running totals, most of which are reductions and some of which only look like them."""

    def __init__(self, rng):
        super().__init__(rng, rng.random() < 0.2)
        self.updates = {
            name: rng.choice(["{} + {}", "{} + {}", "{} - {}", "{} ^ {}", "{} | {}", "min({}, {})", "max({}, {})"])
            for name in ("t0", "t1")
        }

    def load(self):
        return f"a[{self.pick('i', 'i', 'n - 1 - i', 'i + u', 'k0 % n')}]", "int32"

    def effect(self):
        name, other = self.rng.sample(["t0", "t1"], 2)
        update = f"{name} = {self.updates[name].format(name, self.integer(1))}"
        if self.chance(0.8):
            return [update]
        return self.pick(
            [f"{name} = {self.updates[name].format(name, other)}"],
            [f"{name} = {self.updates[name].format(other, 'i')}"],
            [f"{name} = i - {name}"],
            [f"{name} = k1"],
            [f"{name}, {other} = {other}, {name}"],
            [f"b[i] = {name}"],
            [f"if {name} > 9:", f"    {update}"],
        )

    def assignment(self):
        return self.pick(super().assignment, self.effect)

    def leave(self):
        return ["continue"]


def totals_case(rng, name):
    """A serial loop that carries two integers."""
    body = TotalsBody(rng)
    statements = body.start() + body.statements(rng.randrange(3)) + body.effect() + body.effect()
    loop = [f"for i in range({body.pick('n', 'u, n', '1, n - 1')}):", *indent(statements)]
    lines = ["@njit", f"def {name}(n, u, a, b):", *indent(["t0, t1 = u, 3", *loop, "return t0, t1"])]
    run = [f"a, b = {filled(rng, 'int32', 24)}, np.zeros(24, np.int64)", "try:"]
    run += [f"    print('{name}', {name}(n, u, a, b))", "except (IndexError, ZeroDivisionError):"]
    run += [f"    print('{name} failed')", f"show('{name}', b)"]
    return [*lines, "for n, u in ((5, 1), (16, 0), (19, 2), (24, -1), (24, 3)):", *indent(run)]


def nest_case(rng, name):
    """Two or three loops over matrices that may overlap, with edges that wrap round, are guarded, or fail."""
    size, is_flat = rng.choice([10, 19]), rng.random() < 0.6

    def at(array, row, column):
        return f"{array}[({row}) * {size} + {column}]" if is_flat else f"{array}[{row}, {column}]"

    def subscript(counter, other):
        moved = [f"{counter} - 1", f"{counter} + 1", f"{counter} + u", f"-{counter}", f"{counter} - {other}", "u"]
        return rng.choice([*[counter] * 9, *moved, other])

    def element(*counters):
        row, column = rng.choice([*counters[:-1], "1"]), rng.choice([*counters, *counters[-1:] * 3])
        return at(rng.choice("abbccc"), subscript(row, "i"), subscript(column, rng.choice(counters)))

    def guarded(line, *counters):
        guard = rng.choice(
            ["u > 1", "u < 0", f"{counters[-1]} > 0", f"{counters[-1]} != i", f"{element(*counters)} > 0"]
        )
        return [f"if {guard}:", f"    {line}"] if rng.random() < 0.35 else [line]

    def loop(counter, outer):
        bounds = [
            "n",
            "n",
            "n",
            "1, n - 1",
            "-1, 2",
            "n - 1, -1, -1",
            "0, n, 3",
            outer,
            f"{outer} + 1, n",
            f"n - {outer}",
            "u",
        ]
        return f"for {counter} in range({rng.choice(bounds)}):"

    def gathered(counter, *outer):
        term = f"total += {element(*outer, counter)} - {element(*outer, counter)}"
        store = at("a", rng.choice([*outer[:-1], "u"]), subscript(outer[-1], "0"))
        inside = [loop(counter, outer[-1]), *indent(guarded(term, *outer, counter))]
        return [f"total = {element(*outer)}", *inside, f"{store} = total % 101"]

    stencil = guarded(
        f"{at('a', 'i', subscript('j', 'i'))} = ({element('i', 'j')} + {element('i', 'j')} + j) % 101", "i", "j"
    )
    inner = [loop("j", "i"), *indent(rng.choice([stencil, stencil, gathered("k", "i", "j")]))]
    lines = ["@njit", f"def {name}_nest(n, u, a, b, c):", f"    for i in range({rng.choice(['n', '1, n - 1'])}):"]
    lines += indent(indent(rng.choice([inner, gathered("j", "i")])))
    run = [f"p, q = noise(1200, {rng.randrange(99)}, -9, 9), noise(800, 1, -9, 9)"]
    for view, buffer in zip("abc", ["p", rng.choice("pq"), "p"], strict=True):
        start, side = f"gap * {rng.randrange(3)}", size + rng.choice([0, 1, 1])
        run.append(f"{view} = {buffer}[{start if buffer == 'p' else 0}:][:{side * side}]")
        run += [] if is_flat else [f"{view} = {view}.reshape({side}, {side})"]
    run += ["try:", f"    {name}_nest({size}, u, a, b{rng.choice(['', '', '.T'])}, c)", "except IndexError:"]
    run += [f"    print('{name} failed')", f"print('{name}', (p * np.arange(1200)).sum(), (q * np.arange(800)).sum())"]
    calls = [f"for gap in (0, 1, {size}, 400):", "    for u in range(-1, 3):", f"        {name}(gap, u)"]
    return [*lines, f"def {name}(gap, u):", *indent(run), *calls]


def array_case(rng, name):
    """Array expressions and assignments between views of one buffer."""
    rows, columns = rng.choice([(1, 3), (3, 3), (4, 4), (5, 19), (9, 9)])

    def span(length, size):
        step = rng.choice([1, 1, -1, 2])
        start = rng.randrange(size - length * abs(step) + 1)
        return f"{start}:{start + length * abs(step)}:{abs(step)}", "::-1" if step < 0 else ":"

    def view(height=rows, width=columns):
        size = 2 * columns + 1
        if rng.random() < 0.2:
            start = rng.randrange(4)
            return f"{rng.choice('ab')}.reshape(-1)[{start}:{start + height * width}].reshape({height}, {width})"
        (down, flip_down), (across, flip_across) = span(height, size), span(width, size)
        return f"{rng.choice(['a', 'a', 'b', 'a.T'])}[{down}, {across}][{flip_down}, {flip_across}]"

    def expression(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice([view(), view(), "t", "target", f"bump({view()})"])
        other = rng.choice([expression(depth - 1)] * 3 + [view(height=1), view(width=1), "3", f"{view()}.sum() % 7"])
        return f"({expression(depth - 1)} {rng.choice('+-^')} {other})"

    def statement():
        return rng.choice(
            [
                f"target = {view()}",
                f"target[:] = {expression(2)}",
                f"target[:] = {expression(0)}",
                f"target += {expression(1)}",
                f"t = {expression(2)}",
                f"t = {expression(2)}",
                f"t = {expression(1)} % 9; t = t * t",
                f"total += {expression(2)}.{rng.choice(['sum', 'max', 'min'])}()",
            ]
        )

    statements = [f"t, target, total = {view()} + 1, {view()}, 0", *[statement() for _ in range(6)]]
    size = 2 * columns + 1
    lines = [rng.choice(["@njit", "@njit(parallel=True)", ""]), f"def {name}_mix(a, b):"]
    lines += indent([*statements, "return total + t.sum()"])
    run = [f"{array} = noise({size * size}, {rng.randrange(99)}, -9, 9).reshape({size}, {size})" for array in "ab"]
    run += [f"print('{name}', {name}_mix(a, a if shared else b))"]
    run += [f"show('{name} {array}', {array}.reshape(-1))" for array in "ab"]
    return [*lines, f"def {name}(shared):", *indent(run), "for shared in range(2):", f"    {name}(shared)"]


def ownership_case(rng, name):
    """Arrays, lists and strings that are made, shared and dropped along every kind of path."""
    counters = iter(range(1000))

    def array():
        x, y = rng.choice("abc"), rng.choice("abc")
        return rng.choice(
            [
                x,
                f"{x}[:]",
                f"{x}.copy()",
                "np.full(3, k)",
                f"({x} if k % 2 else {y})",
                f"either({x}, {y}, k)",
                "kept[-1]",
            ]
        )

    def simple():
        return rng.choice(
            [
                f"{rng.choice('abc')} = {array()}",
                f"{rng.choice('abc')} = {array()}",
                "a, b, c = b, c, a",
                f"k = (k * 5 + int({array()}[k % {rng.choice([3, 3, 4])}])) % 97",
                f"{rng.choice('abc')}[k % 3] = k",
                f"kept.append({array()})",
                f"kept = [{array()}]",
                "text = text + str(k) if len(text) < 20 else str(k)",
            ]
        )

    def block(depth, in_loop):
        lines = []
        for _ in range(rng.randint(1, 3)):
            kind = rng.choice(["simple", "simple", "if", "for", "while", "try"]) if depth else "simple"
            if kind == "simple":
                lines.append(simple())
            elif kind == "if":
                jump = rng.choice([f"return {array()}", "raise IndexError(text)", *["break", "continue"] * in_loop])
                lines += [f"if k % {rng.randint(2, 5)} == 0:", *indent([*block(depth - 1, in_loop), jump])]
            elif kind == "try":
                lines += ["try:", *indent(block(depth - 1, in_loop)), "except IndexError:"]
                lines += indent(block(depth - 1, in_loop))
            else:
                j = f"j{next(counters)}"
                head = (
                    [f"for {j} in range(k % 4):"] if kind == "for" else [f"{j} = 0", f"while {j} < 3:", f"    {j} += 1"]
                )
                lines += head + indent(["k += 1", *block(depth - 1, True)])
        return lines

    start = ["b, c = np.full(3, 1), np.full(3, k)", "kept, text = [b], str(k)"]
    end = [f"print('{name}', k, text, len(kept), a[0], b[1], c[2], kept[0][0])", f"return {array()}"]
    run = ["try:", f"    show('{name}', {name}(np.arange(3), k))", "except IndexError:", f"    print('{name} failed')"]
    statements = start + block(3, False) + block(3, False) + end
    return [f"def {name}(a, k):", *indent(statements), "for k in range(12):", *indent(run)]


EXTREMES = [
    0,
    1,
    -1,
    2,
    5,
    -7,
    2**31,
    2**48,
    2**61,
    -(2**61),
    2**62,
    -(2**62),
    2**62 + 1,
    2**63 - 1,
    2**63 - 9,
    -(2**63),
]


def extremes_case(rng, name):
    """Indices, loop bounds and comparisons whose arithmetic wraps, as that of NumPy's scalars does."""

    def number(names, depth=2):
        if depth == 0 or rng.random() < 0.3:
            constant = rng.choice(EXTREMES[: rng.choice([6, 6, -1])])
            return f"np.int64({rng.choice([*names, *names[-2:], 'len(a)', constant])})"
        x, y = number(names, depth - 1), number(names, depth - 1)
        linear = [f"({x} + {y})", f"({x} - {y})", f"({x} * {rng.choice([2, 4, -1, -4, 1024])})", f"({x} << 2)"]
        others = [f"min({x}, {y})", f"max({x}, {y})", f"({x} * {y})", f"({x} & {y})", f"({x} >> 1)", f"abs({x})"]
        others += [f"({x} {rng.choice(['//', '%'])} {rng.choice([f'({y} | 1)', 4, 7])})", f"np.int64(np.int32({x}))"]
        return rng.choice(linear * 3 + others)

    def test(names):
        return f"{number(names, 1)} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {number(names, 1)}"

    def block(names, depth):
        lines = []
        for _ in range(rng.randint(1, 2)):
            kind = rng.choice(["store", "store", "test", "guard", "if", "for", "for"][: 7 if depth else 4])
            if kind == "store":
                lines.append(f"a[{number(names, rng.randint(0, 2))}] += {number(names)} % 9 + 1")
            elif kind == "test":
                lines.append(f"b[{rng.randrange(3)}] += {number(names)} % 1000 + ({test(names)})")
            elif kind == "guard":
                index = number(names)
                guard = rng.choice([f"0 <= {index} < len(a)", f"{index} < len(a)", f"{index} >= 0"])
                lines += [f"if {guard}:", f"    a[{index}] += 1"]
            elif kind == "if":
                lines += [f"if {test(names)}:", *indent(block(names, depth - 1))]
            else:
                counter, start, step = f"j{depth}", number(names, 1), rng.choice([1, 1, 1, 3, -1, -2])
                lines.append(f"for {counter} in range({start}, {start} + {step * rng.choice([2, 9, 19])}, {step}):")
                lines += indent(block([*names, counter], depth - 1))
        return lines

    pairs = [rng.choice(EXTREMES[: rng.choice([6, 99])]) for _ in range(40)]
    run = ["a, b = np.zeros(50, np.int64), np.zeros(3, np.int64)", "try:", f"    {name}(a, b, x, y)"]
    run += ["except IndexError:", f"    print('{name} failed')", f"show('{name} a', a)", f"show('{name} b', b)"]
    lines = ["@njit", f"def {name}(a, b, x, y):", *indent(block(["x", "y"], 3))]
    return [*lines, f"for x, y in np.array({pairs}).reshape(-1, 2):", *indent(run)]


SUPPORT = """\
@njit
def bump(view):
    view[0, 0] += 1
    return view


def either(x, y, k):
    if k % 7 == 0:
        raise IndexError("neither")
    return x if k % 3 else y + 1

"""

FAMILIES = {
    "parallel": parallel_case,
    "pairs": functools.partial(parallel_case, kind=PairBody),
    "serial": serial_case,
    "totals": totals_case,
    "nests": nest_case,
    "arrays": array_case,
    "ownership": ownership_case,
    "extremes": extremes_case,
}


def random_program(family, seeds):
    """A program with one case for each seed. Each line that it prints starts with the name of its case."""
    cases = [FAMILIES[family](random.Random(f"{family} {seed}"), f"case{seed}") for seed in seeds]
    return "\n".join([PRELUDE, SUPPORT, *["\n".join(lines) + "\n" for lines in cases]])


if __name__ == "__main__":
    print(random_program(sys.argv[1], [int(seed) for seed in sys.argv[2:]]))
