"""The iterators that numeric scripts use most."""

from _akc import callers_rules, has_member, is_constant, refuse, unrolled


def count(start=0, step=1):
    while True:
        yield start
        start += step


def cycle(items):
    items = list(items)
    while items:
        yield from items


def repeat(object, times=None):
    for _ in count() if times is None else range(times):
        yield object


class _Chain:
    def __call__(self, *iterables):
        return self.from_iterable(iterables)

    def from_iterable(self, iterables):
        for items in iterables:
            yield from items


chain = _Chain()


def starmap(function, iterable):
    return (function(*args) for args in iterable)


def compress(data, selectors):
    return (item for item, is_kept in zip(data, selectors) if is_kept)


def takewhile(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item


def dropwhile(predicate, iterable):
    has_begun = False
    for item in iterable:
        has_begun = has_begun or not predicate(item)
        if has_begun:
            yield item


def zip_longest(*iterables, fillvalue=None):
    columns = tuple(list(items) for items in iterables)
    for i in range(max(tuple(len(column) for column in columns))):
        yield tuple(column[i] if i < len(column) else fillvalue for column in columns)


def groupby(iterable, key=None):
    """Each group is a list."""
    items = list(iterable)
    keys, start = items if key is None else [key(item) for item in items], 0
    for end in range(1, len(items) + 1):
        if end == len(items) or keys[end] != keys[start]:
            yield keys[start], items[start:end]
            start = end


def islice(items, *bounds):
    wanted, position = slice(*bounds), 0
    start, step = wanted.start or 0, wanted.step or 1
    if wanted.stop == 0:
        return
    for item in items:
        if position >= start and (position - start) % step == 0:
            yield item
        position += 1
        if position == wanted.stop:
            return


@callers_rules
def accumulate(items, func=None):
    has_total = False
    for item in items:
        if not has_total:
            total, has_total = item, True
        else:
            total = total + item if func is None else func(total, item)
        yield total


def pairwise(items):
    items = list(items)
    return zip(items, items[1:])


def _product(chosen, pools):
    if not pools:
        yield chosen
    else:
        for item in pools[0]:
            yield from _product((*chosen, item), pools[1:])


def product(*iterables, repeat=1):
    return _product((), tuple(list(items) for items in iterables) * repeat)


def _combinations(chosen, pool, first, size, gap):
    if len(chosen) == size:
        yield chosen
    else:
        for i in range(first, len(pool)):
            yield from _combinations((*chosen, pool[i]), pool, i + gap, size, gap)


def _known(size):
    if not is_constant(size):
        refuse(None, "the size of a combination must be known at compile time", "write the loops out")
    return size


def combinations(iterable, r):
    return _combinations((), list(iterable), 0, _known(r), 1)


def combinations_with_replacement(iterable, r):
    return _combinations((), list(iterable), 0, _known(r), 0)


def _arrangements(count, size):
    """Each time it gives the same list of positions, whose first `size` are the next arrangement in order."""
    order = list(range(count))
    while size <= count:
        yield order
        order[size:] = order[size:][::-1]
        pivot, larger = count - 2, count - 1
        while pivot >= 0 and order[pivot] > order[pivot + 1]:
            pivot -= 1
        if pivot < 0:
            return
        while order[larger] < order[pivot]:
            larger -= 1
        order[pivot], order[larger] = order[larger], order[pivot]
        order[pivot + 1 :] = order[pivot + 1 :][::-1]


def permutations(iterable, r=None):
    pool = list(iterable)
    size = r if r is not None else len(iterable) if has_member(iterable, "__len__") else len(pool)
    for order in _arrangements(len(pool), size):
        yield (
            tuple(pool[order[k]] for k in unrolled(size))
            if is_constant(size)
            else tuple([pool[k] for k in order[:size]])
        )
