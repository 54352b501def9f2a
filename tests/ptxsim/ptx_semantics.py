"""What single PTX instructions compute, after the PTX manual, in Python's exact integers and fractions."""

import functools
import itertools
import math
import operator
import random
import struct
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}
INTEGERS = [f"{sign}{bits}" for sign in "su" for bits in (16, 32, 64)]
ROUNDINGS = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}
RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def width(kind):
    """The kind "count" is a .u32 that is tried with small values, for shifts and bit positions."""
    return {"pred": 1, "count": 32}.get(kind) or int(kind.lstrip("bfsu"))


def limits(kind):
    bits = width(kind)
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if kind[0] == "s" else (0, (1 << bits) - 1)


def clamp(value, low, high):
    return min(max(value, low), high)


def value_of(kind, bits):
    bits %= 1 << width(kind)
    if kind == "bf16":
        return value_of("f32", bits << 16)
    if kind in FRACTION_BITS:
        return struct.unpack({16: "<e", 32: "<f", 64: "<d"}[width(kind)], bits.to_bytes(width(kind) // 8, "little"))[0]
    return bits - (1 << width(kind)) if bits > limits(kind)[1] else bits


def largest_exponent(kind):
    return (1 << width(kind) - FRACTION_BITS[kind] - 2) - 1


def rounded(kind, value, mode="rn"):
    """The float of this kind, held in a double, that an exact value rounds to."""
    if value == 0 or (isinstance(value, float) and not math.isfinite(value)):
        return float(value)
    value, top = Fraction(value), largest_exponent(kind)
    exponent = abs(value.numerator).bit_length() - value.denominator.bit_length()
    exponent -= abs(value) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, 1 - top) - FRACTION_BITS[kind])
    magnitude = abs(ROUNDINGS[mode](value / unit)) * unit
    largest = 2 ** (top + 1) - 2 ** (top - FRACTION_BITS[kind])
    if magnitude > largest:
        magnitude = math.inf if mode in ("rn", "rp" if value > 0 else "rm") else largest
    return float(magnitude) if value > 0 else -float(magnitude)


def bits_of(kind, value):
    if kind == "bf16":
        return bits_of("f32", value) >> 16
    if kind in FRACTION_BITS:
        return int.from_bytes(struct.pack({16: "<e", 32: "<f", 64: "<d"}[width(kind)], value), "little")
    return int(value) % (1 << width(kind))


def edge_values(kind):
    if kind == "count":
        return [0, 1, 5, 8, 15, 16, 24, 31, 32, 33, 63, 64, 255, 260, 2**32 - 1]
    if kind not in FRACTION_BITS:
        return [bits_of(kind, value) for value in (0, 1, 2, 7, -1, -2, -7, 128, 2**24 + 1, 2**53 + 1, *limits(kind))]
    infinity, normal = bits_of(kind, math.inf), 1 << FRACTION_BITS[kind]
    values = (0, 0.5, 1, 1.5, 2.5, 1 / 3, 255.5, 65520, 2**31, 2**63, 2**64)
    magnitudes = [bits_of(kind, rounded(kind, value)) for value in values]
    magnitudes += [1, normal - 1, normal, infinity - 1, infinity, bits_of(kind, math.nan)]
    return magnitudes + [bits | 1 << width(kind) - 1 for bits in magnitudes]


def random_value(rng, kind):
    if kind == "count" or rng.random() < 0.3:
        return rng.choice(edge_values(kind))
    if kind in FRACTION_BITS and rng.random() < 0.7:
        return bits_of(kind, rounded(kind, rng.uniform(-4, 4)))
    return rng.getrandbits(width(kind))


@functools.cache
def operand_rows(kinds):
    """Operands as bits: every edge value alone, against its negation and against itself, then a random mixture."""
    rng = random.Random(1)
    rows = [[random_value(rng, kind) for kind in kinds] for _ in range(96)]
    for bits, flip in itertools.product(edge_values(kinds[0]), (0, 1 << width(kinds[0]) - 1)[: len(kinds)]):
        rows.append([bits] + [bits ^ flip if kind == kinds[0] else random_value(rng, kind) for kind in kinds[1:]])
    if len(kinds) == 2 and kinds[0] in INTEGERS:
        rows += map(list, itertools.product(*map(edge_values, kinds)))
    return rows


