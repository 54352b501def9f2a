"""Seeded property tests, with NumPy as the oracle. test_numpy_cases.py is a short example.

    CASES = [
        Case("np.sum(a, axis=axis)", a=Array(NUMBERS, ranks=(2, 3), values=WHOLE), axis=Choice(0, -1, (0, 1))),
        Case("a @ b", a=Array(FLOATS, shape="n k", values=FINITE), b=Array("a", shape="k m", values=FINITE), ulps=64),
        Case("a[i] += 1; a.max()", a=Array(REALS), i=Scalar(int, values=(-2, "len(a)"))),
    ]

    def test_sums(akc, device):
        check_cases(akc, device, CASES)

A case is statements, of which the last may be an expression, and its operands. Its result and the whole of each
operand's memory must be as NumPy leaves them, in type, shape and values, or else it must raise the same class. A result
is an array, a number, a string, a dtype, None, or a tuple or list of them.

A *variant* of a case fixes what is compiled: the dtypes, the ranks, the choices, and which arrays are known to be
contiguous. It costs about 20 ms. A *draw* fixes the rest, and is nearly free: shapes (empty and length-one
axes too), strides (transposed, reversed, stepped), overlap between operands, and values. A variant for which NumPy
raises TypeError or AxisError is passed over, since akc reports those at compile time.

AKC_SEED moves to other variants and draws. AKC_DRAWS=20 makes twenty times as many. AKC_CASE=text keeps only the
cases whose code holds the text.
"""

import ast
import contextlib
import io
import itertools
import math
import os
import random
import re
import tempfile
import textwrap
import warnings
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path

import numpy as np
import pytest

BOOL = ("bool",)
SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
FLOATS = ("float32", "float64")
COMPLEX = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEX
REALS = INTEGERS + FLOATS
NUMBERS = INTEGERS + INEXACT
ALL = BOOL + NUMBERS

# What an operand's `values` may be, besides these:
#   (low, high)                      uniform, with both ends; an end may be an expression in the earlier operands
#   function(rng, dtype, shape)      gives the array, from a np.random.Generator
ANY = "any"  # in half of the draws, with NaN, infinities, signed zeros, subnormals and the limits of integers
FINITE = "finite"  # between -10 and 10
WHOLE = "whole"  # small whole numbers, so that there are ties, and sums are exact in any order

EXTENTS = (0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 9, 19, 37, 70)
VARIANTS_PER_PROGRAM = 60
PYTHON_TYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


@dataclass(frozen=True)
class Array:
    """`dtypes` and `ranks` are one value, several to draw from, or the name of an earlier operand to agree with.

    `shape` fixes the rank, and names the axes, as in "n 3 m". A name has one length throughout a draw. Arrays without
    a shape take the last axes of a common one, and with `broadcast` some of those may have length one instead.
    """

    dtypes: object = ALL
    ranks: object = (1, 2, 3)
    _: KW_ONLY
    shape: str | None = None
    values: object = ANY
    broadcast: bool = False
    contiguous: bool = False  # always in C order
    overlap: bool = True  # it may share memory with an array that has the same dtype and `values`


@dataclass(frozen=True)
class Scalar:
    """A number that is known only at run time. `dtypes` may also hold Python's bool, int, float and complex."""

    dtypes: object = ALL
    values: object = ANY


class Choice:
    """One of these constants, written into the code with repr()."""

    def __init__(self, *options):
        self.options = options


class Case:
    """Floats must have NumPy's bits (any NaN will do), unless there is a tolerance:

    ulps         a share of the result's largest finite magnitude, in units of its type's epsilon; for sums
    each_ulps    the same, of each element's own magnitude; for functions of elements
    rtol, atol   as in np.isclose
    zero_signs   False lets 0.0 pass for -0.0

    where        an expression in the operands, which a draw must satisfy
    extents      the lengths that an axis may have, and `largest` the most elements in an array
    same_bits    False lets the devices differ from one another within the tolerance
    """

    def __init__(
        self,
        code,
        /,
        *,
        ulps=0,
        each_ulps=0,
        rtol=0.0,
        atol=0.0,
        zero_signs=True,
        where="True",
        variants=2,
        draws=10,
        extents=EXTENTS,
        largest=400,
        same_bits=True,
        **operands,
    ):
        self.code, self.operands, self.where = textwrap.dedent(code).strip(), operands, where
        self.ulps, self.each_ulps, self.rtol, self.atol, self.zero_signs = ulps, each_ulps, rtol, atol, zero_signs
        self.variants, self.draws, self.extents, self.largest = variants, draws, extents, largest
        self.is_exact = not (ulps or each_ulps or rtol or atol)
        self.same_bits = same_bits


