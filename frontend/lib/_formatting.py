"""`%` and str.format. The template is read at compile time, and becomes the fields of an f-string."""

from _akc import characters, format_value, is_constant, refuse

_DIGITS = "0123456789"


def _percent_field(value, flags, size, marks, kind):
    """Rewrites one % field as a format specification. `marks` is the size as written, with any `*`."""
    align = "<" if "-" in flags else "" if "0" in flags else ">"
    if kind in "sr":
        return format_value(str(value) if kind == "s" else repr(value), (align or ">") + size)
    if kind in "diuxXo" and "." in marks:
        refuse(None, "a precision on an integer % field is not supported", "pad it with zeros, as in %03d")
    sign = "+" if "+" in flags else " " if " " in flags else ""
    spec = align + sign + ("#" if "#" in flags else "") + ("" if align else "0") + size
    return format_value(int(value), spec + "d") if kind in "diu" else format_value(value, spec + kind)


def _fail_if(is_wrong, error, message):
    """The number of values may be known only at run time."""
    if is_wrong and is_constant(is_wrong):
        refuse(error, message)
    if is_wrong:
        raise error(message)


def _argument(values, position):
    _fail_if(position == len(values), TypeError, "not enough arguments for format string")
    return values[position]


def percent(template, values):
    text, used, field = "", 0, None
    for c in characters(template):
        if field is None:
            text, field = (text, ("", "", "")) if c == "%" else (text + c, None)
            continue
        flags, size, marks = field
        if c == "%":
            text, field = text + c, None
        elif c == "(":
            refuse(None, "a named % field is not supported", "use an f-string")
        elif c in "-+ #0" and marks == "":
            field = (flags + c, size, marks)
        elif c == "*":
            field, used = (flags, size + str(_argument(values, used)), marks + c), used + 1
        elif c in _DIGITS + ".":
            field = (flags, size + c, marks + c)
        elif c != "l":
            text, used, field = text + _percent_field(_argument(values, used), flags, size, marks, c), used + 1, None
    if field is not None:
        refuse(ValueError, "incomplete format")
    _fail_if(used < len(values), TypeError, "not all arguments converted during string formatting")
    return text


def _split_field(field):
    """The name, the conversion and the specification."""
    parts, current = ("", "", ""), 0
    for c in characters(field):
        if current < 2 and c in "!:":
            current = 1 if c == "!" else 2
        else:
            parts = (*parts[:current], parts[current] + c, *parts[current + 1 :])
    return parts


def _brace_field(field, values, named, used):
    name, conversion, spec = _split_field(field)
    if "." in name or "[" in name:
        refuse(None, "an attribute or an index in a field of str.format is not supported", "use an f-string")
    if all(c in _DIGITS for c in characters(name)):
        position = 0 if name else used
        for c in characters(name):
            position = 10 * position + characters(_DIGITS).index(c)
        _fail_if(position >= len(values), IndexError, f"Replacement index {position} out of range")
        value, used = values[position], used + (name == "")
    else:
        value = named[name]
    if "{" in spec:
        spec, used = braces(spec, values, named, used)
    return format_value(repr(value) if conversion == "r" else str(value) if conversion == "s" else value, spec), used


def braces(template, values, named, used=0):
    """Gives the text, and how many positional values have been used."""
    text, field, depth, after_close = "", "", 0, False
    for c in characters(template):
        if depth == 0 and c != "{":
            text += "" if c == "}" and after_close else c
            after_close = c == "}" and not after_close
        elif depth == 1 and c == "{" and field == "":
            text, depth = text + c, 0
        elif depth == 1 and c == "}":
            piece, used = _brace_field(field, values, named, used)
            text, field, depth = text + piece, "", 0
        else:
            field, depth = field + (c if depth else ""), depth + (c == "{") - (c == "}")
    if depth:
        refuse(ValueError, "expected '}' before end of string")
    return text, used
