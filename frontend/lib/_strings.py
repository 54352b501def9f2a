"""Strings."""

import _akc
from _akc import as_index, characters, describe, format_value, is_constant, kind_of, operate, refuse, runtime
from _sequences import position_in

_SPACES = " \t\n\r\f\v"


def str(value=""):
    return format_value(value)


def repr(value):
    return f"{value!r}"


def format(value, format_spec="", /):
    return format_value(value, format_spec)


def bin(x):
    return format_value(as_index(x), "#b")


def oct(x):
    return format_value(as_index(x), "#o")


def hex(x):
    return format_value(x, "#x")


def chr(code):
    return format_value(as_index(code), "c")


def ord(character):
    if len(character) != 1:
        raise TypeError(f"ord() expected a character, but string of length {len(character)} found")
    return runtime("string_code", character)


def _percent_field(value, flags, size, kind):
    """Rewrites one % field as a format specification."""
    align = "<" if "-" in flags else "" if "0" in flags else ">"
    if kind in "sr":
        return format_value(str(value) if kind == "s" else repr(value), (align or ">") + size)
    sign = "+" if "+" in flags else " " if " " in flags else ""
    spec = align + sign + ("#" if "#" in flags else "") + ("" if align else "0") + size
    return format_value(int(value), spec + "d") if kind in "diu" else format_value(value, spec + kind)


def _percent(template, values):
    text, used, field = "", 0, None
    for c in characters(template):
        if field is None:
            text, field = (text, ("", "")) if c == "%" else (text + c, None)
        elif c == "%":
            text, field = text + c, None
        elif c in "-+ #0" and field[1] == "":
            field = (field[0] + c, "")
        elif c in "0123456789.":
            field = (field[0], field[1] + c)
        elif used == len(values):
            refuse(TypeError, "not enough arguments for format string")
        else:
            text, used, field = text + _percent_field(values[used], *field, c), used + 1, None
    if used < len(values):
        refuse(TypeError, "not all arguments converted during string formatting")
    return text


def _brace_field(field, values, position):
    number, conversion, spec, part = None, "", "", "name"
    for c in characters(field):
        if part == "spec":
            spec += c
        elif c in ":!":
            part = "spec" if c == ":" else "conversion"
        elif part == "conversion":
            conversion = c
        elif c in "0123456789":
            number = 10 * (number or 0) + characters("0123456789").index(c)
        else:
            refuse(None, "a named or indexed field in str.format is not supported", "use an f-string")
    position = position if number is None else number
    if position >= len(values):
        refuse(IndexError, f"Replacement index {position} out of range for positional args tuple")
    value = values[position]
    return format_value(repr(value) if conversion == "r" else str(value) if conversion == "s" else value, spec)


def _braces(template, values):
    text, used, field, after_close = "", 0, None, False
    for c in characters(template):
        if field is None and c == "{":
            field = ""
        elif field is None:
            text += "" if c == "}" and after_close else c
            after_close = c == "}" and not after_close
        elif c == "{" and field == "":
            text, field = text + c, None
        elif c == "}":
            text, used, field = text + _brace_field(field, values, used), used + 1, None
        else:
            field += c
    return text


def _shift_case(text, first, last, shift):
    if any(ord(c) > 127 for c in text):
        raise NotImplementedError("changing the case of text that is not ASCII is not supported")
    return "".join([chr(ord(c) + shift) if first <= c <= last else c for c in text])


class String:
    def __len__(self):
        return len(characters(self)) if is_constant(self) else runtime("string_length", self)

    def __bool__(self):
        return self != ""

    def _item(self, position):
        return runtime("string_slice", self, position, 1, 1)

    def __iter__(self):
        for position in range(len(self)):
            yield self._item(position)

    def __getitem__(self, index):
        if kind_of(index) == "slice":
            return runtime("string_slice", self, *index.span(len(self)))
        return self._item(position_in(len(self), index, "string index out of range"))

    def __contains__(self, part):
        if kind_of(part) != "str":
            refuse(TypeError, f"'in <string>' needs a string on its left, not {describe(part)}")
        return self.find(part) >= 0

    def __operate__(symbol, left, right):
        if symbol == "%" and kind_of(left) == "str":
            return _percent(left, right if kind_of(right) == "tuple" and not _akc.is_list_display(right) else (right,))
        if symbol == "*" and "number" in (kind_of(left), kind_of(right)):
            text, count = (left, right) if kind_of(left) == "str" else (right, left)
            return runtime("string_repeat", text, as_index(count))
        if symbol in ("==", "!=", "<", "<=", ">", ">=") and kind_of(left) == kind_of(right):
            return operate(symbol, runtime("string_compare", left, right), 0)

    def join(self, items):
        if kind_of(items) != "tuple":
            return runtime("string_join", self, [item + "" for item in items])
        text = ""
        for position in _akc.unrolled(len(items)):
            text = text + (self if position else "") + items[position]
        return text

    def format(self, *values):
        return _braces(self, values)

    def find(self, part, start=0):
        return runtime("string_find", self, part, max(start + len(self), 0) if start < 0 else as_index(start))

    def index(self, part):
        if part not in self:
            raise ValueError("substring not found")
        return self.find(part)

    def count(self, part):
        return len(self.split(part)) - 1 if part else len(self) + 1

    def startswith(self, prefix):
        return self[: len(prefix)] == prefix

    def endswith(self, suffix):
        return self[max(len(self) - len(suffix), 0) :] == suffix

    def split(self, sep=None):
        if sep is None:
            return [word for word in "".join([" " if c in _SPACES else c for c in self]).split(" ") if word]
        if not sep:
            raise ValueError("empty separator")
        parts, start = [], 0
        while (end := self.find(sep, start)) >= 0:
            parts.append(self[start:end])
            start = end + len(sep)
        parts.append(self[start:])
        return parts

    def replace(self, old, new):
        return new.join(self.split(old))

    def lstrip(self, chars=_SPACES):
        start = 0
        while start < len(self) and self[start] in chars:
            start += 1
        return self[start:]

    def rstrip(self, chars=_SPACES):
        return self[::-1].lstrip(chars)[::-1]

    def strip(self, chars=_SPACES):
        return self.lstrip(chars).rstrip(chars)

    def ljust(self, width, fillchar=" "):
        return self + fillchar * (width - len(self))

    def rjust(self, width, fillchar=" "):
        return fillchar * (width - len(self)) + self

    def center(self, width, fillchar=" "):
        spare = max(width - len(self), 0)
        return (fillchar * (spare // 2 + (spare & width & 1)) + self).ljust(width, fillchar)

    def upper(self):
        return _shift_case(self, "a", "z", -32)

    def lower(self):
        return _shift_case(self, "A", "Z", 32)