@dataclass
class Case:
    mnemonic: str
    types: tuple[str, ...]  # of the result, then of the operands
    function: Callable

    @property
    def opcode(self):
        return self.mnemonic.split(".")[0]

    def expected(self, *operands):
        return bits_of(self.types[0], self.function(*map(value_of, self.types[1:], operands)))

    def agrees(self, found, expected):
        return found == expected or all(math.isnan(value_of(self.types[0], bits)) for bits in (found, expected))


def quotient(a, b):
    return math.trunc(Fraction(a, b)) if b else -1


def integer_cases(kind):
    bits, binary = width(kind), (kind,) * 3
    for name, function in {"add": operator.add, "sub": operator.sub, "min": min, "max": max, "div": quotient}.items():
        yield Case(f"{name}.{kind}", binary, function)
    yield Case(f"rem.{kind}", binary, lambda a, b: a - quotient(a, b) * b if b else -1)
    yield Case(f"sad.{kind}", (*binary, kind), lambda a, b, c: abs(a - b) + c)
    yield Case(f"shr.{kind}", (kind, kind, "count"), lambda a, n: a >> n)
    yield Case(f"selp.{kind}", (*binary, "pred"), lambda a, b, p: a if p else b)
    for half, shift in (("lo", 0), ("hi", bits)):
        yield Case(f"mul.{half}.{kind}", binary, lambda a, b, shift=shift: a * b >> shift)
        yield Case(f"mad.{half}.{kind}", (*binary, kind), lambda a, b, c, shift=shift: (a * b >> shift) + c)
    for name, relation in RELATIONS.items():
        yield Case(f"setp.{name}.{kind}", ("pred", kind, kind), relation)
    if kind[0] == "s":
        yield Case(f"abs.{kind}", (kind, kind), abs)
        yield Case(f"neg.{kind}", (kind, kind), operator.neg)
    if bits < 64:
        wide = f"{kind[0]}{2 * bits}"
        yield Case(f"mul.wide.{kind}", (wide, kind, kind), operator.mul)
        yield Case(f"mad.wide.{kind}", (wide, kind, kind, wide), lambda a, b, c: a * b + c)


def extend(value, length, signed):
    value %= 1 << length
    return value - (1 << length) if signed and length and value >> length - 1 else value


def top_bit(value):
    return (~value if value < 0 else value).bit_length() - 1


def field_cases(kind):
    bits, signed = width(kind), kind[0] == "s"
    yield Case(f"bfe.{kind}", (kind, kind, "count", "count"), lambda a, i, n: extend(a >> i % 256, n % 256, signed))
    yield Case(f"bfind.{kind}", ("u32", kind), top_bit)
    yield Case(f"bfind.shiftamt.{kind}", ("u32", kind), lambda a: bits - 1 - top_bit(a) if top_bit(a) >= 0 else -1)


def insert_field(field, into, start, length):
    mask = (1 << length % 256) - 1 << start % 256
    return into & ~mask | field << start % 256 & mask


def logic_cases(kind):
    bits = width(kind)
    for name in ("and", "or", "xor"):
        yield Case(f"{name}.{kind}", (kind,) * 3, getattr(operator, f"__{name}__"))
    yield Case(f"not.{kind}", (kind, kind), operator.invert)
    if bits >= 16:
        yield Case(f"cnot.{kind}", (kind, kind), operator.not_)
        yield Case(f"shl.{kind}", (kind, kind, "count"), lambda a, n: a << min(n, bits))
    if bits >= 32:
        yield Case(f"popc.{kind}", ("u32", kind), int.bit_count)
        yield Case(f"clz.{kind}", ("u32", kind), lambda a: bits - a.bit_length())
        yield Case(f"brev.{kind}", (kind, kind), lambda a: int(f"{a:0{bits}b}"[::-1], 2))
        yield Case(f"bfi.{kind}", (kind, kind, kind, "count", "count"), insert_field)


def permute(a, b, selector):
    choices = (a | b << 32).to_bytes(8, "little")
    choices += bytes(255 * (byte >> 7) for byte in choices)
    return int.from_bytes(bytes(choices[selector >> 4 * i & 15] for i in range(4)), "little")


