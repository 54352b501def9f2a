"""The built-ins that walk sequences. Tuples give tuples, so that their items may differ in type."""

from _akc import (
    as_index,
    callers_rules,
    describe,
    has_member,
    integer_storage,
    kind_of,
    list_sample,
    refuse,
    takes_spread,
    tuple_length,
    unrolled,
    zip_tuples,
)
from _sequences import LongTuple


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


def _zip_generator(before, generator, after):
    """The generator drives the loop, so it may be endless."""
    position = 0
    for item in generator:
        if any(position >= len(sequence) for sequence in before + after):
            return
        yield (*(x._item(position) for x in before), item, *(x._item(position) for x in after))
        position += 1


def _transpose(rows):
    sample = list_sample(rows) if kind_of(rows) == "list" else None
    if kind_of(sample) == "tuple":
        return tuple(LongTuple([row[i] for row in rows]) for i in unrolled(len(sample)))
    return [LongTuple([row[i] for row in rows]) for i in range(min((len(row) for row in rows), default=0))]


def _by_position(items):
    return items if has_member(items, "_item") else list(items)


@takes_spread
def zip(*iterables, strict=False):
    are_tuples = tuple_length(iterables) > 0
    for items in iterables:
        are_tuples &= kind_of(items) == "tuple"
    return zip_tuples(iterables) if are_tuples and not strict else _zip_any(iterables, strict)


def _zip_any(iterables, strict):
    for i in unrolled(len(iterables)):
        if kind_of(iterables[i]) == "_Spread" and len(iterables) == 1 and not strict:
            return _transpose(iterables[i].items)
        if kind_of(iterables[i]) == "generator" and not strict:
            return _zip_generator(
                tuple(_by_position(items) for items in iterables[:i]),
                iterables[i],
                tuple(_by_position(items) for items in iterables[i + 1 :]),
            )
    sequences = tuple(_by_position(items) for items in iterables)
    count = min(tuple(len(sequence) for sequence in sequences)) if sequences else 0
    if strict and any(len(sequence) != count for sequence in sequences):
        raise ValueError("zip() arguments have different lengths")
    if all(kind_of(sequence) == "tuple" for sequence in sequences):
        return zip_tuples(sequences)
    return _zip(sequences, count)


def _backwards(sequence):
    for position in range(len(sequence) - 1, -1, -1):
        yield sequence._item(position)


def reversed(sequence):
    if kind_of(sequence) in ("tuple", "range"):
        return sequence[::-1]
    if kind_of(sequence) == "View" or isinstance(sequence, dict):
        return _backwards(list(sequence))
    if not has_member(sequence, "_item"):
        refuse(TypeError, f"{describe(sequence)} is not reversible")
    return _backwards(sequence)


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


def map(function, first, *others):
    for items in zip(first, *others) if others else first:
        yield function(*items) if others else function(items)


def filter(function, items):
    for item in items:
        if item if function is None else function(item):
            yield item


class Iterator:
    """What iter() makes of a collection."""

    items: object
    position: list  # its one item is that of the next
    _description = "iterator"

    def __iter__(self):
        while self.position[0] < len(self.items):
            yield self.__next__()

    def __next__(self):
        if self.position[0] >= len(self.items):
            raise StopIteration
        self.position[0] += 1
        return self.items._item(self.position[0] - 1)


def iter(items, /):
    if kind_of(items) == "object" and has_member(items, "__iter__"):
        return items.__iter__()
    if kind_of(items) in ("generator", "Iterator"):
        return items
    position = integer_storage()
    position.append(0)
    return Iterator(_by_position(items), position)


def _next_or(iterator, default):
    try:
        return iterator.__next__()
    except StopIteration:
        return default


def next(iterator, default=..., /):
    if has_member(iterator, "__next__"):
        return iterator.__next__() if default is ... else _next_or(iterator, default)
    if kind_of(iterator) != "generator":
        refuse(TypeError, f"next() needs an iterator, not {describe(iterator)}", "make one with iter()")
    for item in iterator:
        return item
    if default is ...:
        raise StopIteration
    return default
