"""Python's built-in names."""

from io import open  # noqa: UP029

import _akc
from _akc import callers_rules, describe, has_spread, kind_of, property, refuse, runtime, select, takes_spread
from _akc import python_bool as bool
from _akc import python_complex as complex
from _akc import python_float as float
from _akc import python_int as int
from _arithmetic import absolute, modular_power, round_number
from _bytes import bytearray, bytes
from _classes import (
    NotImplemented,
    classmethod,
    getattr,
    hasattr,
    issubclass,
    object,
    setattr,
    staticmethod,
    super,
    vars,
)
from _dicts import dict
from _exceptions import (
    ArithmeticError,
    AssertionError,
    AttributeError,
    BaseException,
    BrokenPipeError,
    DeprecationWarning,
    EOFError,
    Exception,
    FileExistsError,
    FileNotFoundError,
    FloatingPointError,
    ImportError,
    IndexError,
    IsADirectoryError,
    KeyboardInterrupt,
    KeyError,
    LookupError,
    MemoryError,
    ModuleNotFoundError,
    NameError,
    NotADirectoryError,
    NotImplementedError,
    OSError,
    OverflowError,
    PermissionError,
    RecursionError,
    RuntimeError,
    RuntimeWarning,
    StopIteration,
    SystemExit,
    TypeError,
    UnboundLocalError,
    UserWarning,
    ValueError,
    Warning,
    ZeroDivisionError,
    _Caught,
)
from _hashing import hash
from _iterators import enumerate, filter, iter, map, next, reversed, sorted, zip
from _sequences import concatenate, is_list, list, range, slice, tuple
from _sets import frozenset, set
from _strings import bin, chr, format, hex, oct, ord, repr, str
from _types import isinstance, type

IOError = OSError


def len(sized):
    if kind_of(sized) == "tuple":
        return _akc.tuple_length(sized)
    if not _akc.has_member(sized, "__len__"):
        refuse(TypeError, f"{describe(sized)} has no len()")
    return sized.__len__()


def _line(values, sep):
    if has_spread(values):
        return sep.join([str(x) for part in values for x in (part.items if kind_of(part) == "_Spread" else (part,))])
    text, gap = "", ""
    for value in values:
        text, gap = text + gap + _akc.text_of(value), sep
    return text


@takes_spread
def print(*values, sep=" ", end="\n", file=None, flush=False):
    if kind_of(sep) not in ("str", "none") or kind_of(end) not in ("str", "none"):
        refuse(TypeError, "sep and end must be strings or None")
    if file is not None and not _akc.has_member(file, "write"):
        refuse(TypeError, f"cannot print to {describe(file)}", "use sys.stdout or sys.stderr")
    text = _line(values, " " if sep is None else sep)
    text += "\n" if end is None else end
    if file is None:
        _akc.write(1, text)
    else:
        file.write(text)
    if flush:
        runtime("flush")


def abs(x):
    if _akc.has_member(x, "__abs__"):
        return x.__abs__()
    if kind_of(x) != "number":
        refuse(TypeError, f"bad operand type for abs(): {describe(x)}")
    return absolute(x)


@callers_rules
def _better(best, candidate, wants_larger):
    keeps_its_type = _akc.is_constant((best, candidate)) and _akc.caller_is_strict()
    if kind_of(best) == "number" and kind_of(candidate) == "number" and not keeps_its_type:
        return _akc.larger(best, candidate) if wants_larger else _akc.smaller(best, candidate)
    return candidate if (candidate > best if wants_larger else candidate < best) else best


@callers_rules
def _extreme(name, items, key, default):
    wants_larger = name == "max"
    if key is None and kind_of(items) == "tuple" and len(items) > 0:
        best = items[0]
        for i in _akc.unrolled(len(items) - 1):
            best = _better(best, items[i + 1], wants_larger)
        return best
    found = False
    for item in items:
        score = item if key is None else key(item)
        if not found:
            best, best_score, found = item, score, True
        elif score > best_score if wants_larger else score < best_score:
            best, best_score = item, score
    if found:
        return best
    if default is ...:
        raise ValueError(f"{name}() iterable argument is empty")
    return default


def _candidates(values):
    if not values:
        refuse(TypeError, "min() and max() need at least one argument")
    return concatenate(values) if has_spread(values) else values[0] if len(values) == 1 else values


@takes_spread
def min(*values, key=None, default=...):
    return _extreme("min", _candidates(values), key, default)


@takes_spread
def max(*values, key=None, default=...):
    return _extreme("max", _candidates(values), key, default)


@callers_rules
def sum(items, /, start=0):
    """Since Python 3.12, a sum of Python's floats carries the rounding errors along (Neumaier's method)."""
    total = list(start) if is_list(start) else start
    lost, has_arrays = 0.0, False
    for item in items:
        if kind_of(item) in ("array", "object") and kind_of(total) == "number":
            # The start and the sum have no common type, so the sum needs a variable of its own.
            if not has_arrays:
                arrays, has_arrays = total + item, True
            else:
                arrays = arrays + item
            continue
        before, total = total, total + item
        if _is_python_float(total) and _akc.caller_is_strict():
            lost += select(abs(before) >= abs(item), (before - total) + item, (item - total) + before)
    if has_arrays:
        return arrays
    if not _akc.is_constant(has_arrays):
        raise ValueError("the sum of no arrays has no shape; give sum() an array to start from")
    if _is_python_float(total) and _akc.caller_is_strict():
        return select((lost != 0) & (lost - lost == 0), total + lost, total)
    return total


def _is_python_float(x):
    return kind_of(x) == "number" and _akc.is_weak(x) and _akc.dtype_kind(x) == "f"


def any(items):
    for item in items:
        if item:
            return True
    return False


def all(items):
    for item in items:
        if not item:
            return False
    return True


def round(number, ndigits=None):
    if _akc.has_member(number, "__round__"):
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if kind_of(number) != "number":
        refuse(TypeError, f"round() needs a number, not {describe(number)}", "use np.round for an array")
    return round_number(number, None if ndigits is None else _akc.as_index(ndigits))


@callers_rules
def divmod(x, y):
    return x // y, x % y


@callers_rules
def pow(base, exp, mod=None):
    return base**exp if mod is None else modular_power(base, exp, mod)


def callable(value):
    return kind_of(value) in ("function", "class", "dtype") or _akc.has_member(value, "__call__")


def exit(code=None):
    raise SystemExit(code)


quit = exit


def _refused(name, hint):
    def refused(*_):
        refuse(None, f"{name}() is not supported", hint)

    return refused


input = _refused("input", "pass values with --entry and --arg")
eval = exec = _refused("eval() or exec", "write the code out")
id = _refused("id", "compare with `is`")
globals = locals = _refused("globals() or locals", "keep the values in a dict")


def _contains(container, member):
    return any(item == member for item in container)