def counted_word_cases(mode, count):
    funnel = ("b32", "b32", "b32", "count")
    yield Case(f"shf.l.{mode}.b32", funnel, lambda a, b, n: (a | b << 32) << count(n) >> 32)
    yield Case(f"shf.r.{mode}.b32", funnel, lambda a, b, n: (a | b << 32) >> count(n))
    yield Case(f"bmsk.{mode}.b32", ("b32", "count", "count"), lambda i, n: (1 << count(n)) - 1 << count(i))
    yield Case(f"szext.{mode}.s32", ("s32", "s32", "count"), lambda a, n: extend(a, count(n), True))
    yield Case(f"szext.{mode}.u32", ("u32", "u32", "count"), lambda a, n: extend(a, count(n), False))


def word_cases():
    yield from counted_word_cases("wrap", lambda n: n % 32)
    yield from counted_word_cases("clamp", lambda n: min(n, 32))
    yield Case("prmt.b32", ("b32",) * 4, permute)
    yield Case("add.sat.s32", ("s32",) * 3, lambda a, b: clamp(a + b, *limits("s32")))
    yield Case("sub.sat.s32", ("s32",) * 3, lambda a, b: clamp(a - b, *limits("s32")))
    yield Case("mul24.lo.s32", ("s32",) * 3, lambda a, b: extend(a, 24, True) * extend(b, 24, True))
    yield Case("set.lt.u32.s64", ("u32", "s64", "s64"), lambda a, b: -(a < b))
    yield Case("set.ge.f32.f64", ("f32", "f64", "f64"), lambda a, b: float(a >= b))


def product(a, b):
    """Exact, except that IEEE arithmetic gives the zeros, infinities and NaNs."""
    return Fraction(a) * Fraction(b) if a and b and math.isfinite(a) and math.isfinite(b) else a * b


def ratio(a, b):
    if b == 0:
        return a * math.copysign(math.inf, b)
    return Fraction(a) / Fraction(b) if a and math.isfinite(a) and math.isfinite(b) else a / b


def total(a, b, mode):
    if special := [x for x in (a, b) if isinstance(x, float) and not math.isfinite(x)]:
        return sum(special)
    zero_a, zero_b = (x if x == 0 else 0.0 if x > 0 else -0.0 for x in (a, b))
    return Fraction(a) + Fraction(b) or (-(-zero_a - zero_b) if mode == "rm" else zero_a + zero_b)


def square_root(a):
    if not 0 < a < math.inf:
        return math.nan if a < 0 else a
    scaled = int(Fraction(a) * 4**700)
    root = math.isqrt(scaled)
    return Fraction(2 * root + (root * root != scaled), 2**701)


def rounded_cases(kind, mode):
    def case(name, arity, exact):
        return Case(f"{name}.{mode}.{kind}", (kind,) * (arity + 1), lambda *x: rounded(kind, exact(*x), mode))

    yield case("add", 2, lambda a, b: total(a, b, mode))
    yield case("sub", 2, lambda a, b: total(a, -b, mode))
    yield case("mul", 2, product)
    yield case("fma", 3, lambda a, b, c: total(product(a, b), c, mode))
    if width(kind) > 16:
        yield case("div", 2, ratio)
        yield case("rcp", 1, lambda a: ratio(1.0, a))
        yield case("sqrt", 1, square_root)


def extremum(choose, *values):
    return choose((x for x in values if not math.isnan(x)), key=lambda x: (x, math.copysign(1, x)), default=math.nan)


def unordered(a, b):
    return math.isnan(a) or math.isnan(b)


def float_cases(kind):
    test = ("pred", kind, kind)
    for mode in ROUNDINGS if width(kind) > 16 else ["rn"]:
        yield from rounded_cases(kind, mode)
    yield Case(f"abs.{kind}", (kind, kind), abs)
    yield Case(f"neg.{kind}", (kind, kind), operator.neg)
    yield Case(f"min.{kind}", (kind,) * 3, functools.partial(extremum, min))
    yield Case(f"max.{kind}", (kind,) * 3, functools.partial(extremum, max))
    yield Case(f"setp.nan.{kind}", test, unordered)
    yield Case(f"setp.num.{kind}", test, lambda a, b: not unordered(a, b))
    for name, holds in RELATIONS.items():
        yield Case(f"setp.{name}.{kind}", test, lambda a, b, holds=holds: holds(a, b) and not unordered(a, b))
        yield Case(f"setp.{name}u.{kind}", test, lambda a, b, holds=holds: holds(a, b) or unordered(a, b))


