"""The runtime's formatting and string functions against CPython and NumPy, on edge cases and seeded random values."""

import math
import random
import struct
from ctypes import POINTER, c_double, c_int64

import numpy as np
import pytest
from runtime_library import DTYPES, Object, Refused, Runtime, describe, string, words

EDGES = [0.0, -0.0, math.inf, -math.inf, math.nan, -math.nan, 5e-324, 1.7976931348623157e308, 0.5, 1.5, 2.5, -0.04]
EDGES += [1e15, 1e16, 9999999999999998.0, 1e22, 1e23, 1e-4, 9.9999e-5, 1e6, 999999.5, 9.995, 0.1, 2.675, 1234.5678]


@pytest.fixture(scope="module")
def runtime(build):
    return Runtime(build)


@pytest.fixture
def rng():
    return random.Random(1)


def outcome(function, *arguments):
    """The result, or the error as the runtime words it."""
    try:
        return function(*arguments)
    except Refused as error:
        return str(error)
    except (ValueError, OverflowError) as error:
        return f"{type(error).__name__}: {error}"


def random_float(rng):
    match rng.randrange(4):
        case 0:
            return rng.choice(EDGES)
        case 1:
            return struct.unpack("d", rng.randbytes(8))[0]
        case 2:
            return round(rng.uniform(-1000, 1000), rng.randrange(5))
    return rng.uniform(-1, 1) * 10.0 ** rng.randint(-7, 18)


def random_float32(rng):
    with np.errstate(all="ignore"):
        return np.float32(random_float(rng)) if rng.random() < 0.5 else np.frombuffer(rng.randbytes(4), np.float32)[0]


def random_text(rng, alphabet="ab'\"\\\n\té€😀\x00\x7f\xa0\u200b ", longest=12):
    return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))


def random_field(rng, kind):
    """A value, and its words."""
    match kind:
        case "b":
            value = rng.random() < 0.5
        case "i":
            value = rng.choice([0, -(2**63), 65, rng.randrange(0x120000), rng.getrandbits(63) >> rng.randrange(63)])
            value = -value if value > 0 and rng.random() < 0.4 else value
        case "u":
            value = rng.getrandbits(62) >> rng.randrange(62)
        case "d":
            value = random_float(rng)
        case "f":
            value = random_float32(rng)
        case "z":
            parts = [random_float(rng), random_float(rng)]
            return complex(*parts), parts
        case "c":
            parts = [random_float32(rng), random_float32(rng)]
            return np.array(parts).view(np.complex64)[0], parts
        case _:
            value = random_text(rng)
            return repr(value) if kind == "r" else value, [string(value)]
    return value, [value]


def random_spec(rng, kind):
    def maybe(chance, *choices):
        return rng.choice(choices) if rng.random() < chance else ""

    flag = 0.03 if kind in "sr" else 0.25
    types = "s" if kind in "sr" else "eEfFgGn%" if kind in "dfzc" else "bcddnoxXeg%"
    return "".join(
        [
            maybe(0.4, *(fill + align for fill in ["", "", "*", "0", "é", "<"] for align in "<>=^")),
            maybe(flag, *"+- ") + maybe(flag / 2, "z") + maybe(flag, "#") + maybe(0.2, "0"),
            maybe(0.6, *map(str, range(1, 30))),
            maybe(flag, *",,,___", ",_"),
            maybe(0.1 if kind in "biu" else 0.6, ".", ".400", ".1100", *(f".{digits}" for digits in range(20))),
            maybe(0.75, *types * 8, "s", "d", "q", "é", "ff"),
        ]
    )


@pytest.mark.parametrize("kind", "biudfzcsr")
def test_a_bare_field_is_str(runtime, rng, kind):
    for _ in range(5000):
        value, parts = random_field(rng, kind)
        assert runtime.text("format", f"{{{kind}}}".encode(), words(*parts)) == str(value)


def test_powers_of_two_have_the_shortest_form(runtime):
    for exponent in range(-1074, 1024):
        assert runtime.text("format", b"{d}", words(2.0**exponent)) == repr(2.0**exponent)
    for exponent in range(-149, 128):
        value = np.float32(2.0**exponent)
        assert runtime.text("format", b"{f}", words(value)) == str(value)


@pytest.mark.parametrize("kind", "biudfzcsr")
def test_specifications(runtime, rng, kind):
    for _ in range(6000):
        (value, parts), spec = random_field(rng, kind), random_spec(rng, kind)
        widened = value.item() if isinstance(value, np.generic) else value
        got = outcome(runtime.text, "format", f"{{{kind}:*}}".encode(), words(*parts, string(spec)))
        assert got == outcome(format, widened, spec), (value, spec)


def test_template(runtime):
    values = words(2**64 - 1, 1.0, -2.0, 7, string("03"), 0.25, np.float32(0.1))
    got = runtime.text("format", b"{{{u}}} {z}{i:*}|{d:*>6.1%} {f:}}}", values)
    assert got == "{18446744073709551615} (1-2j)007|*25.0% 0.10000000149011612}"


