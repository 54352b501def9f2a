"""Python's built-in names."""

import _akc
from _akc import callers_rules, describe, is_constant, kind_of, property, refuse, runtime, select
from _akc import python_bool as bool
from _akc import python_complex as complex
from _akc import python_float as float
from _akc import python_int as int
from _arithmetic import absolute, modular_power, round_number
from _exceptions import (
    ArithmeticError,
    AssertionError,
    AttributeError,
    BaseException,
    Exception,
    FloatingPointError,
    ImportError,
    IndexError,
    KeyboardInterrupt,
    KeyError,
    LookupError,
    MemoryError,
    ModuleNotFoundError,
    NameError,
    NotImplementedError,
    OSError,
    OverflowError,
    RecursionError,
    RuntimeError,
    StopIteration,
    SystemExit,
    TypeError,
    UnboundLocalError,
    ValueError,
    ZeroDivisionError,
    _Caught,
)
from _sequences import enumerate, list, range, reversed, slice, sorted, tuple, zip
from _strings import bin, chr, format, hex, oct, ord, repr, str
from _types import isinstance, type


def len(sized):
    if kind_of(sized) == "tuple":
        return _akc.tuple_length(sized)
    if not _akc.has_member(sized, "__len__"):
        refuse(TypeError, f"{describe(sized)} has no len()")
    return sized.__len__()


def print(*values, sep=" ", end="\n", file=None, flush=False):
    text = (" " if sep is None else sep).join(tuple(str(value) for value in values))
    _akc.write(1 if file is None else file.descriptor, text + ("\n" if end is None else end))
    if flush:
        runtime("flush")


def abs(x):
    if kind_of(x) == "number":
        return absolute(x)
    if kind_of(x) != "array":
        refuse(TypeError, f"bad operand type for abs(): {describe(x)}")
    return x.__abs__()


@callers_rules
def _better(best, candidate, wants_larger):
    if kind_of(best) == "number" and kind_of(candidate) == "number":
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
        if not found or (score > best_score if wants_larger else score < best_score):
            best, best_score, found = item, score, True
    if found:
        return best
    if default is ...:
        raise ValueError(f"{name}() iterable argument is empty")
    return default


def min(first, *rest, key=None, default=...):
    return _extreme("min", (first, *rest) if rest else first, key, default)


def max(first, *rest, key=None, default=...):
    return _extreme("max", (first, *rest) if rest else first, key, default)


@callers_rules
def sum(items, /, start=0):
    """Since Python 3.12, a sum of Python's floats carries the rounding errors along (Neumaier's method)."""
    total = start
    lost = 0.0
    for item in items:
        before, total = total, total + item
        if _is_python_float(total) and _akc.caller_is_strict():
            lost += select(abs(before) >= abs(item), (before - total) + item, (item - total) + before)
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
    if kind_of(number) != "number":
        refuse(TypeError, f"round() needs a number, not {describe(number)}", "use np.round for an array")
    return round_number(number, ndigits)


@callers_rules
def divmod(x, y):
    return x // y, x % y


@callers_rules
def pow(base, exp, mod=None):
    return base**exp if mod is None else modular_power(base, exp, mod)


def map(function, first, *others):
    for items in zip(first, *others) if others else first:
        yield function(*items) if others else function(items)


def filter(function, items):
    for item in items:
        if item if function is None else function(item):
            yield item


def callable(value):
    return kind_of(value) in ("function", "class", "dtype")


def exit(code=None):
    raise SystemExit(code)


def _refused(name, hint):
    def refused(*_):
        refuse(None, f"{name}() is not supported", hint)

    return refused


dict = _refused("dict", "use an array indexed by the key, or a list of tuples")
set = frozenset = _refused("set", "use a tuple, a list or a boolean array")
iter = next = _refused("next() or iter", "loop over it with `for`")
open = _refused("open", "pass arrays in and out with --entry, --arg and --out")
input = _refused("input", "pass values with --entry and --arg")
eval = exec = _refused("eval() or exec", "write the code out")


def _contains(container, member):
    return any(item == member for item in container)


def _unpack(items, count):
    """The items of something that is not a tuple. `count` is None where any number would do."""
    if kind_of(items) == "number" or items is None:
        refuse(TypeError, f"cannot unpack {describe(items)}")
    if not _akc.has_member(items, "_item"):
        items = list(items)
    if count is None:
        if not is_constant(len(items)):
            refuse(
                TypeError, f"the length of {describe(items)} is not known at compile time", "index it, or loop over it"
            )
        count = len(items)
    if len(items) > count:
        raise ValueError(f"too many values to unpack (expected {count})")
    if len(items) < count:
        raise ValueError(f"not enough values to unpack (expected {count}, got {len(items)})")
    return tuple(items._item(i) for i in _akc.unrolled(count))
