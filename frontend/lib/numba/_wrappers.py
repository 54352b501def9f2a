"""What `vectorize`, `guvectorize` and `stencil` share. Each wraps a user's function in a record.

For --entry and --emit, a wrapper has `_wrapped`, which is that function with its signatures, and `_whole_types`, which
turns the function's arguments into the types of a call of the wrapper on arrays.
"""

import _akc
from _akc import caller_is_numba, dtype_kind, dtype_of, is_weak, kind_of, larger, promote_types, refuse


def caller_of(wrapper):
    """A function to emit for the wrapper. It is named after its first argument."""
    return _akc.compiled(lambda namesake, args: wrapper(*args))


def compiled_as(function, target, fastmath, boundscheck):
    """As in NumPy's own ufuncs, a division by zero does not raise."""
    if target not in ("cpu", "parallel", "cuda"):
        refuse(ValueError, f"Unsupported target: {target}", 'use "cpu", "parallel" or "cuda"')
    function = _akc.set_numpy_errors(_akc.set_jit(function, True), True)
    function = _akc.set_fast_math(function, True) if fastmath else function
    return _akc.set_unchecked(function, True) if boundscheck is False else function


def _category(x):
    return 0 if dtype_kind(x) == "b" else 1 if dtype_kind(x) in "iu" else 2


def _holds(dtype, x, rule):
    if rule == "exact":
        return dtype_of(x) == dtype
    if is_weak(x) and rule == "weak":
        return _category(x) <= _category(dtype) and (dtype_kind(x) != "c" or dtype_kind(dtype) == "c")
    return promote_types(x, dtype) == dtype or (rule == "mixed" and _category(x) == 1 and _category(dtype) == 2)


def _casting_rule(operands):
    """Python's numbers give way only to an operand of their own category or a higher one."""
    if caller_is_numba():
        categories = tuple(_category(x) for x in operands)
        return "mixed" if 1 in categories and 2 in categories else "safe"
    typed, weak = -1, 0
    for x in operands:
        typed, weak = (typed, larger(weak, _category(x))) if is_weak(x) else (larger(typed, _category(x)), weak)
    return "weak" if weak <= typed else "safe"


def holds_all(types, operands, rule):
    for i in _akc.unrolled(len(operands)):
        if not _holds(types[i], operands[i], rule):
            return False
    return True


def _first_loop(loops, operands, rule):
    for types in loops:
        if holds_all(types, operands, rule):
            return types


def matching_loop(name, loops, operands, target):
    """The first tuple of types that holds the operands. Only the targets besides "cpu" prefer an exact match."""
    rule = _casting_rule(operands)
    prefers_exact = target != "cpu" and not (rule == "weak" and any(is_weak(x) for x in operands))
    found = (_first_loop(loops, operands, "exact") if prefers_exact else None) or _first_loop(loops, operands, rule)
    found = found or (_first_loop(loops, operands, "weak") if target == "cuda" else None)
    if found is None:
        given = ", ".join(tuple(str(dtype_of(x)) for x in operands))
        message = f"ufunc '{name}' not supported for the input types ({given}), which no signature holds safely"
        refuse(TypeError, message, "add a signature, or convert with .astype()")
    return found


def letters(types):
    """NumPy's one-letter names."""
    known = ("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
    known += ("float16", "float32", "float64", "complex64", "complex128")
    return "".join(tuple(_akc.characters("?bhilBHILefdFD")[known.index(dtype.name)] for dtype in types))


def placed_like(result, args):
    """A result stays on the device if any argument is there."""
    if kind_of(result) == "array" and any(kind_of(x) == "array" and _akc.is_on_device(x) for x in args):
        return _akc.as_device_array(result)
    return result
