"""numpy.testing: assertions about arrays. A failure's message is NumPy's first line, and what differs."""

from _akc import cold, float64, kind_of

from numpy._broadcasting import apply, operand
from numpy._elementwise import isclose
from numpy._reductions import count_nonzero

__all__ = (
    "assert_",
    "assert_allclose",
    "assert_almost_equal",
    "assert_array_almost_equal",
    "assert_array_equal",
    "assert_array_less",
    "assert_equal",
)


def _distance(x, y):
    return float64(abs(x * 1.0 - y * 1.0))


def _element(values, position):
    return values if kind_of(values) == "number" else values.flat[position]


@cold
def _differences(mismatches, actual, desired):
    first, largest = mismatches.size, 0.0
    for position in range(mismatches.size):
        if _element(mismatches, position):
            first = min(first, position)
            largest = max(largest, _distance(_element(actual, position), _element(desired, position)))
    return f"largest difference: {largest:g}; first: {_element(actual, first)} for {_element(desired, first)}"


def _require(agrees, actual, desired, header, err_msg, strict=False):
    """`agrees` compares two arrays. As in NumPy, only a number may be broadcast."""
    actual, desired = operand(actual), operand(desired)
    header = f"{header}: {err_msg}" if err_msg else header
    if (strict or (actual.ndim and desired.ndim)) and actual.shape != desired.shape:
        raise AssertionError(f"{header} (shapes {actual.shape}, {desired.shape} mismatch)")
    if strict and actual.dtype != desired.dtype:
        raise AssertionError(f"{header} (dtypes {actual.dtype}, {desired.dtype} mismatch)")
    mismatches = apply(lambda fits: not fits, (agrees(actual, desired),))
    if count := count_nonzero(mismatches):
        details = _differences(mismatches, actual, desired)
        raise AssertionError(f"{header} (mismatched elements: {count} / {mismatches.size}; {details})")


def assert_(val, msg=""):
    if not val:
        raise AssertionError(msg)


def assert_allclose(actual, desired, rtol=1e-07, atol=0, equal_nan=True, err_msg="", verbose=True, *, strict=False):
    header = f"Not equal to tolerance rtol={rtol:g}, atol={atol:g}"
    _require(lambda x, y: isclose(x, y, rtol, atol, equal_nan), actual, desired, header, err_msg, strict)


def _both_nan(x, y):
    return (x != x) & (y != y)


def assert_array_equal(actual, desired, err_msg="", verbose=True, *, strict=False):
    _require(lambda x, y: (x == y) | _both_nan(x, y), actual, desired, "Arrays are not equal", err_msg, strict)


def assert_array_less(x, y, err_msg="", verbose=True, *, strict=False):
    header = "Arrays are not strictly ordered `x < y`"
    _require(lambda a, b: (a < b) | _both_nan(a, b), x, y, header, err_msg, strict)


def assert_array_almost_equal(actual, desired, decimal=6, err_msg="", verbose=True):
    def is_near(x, y):
        return (_distance(x, y) < 1.5 * 10.0**-decimal) | (x == y) | _both_nan(x, y)

    header = f"Arrays are not almost equal to {decimal} decimals"
    _require(lambda x, y: apply(is_near, (x, y)), actual, desired, header, err_msg)


def assert_almost_equal(actual, desired, decimal=7, err_msg="", verbose=True):
    assert_array_almost_equal(actual, desired, decimal, err_msg)


def assert_equal(actual, desired, err_msg="", verbose=True, *, strict=False):
    if kind_of(actual) == "tuple" and kind_of(desired) == "tuple":
        if len(actual) != len(desired):
            raise AssertionError(f"Items are not equal: lengths {len(actual)} and {len(desired)}")
        for pair in zip(actual, desired):
            assert_equal(*pair, err_msg, strict=strict)
    elif kind_of(actual) in ("str", "none", "dtype") or kind_of(desired) in ("str", "none", "dtype"):
        if actual != desired:
            raise AssertionError(f"Items are not equal: {actual!r} and {desired!r}{': ' + err_msg if err_msg else ''}")
    else:
        assert_array_equal(actual, desired, err_msg, strict=strict)
