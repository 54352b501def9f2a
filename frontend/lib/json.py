"""Writing JSON. Reading it would give values whose types are not known at compile time."""

from _akc import describe, dtype_kind, is_weak, kind_of, refuse

__all__ = ("dump", "dumps")

_PLAIN = '"\\\n\r\t\b\f'
_ESCAPES = '"\\nrtbf'


def _escaped(c):
    if c in _PLAIN:
        return "\\" + _ESCAPES[_PLAIN.find(c)]
    beyond = ord(c) - 0x10000
    if beyond >= 0:
        return f"\\u{0xD800 + (beyond >> 10):04x}\\u{0xDC00 + (beyond & 0x3FF):04x}"
    return c if " " <= c <= "~" else f"\\u{ord(c):04x}"


def _scalar(value):
    if value is None:
        return "null"
    if kind_of(value) == "str":
        return '"' + "".join([_escaped(c) for c in value]) + '"'
    if kind_of(value) != "number" or dtype_kind(value) == "c" or not (is_weak(value) or isinstance(value, float)):
        refuse(TypeError, f"{describe(value)} is not JSON serializable", "convert it with .tolist() or .item()")
    if dtype_kind(value) == "b":
        return "true" if value else "false"
    return str(value).replace("inf", "Infinity").replace("nan", "NaN")


def _text(value, margin, style):
    indent, sort_keys, comma, colon = style
    inner = "" if indent is None else margin + (indent if kind_of(indent) == "str" else " " * indent)
    if isinstance(value, dict):
        entries = [(key, _text(part, inner, style)) for key, part in value.items()]
        entries = sorted(entries) if sort_keys else entries
        parts = [
            (_scalar(key) if kind_of(key) == "str" else f'"{_scalar(key)}"') + colon + text for key, text in entries
        ]
    elif isinstance(value, (list, tuple)):
        parts = [_text(part, inner, style) for part in value]
    else:
        return _scalar(value)
    inside = inner + (comma + inner).join(parts) + margin if parts else ""
    return "{" + inside + "}" if isinstance(value, dict) else "[" + inside + "]"


def dumps(obj, *, indent=None, sort_keys=False, separators=None):
    comma, colon = (", " if indent is None else ",", ": ") if separators is None else separators
    return _text(obj, "" if indent is None else "\n", (indent, sort_keys, comma, colon))


def dump(obj, fp, **options):
    fp.write(dumps(obj, **options))


def _advice(name):
    if name in ("load", "loads"):
        return "write the values in the program, or keep them in a .npy file"
