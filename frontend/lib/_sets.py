"""Sets."""

from _akc import compiled, kind_of, make, new_storage, operate
from _hashing import hash
from _tables import REMOVED, clear, find, new_index, note_appended, remove, reserve


@compiled
def _add(index, items, item):
    if find(index, items, item) < 0:
        items.append(item)
        note_appended(index, (items,), hash(item))


def _is_set(value):
    return kind_of(value) in ("set", "frozenset")


def _as_set(items):
    return items if _is_set(items) else set(items)


def _compare(symbol, left, right):
    if symbol in (">", ">="):
        return _compare("<" if symbol == ">" else "<=", right, left)
    if symbol == "!=":
        return not _compare("==", left, right)
    return operate(symbol, len(left), len(right)) and all(item in right for item in left)


class _Set:
    _items: list
    _index: object

    def __new__(cls, items=(), /):
        self = make(cls, new_storage("the items of a set"), new_index())
        self._add_all(items)
        return self

    def _add_all(self, items):
        if _is_set(items) or isinstance(items, dict):
            if 5 * (len(self._items) + len(items)) >= 3 * (len(self._index.slots) - 1):
                reserve(self._index, (self._items,), 2 * (len(self) + len(items)))
        for item in items if kind_of(items) != "tuple" or len(items) < 3 else list(items):
            _add(self._index, self._items, item)

    def _identity(self):
        return self._items

    def _type(self):
        return set if kind_of(self) == "set" else frozenset

    def __len__(self):
        return len(self._index)

    def __contains__(self, item):
        return find(self._index, self._items, item) >= 0

    def __iter__(self):
        count = len(self)
        for position in self._index.slots:
            if position >= 0 and self._index.hashes[position] != REMOVED:
                yield self._items[position]
                if len(self) != count:
                    raise RuntimeError("Set changed size during iteration")

    def __operate__(symbol, left, right):
        if not _is_set(left) or not _is_set(right):
            return None
        if symbol in ("==", "!=", "<", "<=", ">", ">="):
            return _compare(symbol, left, right)
        if symbol in ("|", "&"):
            return left.union(right) if symbol == "|" else left.intersection(right)
        if symbol in ("-", "^"):
            return left.difference(right) if symbol == "-" else left.symmetric_difference(right)

    def _shown(self):
        return "{" + ", ".join([repr(item) for item in self]) + "}"

    def copy(self):
        return type(self)(self)

    def union(self, *others):
        result = self.copy()
        for other in others:
            result._add_all(other)
        return result

    def intersection(self, *others):
        result = self
        for other in others:
            result = type(self)(item for item in other if item in result)
        return result if others else self.copy()

    def difference(self, *others):
        others = tuple(_as_set(other) for other in others)
        return type(self)(item for item in self if not any(item in other for other in others))

    def symmetric_difference(self, other):
        other = _as_set(other)
        return self.difference(other).union(other.difference(self))

    def issubset(self, other):
        return self <= _as_set(other)

    def issuperset(self, other):
        return all(item in self for item in other)

    def isdisjoint(self, other):
        return not any(item in self for item in other)


class frozenset(_Set):
    def __hash__(self):
        return sum(hash((item,)) for item in self)

    def __repr__(self):
        return f"frozenset({self._shown() if self else ''})"


class set(_Set):
    _changes_in_place = True

    def __repr__(self):
        return self._shown() if self else "set()"

    def __operate_in_place__(self, symbol, operand):
        if symbol == "|":
            self._add_all(operand)
        elif symbol == "-":
            self.difference_update(operand)
        else:
            result = operate(symbol, self, operand)
            self.clear()
            self._add_all(result)

    def add(self, item):
        _add(self._index, self._items, item)

    def update(self, *others):
        for other in others:
            self._add_all(other)

    def difference_update(self, other):
        for item in list(other):
            self.discard(item)

    def intersection_update(self, other):
        self.__operate_in_place__("&", _as_set(other))

    def discard(self, item):
        position = find(self._index, self._items, item)
        if position >= 0:
            remove(self._index, position)

    def remove(self, item):
        if item not in self:
            raise KeyError(item)
        self.discard(item)

    def pop(self):
        for item in self:
            self.discard(item)
            return item
        raise KeyError("pop from an empty set")

    def clear(self):
        clear(self._index, (self._items,))
