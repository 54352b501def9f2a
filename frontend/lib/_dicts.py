"""Dicts whose keys are known at compile time: keyword arguments, options, records and trees.

A dict is first taken to be one of these. If the program does not compile that way, it becomes a table of _tables.py.
"""

from _akc import (
    become,
    changing_dict,
    describe,
    dict_here,
    has_member,
    is_constant,
    is_instance,
    kind_of,
    named_tuple,
    new_dict,
    refuse,
)


class dict:
    _keys: tuple
    _values: tuple
    _keeps_arguments = True

    def __new__(cls, other=None, /, **named):
        return merge(named) if other is None else merge(other, named)

    def fromkeys(keys, value=None):
        return merge((key, value) for key in keys)

    def __len__(self):
        return len(self._keys)

    def __iter__(self):
        return self._keys

    def __contains__(self, key):
        return key in self._keys

    def __getitem__(self, key):
        for known, value in zip(self._keys, self._values):
            if known == key:
                return value
        raise KeyError(key)

    def __setitem__(self, key, value):
        self.update(((key, value),))

    def __delitem__(self, key):
        self.pop(key)

    def __operate__(symbol, left, right):
        if not isinstance(left, dict) or not isinstance(right, dict):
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
        return named_tuple(self._keys, "dict_keys")

    def values(self):
        return named_tuple(self._values, "dict_values")

    def items(self):
        return named_tuple(zip(self._keys, self._values), "dict_items")

    def copy(self):
        return merge(self)

    def clear(self):
        become(self, new_dict((), ()))

    def update(self, other=(), /, **named):
        become(self, changing_dict(self, lambda: _merged((self, other, named))))

    def setdefault(self, key, default=None):
        if changing_dict(self, lambda: _known(key)) not in self:
            self[key] = default
        return self[key]

    def pop(self, key, default=...):
        if changing_dict(self, lambda: _known(key)) not in self:
            return self[key] if default is ... else default
        value = self[key]
        become(self, _merged((tuple(pair for pair in self.items() if pair[0] != key),)))
        return value

    def popitem(self):
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        return self._keys[-1], self.pop(self._keys[-1])


def _known(key):
    if not is_constant(key):
        refuse(None, "the keys of this dict must be known at compile time", "copy it with dict() first")
    return key


def _merged(parts):
    keys, values = (), ()
    if parts and kind_of(parts[0]) == "dict" and is_constant(parts[0]._keys):
        keys, values, parts = parts[0]._keys, parts[0]._values, parts[1:]
    for part in parts:
        for key, value in part.items() if is_instance(part, dict) else part:
            is_new = has_member(key, "_is_key_by_identity") or _known(key) not in keys
            position = len(keys) if is_new else keys.index(key)
            keys, values = (
                (*keys[:position], key, *keys[position + 1 :]),
                (*values[:position], value, *values[position + 1 :]),
            )
    return new_dict(keys, values)


def _table(parts):
    from _tables import Table

    return Table(*parts)


def merge(*parts):
    """Each is a dict, or gives pairs. A later value replaces an earlier one with the same key."""
    for part in parts:
        if has_member(part, "_find") or kind_of(part) == "View":
            return _table(parts)
    return dict_here(lambda: _merged(parts), lambda: _table(parts))
