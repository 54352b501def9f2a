"""Choosing the types in which a ufunc works, which NumPy calls its loop.

A chooser takes the ufunc and its operands, and gives a type for each operand. A ufunc's `_kinds` are the kinds of type
that it has loops for, and then any of these marks:

    !  booleans are refused, where they would otherwise count as int8
    ?  the type of the result is fixed, so `dtype=` does not choose the loop
    r  a complex operand gives a real result
    n  the second operand is an integer in every loop
    e  the function takes float16 itself, where others are given float32 and their results rounded
"""

import _akc
from _akc import caller_is_numba, dtype_kind, dtype_of, float64, is_weak, promote_elements, promote_types, refuse


def refuse_types(ufunc, operands):
    given = ", ".join(tuple(str(dtype_of(x)) for x in operands))
    if any(dtype_kind(x) == "c" for x in operands):
        hint = "apply it to their .real or their abs()"
    elif all(dtype_kind(x) == "b" for x in operands):
        hint = "use ~ or ^ on booleans, or convert with .astype()"
    else:
        hint = "convert with .astype()"
    refuse(TypeError, f"ufunc '{ufunc.__name__}' not supported for the input types ({given})", hint)


def operands_to_give(ufunc, operands, dtype):
    """Stand-ins for the operands, whose loop has a result of this type if any has."""
    if "?" in ufunc._kinds:
        return operands
    if "r" in ufunc._kinds and dtype_kind(operands[0]) == "c":
        return (promote_types(dtype, _akc.complex64),)
    return (dtype, operands[1]) if "n" in ufunc._kinds else (dtype,) * len(operands)


def inexact(x):
    """The narrowest float or complex type that holds a type. Numba has no float16."""
    return promote_types(x, _akc.float32 if caller_is_numba() else _akc.float16)


def _float_for_integers(operands, shared):
    """Each integer need only fit the float: int8 with uint8 gives float16, though their common int16 would not."""
    x, y = operands[0], operands[-1]
    if not caller_is_numba() and (is_weak(x) or is_weak(y)):
        return inexact(shared)
    return promote_types(inexact(x), inexact(y))


def _richer_type(ufunc, operands, dtype):
    """For operands of a kind that the ufunc has no loop for."""
    if dtype_kind(dtype) == "b" and "i" in ufunc._kinds and ("!" not in ufunc._kinds or caller_is_numba()):
        return _akc.int8
    if dtype_kind(dtype) not in "biu" or "f" not in ufunc._kinds or "!" in ufunc._kinds:
        refuse_types(ufunc, operands)
    return _float_for_integers(operands, dtype)


def common(ufunc, operands):
    """The narrowest loop that holds every operand."""
    dtype = promote_elements(operands[0], operands[-1])
    if dtype_kind(dtype) not in ufunc._kinds:
        dtype = _richer_type(ufunc, operands, dtype)
    return (dtype,) if _akc.tuple_length(operands) == 1 else (dtype, dtype)


def _are_integers(operands):
    return dtype_kind(operands[0]) in "biu" and dtype_kind(operands[1]) in "biu"


def quotient(ufunc, operands):
    return (float64, float64) if _are_integers(operands) and not caller_is_numba() else common(ufunc, operands)


def comparison(ufunc, operands):
    """Integers are compared exactly, whatever their types."""
    return (dtype_of(operands[0]), dtype_of(operands[1])) if _are_integers(operands) else common(ufunc, operands)


def truths(ufunc, operands):
    return (_akc.bool_,) * len(operands)


def double(ufunc, operands):
    return (promote_types(promote_types(*operands), float64),) * 2


def float_and_exponent(ufunc, operands):
    fraction, exponent = operands
    if dtype_kind(fraction) == "c" or dtype_kind(exponent) not in "biu":
        refuse_types(ufunc, operands)
    # Beside a typed integer, a Python one gives way to the narrowest float of all.
    gives_way = (
        is_weak(fraction) and not is_weak(exponent) and dtype_kind(fraction) == "i" and dtype_kind(exponent) != "b"
    )
    return inexact(_akc.int8 if gives_way and not caller_is_numba() else fraction), _akc.int64
