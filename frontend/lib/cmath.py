"""Functions of complex numbers."""

from math import e, inf, nan, pi, tau

import _complex
import _elementary
from _akc import caller_is_numba, caller_is_strict, cast, complex64, complex128, dtype_name, make_complex, python_scalar


def _operand(z):
    return cast(z, complex64 if caller_is_numba() and dtype_name(z) in ("float32", "complex64") else complex128)


def _result(z):
    return z if caller_is_numba() else python_scalar(z)


def exp(z, /):
    w = _complex.exp(_operand(z))
    if caller_is_strict() and isfinite(z) and not isfinite(w):
        raise OverflowError("math range error")
    return _result(w)


def sqrt(z, /):
    return _result(_complex.sqrt(_operand(z)))


def log(z, base=None, /):
    if caller_is_strict() and z == 0:
        raise ValueError("math domain error")
    return _result(_complex.log(_operand(z))) if base is None else log(z) / log(base)


def sin(z, /):
    return _result(_complex.sin(_operand(z)))


def cos(z, /):
    return _result(_complex.cos(_operand(z)))


def phase(z, /):
    z = _operand(z)
    return _result(_elementary.atan2(z.imag, z.real))


def polar(z, /):
    return _result(abs(_operand(z))), phase(z)


def rect(r, phi, /):
    angle = _operand(phi).real
    return _result(make_complex(r * _elementary.cos(angle), r * _elementary.sin(angle)))


def isnan(z, /):
    return bool(z != z)


def isinf(z, /):
    return bool((abs(z.real) == inf) | (abs(z.imag) == inf))


def isfinite(z, /):
    return bool((abs(z.real) < inf) & (abs(z.imag) < inf))


def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    gap = abs(_operand(a) - _operand(b))
    return bool(a == b or (gap < inf and gap <= max(rel_tol * max(abs(a), abs(b)), abs_tol)))
