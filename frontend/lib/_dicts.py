"""Dicts that never change, with keys that are known at compile time: keyword arguments, options and small tables."""

from _akc import describe, has_member, is_constant, kind_of, make, refuse, unrolled

_INSTEAD = "use an array indexed by the key, or a list of tuples"


class dict:
    _keys: tuple
    _values: tuple

    def __new__(cls, other=None, /, **named):
        if other is None:
            return merge(named) if named else merge()
        return merge(other, named)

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
        refuse(None, "changing a dict is not supported", _INSTEAD)

    def __operate__(symbol, left, right):
        if kind_of(left) != kind_of(right):
            return None
        if symbol == "|":
            return merge(left, right)
        if symbol in ("==", "!="):
            same = len(left) == len(right) and all(key in right and right[key] == x for key, x in left.items())
            return same if symbol == "==" else not same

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


def merge(*parts):
    """A later value replaces an earlier one with the same key."""
    if not parts:
        refuse(None, "an empty dict is not supported, since a dict cannot change", _INSTEAD)
    keys, values = (), ()
    for part in parts:
        if kind_of(part) != "dict":
            refuse(None, f"making a dict from {describe(part)} is not supported", _INSTEAD)
        for key, value in part.items():
            if has_member(key, "_is_key_by_identity"):
                keys, values = (*keys, key), (*values, value)
                continue
            if not is_constant(key):
                refuse(None, "a dict's keys must be known at compile time", _INSTEAD)
            position = keys.index(key) if key in keys else len(keys)
            keys, values = (
                (*keys[:position], key, *keys[position + 1 :]),
                (*values[:position], value, *values[position + 1 :]),
            )
    return make(dict, keys, values)
