"""The NumPy library, against NumPy itself."""

import functools
import random
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs" / "arrays").glob("*.py"))
PRELUDE = "import numpy as np\nx = np.array([2.5, -1.0, 4.0])\nm = np.arange(6).reshape(2, 3)\n"
DTYPES = "bool_ int8 uint8 int16 uint32 int64 uint64 float32 float64 complex64".split()


@functools.cache
def numpy_output(program):
    command = [sys.executable, "-W", "ignore", program]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def assert_matches_numpy(akc, program, device):
    result = akc(program, "--run", device=device)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == numpy_output(program).splitlines()


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_what_numpy_prints(akc, device, program):
    assert_matches_numpy(akc, program, device)


def test_every_pair_of_types_promotes_as_in_numpy(akc, tmp_path):
    lines = [f"{name} = np.array([1, 100]).astype(np.{name})" for name in DTYPES]
    for left in DTYPES:
        for right in (*DTYPES, "True", "3", "0.5", "2j"):
            lines.append(f"print(({left} * {right}).dtype, ({right} / {left}).dtype, ({left} + {right}).tolist())")
    program = tmp_path / "promotion.py"
    program.write_text(PRELUDE + "\n".join(lines) + "\n")
    assert_matches_numpy(akc, program, "cpu")


def test_reshape_is_a_view_exactly_when_it_is_in_numpy(akc, tmp_path):
    program = tmp_path / "reshapes.py"
    program.write_text("""
import numpy as np

def probe(base, part, shape):
    reshaped = part.reshape(shape)
    print(reshaped.tolist(), end=" ")
    before = base.sum()
    reshaped += 1
    print(base.sum() - before)

base = np.arange(48).reshape(2, 4, 6)
for planes in (1, 2):
    for rows, row_step in ((4, 1), (2, 1), (1, 1), (4, 2), (4, -1)):
        for columns, column_step in ((6, 1), (6, 2), (6, -1), (3, 1), (1, 1)):
            part = base[:planes, :rows, :columns][:, ::row_step, ::column_step]
            probe(base, part, (-1,))
            for first in range(1, 7):
                for second in range(1, 4):
                    if part.size % (first * second) == 0:
                        probe(base, part, (first, second, -1))
                        probe(base, part.T, (first, second, -1))
""")
    assert_matches_numpy(akc, program, "cpu")


def random_slice(rng, length, count):
    step = rng.choice([step for step in (1, 1, 1, -1, 2, -3) if abs(step) * (count - 1) < length])
    reach = abs(step) * (count - 1)
    low = rng.choice((0, length - reach - 1, rng.randrange(length - reach)))
    return f"{low}:{low + reach + 1}:{step}" if step > 0 else f"{low + reach}:{low - 1 if low else ''}:{step}"


def random_view(rng, side, shape):
    """A view of the square array `a`, with this shape."""
    return f"a{rng.choice(('', '', '.T'))}[{', '.join(random_slice(rng, side, count) for count in shape)}]"


def random_update(rng, side):
    rows, columns = (rng.choice((1, side // 3, side - 1, side)) for _ in range(2))
    shapes = ((rows, columns), (rows, columns), (1, columns), (rows, 1))
    first, second = (random_view(rng, side, rng.choice(shapes)) for _ in range(2))
    value = rng.choice(
        (first, f"{first} * 3 - {second}", f"np.maximum({first}, {second})", f"{first} + {second}.min()")
    )
    return f"{random_view(rng, side, (rows, columns))} {rng.choice(('=', '+=', '-=', '^='))} {value}"


@pytest.mark.parametrize("side", [4, 37, 150])
def test_overlapping_updates_read_before_they_write(akc, device, tmp_path, side):
    rng = random.Random(side)
    lines = ["import numpy as np", f"weights = np.arange({side * side}).reshape({side}, -1)", "a = weights % 101"]
    for _ in range(12):
        lines += [random_update(rng, side), random_update(rng, side), "print((a * weights).sum())"]
    program = tmp_path / "updates.py"
    program.write_text("\n".join(lines) + "\n")
    assert_matches_numpy(akc, program, device)


@pytest.mark.parametrize(
    ("statement", "message", "hint"),
    [
        ("m /= 2", "cannot store float64 results in an array of int64", ".astype()"),
        ("x[:] = 1j", "cannot store complex numbers", ".real"),
        ("np.array([1j], float)", "cannot make an array of float64 from complex numbers", ".real"),
        ("np.zeros([n for n in m.shape if n > x[0]])", "the length of a shape must be known at compile time", "tuple"),
        ("m.reshape(6, order='A')", "this order is not supported", 'order="F"'),
        ("print(x == None)", "with None is not supported", "is None"),
        ("m[x]", "arrays used as indices must be of integer (or boolean) type", ".astype(int)"),
        ("m.T.shape = 6", "assigning to the shape of this array", "reshape"),
        ("x[x > 0].squeeze()", "cannot tell which axes", "axis="),
        ("np.pad(x, 1, 'median')", "padding with mode 'median' is not supported", "margins"),
    ],
)
def test_refusal_says_where_and_what_to_write(akc, tmp_path, statement, message, hint):
    program = tmp_path / "refused.py"
    program.write_text(f"{PRELUDE}print('too early')\n{statement}\n")
    result = akc(program, "--run")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"{program}:5:")
    assert message in result.stderr
    assert hint in result.stderr.partition("hint:")[2]
