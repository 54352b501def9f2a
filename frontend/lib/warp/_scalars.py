"""Warp's numbers: their widths, and its division."""

import _elementary
from _akc import (
    bool_,
    caller_is_warp,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    float32,
    floor,
    int32,
    int64,
    is_constant,
    is_weak,
    kind_of,
    on_gpu,
    promote_types,
    python_scalar,
    refuse,
    select,
    uint32,
    uint64,
)


def narrowed(x):
    """The type that a number or a type has in a kernel, where Python's are 32 bits wide."""
    if not is_weak(x) or dtype_kind(x) == "u":
        return dtype_of(x)
    return float32 if dtype_kind(x) == "f" else int32 if dtype_kind(x) == "i" else bool_


def require_number(x):
    if kind_of(x) != "number" or dtype_kind(x) == "c":
        refuse(TypeError, f"expected a real number, not {describe(x)}")


def _prevailing(a, b):
    if (dtype_kind(a) == "f") != (dtype_kind(b) == "f"):
        return a if dtype_kind(a) == "f" else b
    if is_weak(a) != is_weak(b) and dtype_kind(a) != "b" and dtype_kind(b) != "b":
        return b if is_weak(a) else a
    return a if dtype_size(a) >= dtype_size(b) and dtype_kind(a) != "b" else b


def common_type(numbers):
    best = numbers[0]
    for x in numbers:
        require_number(x)
        best = _prevailing(best, x)
    return narrowed(best)


def as_type(numbers, dtype):
    converted = ()
    for x in numbers:
        require_number(x)
        converted += (cast(x, dtype),)
    return converted


def unified(*numbers):
    return as_type(numbers, common_type(numbers))


def floats(*numbers):
    dtype = common_type(numbers)
    return as_type(numbers, dtype if dtype_kind(dtype) == "f" else float32)


def for_caller(x):
    """Outside kernels, Warp gives Python's numbers."""
    return x if caller_is_warp() or kind_of(x) not in ("number", "tuple") else python_scalar(x)


def elementary(function, *numbers):
    """The elementary functions have no float16 versions."""
    operands = floats(*numbers)
    return cast(function(*as_type(operands, promote_types(operands[0], float32))), operands[0])


def _magnitude(x):
    return cast(select(x < 0, -x, x), uint64) if dtype_size(x) == 8 else cast(select(x < 0, -int32(x), x), uint32)


def _floor_divide(symbol, x, y):
    """A CPU's vectors can divide only 64-bit integers by a variable, which they do in floating point."""
    if dtype_size(x) == 4 and not is_constant(y) and not on_gpu():
        return cast(int64(x) % int64(y) if symbol == "%" else int64(x) // int64(y), x)
    return x % y if symbol == "%" else x // y


def divide(symbol, x, y):
    """`/`, `%` or `//` of two numbers of one type. Only `//` rounds down."""
    if dtype_kind(x) == "f":
        return x / y if symbol == "/" else floor(x / y) if symbol == "//" else elementary(_elementary.fmod, x, y)
    if symbol == "//" or dtype_kind(x) != "i":
        return _floor_divide(symbol, x, y)
    if symbol == "%":
        rest = cast(_floor_divide("%", _magnitude(x), _magnitude(y)), x)
        return select(x < 0, -rest, rest)
    quotient = cast(_floor_divide("//", _magnitude(x), _magnitude(y)), x)
    return select((x < 0) != (y < 0), -quotient, quotient)
