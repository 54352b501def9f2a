"""Ranges, slices, tuples and lists, and the built-ins that walk them.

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


def _count(start, stop, step):
    if step > 0:
        return (
            select(stop > start, (stop - start - 1) // step + 1, 0)
            if not (is_constant(step) and step == 1)
            else larger(stop - start, 0)
        )
    return select(start > stop, (start - stop - 1) // -step + 1, 0)


class range:
    start: int
    stop: int
    step: int
    parallel: object  # None, unless prange made it

    def __new__(cls, first, second=None, step=1, /):
        start, stop, step = (
            (0 if second is None else as_index(first)),
            as_index(first if second is None else second),
            as_index(step),
        )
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


def _is_list(value):
    return kind_of(value) == "list" or (kind_of(value) == "tuple" and _akc.is_list_display(value))


def _operate(symbol, left, right):
    if symbol == "*" and kind_of(left) == "number":
        left, right = right, left
    if symbol == "*" and kind_of(right) == "number":
        if _is_list(left):
            return [item for _ in range(right) for item in left]
        return tuple(item for _ in unrolled(right) for item in left)
    if kind_of(left) in ("list", "tuple") and kind_of(right) in ("list", "tuple") and _is_list(left) == _is_list(right):
        if symbol == "+":
            return [item for part in (left, right) for item in part]
        if symbol in ("==", "!=", "<", "<=", ">", ">="):
            return _compare(symbol, left, right)


class _Sequence:
    __operate__ = _operate

    def count(self, value):
        return sum(1 for item in self if item == value)

    def index(self, value):
        for position, item in enumerate(self):
            if item == value:
                return position
        raise ValueError(f"{value!r} is not in list" if _is_list(self) else "tuple.index(x): x not in tuple")


class Tuple(_Sequence):
    def __len__(self):
        return _akc.tuple_length(self)

    def _item(self, position):
        return self[position]

    def __repr__(self):
        inside = ", ".join(tuple(repr(item) for item in self))
        return f"[{inside}]" if _is_list(self) else f"({inside},)" if len(self) == 1 else f"({inside})"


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
        return "[" + ", ".join([repr(item) for item in self]) + "]"

    def __getitem__(self, index):
        if kind_of(index) != "slice":
            refuse(TypeError, f"list indices must be integers or slices, not {describe(index)}")
        first, count, step = index.span(len(self))
        return [list_item(self, first + i * step) for i in range(count)]

    def __setitem__(self, index, items):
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
    return collected


def tuple(items=(), /):
    if kind_of(items) == "tuple":
        return _akc.plain_tuple(items)
    if has_member(items, "_item"):
        return tuple(items._item(i) for i in unrolled(len(items)))
    collected = ()
    for item in items:
        collected = (*collected, item)
    return collected


def _by_position(items):
    return items if has_member(items, "_item") else list(items)


def _enumerate(items, start):
    if has_member(items, "_item") and kind_of(items) != "list":
        for position in range(len(items)):
            yield start + position, items._item(position)
    else:
        for item in items:
            yield start, item
            start += 1


def enumerate(iterable, start=0):
    if kind_of(iterable) == "tuple":
        return tuple((start + i, iterable[i]) for i in unrolled(len(iterable)))
    return _enumerate(iterable, as_index(start))


def _zip(sequences, count):
    for position in range(count):
        yield tuple(sequence._item(position) for sequence in sequences)


def zip(*iterables, strict=False):
    sequences = tuple(_by_position(items) for items in iterables)
    count = min(tuple(len(sequence) for sequence in sequences)) if sequences else 0
    if strict and any(len(sequence) != count for sequence in sequences):
        raise ValueError("zip() arguments have different lengths")
    if all(kind_of(sequence) == "tuple" for sequence in sequences):
        return tuple(tuple(sequence[i] for sequence in sequences) for i in unrolled(count))
    return _zip(sequences, count)


def reversed(sequence):
    if kind_of(sequence) in ("tuple", "range"):
        return sequence[::-1]
    if not has_member(sequence, "_item"):
        refuse(TypeError, f"{describe(sequence)} is not reversible")
    return (sequence._item(position) for position in range(len(sequence) - 1, -1, -1))


@callers_rules
def _sorted_positions(keys, reverse):
    """A stable bottom-up merge sort."""
    count, width = len(keys), 1
    order, spare = list(range(count)), list(range(count))
    while width < count:
        for low in range(0, count, 2 * width):
            middle, high = min(low + width, count), min(low + 2 * width, count)
            left, right = low, middle
            for target in range(low, high):
                takes_right = left == middle
                if left < middle and right < high:
                    x, y = keys[order[left]], keys[order[right]]
                    takes_right = x < y if reverse else y < x
                spare[target] = order[right if takes_right else left]
                left, right = (left, right + 1) if takes_right else (left + 1, right)
        order, spare, width = spare, order, 2 * width
    return order


def sorted(iterable, /, *, key=None, reverse=False):
    items = list(iterable)
    keys = items if key is None else [key(item) for item in items]
    return [items[position] for position in _sorted_positions(keys, reverse)]
