"""bytes and bytearray, as lists of integers, and UTF-8."""

from _akc import as_index, describe, integer_storage, is_constant, kind_of, make, operate, refuse
from _sequences import position_in


def _require_utf8(encoding):
    if not is_constant(encoding) or encoding not in ("utf-8", "utf8", "UTF-8", "ascii"):
        refuse(None, "an encoding other than UTF-8 or ASCII is not supported", "use ord() and chr()")


def _encoded(text):
    for character in text:
        code = ord(character)
        others = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
        yield (0, 0xC0, 0xE0, 0xF0)[others] | code >> 6 * others
        for k in range(others - 1, -1, -1):
            yield 0x80 | code >> 6 * k & 0x3F


def _decoded(codes):
    position = 0
    while position < len(codes):
        code = codes[position]
        others = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0)
        rest = codes[position + 1 : position + 1 + others]
        if 0x80 <= code < 0xC2 or code > 0xF4 or len(rest) < others or any(byte >> 6 != 2 for byte in rest):
            raise ValueError(f"'utf-8' codec can't decode byte {code:#04x} in position {position}")
        code &= (0x7F, 0x1F, 0x0F, 0x07)[others]
        for byte in rest:
            code = code << 6 | byte & 0x3F
        yield chr(code)
        position += 1 + others


def _byte(value):
    if not 0 <= as_index(value) < 256:
        raise ValueError("byte must be in range(0, 256)")
    return as_index(value) + 0


def _escaped(code, quote):
    if code in (9, 10, 13):
        return "\\t" if code == 9 else "\\n" if code == 10 else "\\r"
    if not 32 <= code < 127:
        return f"\\x{code:02x}"
    return "\\" + chr(code) if chr(code) in ("\\", quote) else chr(code)


def _is_bytes(value):
    return kind_of(value) in ("bytes", "bytearray")


def _source_codes(source, encoding):
    if kind_of(source) == "str":
        if encoding is None:
            refuse(TypeError, "string argument without an encoding", "write text.encode()")
        _require_utf8(encoding)
        if encoding == "ascii" and any(ord(character) > 127 for character in source):
            raise ValueError("'ascii' codec can't encode a character of this text")
        return _encoded(source)
    if kind_of(source) == "array":
        return source.ravel().view("uint8")
    return (0 for _ in range(source)) if kind_of(source) == "number" else source


class _Bytes:
    _codes: list

    def __new__(cls, source=(), encoding=None):
        codes = integer_storage()
        codes.extend(_byte(code) for code in _source_codes(source, encoding))
        return make(cls, codes)

    def _type(self):
        return bytes if kind_of(self) == "bytes" else bytearray

    def __len__(self):
        return len(self._codes)

    def _item(self, position):
        return self._codes[position]

    def __iter__(self):
        return self._codes

    def __getitem__(self, index):
        if kind_of(index) == "slice":
            return type(self)(self._codes[index])
        return self._item(position_in(len(self), index, "index out of range"))

    def __contains__(self, part):
        return self.find(part) >= 0

    def __operate__(symbol, left, right):
        if symbol == "*" and _is_bytes(left) and kind_of(right) == "number":
            return type(left)(left._codes * right)
        if _is_bytes(left) and _is_bytes(right):
            answer = operate(symbol, left._codes, right._codes)
            return type(left)(answer) if symbol == "+" else answer

    def _shown(self):
        quote = '"' if ord("'") in self._codes and ord('"') not in self._codes else "'"
        return "b" + quote + "".join([_escaped(code, quote) for code in self]) + quote

    def find(self, part, start=0):
        if kind_of(part) != "number" and not _is_bytes(part):
            refuse(TypeError, f"expected bytes or an integer, not {describe(part)}", "use .encode()")
        wanted = [part] if kind_of(part) == "number" else part._codes
        for position in range(slice(start, None).indices(len(self))[0], len(self) - len(wanted) + 1):
            if all(self._codes[position + k] == code for k, code in enumerate(wanted)):
                return position
        return -1

    def count(self, part):
        count, position = 0, self.find(part)
        while position >= 0:
            count, position = (
                count + 1,
                self.find(part, position + (1 if kind_of(part) == "number" else max(len(part), 1))),
            )
        return count

    def decode(self, encoding="utf-8"):
        _require_utf8(encoding)
        return "".join(_decoded(self._codes))

    def hex(self):
        return "".join([f"{code:02x}" for code in self])


class bytes(_Bytes):
    _description = "bytes object"

    def __hash__(self):
        return hash(tuple(self._codes))

    def __repr__(self):
        return self._shown()


class bytearray(_Bytes):
    _changes_in_place = True

    def __repr__(self):
        return f"bytearray({self._shown()})"

    def __setitem__(self, index, value):
        self._codes[index] = [_byte(code) for code in value] if kind_of(index) == "slice" else _byte(value)

    def __operate_in_place__(self, symbol, operand):
        self._codes[:] = operate(symbol, self, operand)._codes

    def append(self, value):
        self._codes.append(_byte(value))

    def extend(self, values):
        self._codes.extend([_byte(value) for value in values])


def literal(codes):
    return bytes([*codes])