def test_a_huge_width_is_a_memory_error(runtime):
    for spec in (b"{i:9000000000000000000}", b"{i:09000000000000000000,}"):
        assert outcome(runtime.text, "format", spec, words(1)) == "MemoryError"


def random_array(rng, dtype):
    generator = np.random.default_rng(rng.getrandbits(32))
    sizes = rng.choice([[], [40], [1500], [12, 12], [60, 60], [4, 4, 25], [14, 14, 14], [3] * 4, [2] * 12])
    shape = [rng.randint(0 if rng.random() < 0.03 else 1, size) for size in sizes]
    count = math.prod(shape) * (2 if dtype.kind == "c" else 1)
    if dtype.kind in "biu":
        values = generator.integers(-(2**63), 2**63, count) >> rng.randrange(64)
        return (values & 1 if dtype.kind == "b" else values).astype(dtype).reshape(shape)
    values = generator.uniform(rng.choice([-1, 0.01]), 1, count) * 10.0 ** rng.choice([0, 0, 1, 3, 6, 8, -3, 30, -120])
    if rng.random() < 0.5:
        values = values.round(rng.randrange(4))
    for _ in range(rng.choice([0, 0, 1, 3]) if count else 0):
        values[rng.randrange(-min(count, 3), min(count, 3))] = rng.choice(EDGES)
    with np.errstate(all="ignore"):
        return values.astype(np.finfo(dtype).dtype).view(dtype).reshape(shape)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_arrays(runtime, rng, dtype):
    for _ in range(300 if dtype.kind in "fc" else 40):
        view = random_array(rng, dtype).copy()
        if view.ndim and rng.random() < 0.3:
            view = view[::-2].T
        array = describe(view)
        dimensions = words(*array.shape[: view.ndim], *array.strides[: view.ndim])
        for is_repr, want in enumerate([str(view), repr(view)]):
            got = runtime.text("format_array", array.buffer, array.dtype, is_repr, view.ndim, array.offset, dimensions)
            assert got == want


@pytest.mark.parametrize("size", [2**50 - 1, 1000 * 2**40, 8 * 10**15, 100 * 2**50, 2**63 - 1])
def test_memory_error_is_worded_as_numpy_does(runtime, size):
    with pytest.raises(MemoryError) as numpy_error:
        np.empty(size, np.uint8)
    want = "MemoryError: " + str(numpy_error.value).partition(" with shape")[0]
    assert outcome(runtime.fallible, "buffer_new", POINTER(Object), size, 0) == want


def test_round(runtime, rng):
    ties = [(float(f"{rng.randrange(10**5)}5e{-places - 1}"), places) for places in range(-4, 18) for _ in range(200)]
    others = [(random_float(rng), rng.choice([rng.randint(-20, 25), rng.randint(-307, 330)])) for _ in range(10000)]
    for value, places in [*ties, *others, (1.5, -(2**63)), (1.5, 2**63 - 1)]:
        if abs(value) != 1.7976931348623157e308:
            assert repr(runtime.pure("round_decimal", c_double, value, places)) == repr(round(value, places))


def test_string_operations(runtime, rng):
    for _ in range(3000):
        text, other = random_text(rng, "aé😀\x00", 40), random_text(rng, "aé😀\x00", 2)
        start, times = rng.randint(-45, 45), rng.randint(-1, 3)
        assert runtime.pure("string_length", c_int64, text) == len(text)
        assert runtime.pure("string_compare", c_int64, text[:2], other) == (text[:2] > other) - (text[:2] < other)
        assert runtime.pure("string_find", c_int64, text, other, start) == text.find(other, start)
        assert runtime.text("string_repeat", text, times) == text * times
        part = slice(start, rng.choice([None, rng.randint(-45, 45)]), rng.choice([1, 1, -1, 2, -3, 11]))
        picked = range(len(text))[part]
        assert runtime.text("string_slice", text, picked.start, len(picked), picked.step) == text[part]
        if text:
            assert runtime.pure("string_code", c_int64, text) == ord(text[0])


def test_numbers_from_strings(runtime, rng):
    def read(name, result_type, text):
        return runtime.fallible(name, result_type, text).value

    samples = [
        "-9223372036854775808",
        "9223372036854775807",
        " -Infinity\n",
        "+nAn",
        "infinit",
        "0x10",
        "1e" + "9" * 30,
    ]
    samples += [repr(random_float(rng)) for _ in range(1000)]
    samples += [random_text(rng, "0011579_.e-+ ", 7) for _ in range(5000)]
    for text in samples:
        assert outcome(read, "string_to_int", c_int64, text) == outcome(int, text)
        assert repr(outcome(read, "string_to_float", c_double, text)) == repr(outcome(float, text))
    for text in ("9223372036854775808", "-9223372036854775809", "1" * 40):
        assert outcome(read, "string_to_int", c_int64, text).startswith("OverflowError")
