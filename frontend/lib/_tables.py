"""Hash tables: the dicts whose keys are known only at run time, and what sets share with them.

Entries are kept in lists, in the order of their insertion. A removed one stays until the table next grows.
"""

from _akc import (
    cast,
    compiled,
    describe,
    integer_storage,
    is_typed_list,
    kind_of,
    list_item,
    make,
    new_storage,
    python_int,
    refuse,
    runtime,
    uint64,
)
from _dicts import dict
from _hashing import hash

REMOVED = -1  # in place of a hash
_EMPTY = -1
_SMALLEST = 8
_NEIGHBOURS = 9


class Index:
    """Finds entries by their hashes. It probes and grows as CPython's sets do, so that a set has their order."""

    hashes: list  # by entry
    slots: list  # each has an entry's position, or is empty
    count: list  # its one item is the number of entries that have not been removed

    def __len__(self):
        return list_item(self.count, 0)


@compiled
def _reset(index, size):
    index.slots.clear()
    for _ in range(size):
        index.slots.append(_EMPTY)


def new_index():
    index = Index(integer_storage(), integer_storage(), integer_storage())
    index.count.append(0)
    _reset(index, _SMALLEST)
    return index


def _probes(index, code):
    mask, rest = len(index.slots) - 1, cast(code, uint64)
    first = code & mask
    while True:
        yield from range(first, first + 1 + _NEIGHBOURS * (first + _NEIGHBOURS <= mask))
        rest >>= uint64(5)
        first = (5 * first + 1 + cast(rest, python_int)) & mask


@compiled
def _place(index, position):
    for slot in _probes(index, index.hashes[position]):
        if index.slots[slot] == _EMPTY:
            index.slots[slot] = position
            return


@compiled
def _search(index, keys, key, code):
    for slot in _probes(index, code):
        position = index.slots[slot]
        if position == _EMPTY or (index.hashes[position] == code and keys[position] == key):
            return position


def find(index, keys, key):
    """The position of the key's entry, or -1."""
    return _search(index, keys, key, hash(key))


def _drop_removed(index, column):
    kept = 0
    for position in range(len(column)):
        if index.hashes[position] != REMOVED:
            column[kept] = column[position]
            kept += 1
    runtime("list_remove", column, kept, len(column))


@compiled
def _rebuild(index, least):
    moved, kept, size = integer_storage(), 0, _SMALLEST
    for code in index.hashes:
        moved.append(kept)
        kept += code != REMOVED
    order = integer_storage()
    order.extend(moved[position] for position in index.slots if position >= 0 and index.hashes[position] != REMOVED)
    _drop_removed(index, index.hashes)
    while size <= least:
        size *= 2
    _reset(index, size)
    for position in order:
        _place(index, position)


def reserve(index, columns, least):
    if len(index) < len(index.hashes):
        for column in columns:
            _drop_removed(index, column)
    _rebuild(index, least)


@compiled
def _add_entry(index, code):
    """Returns whether the table must grow."""
    index.hashes.append(code)
    _place(index, len(index.hashes) - 1)
    index.count[0] += 1
    return 5 * len(index.hashes) >= 3 * (len(index.slots) - 1)


def note_appended(index, columns, code):
    if _add_entry(index, code):
        reserve(index, columns, len(index) * (2 if len(index) > 50000 else 4))


def remove(index, position):
    index.hashes[position] = REMOVED
    index.count[0] -= 1


def clear(index, columns):
    for column in (*columns, index.hashes):
        column.clear()
    index.count[0] = 0
    _reset(index, _SMALLEST)


def _positions(index):
    count, position = len(index), 0
    while position < len(index.hashes):
        if index.hashes[position] != REMOVED:
            yield position
            if len(index) != count:
                raise RuntimeError("dictionary changed size during iteration")
        position += 1


@compiled
def _store(index, keys, values, key, value):
    code = hash(key)
    position = _search(index, keys, key, code)
    if position >= 0:
        values[position] = value
        return
    keys.append(key)
    values.append(value)
    note_appended(index, (keys, values), code)


class View:
    table: object
    title: str
    _description = "view of a dict"

    def __len__(self):
        return len(self.table)

    def __iter__(self):
        keys, values = self.table._keys, self.table._values
        for position in _positions(self.table._index):
            if self.title == "dict_items":
                yield keys[position], values[position]
            else:
                yield (keys if self.title == "dict_keys" else values)[position]

    def __contains__(self, item):
        return item in self.table if self.title == "dict_keys" else any(one == item for one in self)

    def __operate__(symbol, left, right):
        from _sets import set

        return set.__operate__(symbol, set(left), set(right))

    def __repr__(self):
        return f"{self.title}({list(self)})"


def new_table(cls, *extras):
    role = "of a dict whose keys are not constants"
    return make(cls, new_storage(f"the keys {role}"), new_storage(f"the values {role}"), new_index(), *extras)


def pairs_of(source):
    if isinstance(source, dict):
        return source.items()
    if kind_of(source) in ("number", "none"):
        refuse(TypeError, f"cannot make a dict from {describe(source)}", "give it a dict, or pairs of keys and values")
    return source


class Table(dict):
    _index: Index
    _description = "dict"
    _changes_in_place = True

    def __new__(cls, *sources):
        table = new_table(cls)
        for source in sources:
            table.update(source)
        return table

    def _find(self, key):
        return find(self._index, self._keys, key)

    def _identity(self):
        return self._keys

    def __len__(self):
        return len(self._index)

    def __iter__(self):
        return self.keys()

    def __contains__(self, key):
        return self._find(key) >= 0

    def __missing__(self, key):
        raise KeyError(key)

    def __getitem__(self, key):
        position = self._find(key)
        return self._values[position] if position >= 0 else self.__missing__(key)

    def __setitem__(self, key, value):
        _store(self._index, self._keys, self._values, key, value)

    def __repr__(self):
        show = str if is_typed_list(self._keys) else repr
        return "{" + ", ".join([f"{show(key)}: {show(value)}" for key, value in self.items()]) + "}"

    def get(self, key, default=None):
        position = self._find(key)
        return self._values[position] if position >= 0 else default

    def keys(self):
        return View(self, "dict_keys")

    def values(self):
        return View(self, "dict_values")

    def items(self):
        return View(self, "dict_items")

    def copy(self):
        return Table(self)

    def clear(self):
        clear(self._index, (self._keys, self._values))

    def update(self, other=(), /, **named):
        for source in (other, named):
            for key, value in pairs_of(source):
                self[key] = value

    def setdefault(self, key, default=None):
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key, default=...):
        position = self._find(key)
        if position >= 0:
            remove(self._index, position)
            return self._values[position]
        if default is ...:
            raise KeyError(key)
        return default

    def popitem(self, last=True):
        if not self:
            raise KeyError("popitem(): dictionary is empty")
        position = len(self._keys) - 1 if last else 0
        while self._index.hashes[position] == REMOVED:
            position += -1 if last else 1
        remove(self._index, position)
        return self._keys[position], self._values[position]
