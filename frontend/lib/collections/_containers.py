"""defaultdict, Counter, OrderedDict and deque."""

from _akc import integer_storage, kind_of, make, new_storage, operate, runtime
from _sequences import position_in
from _tables import Table, new_table


class defaultdict(Table):
    default_factory: object
    _description = "defaultdict"

    def __new__(cls, default_factory=None, other=(), /, **named):
        table = new_table(cls, default_factory)
        table.update(other, **named)
        return table

    def __missing__(self, key):
        if self.default_factory is None:
            raise KeyError(key)
        self[key] = self.default_factory()
        return self._values[self._find(key)]

    def copy(self):
        return defaultdict(self.default_factory, self)

    def __repr__(self):
        return f"defaultdict({self.default_factory!r}, {Table.__repr__(self)})"


class OrderedDict(Table):
    _description = "OrderedDict"

    def __new__(cls, other=(), /, **named):
        return Table.__new__(cls, other, named)

    def move_to_end(self, key):
        self[key] = self.pop(key)

    def copy(self):
        return OrderedDict(self)

    def __repr__(self):
        return f"OrderedDict({Table.__repr__(self) if self else ''})"


class Counter(Table):
    _description = "Counter"

    def __new__(cls, iterable=(), /, **named):
        counter = new_table(cls)
        counter._values.append(0)  # which tells the type of its counts
        counter._values.clear()
        counter.update(iterable, **named)
        return counter

    def __missing__(self, key):
        return 0

    def _count(self, source, sign):
        for key, count in source.items() if isinstance(source, dict) else ((item, 1) for item in source):
            self[key] += sign * count

    def update(self, iterable=(), /, **named):
        self._count(iterable, 1)
        self._count(named, 1)

    def subtract(self, iterable=(), /):
        self._count(iterable, -1)

    def total(self):
        return sum(self.values())

    def most_common(self, n=None):
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:n]

    def elements(self):
        return (key for key, count in self.items() for _ in range(count))

    def copy(self):
        return Counter(self)

    def __operate__(symbol, left, right):
        if kind_of(left) != kind_of(right) or symbol not in ("+", "-", "|", "&"):
            return Table.__operate__(symbol, left, right)
        result = Counter()
        for key in Table(left, right):
            x, y = left[key], right[key]
            count = operate(symbol, x, y) if symbol in "+-" else max(x, y) if symbol == "|" else min(x, y)
            if count > 0:
                result[key] = count
        return result

    def __operate_in_place__(self, symbol, operand):
        result = operate(symbol, self, operand)
        self.clear()
        self.update(result)

    def __repr__(self):
        return f"Counter({Table(self.most_common())})" if self else "Counter()"


class deque:
    """The items are those of a list from some position on. The dead ones before it are dropped now and then."""

    _items: list
    _first: list  # its one item is that position
    maxlen: object
    _changes_in_place = True

    def __new__(cls, iterable=(), maxlen=None):
        self = make(cls, new_storage("the items of a deque"), integer_storage(), maxlen)
        self._first.append(0)
        self.extend(iterable)
        return self

    def _identity(self):
        return self._items

    def __len__(self):
        return len(self._items) - self._first[0]

    def _item(self, position):
        return self._items[self._first[0] + position]

    def __iter__(self):
        for position in range(len(self)):
            yield self._item(position)

    def __getitem__(self, index):
        return self._item(position_in(len(self), index, "deque index out of range"))

    def __setitem__(self, index, item):
        self._items[self._first[0] + position_in(len(self), index, "deque index out of range")] = item

    def __operate__(symbol, left, right):
        if kind_of(left) == kind_of(right) and symbol in ("==", "!="):
            return operate(symbol, list(left), list(right))

    def __operate_in_place__(self, symbol, operand):
        self.extend(operand)

    def __repr__(self):
        return f"deque({list(self)}{'' if self.maxlen is None else f', maxlen={self.maxlen}'})"

    def _as_numpy(self):
        return list(self)

    def _is_overfull(self):
        return self.maxlen is not None and len(self) > self.maxlen

    def append(self, item):
        self._items.append(item)
        if self._is_overfull():
            self.popleft()

    def appendleft(self, item):
        if self._first[0] == 0:
            room = len(self._items) + 1
            self._items[:] = [item] * room + self._items
            self._first[0] = room
        self._first[0] -= 1
        self._items[self._first[0]] = item
        if self._is_overfull():
            self.pop()

    def extend(self, items):
        for item in items:
            self.append(item)

    def extendleft(self, items):
        for item in items:
            self.appendleft(item)

    def pop(self):
        if not self:
            raise IndexError("pop from an empty deque")
        return self._items.pop()

    def popleft(self):
        if not self:
            raise IndexError("pop from an empty deque")
        item = self._item(0)
        self._first[0] += 1
        if self._first[0] > 2 * len(self) + 16:
            runtime("list_remove", self._items, 0, self._first[0])
            self._first[0] = 0
        return item

    def rotate(self, n=1):
        for _ in range(n if self else 0):
            self.appendleft(self.pop())
        for _ in range(-n if self else 0):
            self.append(self.popleft())

    def count(self, item):
        return list(self).count(item)

    def index(self, item):
        return list(self).index(item)

    def clear(self):
        self._items.clear()
        self._first[0] = 0

    def copy(self):
        return deque(self, self.maxlen)
