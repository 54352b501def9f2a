"""Print options and array2string, against NumPy. test_runtime_text.py covers the default layout in more depth."""

import numpy as np
import pytest
from numpy_cases import ALL, INEXACT, Array, Case, Choice, Scalar, check_cases

MODES = ("maxprec", "maxprec_equal", "fixed", "unique")
EVERY = (*ALL, "float16")


def printable(rng, dtype, shape):
    """Values of one scale or of many, short or long, and some that are not finite."""
    if dtype.kind == "c":
        real, imaginary = (printable(rng, np.finfo(dtype).dtype, shape) for _ in range(2))
        return np.stack([real, imaginary], axis=-1).view(dtype)[..., 0]
    scale = rng.choice([0, 0, 1, 2, 5, 8, -3, -6, 30]) + rng.choice([0, 0, 4]) * rng.uniform(-1, 1, shape)
    values = rng.uniform(rng.choice([-1, 0.1]), 1, shape) * 10.0**scale
    values = np.round(values, rng.choice([0, 1, 3, 15]))
    if dtype.kind != "f":
        return np.asarray(values % 2 > 1 if dtype.kind == "b" else np.clip(values, -1e18, 1e18).astype(int)).astype(
            dtype
        )
    specials = rng.choice([np.nan, np.inf, -np.inf, 0.0, -0.0], shape)
    return np.where(rng.random(shape) < rng.choice([0, 0, 0.2, 1]), specials, values).astype(dtype)


def options_case(code, dtypes, variants, **operands):
    return Case(
        code,
        a=Array(dtypes, ranks=(0, 1, 1, 2, 3), values=printable),
        precision=Scalar(int, values=(0, 12)),
        threshold=Scalar(int, values=(0, 90)),
        edge=Scalar(int, values=(0, 3)),
        width=Scalar(int, values=(5, 90)),
        suppress=Scalar(bool),
        sign=Scalar(int, values=(0, 2)),
        mode=Scalar(int, values=(0, 3)),
        variants=variants,
        draws=60,
        largest=120,
        **operands,
    )


WITH_OPTIONS = f"""
with np.printoptions(precision, threshold, edge, width, suppress, sign="-+ "[sign], floatmode={MODES}[mode]):
    inside = str(a), repr(a), str((a, [a]))
inside, repr(a)
"""
TO_STRING = f"""
np.array2string(a, width, precision, suppress, separator, prefix, threshold=threshold, edgeitems=edge, sign="-+ "[sign],
                floatmode={MODES}[mode], suffix=suffix), np.array_repr(a, width, precision), np.array_str(a, width)
"""


def test_options_lay_arrays_out_as_in_numpy(akc):
    affixes = {"separator": Choice(" ", ",", ", ", "", " | "), "prefix": Choice("", "x = "), "suffix": Choice("", ");")}
    cases = [
        options_case(WITH_OPTIONS, EVERY, len(EVERY)),
        options_case(TO_STRING, (*INEXACT, "float16", "int8", "bool"), 7, **affixes),
    ]
    check_cases(akc, "cpu", cases)


def test_options_last_until_they_are_changed(akc, device):
    code = """
    saved = np.get_printoptions()
    np.set_printoptions(precision=2, suppress=True, threshold=np.inf)
    first = str(a / 7)
    try:
        with np.printoptions(precision=5):
            second = str(a / 7)
            np.set_printoptions(sign="?")
    except ValueError:
        second += str(a / 7)
    np.set_printoptions(**saved)
    first, second, str(a / 7), saved["linewidth"]
    """
    check_cases(akc, device, [Case(code, a=Array("float64", ranks=1), variants=1)])


def test_every_float16_prints_as_in_numpy(akc):
    source = "import numpy as np\nfor x in np.arange(65536).astype(np.uint16).view(np.float16): print(x)"
    values = np.arange(65536).astype(np.uint16).view(np.float16)
    assert akc("--run", stdin=source).stdout.split() == [str(x) for x in values]


@pytest.mark.parametrize("option", ["formatter={'float': str}", "legacy='1.25'", "nanstr='-'"])
def test_an_unsupported_option_is_refused_with_a_hint(akc, option):
    result = akc("--run", stdin=f"import numpy as np\nnp.set_printoptions({option})")
    assert result.returncode == 1
    assert option.partition("=")[0] in result.stderr.splitlines()[0]
    assert "hint:" in result.stderr
