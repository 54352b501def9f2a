"""An example of numpy_cases.py, and proof that it notices a difference from NumPy."""

import pytest
from numpy_cases import FINITE, FLOATS, INTEGERS, NUMBERS, REALS, WHOLE, Array, Case, Choice, Scalar, check_cases

CASES = [
    Case("a + b", a=Array(NUMBERS, broadcast=True), b=Array(NUMBERS, broadcast=True)),
    Case("a[...] -= b", a=Array(REALS), b=Array("a", ranks="a")),
    Case("np.flip(a, axis), a.shape", a=Array(ranks=(1, 2)), axis=Choice(0, 1, None)),
    Case("a[i] = x; a.max()", a=Array(INTEGERS), i=Scalar(int, values=(-2, "len(a)")), x=Scalar("a")),
    Case("a.sum()", a=Array(REALS, ranks=(0, 2), values=WHOLE), zero_signs=False),
    Case("np.exp(a)", a=Array(FLOATS), each_ulps=4),
    Case("np.outer(u, v)", u=Array(FLOATS, shape="n", values=FINITE), v=Array("u", shape="3"), where="len(u) > 1"),
]


def test_cases_match_numpy(akc, device):
    check_cases(akc, device, CASES)


@pytest.mark.parametrize(
    ("right", "wrong"), [("a * 2", "a * 3"), ("a * 2", "a.astype('f4') * 2"), ("IndexError", "ValueError")]
)
def test_a_difference_is_reported(akc, right, wrong):
    def faulty_akc(program, *args, **options):
        program.write_text(program.read_text().replace(right, wrong))
        return akc(program, *args, **options)

    code = "if len(a) > 3: raise IndexError\na * 2"
    case = Case(code, a=Array("float64", ranks=1, values=WHOLE), variants=1, draws=30, ulps=2)
    with pytest.raises(pytest.fail.Exception, match=r"(?s)variants differ.*a: 1-D float64.*NumPy: "):
        check_cases(faulty_akc, "cpu", [case])
