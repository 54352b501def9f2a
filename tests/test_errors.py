"""Each mistake gives a located message and status 1.

A program in tests/programs/refused marks its faulty line with `# error: WORDS`. One-line mistakes are in a table here.
"""

import re
from pathlib import Path

import pytest

REFUSED = sorted((Path(__file__).parent / "programs" / "refused").glob("*.py"))
IMPORTS = "import cmath, functools, math, sys, numpy as np\n"


def check(result, place, words):
    assert (result.returncode, result.stdout) == (1, "")
    headline, excerpt, caret = result.stderr.splitlines()[:3]
    assert re.match(rf"{re.escape(place)}:\d+: error: ", headline)
    assert words in headline
    assert "|" in excerpt
    assert "^" in caret


@pytest.mark.parametrize("program", REFUSED, ids=lambda path: path.stem)
@pytest.mark.parametrize("sanitize", [False, True], ids=["plain", "sanitized"])
def test_refused_program(akc, program, sanitize):
    lines = program.read_text().splitlines()
    ((number, words),) = [(i, line.split("# error: ")[1]) for i, line in enumerate(lines, 1) if "# error: " in line]
    check(akc(program, device="cpu", sanitize=sanitize), f"{program}:{number}", words)


@pytest.mark.parametrize(
    ("line", "words", "hint"),
    [
        ("np.ones(3)[3 / 2]", "IndexError: an index must be an integer or a slice, not a float", "use //"),
        ("range(2.0)", "TypeError: a float cannot be interpreted as an integer", "int()"),
        ("x = 2**64", "OverflowError: this integer is too large", "write it as a float"),
        ("x = 18446744073709551616", "OverflowError: this integer is too large", "write it as a float"),
        ("math.sqr(2)", "AttributeError: math.sqr", "did you mean 'sqrt'?"),
        ("time.time()", "NameError: name 'time' is not defined", "add `import time`"),
        ("prnt(1)", "NameError: name 'prnt' is not defined", "did you mean 'print'?"),
        ("math.sin(np.ones(3))", "TypeError: must be a real number", "NumPy for an array"),
        ("math.hypot(*np.ones(int('2')))", "TypeError: the number of arguments that `*` gives", "pass a tuple"),
        ("','.join([1, 2])", "TypeError: expected a str, not an int", "str()"),
        ("print(1, file=3)", "TypeError: cannot print to an int", "sys.stdout"),
        ("'%.3d' % 1", "a precision on an integer % field is not supported", "%03d"),
    ],
)
def test_mistake_with_a_hint(akc, line, words, hint):
    result = akc(stdin=IMPORTS + line)
    check(result, "<stdin>:2", words)
    assert hint in result.stderr.partition("\nhint: ")[2]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("'a' + 1", "TypeError: unsupported operand types for +: a str and an int"),
        ("1.5 ^ 2", "TypeError: unsupported operand types for ^"),
        ("1j < 2j", "TypeError: '<' is not supported between complex numbers"),
        ("(1, 2)[0] = 3", "TypeError: a tuple (int, int) does not support item assignment"),
        ("a = [1]; a['x'] = 2", "TypeError: list indices must be integers or slices"),
        ("a = []; a.append(a)", "TypeError: a list cannot hold a list"),
        ("a = [1]; a[1]", "IndexError: list index 1 is out of range for length 1"),
        ("[0] * 10**15", "MemoryError"),
        ("a, b = 1, 2, 3", "ValueError: too many values to unpack"),
        ("a, *b, c = np.ones(1)", "ValueError: not enough values to unpack"),
        ("a, b = 1", "TypeError: cannot unpack an int"),
        ("for i in 5: pass", "TypeError: an int is not iterable"),
        ("x = 3; x(2)", "TypeError: an int is not callable"),
        ("(lambda x: x)(1, 2)", "TypeError: <lambda>() takes 1 positional argument but 2 were given"),
        ("(lambda **k: 0)(a=1, **{'a': 2})", "got multiple values for argument 'a'"),
        ("abs(**[1])", "TypeError: the argument after ** must be a dict"),
        ("{'a': 1}['b']", "KeyError: 'b'"),
        ("del never_assigned", "NameError: name 'never_assigned' is not defined"),
        ("raise 5", "TypeError: exceptions must derive from BaseException"),
        ("with 3: pass", "does not support the context manager protocol"),
        ("assert 1 > 2, f'{1} is small'", "AssertionError: 1 is small"),
        ("print(f'{1.5:d}')", "ValueError: Unknown format code 'd'"),
        ("'%d %d' % 1", "TypeError: not enough arguments for format string"),
        ("'a'.find(3)", "TypeError: expected a str, not an int"),
        ("complex(None, 2)", "TypeError: expected a number, not None"),
        ("cmath.exp(np.ones(2))", "TypeError: expected a number, not a 1-D float64 array"),
        ("round(1.5, 1.5)", "TypeError: a float cannot be interpreted as an integer"),
        ("(1.5).bit_length()", "TypeError: a float cannot be interpreted as an integer"),
        ("next(x for x in ())", "StopIteration"),
        ("math.log(0)", "ValueError: math domain error"),
        ("1 << int('-1')", "ValueError: negative shift count"),
    ],
)
def test_mistake(akc, line, words):
    check(akc(stdin=IMPORTS + line), "<stdin>:2", words)


@pytest.mark.parametrize("fault", ["a + 'text'", "a[9]", "(a if a[0] else 1)[0]"])
def test_an_error_shows_the_calls_that_led_there(akc, fault):
    source = f"""import numba, numpy
@numba.njit
def inner(a): return {fault}
@numba.njit
def outer(a): return inner(a)
outer(numpy.ones(2))
"""
    assert re.findall(r"<stdin>:(\d+)", akc(stdin=source).stderr) == ["3", "5", "6"]


def test_a_kernel_is_called_from_its_launch_alone(akc, device):
    source = "import numpy\nfrom numba import cuda\n@cuda.jit\ndef k(a):\n    a[9] = 1\nk[1, 1](numpy.ones(2))\n"
    assert "<stdin>:4:" not in akc(stdin=source, device=device).stderr
