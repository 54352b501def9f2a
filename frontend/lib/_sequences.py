"""Ranges, slices, tuples and lists, and unpacking them.

A class with `__len__` and `_item` can be walked by position, which keeps a loop over it a counted one.
"""

import _akc
from _akc import (
    as_index,
    callers_rules,
    describe,
    has_member,
    is_constant,
    kind_of,
    larger,
    list_insert,
    list_item,
    list_length,
    make,
    operate,
    refuse,
    runtime,
    select,
    smaller,
    unrolled,
)

_LARGEST = (1 << 63) - 1
_MANY_ITEMS = 1 << 24
_SEQUENCES = ("list", "tuple", "LongTuple")


def _count(start, stop, step):
    if is_constant(step) and step == 1:
        return larger(stop - start, 0)
    if step > 0:
        return select(stop > start, (stop - start - 1) // step + 1, 0)
    return select(start > stop, (start - stop - 1) // -larger(step, -_LARGEST) + 1, 0)


class range:
    start: int
    stop: int
    step: int
    parallel: object  # None, unless prange made it

    def __new__(cls, first, second=None, step=1, /):
        start, stop = (0, as_index(first)) if second is None else (as_index(first), as_index(second))
        step = as_index(step)
        if step == 0:
            raise ValueError("range() arg 3 must not be zero")
        return make(cls, start, stop, step, None)

    def __len__(self):
        return _count(self.start, self.stop, self.step)

    def _item(self, position):
        return self.start + position * self.step

    def __getitem__(self, index):
        if kind_of(index) == "slice":
            first, count, step = index.span(len(self))
            return range(self._item(first), self._item(first + count * step), self.step * step)
        return self._item(position_in(len(self), index, "range object index out of range"))

    def __contains__(self, x):
        inside = self.start <= x < self.stop if self.step > 0 else self.stop < x <= self.start
        return inside and (x - self.start) % self.step == 0

    def __repr__(self):
        return (
            f"range({self.start}, {self.stop})" if self.step == 1 else f"range({self.start}, {self.stop}, {self.step})"
        )


def position_in(length, index, message):
    index = as_index(index)
    if not -length <= index < length:
        raise IndexError(message)
    return select(index < 0, index + length, index)


def _clamp(bound, length, lowest, highest):
    bound = as_index(bound)
    return select(bound < 0, larger(bound + length, lowest), smaller(bound, highest))


class slice:
    start: object
    stop: object
    step: object

    def __new__(cls, first, second=..., step=None, /):
        return make(cls, None, first, None) if second is ... else make(cls, first, second, step)

    def indices(self, length):
        step = 1 if self.step is None else as_index(self.step)
        if step == 0:
            raise ValueError("slice step cannot be zero")
        lowest, highest = (0, length) if step > 0 else (-1, length - 1)
        start = select(step > 0, lowest, highest) if self.start is None else _clamp(self.start, length, lowest, highest)
        stop = select(step > 0, highest, lowest) if self.stop is None else _clamp(self.stop, length, lowest, highest)
        return start, stop, step

    def span(self, length):
        """The first position, the count and the step."""
        if self.start is None and self.stop is None and self.step is None:
            return 0, length, 1
        start, stop, step = self.indices(length)
        return start, _count(start, stop, step), step


@callers_rules
def _compare(symbol, left, right):
    """Two sequences, in dictionary order."""
    for x, y in zip(left, right):
        if x != y:
            return symbol == "!=" if symbol in ("==", "!=") else not not operate(symbol, x, y)
    return operate(symbol, len(left), len(right))


def is_list(value):
    return kind_of(value) == "list" or (kind_of(value) == "tuple" and _akc.is_list_display(value))


def _likely_length(items):
    items = items.items if kind_of(items) == "LongTuple" else items
    return _akc.likely_length(items) if kind_of(items) == "list" else len(items)


def _require_room(items):
    """A list grows by steps, each of which the system would grant until it ends the process. So ask for all at once."""
    if items > _MANY_ITEMS:
        runtime("buffer_new", int(smaller(8 * items, 2.0**62)), False)


def _operate(symbol, left, right):
    if symbol == "*" and kind_of(left) == "number":
        left, right = right, left
    if symbol == "*" and kind_of(right) == "number":
        if _akc.is_static_list(left) and is_constant(right) and right <= 32:
            return _akc.list_of(tuple(item for _ in unrolled(right) for item in left))
        if is_list(left):
            _require_room(float(len(left)) * as_index(right))
            repeated = [item for _ in range(right) for item in left]
            once = _likely_length(left)
            _akc.likely_length(repeated, None if once is None else once * right)
            return repeated
        return tuple(item for _ in unrolled(right) for item in left)
    if kind_of(left) in _SEQUENCES and kind_of(right) in _SEQUENCES and is_list(left) == is_list(right):
        if symbol == "+":
            both = [item for part in (left, right) for item in part]
            first, second = _likely_length(left), _likely_length(right)
            _akc.likely_length(both, None if first is None or second is None else first + second)
            return both if is_list(left) else LongTuple(both)
        if symbol in ("==", "!=", "<", "<=", ">", ">="):
            return _compare(symbol, left, right)


class _Sequence:
    __operate__ = _operate

    def count(self, value):
        return sum(1 for item in self if item == value)

    def index(self, value, start=None, stop=None, /):
        bounds = None if start is None and stop is None else slice(start, stop).indices(len(self))
        for position, item in enumerate(self):
            if (bounds is None or bounds[0] <= position < bounds[1]) and item == value:
                return position
        raise ValueError(f"{value!r} is not in list" if is_list(self) else "tuple.index(x): x not in tuple")


class Tuple(_Sequence):
    def __len__(self):
        return _akc.tuple_length(self)

    def _item(self, position):
        return self[position]

    def __repr__(self):
        if _akc.tuple_names(self) in ("dict_keys", "dict_values", "dict_items"):
            return f"{_akc.tuple_names(self)}([{', '.join(tuple(repr(item) for item in self))}])"
        if _akc.tuple_names(self) is not None:
            names = _akc.words(_akc.tuple_names(self))
            return f"{names[0]}({', '.join(tuple(f'{field}={item!r}' for field, item in zip(names[1:], self)))})"
        inside = ", ".join(tuple(repr(item) for item in self))
        return f"[{inside}]" if is_list(self) else f"({inside},)" if len(self) == 1 else f"({inside})"


class StaticList(Tuple):
    """A list whose length is known at compile time. Refusing a change makes it a real list: see containers.c."""

    def _require_constant(self, index):
        if not is_constant(index):
            refuse(TypeError, f"changing {describe(self)} needs an index that is known at compile time")

    def __setitem__(self, index, value):
        self._require_constant(index)
        if kind_of(index) == "slice":
            refuse(None, f"assigning to a slice of {describe(self)} is not supported", "make a new list")
        position = position_in(len(self), index, "list assignment index out of range")
        _akc.become(self, (*self[:position], value, *self[position + 1 :]))

    def __delitem__(self, index):
        self.pop(index)

    def __operate_in_place__(self, symbol, operand):
        if symbol != "+":
            refuse(None, f"{symbol}= on {describe(self)} is not supported", "make a new list")
        self.extend(operand)

    def append(self, item):
        list_insert(self, -1, item)

    def extend(self, items):
        for item in items:
            list_insert(self, -1, item)

    def insert(self, index, item):
        self._require_constant(index)
        _akc.become(self, (*self[:index], item, *self[index:]))

    def pop(self, index=-1):
        self._require_constant(index)
        if kind_of(index) == "slice" or not self:
            refuse(None, f"this removal from {describe(self)} is not supported", "make a new list")
        position = position_in(len(self), index, "pop index out of range")
        item = self[position]
        _akc.become(self, (*self[:position], *self[position + 1 :]))
        return item

    def copy(self):
        return _akc.list_of(self)

    def reverse(self):
        _akc.become(self, self[::-1])


class LongTuple(_Sequence):
    """A tuple whose length is known only at run time."""

    items: list
    _description = "tuple of varying length"

    def __len__(self):
        return len(self.items)

    def _item(self, position):
        return self.items[position]

    def __iter__(self):
        yield from self.items

    def __getitem__(self, index):
        return LongTuple(self.items[index]) if kind_of(index) == "slice" else self.items[index]

    def _plain(self):
        return self.items

    def __repr__(self):
        return f"({repr(self.items)[1:-1]}{',' if len(self) == 1 else ''})"


class List(_Sequence):
    def __len__(self):
        return list_length(self)

    def _item(self, position):
        return self[position]

    def __iter__(self):
        position = 0
        while position < list_length(self):
            yield list_item(self, position)
            position += 1

    def __repr__(self):
        show = str if _akc.is_typed_list(self) else repr
        return "[" + ", ".join([show(item) for item in self]) + "]"

    def __getitem__(self, index):
        if kind_of(index) != "slice":
            refuse(TypeError, f"list indices must be integers or slices, not {describe(index)}")
        first, count, step = index.span(len(self))
        return [list_item(self, first + i * step) for i in range(count)]

    def __setitem__(self, index, items):
        if kind_of(index) != "slice":
            refuse(TypeError, f"list indices must be integers or slices, not {describe(index)}")
        first, count, step = index.span(len(self))
        items = list(items)
        if step == 1:
            runtime("list_remove", self, first, first + count)
            for i, item in enumerate(items):
                list_insert(self, first + i, item)
        elif len(items) != count:
            raise ValueError(f"attempt to assign sequence of size {len(items)} to extended slice of size {count}")
        else:
            for i, item in enumerate(items):
                self[first + i * step] = item

    def __delitem__(self, index):
        if kind_of(index) != "slice":
            self.pop(index)
            return
        first, count, step = index.span(len(self))
        for i in range(count):
            self.pop(first + (count - 1 - i if step > 0 else i) * step)

    def __operate_in_place__(self, symbol, operand):
        if symbol == "+":
            self.extend(operand)
        else:
            self[:] = operate(symbol, self, operand)

    def append(self, item):
        list_insert(self, -1, item)

    def extend(self, items):
        if kind_of(items) == "list":
            for i in range(len(items)):
                list_insert(self, -1, items[i])
        else:
            for item in items:
                list_insert(self, -1, item)

    def insert(self, index, item):
        list_insert(self, _clamp(index, len(self), 0, len(self)), item)

    def pop(self, index=-1):
        if not self:
            raise IndexError("pop from empty list")
        position = position_in(len(self), index, "pop index out of range")
        item = list_item(self, position)
        runtime("list_remove", self, position, position + 1)
        return item

    def remove(self, value):
        if value not in self:
            raise ValueError("list.remove(x): x not in list")
        self.pop(self.index(value))

    def clear(self):
        runtime("list_remove", self, 0, len(self))

    def copy(self):
        return list(self)

    def reverse(self):
        for i in range(len(self) // 2):
            self[i], self[-1 - i] = self[-1 - i], self[i]

    def sort(self, *, key=None, reverse=False):
        self[:] = sorted(self, key=key, reverse=reverse)


def list(items=(), /):
    collected = []
    for item in items:
        list_insert(collected, -1, item)
    if kind_of(items) in ("list", "range"):
        _akc.likely_length(collected, _likely_length(items))
    return collected


def _unroll(items):
    collected = ()
    for item in items:
        collected = _akc.appended(collected, item)
    return collected


def _collect(items):
    return LongTuple(list(items))


def tuple(items=(), /):
    if kind_of(items) == "tuple":
        return _akc.plain_tuple(items)
    if kind_of(items) == "generator":
        # The library's own generator expressions always unroll, and are too common to try out first.
        return _unroll(items) if _akc.is_library_expression(items) else _akc.either(_unroll, _collect, items)
    if has_member(items, "_item") and is_constant(len(items)):
        return _unroll(items._item(i) for i in unrolled(len(items)))
    return _collect(items)


class _Spread:
    """What `*items` gives where their number is known only at run time."""

    items: list


def _indexable(items):
    if kind_of(items) == "number" or items is None:
        refuse(TypeError, f"cannot unpack {describe(items)}")
    return items if has_member(items, "_item") else list(items)


def spread(items):
    items = tuple(items) if kind_of(items) == "generator" else _indexable(items)
    return tuple(items) if is_constant(len(items)) else _Spread(items)


def rows_as_lists(rows):
    return [list(rows[i]) for i in range(len(rows))]


def concatenate(parts):
    return [item for part in parts for item in (part.items if kind_of(part) == "_Spread" else (part,))]


def unpack(items, count):
    items = _indexable(items)
    if len(items) > count:
        raise ValueError(f"too many values to unpack (expected {count})")
    if len(items) < count:
        raise ValueError(f"not enough values to unpack (expected {count}, got {len(items)})")
    return tuple(items._item(i) for i in unrolled(count))


def unpack_around(items, before, after):
    """For `a, *rest, z = items`: the rest are one list in the middle."""
    items = _indexable(items)
    end = len(items) - after
    if end < before:
        raise ValueError(f"not enough values to unpack (expected at least {before + after}, got {len(items)})")
    rest = [*items[before:end]] if kind_of(items) == "tuple" else [items._item(i) for i in range(before, end)]
    return (*(items._item(i) for i in unrolled(before)), rest, *(items._item(end + i) for i in unrolled(after)))
