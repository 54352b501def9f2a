"""Strings."""

import _akc
from _akc import as_index, character_count, describe, format_value, is_constant, kind_of, operate, refuse, runtime
from _formatting import braces, percent
from _sequences import position_in

_SPACES = " \t\n\r\f\v"
_DIGITS = "0123456789"
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def str(value=""):
    return _akc.text_of(value)


def repr(value):
    return f"{value!r}"


def format(value, format_spec="", /):
    return format_value(value, format_spec)


def bin(x):
    return format_value(as_index(x), "#b")


def oct(x):
    return format_value(as_index(x), "#o")


def hex(x):
    return format_value(x if kind_of(x) == "number" and _akc.dtype_kind(x) == "u" else as_index(x), "#x")


def chr(code):
    return format_value(as_index(code), "c")


def ord(character):
    _require_text(character)
    if len(character) != 1:
        raise TypeError(f"ord() expected a character, but string of length {len(character)} found")
    return runtime("string_code", character)


def _require_text(value):
    if kind_of(value) != "str":
        refuse(TypeError, f"expected a str, not {describe(value)}", "convert it with str()")
    return value


def _ascii(text):
    if any(ord(c) > 127 for c in text):
        raise NotImplementedError("case and character classes are supported only for ASCII text")
    return text


def _shift_case(text, first, last, shift):
    return "".join([chr(ord(c) + shift) if first <= c <= last else c for c in _ascii(text)])


def _consists_of(text, allowed):
    return text != "" and all(c in allowed for c in _ascii(text))


class _Translation:
    old: str
    new: str
    dropped: str
    _description = "translation table"


class String:
    def encode(self, encoding="utf-8"):
        return bytes(self, encoding)

    def decode(self, encoding="utf-8"):
        """A string stands in where a library gives bytes, as Numba does a device's name."""
        return self

    def __len__(self):
        return character_count(self) if is_constant(self) else runtime("string_length", self)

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
            return percent(left, right if isinstance(right, tuple) else (right,))
        if symbol == "*" and "number" in (kind_of(left), kind_of(right)):
            text, count = (left, right) if kind_of(left) == "str" else (right, left)
            return runtime("string_repeat", text, as_index(count))
        if symbol in ("==", "!=", "<", "<=", ">", ">=") and kind_of(left) == kind_of(right):
            return operate(symbol, runtime("string_compare", left, right), 0)

    def join(self, items):
        if kind_of(items) != "tuple":
            return runtime("string_join", self, [_require_text(item) for item in items])
        text = ""
        for position in _akc.unrolled(len(items)):
            text = text + (self if position else "") + _require_text(items[position])
        return text

    @_akc.takes_spread
    def format(self, *values, **named):
        if _akc.has_spread(values) and len(values) > 1:
            refuse(None, "`*` of unknown length beside other arguments is not supported here", "use an f-string")
        return braces(self, values[0].items if _akc.has_spread(values) else values, named)[0]

    def find(self, part, start=0):
        return runtime("string_find", self, part, max(start + len(self), 0) if start < 0 else as_index(start))

    def rfind(self, part):
        mirrored = self[::-1].find(part[::-1])
        return len(self) - len(part) - mirrored if mirrored >= 0 else -1

    def index(self, part):
        if part not in self:
            raise ValueError("substring not found")
        return self.find(part)

    def count(self, part):
        return len(self.split(part)) - 1 if part else len(self) + 1

    def startswith(self, prefix):
        if kind_of(prefix) == "tuple":
            return any(self.startswith(one) for one in prefix)
        return self[: len(prefix)] == prefix

    def endswith(self, suffix):
        if kind_of(suffix) == "tuple":
            return any(self.endswith(one) for one in suffix)
        return self[max(len(self) - len(suffix), 0) :] == suffix

    def split(self, sep=None, maxsplit=None):
        if sep is None and maxsplit is not None:
            refuse(None, "maxsplit without a separator is not supported", "name the separator")
        if sep is None:
            return [word for word in "".join([" " if c in _SPACES else c for c in self]).split(" ") if word]
        if not sep:
            raise ValueError("empty separator")
        parts, start = [], 0
        while len(parts) != maxsplit and (end := self.find(sep, start)) >= 0:
            parts.append(self[start:end])
            start = end + len(sep)
        parts.append(self[start:])
        return parts

    def splitlines(self):
        lines = self.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        return lines if lines[-1] else lines[:-1]

    def rsplit(self, sep=None, maxsplit=None):
        return [part[::-1] for part in self[::-1].split(None if sep is None else sep[::-1], maxsplit)[::-1]]

    def partition(self, sep):
        at = self.find(sep)
        return (self, "", "") if at < 0 else (self[:at], sep, self[at + len(sep) :])

    def rpartition(self, sep):
        at = self.rfind(sep)
        return ("", "", self) if at < 0 else (self[:at], sep, self[at + len(sep) :])

    def removeprefix(self, prefix):
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self, suffix):
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def replace(self, old, new, count=-1):
        return new.join(self.split(old, count))

    def maketrans(old, new, dropped=""):
        if len(old) != len(new):
            raise ValueError("the first two maketrans arguments must have equal length")
        return _Translation(old, new, dropped)

    def translate(self, table):
        if kind_of(table) != "_Translation":
            refuse(TypeError, "translate() needs a table from str.maketrans(old, new)")
        return "".join(
            [table.new[at] if (at := table.old.rfind(c)) >= 0 else c for c in self if c not in table.dropped]
        )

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

    def zfill(self, width):
        signs = int(self.startswith(("+", "-")))
        return self[:signs] + self[signs:].rjust(width - signs, "0")

    def upper(self):
        return _shift_case(self, "a", "z", -32)

    def lower(self):
        return _shift_case(self, "A", "Z", 32)

    def capitalize(self):
        return self[:1].upper() + self[1:].lower()

    def title(self):
        return "".join([c.lower() if before.isalpha() else c.upper() for before, c in zip(" " + self, self)])

    def isdigit(self):
        return _consists_of(self, _DIGITS)

    def isalpha(self):
        return _consists_of(self, _LETTERS)

    def isalnum(self):
        return _consists_of(self, _LETTERS + _DIGITS)

    def isspace(self):
        return _consists_of(self, _SPACES)

    def isupper(self):
        return self == self.upper() != self.lower()

    def islower(self):
        return self == self.lower() != self.upper()