def is_subnormal(kind, a):
    return 0 < abs(a) < 2.0 ** (1 - largest_exponent(kind))


def classification_cases(kind):
    yield Case(f"copysign.{kind}", (kind,) * 3, lambda a, b: math.copysign(b, a))
    tests = {
        "finite": math.isfinite,
        "infinite": math.isinf,
        "notanumber": math.isnan,
        "number": lambda a: not math.isnan(a),
        "subnormal": lambda a: is_subnormal(kind, a),
        "normal": lambda a: math.isfinite(a) and not is_subnormal(kind, a),
    }
    for name, function in tests.items():
        yield Case(f"testp.{name}.{kind}", ("pred", kind), function)


def flushed(a):
    return math.copysign(0, a) if is_subnormal("f32", a) else a


def saturated(a):
    return min(a, 1.0) if a > 0 else 0.0


def modified_cases():
    binary = ("f32",) * 3
    yield Case("mul.ftz.f32", binary, lambda a, b: flushed(rounded("f32", flushed(a) * flushed(b))))
    yield Case("mul.rz.sat.f32", binary, lambda a, b: saturated(rounded("f32", a * b, "rz")))
    yield Case("max.NaN.f32", binary, lambda a, b: math.nan if unordered(a, b) else extremum(max, a, b))
    yield Case("min.f32", (*binary, "f32"), functools.partial(extremum, min))
    yield Case("setp.eq.ftz.f32", ("pred", "f32", "f32"), lambda a, b: flushed(a) == flushed(b))
    yield Case("cvt.ftz.f64.f32", ("f64", "f32"), flushed)
    yield Case("cvt.sat.f32.f32", ("f32", "f32"), saturated)
    yield Case("tanh.approx.f32", ("f32", "f32"), lambda a: rounded("f32", math.tanh(a)))


def integral(a, mode):
    return math.copysign(ROUNDINGS[mode](a), a) if math.isfinite(a) else a


def to_integer(to, source, mode, a):
    if math.isnan(a):
        return 1 << width(to) - 1 if source == "f64" or width(to) == 64 else 0
    return clamp(integral(a, mode), *limits(to))


def conversion_cases(to, source):
    pair, types = f"{to}.{source}", (to, source)
    if to not in FRACTION_BITS and source not in FRACTION_BITS:
        yield Case(f"cvt.{pair}", types, int)
        yield Case(f"cvt.sat.{pair}", types, lambda a: clamp(a, *limits(to)))
    elif to not in FRACTION_BITS:
        yield from (Case(f"cvt.{m}i.{pair}", types, functools.partial(to_integer, to, source, m)) for m in ROUNDINGS)
    elif to == source:
        yield from (Case(f"cvt.{m}i.{pair}", types, functools.partial(integral, mode=m)) for m in ROUNDINGS)
    elif source in FRACTION_BITS and width(to) > width(source):
        yield Case(f"cvt.{pair}", types, float)
    else:
        yield from (Case(f"cvt.{m}.{pair}", types, functools.partial(rounded, to, mode=m)) for m in ROUNDINGS)


def all_cases():
    for cases, kinds in (
        (integer_cases, INTEGERS),
        (field_cases, ["s32", "u32", "s64", "u64"]),
        (logic_cases, ["pred", "b16", "b32", "b64"]),
        (float_cases, FRACTION_BITS),
        (classification_cases, ["f32", "f64"]),
    ):
        for kind in kinds:
            yield from cases(kind)
    for to, source in itertools.product(["s8", "u8", *INTEGERS, *FRACTION_BITS], repeat=2):
        yield from conversion_cases(to, source)
    yield from word_cases()
    yield from modified_cases()


CASES = list(all_cases())
