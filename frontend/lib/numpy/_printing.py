"""Print options, and arrays as text. The runtime lays them out."""

import _akc
from _akc import dtype_code, dtype_kind, make, offset_of, refuse, runtime, shape_of, strides_of

from numpy._creation import asarray

__all__ = ("array2string", "array_repr", "array_str", "get_printoptions", "printoptions", "set_printoptions")

# As in runtime/print_options.h.
_OPTION_COUNT = 7
_FLOAT_MODES = ("maxprec", "maxprec_equal", "fixed", "unique")


def _count(name, value):
    """Infinity stands for no limit."""
    if value is None:
        return None
    if _akc.kind_of(value) != "number" or dtype_kind(value) == "c":
        refuse(TypeError, f"{name} must be a number, not {_akc.describe(value)}")
    if not value >= 0:
        raise ValueError(f"{name} must be >= 0")
    return int(_akc.smaller(_akc.float64(value), 2.0**62))


def _position_in(choices, name, value):
    if value not in choices:
        raise ValueError(f"{name} option must be one of {choices}")
    return choices.index(value)


def _encoded(precision, threshold, edgeitems, linewidth, suppress, sign=None, floatmode=None):
    """A number for each option, or None to leave it as it is."""
    return (
        _count("precision", None if precision is None else _akc.as_index(precision)),
        _count("threshold", threshold),
        _count("edgeitems", edgeitems),
        _count("linewidth", linewidth),
        None if suppress is None else int(bool(suppress)),
        None if sign is None else (45, 43, 32)[_position_in(("-", "+", " "), "sign", sign)],
        None if floatmode is None else _position_in(_FLOAT_MODES, "floatmode", floatmode),
    )


def _set(values):
    for place in _akc.unrolled(_OPTION_COUNT):
        if values[place] is not None:
            runtime("set_print_option", place, values[place])


def _current():
    return tuple(runtime("print_option", place) for place in _akc.unrolled(_OPTION_COUNT))


def _refuse_others(formatter, legacy, nanstr=None, infstr=None):
    if formatter is not None:
        refuse(
            None, "a formatter is not supported", 'use precision= with floatmode="fixed", or an f-string for each item'
        )
    if legacy:
        refuse(None, "legacy printing is not supported", "print x.item() for a number without its type")
    if nanstr not in (None, "nan") or infstr not in (None, "inf"):
        refuse(None, "nanstr and infstr are not supported", 'use str(a).replace("nan", text)')


def set_printoptions(
    precision=None,
    threshold=None,
    edgeitems=None,
    linewidth=None,
    suppress=None,
    nanstr=None,
    infstr=None,
    formatter=None,
    sign=None,
    floatmode=None,
    *,
    legacy=None,
):
    _refuse_others(formatter, legacy, nanstr, infstr)
    _set(_encoded(precision, threshold, edgeitems, linewidth, suppress, sign, floatmode))


def get_printoptions():
    precision, threshold, edgeitems, linewidth, suppress, sign, floatmode = _current()
    return {
        "edgeitems": edgeitems,
        "threshold": threshold,
        "floatmode": _FLOAT_MODES[floatmode],
        "precision": precision,
        "suppress": suppress != 0,
        "linewidth": linewidth,
        "nanstr": "nan",
        "infstr": "inf",
        "sign": chr(sign),
        "formatter": None,
        "legacy": False,
    }


class printoptions:
    _outer: tuple
    _args: tuple
    _kwargs: object
    _exits_on_error = True

    def __new__(cls, *args, **kwargs):
        return make(cls, _current(), args, kwargs)

    def __enter__(self):
        set_printoptions(*self._args, **self._kwargs)
        return get_printoptions()

    def __exit__(self):
        _set(self._outer)


def _with_options(values, write):
    outer = tuple(None if value is None else runtime("print_option", place) for place, value in enumerate(values))
    _set(values)
    text = write()
    _set(outer)
    return text


def array2string(
    a,
    max_line_width=None,
    precision=None,
    suppress_small=None,
    separator=" ",
    prefix="",
    *,
    formatter=None,
    threshold=None,
    edgeitems=None,
    sign=None,
    floatmode=None,
    suffix="",
    legacy=None,
):
    _refuse_others(formatter, legacy)
    a = asarray(a)
    layout = (a.ndim, offset_of(a), *shape_of(a), *strides_of(a))
    return _with_options(
        _encoded(precision, threshold, edgeitems, max_line_width, suppress_small, sign, floatmode),
        lambda: runtime("array_to_string", a, dtype_code(a), separator, len(prefix), len(suffix), *layout),
    )


def array_repr(arr, max_line_width=None, precision=None, suppress_small=None):
    return _with_options(_encoded(precision, None, None, max_line_width, suppress_small), lambda: repr(asarray(arr)))


def array_str(a, max_line_width=None, precision=None, suppress_small=None):
    return _with_options(_encoded(precision, None, None, max_line_width, suppress_small), lambda: str(asarray(a)))
