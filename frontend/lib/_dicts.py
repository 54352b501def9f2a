"""Dicts whose keys are known at compile time: keyword arguments, options, records and trees."""

from _akc import become, describe, has_member, is_constant, kind_of, new_dict, refuse, unrolled

_INSTEAD = "use an array indexed by the key, or a list of tuples"


class dict:
    _keys: tuple
    _values: tuple

    def __new__(cls, other=None, /, **named):
        return merge(named) if other is None else merge(other, named)

    def __len__(self):
        return len(self._keys)

    def __iter__(self):
        return self._keys

    def __contains__(self, key):
        return key in self._keys

    def __getitem__(self, key):
        for i in unrolled(len(self)):
            if self._keys[i] == key:
                return self._values[i]
        raise KeyError(key)

    def __setitem__(self, key, value):
        self.update(((key, value),))

    def __delitem__(self, key):
        self.pop(key)

    def __operate__(symbol, left, right):
        if kind_of(left) != kind_of(right):
            return None
        if symbol == "|":
            return merge(left, right)
        if symbol in ("==", "!="):
            same = len(left) == len(right) and all(key in right and right[key] == x for key, x in left.items())
            return same if symbol == "==" else not same

    def __operate_in_place__(self, symbol, operand):
        if symbol != "|":
            refuse(TypeError, f"unsupported operand types for {symbol}=: a dict and {describe(operand)}")
        self.update(operand)

    def __repr__(self):
        return "{" + ", ".join(tuple(f"{key!r}: {value!r}" for key, value in self.items())) + "}"

    def get(self, key, default=None):
        return self[key] if key in self else default

    def keys(self):
        return self._keys

    def values(self):
        return self._values

    def items(self):
        return zip(self._keys, self._values)

    def copy(self):
        return merge(self)

    def update(self, other=(), /, **named):
        become(self, merge(self, other, named))

    def setdefault(self, key, default=None):
        if _known(key) not in self:
            self[key] = default
        return self[key]

    def pop(self, key, default=...):
        if _known(key) not in self:
            return self[key] if default is ... else default
        value = self[key]
        become(self, merge(pair for pair in self.items() if pair[0] != key))
        return value


def _known(key):
    if not is_constant(key):
        refuse(None, "a dict's keys must be known at compile time", _INSTEAD)
    return key


def merge(*parts):
    """Each is a dict, or gives pairs. A later value replaces an earlier one with the same key."""
    keys, values = (), ()
    for part in parts:
        if kind_of(part) not in ("dict", "tuple", "generator", "list"):
            refuse(None, f"making a dict from {describe(part)} is not supported", _INSTEAD)
        for key, value in part.items() if kind_of(part) == "dict" else part:
            is_new = has_member(key, "_is_key_by_identity") or _known(key) not in keys
            position = len(keys) if is_new else keys.index(key)
            keys, values = (
                (*keys[:position], key, *keys[position + 1 :]),
                (*values[:position], value, *values[position + 1 :]),
            )
    return new_dict(keys, values)
