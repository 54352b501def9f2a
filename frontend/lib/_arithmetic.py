"""The scalar operations that take more than one op. The compiler has already promoted their operands."""

import _elementary
from _akc import (
    NAN,
    caller_is_numba,
    caller_is_strict,
    cast,
    compiled,
    copysign,
    dtype_kind,
    dtype_of,
    dtype_size,
    fabs,
    float64,
    floor,
    imag_part,
    int64,
    is_constant,
    is_weak,
    kind_of,
    make_complex,
    mulhi,
    operate,
    primitive,
    python_int,
    python_scalar,
    real_part,
    refuse,
    rint,
    runtime,
    select,
    sqrt,
    uint64,
)
from _elementary.small_power import is_small_exponent, small_power

LARGEST_UNROLLED_POWER = 16


def like(model, value):
    """The value in the model's type, weak if that is."""
    return cast(value, model)


def absolute(x):
    kind = dtype_kind(x)
    if kind == "c":
        return like(real_part(x), _elementary.hypot(real_part(x), imag_part(x)))
    if kind == "f":
        return fabs(x)
    if kind == "b":
        return cast(x, python_int) if is_weak(x) else x
    return select(x < 0, -x, x) if kind == "i" else x


def to_integer(x):
    """What int() gives."""
    if dtype_kind(x) == "c":
        refuse(TypeError, "cannot convert a complex number to an int", "take its .real")
    if dtype_kind(x) == "f" and caller_is_strict():
        if x != x:
            raise ValueError("cannot convert float NaN to integer")
        if x - x != 0:
            raise OverflowError("cannot convert float infinity to integer")
        if not -(2.0**63) <= x < 2.0**63:
            raise OverflowError(f"{x} does not fit in a 64-bit integer")
    return python_scalar(x) if dtype_of(x) is uint64 else cast(x, python_int)


def round_number(x, digits):
    if dtype_kind(x) == "c":
        refuse(TypeError, "a complex number cannot be rounded", "round its .real and .imag")
    if dtype_kind(x) != "f":
        return python_scalar(x) if digits is None else _round_integer(x, digits)
    if digits is None:
        return to_integer(rint(x))
    if is_weak(x) and caller_is_strict():
        return runtime("round_decimal", x, int64(digits))
    return round_scaled(x, digits)


def round_scaled(x, digits):
    """Rounds as NumPy and Numba do, by scaling, so that 2.675 goes to 2.68."""
    scale = like(x, 10.0 ** abs(python_scalar(digits)))
    rounded = rint(x * scale) / scale if digits >= 0 else rint(x / scale) * scale
    return select(rounded - rounded == 0, rounded, x)


def _round_integer(x, digits):
    if digits >= 0:
        return x
    unit = like(x, 10**-digits)
    quotient, twice_rest = x // unit, x % unit * 2
    return (quotient + ((twice_rest > unit) | ((twice_rest == unit) & (quotient % 2 == 1)))) * unit


@primitive
def _float_divmod(x, y):
    """CPython's method: fmod is exact, and the quotient is then within half of a whole number."""
    rest = _elementary.fmod(x, y)
    quotient = (x - rest) / y
    crosses = (rest != 0) & ((rest < 0) != (y < 0))
    quotient = select(crosses, quotient - 1, quotient)
    rest = select(crosses, rest + y, select(rest == 0, copysign(0.0, y), rest))
    whole = floor(quotient)
    whole = select(quotient == 0, copysign(0.0, x / y), select(quotient - whole > 0.5, whole + 1, whole))
    return select(y == 0, x / y, whole), rest


def floor_division(symbol, x, y):
    return like(x, _float_divmod(cast(x, dtype_of(x)), cast(y, dtype_of(y)))[0 if symbol == "//" else 1])


def _constant_power(base, exponent):
    if exponent <= 1:
        return base if exponent == 1 else like(base, 1)
    half = _constant_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def _repeated_power(base, exponent):
    """For an exponent that is not negative."""
    if is_constant(exponent) and (is_constant(base) or exponent <= LARGEST_UNROLLED_POWER):
        return _constant_power(base, python_scalar(exponent))
    result, left = like(base, 1), uint64(exponent)
    while left:
        result = select(left & 1, result * base, result)
        base, left = base * base, left >> 1
    return result


def _integer_power(base, exponent, is_strict, zero_raises):
    if is_strict and is_weak(base) and is_constant(exponent) and exponent < 0:
        return power(python_scalar(float64(base)), exponent, is_strict, zero_raises)
    if exponent >= 0:
        return _repeated_power(base, exponent)
    if is_strict or not caller_is_numba():
        raise ValueError("Integers to negative integer powers are not allowed; make the base a float")
    if zero_raises and base == 0:
        raise ZeroDivisionError("0 cannot be raised to a negative power")
    return select(absolute(base) == 1, select(exponent & 1, base, like(base, 1)), like(base, 0))