# ---- Drawing values


def special_values(dtype):
    if dtype.kind == "f":
        info = np.finfo(dtype)
        return [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 0.5, 2.5, info.max, info.min, info.smallest_subnormal]
    info = np.iinfo(dtype)
    return [info.min, info.min + 1, info.max, info.max - 1, info.max // 2 + 1, 0, 1]


def draw_values(rng, dtype, count, values):
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        parts = draw_values(rng, np.finfo(dtype).dtype, 2 * count, values)
        return parts.view(dtype)
    if dtype.kind == "b":
        return rng.random(count) < rng.choice((0.03, 0.5, 0.5, 0.97))
    low, high = {ANY: (-10, 10), FINITE: (-10, 10), WHOLE: (-4, 4)}.get(values, values)
    if dtype.kind != "f":
        low, high = max(math.ceil(low), np.iinfo(dtype).min), min(math.floor(high), np.iinfo(dtype).max)
        drawn = rng.integers(low, max(low, high), count, dtype, endpoint=True)
    elif values == WHOLE:
        drawn = rng.integers(low, high, count, endpoint=True).astype(dtype)
    else:
        drawn = rng.uniform(low, high, count).astype(dtype)
    if values == ANY and rng.random() < 0.5:
        specials = rng.choice(np.array(special_values(dtype), dtype), count)
        drawn = np.where(rng.random(count) < rng.choice((0.05, 0.4)), specials, drawn)
    return drawn


# ---- Variants and draws


@dataclass
class Operand:
    """What a variant fixes about an array or a scalar."""

    name: str
    spec: object
    dtype: str
    rank: int = 0
    is_strided: bool = False
    is_python: bool = False
    partner: str | None = None  # the array whose memory it may share

    def __str__(self):
        if isinstance(self.spec, Scalar):
            return f"{self.name}: {'Python ' * self.is_python}{self.dtype}"
        return f"{self.name}: {self.rank}-D {self.dtype}, {'strided' if self.is_strided else 'contiguous'}"


@dataclass
class Layout:
    """A C-ordered block at an offset in memory, each of whose axes is cut and stepped, and which is then turned."""

    offset: int
    block: tuple
    skips: tuple
    steps: tuple
    turn: int  # 1 reverses the axes, and 2 swaps the last two

    @property
    def end(self):
        return self.offset + math.prod(self.block)

    def numbers(self):
        return [
            self.offset,
            self.end,
            self.turn,
            *itertools.chain(*zip(self.block, self.skips, self.steps, strict=True)),
        ]

    def view(self, memory):
        part = memory[self.offset : self.end].reshape(self.block)
        part = part[*(slice(skip, None) for skip in self.skips), ...]
        return turned(part[*(slice(None, None, step) for step in self.steps), ...], self.turn)


def turned(a, turn):
    return a.T if turn == 1 else a.swapaxes(-1, -2) if turn == 2 else a


def draw_layout(rng, shape, is_strided):
    turn = rng.choice((0, 0, 1, 2)) if is_strided and len(shape) > 1 else 0
    shape = turned(np.empty(shape, bool), turn).shape
    is_plain = not is_strided or rng.random() < 0.3
    steps = tuple(1 if is_plain else rng.choice((1, 1, -1, 2, -2)) for _ in shape)
    skips = tuple(0 if is_plain else rng.choice((0, 0, 1)) for _ in shape)
    block = tuple(skip + length * abs(step) for length, skip, step in zip(shape, skips, steps, strict=True))
    return Layout(rng.choice((0, 0, 1, 3)), block, skips, steps, turn)


@dataclass
class Draw:
    memory: dict = field(default_factory=dict)
    owners: dict = field(default_factory=dict)  # whose memory each operand is in
    layouts: dict = field(default_factory=dict)

    def values(self, variant):
        """Fresh copies of the operands."""
        memory = {name: values.copy() for name, values in self.memory.items()}
        values = dict(variant.choices)
        for operand in variant.operands[: len(self.layouts)]:
            value = self.layouts[operand.name].view(memory[self.owners[operand.name]])
            is_scalar = isinstance(operand.spec, Scalar)
            values[operand.name] = value.item() if operand.is_python else value[()] if is_scalar else value
        return values


@dataclass
class Variant:
    case: Case
    operands: list
    choices: dict
    draws: list = field(default_factory=list)

    def __str__(self):
        facts = [*map(str, self.operands), *(f"{name} = {value!r}" for name, value in self.choices.items())]
        return f"{self.case.code}\n    with {'; '.join(facts)}"

    def definition(self, name):
        """The case as a function of its operands."""
        body = ast.parse(self.case.code).body
        if isinstance(body[-1], ast.Expr):
            body[-1] = ast.Return(body[-1].value)
        lines = [*(f"{name} = {value!r}" for name, value in self.choices.items()), *map(ast.unparse, body)]
        parameters = ", ".join(operand.name for operand in self.operands)
        return f"def {name}({parameters}):\n" + textwrap.indent("\n".join(lines), "    ")


class Dealer:
    """Deals each option once before it deals any again, so that few variants cover much."""

    def __init__(self, rng):
        self.rng, self.decks = rng, {}

    def deal(self, key, options):
        if not self.decks.get(key):
            self.decks[key] = self.rng.sample(options, len(options))
        return self.decks[key].pop()


def as_options(options):
    return tuple(options) if isinstance(options, tuple | list | range) else (options,)


def draw_operand(dealer, name, spec, earlier):
    def settle(attribute, options):
        if isinstance(options, str) and options in earlier:
            return getattr(earlier[options], attribute)
        return dealer.deal((name, attribute), as_options(options))

    dtype = settle("dtype", spec.dtypes)
    if isinstance(spec, Scalar):
        return Operand(name, spec, np.dtype(PYTHON_TYPES.get(dtype, dtype)).name, is_python=dtype in PYTHON_TYPES)
    rank = settle("rank", spec.ranks) if spec.shape is None else len(spec.shape.split())
    is_strided = rank > 0 and not spec.contiguous and dealer.deal((name, "layout"), (False, True))
    operand = Operand(name, spec, np.dtype(dtype).name, rank, is_strided)
    for other in earlier.values():
        is_alike = isinstance(other.spec, Array) and (other.dtype, other.spec.values) == (operand.dtype, spec.values)
        if is_alike and spec.overlap and other.spec.overlap and not callable(spec.values):
            operand.partner = other.name
    return operand


def draw_variant(dealer, case):
    operands, choices = {}, {}
    for name, spec in case.operands.items():
        if isinstance(spec, Choice):
            choices[name] = dealer.deal(name, spec.options)
        else:
            operands[name] = draw_operand(dealer, name, spec, operands)
    return Variant(case, list(operands.values()), choices)


def draw_shapes(rng, variant):
    lengths, shapes = {}, []
    for operand in variant.operands:
        names = getattr(operand.spec, "shape", None)
        shape = []
        for name in range(-operand.rank, 0) if names is None else names.split():
            length = int(name) if str(name).isdigit() else lengths.setdefault(name, rng.choice(variant.case.extents))
            shape.append(1 if operand.spec.broadcast and rng.random() < 0.3 else length)
        shapes.append(tuple(shape))
    return shapes


def add_operand(rng, numbers, variant, draw, operand, shape):
    name, values = operand.name, operand.spec.values
    if isinstance(values, tuple):
        scope = {"np": np, **draw.values(variant)}
        values = tuple(eval(end, scope) if isinstance(end, str) else end for end in values)
    owner = draw.owners[operand.partner] if operand.partner and rng.random() < 0.3 else name
    layout = draw_layout(rng, shape, operand.is_strided)
    known = draw.memory.get(owner, np.empty(0, operand.dtype))
    count = max(0, layout.end + 1 - len(known))
    more = draw_values(numbers, operand.dtype, count, WHOLE if callable(values) else values)
    draw.memory[owner], draw.owners[name], draw.layouts[name] = np.concatenate([known, more]), owner, layout
    if callable(values):
        layout.view(draw.memory[owner])[...] = values(numbers, np.dtype(operand.dtype), shape)


def make_draw(rng, numbers, variant):
    """None if the case's constraints cannot be met."""
    for _ in range(300):
        shapes, draw = draw_shapes(rng, variant), Draw()
        if any(math.prod(shape) > variant.case.largest for shape in shapes):
            continue
        for operand, shape in zip(variant.operands, shapes, strict=True):
            add_operand(rng, numbers, variant, draw, operand, shape)
        if eval(variant.case.where, {"np": np, **draw.values(variant)}):
            return draw
    return None


def is_well_typed(variant, scope):
    exec(variant.definition("case"), scope)
    for draw in variant.draws:
        values = draw.values(variant)
        try:
            scope["case"](*(values[operand.name] for operand in variant.operands))
        except (TypeError, np.exceptions.AxisError):
            return False
        except (NameError, AttributeError) as error:
            if "in-place modification" not in str(error):  # NumPy's refusal of `a.shape = ...`
                raise
        except Exception:
            pass
    return True


def variants_of(case, scope):
    """Each case has its own seed, so that adding one does not disturb the others."""
    rng = random.Random(f"{os.environ.get('AKC_SEED', '0')} {case.code}")
    numbers, dealer = np.random.default_rng(rng.getrandbits(64)), Dealer(rng)
    wanted, variants = case.variants * int(os.environ.get("AKC_DRAWS", "1")), {}
    for _ in range(40 + 4 * wanted):
        variant = draw_variant(dealer, case)
        if str(variant) in variants:
            continue
        draws = (make_draw(rng, numbers, variant) for _ in range(case.draws if variant.operands else 1))
        variant.draws = list(itertools.takewhile(bool, draws))
        if variant.draws and is_well_typed(variant, scope):
            variants[str(variant)] = variant
        if len(variants) == wanted:
            break
    assert variants, f"NumPy rejects every variant, or no draw meets the constraints, of: {case.code}"
    return list(variants.values())


# ---- The program. It reads its operands from files, so that nothing about a draw is known at compile time.

SHOW = """
def show_elements(elements):
    for element in elements:
        print(element.item(), end=" ")
    print()

def show(value):
    if isinstance(value, np.ndarray):
        print("array", value.dtype, value.shape, end=" | ")
        show_elements(value.flat)
    elif isinstance(value, (tuple, list)):
        print("sequence", len(value))
        for item in value:
            show(item)
    elif value is None or isinstance(value, str):
        print("text", repr(value))
    elif np.isscalar(value):
        is_numpys = isinstance(value, (np.number, np.bool_))
        print("scalar" if is_numpys else "python", type(value).__name__, "() |", value.item() if is_numpys else value)
    else:
        print("text", value)
"""


def view_function(rank, is_strided):
    """Does what Layout.view does, given Layout.numbers."""
    axes = range(3, 3 + 3 * rank, 3)
    lines = [f"part = memory[row[at] : row[at + 1]].reshape(({''.join(f'row[at + {k}], ' for k in axes)}))"]
    if is_strided:
        lines.append(f"part = part[{', '.join(f'row[at + {k + 1}] :' for k in axes)}]")
        lines.append(f"part = part[{', '.join(f':: row[at + {k + 2}]' for k in axes)}]")
    if is_strided and rank > 1:
        lines.append("part = part.T if row[at + 2] == 1 else part.swapaxes(-1, -2) if row[at + 2] == 2 else part")
    header = f"def {'strided' if is_strided else 'contiguous'}{rank}(memory, row, at):"
    return "\n    ".join([header, *lines, "return part"])


def operand_lines(operand, at):
    name, pool = operand.name, f"pool_{operand.dtype}"
    if isinstance(operand.spec, Scalar):
        return [f"operand_{name} = {pool}[row[{at}] + row[{at + 3}]]{'.item()' * operand.is_python}"]
    shared = f"memory_{operand.partner} if row[{at + 2}] else " if operand.partner else ""
    view = f"{'strided' if operand.is_strided else 'contiguous'}{operand.rank}"
    return [
        f"memory_{name} = {shared}take({pool}, row, {at})",
        f"operand_{name} = {view}(memory_{name}, row, {at + 3})",
    ]


def driver_function(number, variant):
    lines, at = [], 0
    for operand in variant.operands:
        lines += operand_lines(operand, at)
        at += 6 + 3 * operand.rank
    lines.append(f"show(case{number}({', '.join(f'operand_{operand.name}' for operand in variant.operands)}))")
    lines += [f"show(memory_{operand.name})" for operand in variant.operands if isinstance(operand.spec, Array)]
    return "\n    ".join([f"def draw{number}({driver_parameters(variant)}):", *lines])


def driver_parameters(variant):
    return ", ".join(["row", *sorted({f"pool_{operand.dtype}" for operand in variant.operands})])


def program_text(variants, prelude, inputs):
    views = {(o.rank, o.is_strided) for variant in variants for o in variant.operands if isinstance(o.spec, Array)}
    parts = [prelude, SHOW, "def take(pool, row, at):\n    return pool[row[at] : row[at + 1]].copy()"]
    parts += [view_function(*view) for view in sorted(views)]
    main = [f"def main({', '.join(inputs)}):", "    for row in plan:", "        print('draw')", "        try:"]
    for number, variant in enumerate(variants):
        parts += [variant.definition(f"case{number}"), driver_function(number, variant)]
        main += [f"            if row[-1] == {number}:", f"                draw{number}({driver_parameters(variant)})"]
    main += ["        except Exception as error:", "            print('\\nraised', type(error).__name__)"]
    main.append("    print('draw')")
    return "\n\n".join([*parts, "\n".join(main)]) + "\n"


def program_inputs(variants):
    """A row of the plan for each draw, and a pool of values for each dtype."""
    rows, pools, sizes = [], {}, {}
    for number, variant in enumerate(variants):
        for draw in variant.draws:
            row = []
            for operand in variant.operands:
                pool, memory = f"pool_{operand.dtype}", draw.memory.get(operand.name, np.empty(0, operand.dtype))
                pools.setdefault(pool, []).append(memory)
                start = sizes.get(pool, 0)
                sizes[pool] = start + len(memory)
                row += [start, sizes[pool], operand.name not in draw.memory, *draw.layouts[operand.name].numbers()]
            rows.append((row, number))
    width = max(len(row) for row, _ in rows)
    plan = np.array([[*row, *[0] * (width - len(row)), number] for row, number in rows], np.int64)
    return {"plan": plan, **{pool: np.concatenate(parts) for pool, parts in pools.items()}}


def run_numpy(text, inputs):
    scope, output = {}, io.StringIO()
    exec(text, scope)
    with contextlib.redirect_stdout(output):
        scope["main"](**inputs)
    return output.getvalue()


def run_akc(akc, device, variants, text, inputs):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "cases.py"
        program.write_text(text)
        for name, values in inputs.items():
            np.save(f"{folder}/{name}.npy", values)
        result = akc(program, "--entry=main", *(f"--arg={folder}/{name}.npy" for name in inputs), device=device)
    if result.returncode:
        culprit = re.search(r"\b(?:case|draw)(\d+)\(", result.stderr)
        pytest.fail(f"{variants[int(culprit[1])] if culprit else ''}\n{result.stderr}", pytrace=False)
    return result.stdout


# ---- Comparing


def outcomes(output):
    """The lines of each draw, or just the line that says that it raised. What follows the last is akc's own."""
    draws = [draw.splitlines() for draw in f"\n{output}".split("\ndraw\n")[1:-1]]
    return [lines[-1:] if lines[-1].startswith("raised ") else lines for lines in draws]


def are_close(case, dtype, actual, expected):
    parse = complex if dtype.kind == "c" else float
    actual, expected = (np.array([parse(word) for word in words.split()], parse) for words in (actual, expected))
    if actual.shape != expected.shape:
        return False
    info, magnitude = np.finfo(dtype), np.where(np.isfinite(abs(expected)), abs(expected), 0)
    bound = case.atol + case.rtol * magnitude + case.ulps * float(info.eps) * magnitude.max(initial=0)
    bound += case.each_ulps * np.maximum(float(info.eps) * magnitude, float(info.smallest_subnormal))
    for got, wanted in ((actual.real, expected.real), (actual.imag, expected.imag)):
        if not np.all((got == wanted) | (np.isnan(got) & np.isnan(wanted)) | (abs(got - wanted) <= bound)):
            return False
    return True


def lines_agree(case, actual, expected):
    (actual_type, _, got), (expected_type, bar, wanted) = actual.partition(" | "), expected.partition(" | ")
    if actual == expected or actual_type != expected_type or not bar or (case.is_exact and case.zero_signs):
        return actual == expected
    dtype = np.dtype(expected_type.split()[1])
    return dtype.kind in "fc" and are_close(case, dtype, got, wanted)


def report(variant, draw, other, actual, expected):
    lines = [str(variant)]
    for name, value in draw.values(variant).items():
        if isinstance(value, np.ndarray):
            place = f"offset {draw.layouts[name].offset} in the memory of {draw.owners[name]}"
            lines.append(f"{name}: shape {value.shape}, strides {value.strides}, {place}")
            value = value.tolist()
        lines.append(f"{name} = {value!r}")
    for got, wanted in itertools.zip_longest(actual, expected, fillvalue=""):
        if got != wanted:
            pairs = enumerate(zip(*(line.partition(" | ")[2].split() for line in (got, wanted)), strict=False))
            elements = ", ".join(f"[{at}] {x} for {y}" for at, (x, y) in pairs if x != y)
            lines += [f"akc:   {got}", f"{other}: {wanted}", f"elements: {elements}"]
    return "\n    ".join(textwrap.shorten(line, 700) if len(line) > 700 else line for line in lines)


def differences(variants, actual, expected, on_cpu):
    """A report on the smallest failing draw of each variant."""
    results = zip(outcomes(actual), outcomes(expected), outcomes(on_cpu), strict=True)
    for variant in variants:
        case, reports = variant.case, []
        for draw, (got, wanted, cpu) in zip(variant.draws, results, strict=False):
            if len(got) != len(wanted) or not all(map(lines_agree, itertools.repeat(case), got, wanted)):
                reports.append(report(variant, draw, "NumPy", got, wanted))
            elif case.same_bits and got != cpu:
                reports.append(report(variant, draw, "on the CPU", got, cpu))
        if reports:
            yield f"{min(reports, key=len)}\n    ({len(reports)} of {len(variant.draws)} draws differ)"


OUTPUTS = {}  # by program and device, since a test on another device compares with the same NumPy and CPU runs


def check_batch(akc, device, variants, prelude):
    inputs = program_inputs(variants)
    text = program_text(variants, prelude, inputs)
    outputs = OUTPUTS.setdefault(hash((akc, text, *(values.tobytes() for values in inputs.values()))), {})
    needs_cpu = any(v.case.same_bits and not (v.case.is_exact and v.case.zero_signs) for v in variants)
    if "numpy" not in outputs:
        outputs["numpy"] = run_numpy(text, inputs)
    for needed in {device, "cpu" if needs_cpu else device} - set(outputs):
        outputs[needed] = run_akc(akc, needed, variants, text, inputs)
    return differences(variants, outputs[device], outputs["numpy"], outputs["cpu" if needs_cpu else device])


def check_cases(akc, device, cases, prelude=""):
    """Fails the test if akc and NumPy differ on any draw. `prelude` holds imports and functions that the cases use."""
    prelude, scope, failures = "import numpy as np\n" + textwrap.dedent(prelude), {}, []
    exec(prelude, scope)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        chosen = [case for case in cases if os.environ.get("AKC_CASE", "") in case.code]
        variants = [variant for case in chosen for variant in variants_of(case, scope)]
        for batch in itertools.batched(variants, VARIANTS_PER_PROGRAM):
            failures += check_batch(akc, device, batch, prelude)
    if failures:
        pytest.fail(f"{len(failures)} of {len(variants)} variants differ\n\n" + "\n\n".join(failures), pytrace=False)
