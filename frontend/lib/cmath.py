"""Functions of complex numbers."""

from math import e, inf, nan, pi, tau

import _complex
import _elementary
from _akc import caller_is_numba, caller_is_strict, cast, complex64, complex128, dtype_name, make_complex, python_scalar

__all__ = (
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cos",
    "cosh",
    "e",
    "exp",
    "inf",
    "infj",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "log",
    "log10",
    "nan",
    "nanj",
    "phase",
    "pi",
    "polar",
    "rect",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tau",
)

infj = make_complex(0.0, inf)
nanj = make_complex(0.0, nan)


def _operand(z):
    return cast(z, complex64 if caller_is_numba() and dtype_name(z) in ("float32", "complex64") else complex128)


def _result(z):
    return z if caller_is_numba() else python_scalar(z)


def _apply(function, z, has_poles=False):
    """As in CPython, a NaN from numbers is a domain error, and an infinity from finite ones a pole or an overflow."""
    w = function(_operand(z))
    if caller_is_strict() and not isfinite(w):
        if (isnan(w) and not isnan(z)) or (has_poles and isfinite(z)):
            raise ValueError("math domain error")
        if isfinite(z):
            raise OverflowError("math range error")
    return _result(w)


def log(z, base=None, /):
    return _apply(_complex.log, z, has_poles=True) if base is None else log(z) / log(base)


def log10(z, /):
    return _apply(_complex.log10, z, has_poles=True)


def atan(z, /):
    return _apply(_complex.atan, z, has_poles=True)


def atanh(z, /):
    return _apply(_complex.atanh, z, has_poles=True)


def exp(z, /):
    return _apply(_complex.exp, z)


def sin(z, /):
    return _apply(_complex.sin, z)


def cos(z, /):
    return _apply(_complex.cos, z)


def tan(z, /):
    return _apply(_complex.tan, z)


def sinh(z, /):
    return _apply(_complex.sinh, z)


def cosh(z, /):
    return _apply(_complex.cosh, z)


def tanh(z, /):
    return _apply(_complex.tanh, z)


def sqrt(z, /):
    return _result(_complex.sqrt(_operand(z)))


def asin(z, /):
    return _result(_complex.asin(_operand(z)))


def acos(z, /):
    return _result(_complex.acos(_operand(z)))


def asinh(z, /):
    return _result(_complex.asinh(_operand(z)))


def acosh(z, /):
    return _result(_complex.acosh(_operand(z)))


def phase(z, /):
    z = _operand(z)
    return _result(_elementary.atan2(z.imag, z.real))


def polar(z, /):
    return _result(abs(_operand(z))), phase(z)


def rect(r, phi, /):
    sine, cosine = _complex.sin_cos(_operand(phi).real)
    return _result(make_complex(r * cosine, r * sine))


def isnan(z, /):
    return bool(z != z)


def isinf(z, /):
    return bool((abs(z.real) == inf) | (abs(z.imag) == inf))


def isfinite(z, /):
    return bool((abs(z.real) < inf) & (abs(z.imag) < inf))


def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    gap = abs(_operand(a) - _operand(b))
    return bool(a == b or (gap < inf and gap <= max(rel_tol * max(abs(a), abs(b)), abs_tol)))