def _real_power(x, y):
    if is_constant((x, y)) and x == 2 and y == int64(y) and abs(y) < 1023 and dtype_of(x) is float64:
        return _constant_power(x if y >= 0 else 1 / x, abs(int(int64(y))))
    if is_constant(y) and y in (0, 1, 2):
        return _constant_power(x, int64(y))
    if is_constant(y) and y == -1:
        return 1 / x
    if is_constant(y) and y == 0.5:
        return select(x == -1e400, -x, sqrt(x) + 0)
    if dtype_kind(y) != "f" and caller_is_numba() and (not is_constant(y) or abs(y) <= LARGEST_UNROLLED_POWER):
        return _power_by_products(x, y)
    if is_small_exponent(y) and dtype_size(x) > 2:
        return like(x, small_power(cast(x, dtype_of(x)), y))
    return like(x, _elementary.pow(cast(x, dtype_of(x)), cast(y, dtype_of(x))))


def _power_by_products(x, y):
    """Numba multiplies out an integer exponent, unless it is so large that errors would pile up."""
    if absolute(y) > 1 << 16:
        return like(x, _elementary.pow(cast(x, dtype_of(x)), cast(y, dtype_of(x))))
    product = _repeated_power(x, absolute(y))
    return 1 / product if y < 0 else product


def power(base, exponent, is_strict, zero_raises):
    if dtype_kind(base) == "c":
        return _complex_power(base, exponent)
    if dtype_kind(base) != "f":
        return _integer_power(base, exponent, is_strict, zero_raises)
    result = _real_power(base, exponent)
    if is_strict and is_weak(base):
        if base == 0 and exponent < 0:
            raise ZeroDivisionError("0.0 cannot be raised to a negative power")
        if dtype_kind(exponent) == "f" and result != result and base == base and exponent == exponent:
            raise ValueError("a negative number to a fractional power is complex; write complex(x) ** y")
        if fabs(result) == 1e400 and base - base == 0 and exponent - exponent == 0:
            raise OverflowError("(34, 'Numerical result out of range')")
    return result


@compiled
def _multiply_modulo(x, y, modulus):
    """For x and y below the modulus, which is below 2**63."""
    if mulhi(x, y) == 0:
        return x * y % modulus
    total = uint64(0)
    for bit in range(62, -1, -1):
        total = (total << 1) % modulus
        total = (total + x * (y >> uint64(bit) & 1)) % modulus
    return total


def _inverse_modulo(x, modulus):
    rest, next_rest, factor, next_factor = modulus, x, 0, 1
    while next_rest:
        quotient = rest // next_rest
        rest, next_rest = next_rest, rest - quotient * next_rest
        factor, next_factor = next_factor, factor - quotient * next_factor
    if rest != 1:
        raise ValueError("base is not invertible for the given modulus")
    return factor % modulus


def modular_power(base, exponent, modulus):
    if any(kind_of(x) != "number" or dtype_kind(x) in "fc" for x in (base, exponent, modulus)):
        refuse(TypeError, "pow() with three arguments needs integers")
    if modulus == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    size = abs(python_int(modulus))
    base = python_int(base) % size
    if exponent < 0:
        base = _inverse_modulo(base, size)
    result, square, left = uint64(1 % size), uint64(base), uint64(abs(exponent))
    while left:
        if left & 1:
            result = _multiply_modulo(result, square, uint64(size))
        square, left = _multiply_modulo(square, square, uint64(size)), left >> 1
    return python_int(result) % python_int(modulus)


def _complex_quotient(a, b, c, d):
    """Smith's method, which avoids squaring the divisor."""
    if fabs(c) >= fabs(d):
        if c == 0:
            return make_complex(a / fabs(c), b / fabs(c))
        ratio = d / c
        scale = c + d * ratio
        return make_complex((a + b * ratio) / scale, (b - a * ratio) / scale)
    ratio = c / d
    scale = c * ratio + d
    return make_complex((a * ratio + b) / scale, (b * ratio - a) / scale)


def complex_operation(symbol, x, y):
    a, b, c, d = real_part(x), imag_part(x), real_part(y), imag_part(y)
    if symbol in ("+", "-"):
        return make_complex(operate(symbol, a, c), operate(symbol, b, d))
    if symbol == "*":
        return make_complex(a * c - b * d, a * d + b * c)
    if symbol == "/":
        return _complex_quotient(a, b, c, d)
    if symbol == "==":
        return (a == c) & (b == d)
    if symbol == "!=":
        return (a != c) | (b != d)
    refuse(TypeError, f"'{symbol}' is not supported between complex numbers")


def _complex_power(base, exponent):
    whole = real_part(exponent)
    if imag_part(exponent) == 0 and whole == int64(whole) and absolute(whole) <= 100:
        product = _repeated_power(base, int64(absolute(whole)))
        return 1 / product if whole < 0 else product
    real = dtype_of(real_part(base))
    x, y, u, v = real(real_part(base)), real(imag_part(base)), real(whole), real(imag_part(exponent))
    if base == 0:
        return like(base, select((u > 0) & (v == 0), 0.0, NAN))
    radius, angle = _elementary.hypot(x, y), _elementary.atan2(y, x)
    size, phase = _elementary.pow(radius, u), angle * u
    if v != 0:
        size, phase = size / _elementary.exp(angle * v), phase + v * _elementary.log(radius)
    return like(base, make_complex(size * _elementary.cos(phase), size * _elementary.sin(phase)))
