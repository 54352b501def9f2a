"""numpy.testing: assertions about arrays."""

from numpy._broadcasting import operand as _operand
from numpy._elementwise import isclose as _isclose
from numpy._elementwise import logical_not as _logical_not
from numpy._reductions import count_nonzero as _count_nonzero


def _require(agrees, actual, desired, header, err_msg):
    """`agrees` compares two arrays. As in NumPy, only a number may be broadcast."""
    actual, desired = _operand(actual), _operand(desired)
    header = f"{header}: {err_msg}" if err_msg else header
    if actual.ndim and desired.ndim and actual.shape != desired.shape:
        raise AssertionError(f"{header} (shapes {actual.shape}, {desired.shape} mismatch)")
    mismatches = _logical_not(agrees(actual, desired))
    if count := _count_nonzero(mismatches):
        raise AssertionError(f"{header} (mismatched elements: {count} / {mismatches.size})")


def assert_allclose(actual, desired, rtol=1e-07, atol=0, equal_nan=True, err_msg=""):
    header = f"Not equal to tolerance rtol={rtol:g}, atol={atol:g}"
    _require(lambda x, y: _isclose(x, y, rtol, atol, equal_nan), actual, desired, header, err_msg)


def _equal(x, y):
    return (x == y) | ((x != x) & (y != y))


def assert_array_equal(actual, desired, err_msg=""):
    _require(_equal, actual, desired, "Arrays are not equal", err_msg)


def assert_array_almost_equal(actual, desired, decimal=6, err_msg=""):
    header = f"Arrays are not almost equal to {decimal} decimals"
    _require(lambda x, y: _isclose(x, y, 0, 1.5 * 10.0**-decimal, True), actual, desired, header, err_msg)


def assert_almost_equal(actual, desired, decimal=7, err_msg=""):
    assert_array_almost_equal(actual, desired, decimal, err_msg)


assert_equal = assert_array_equal
