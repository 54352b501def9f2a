"""The iterators that numeric scripts use most."""

from _akc import callers_rules, is_constant, refuse


def count(start=0, step=1):
    while True:
        yield start
        start += step


def chain(*iterables):
    for items in iterables:
        yield from items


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


def _combinations(chosen, pool, first, size):
    if len(chosen) == size:
        yield chosen
    else:
        for i in range(first, len(pool)):
            yield from _combinations((*chosen, pool[i]), pool, i + 1, size)


def combinations(iterable, r):
    if not is_constant(r):
        refuse(None, "the size of a combination must be known at compile time", "write the loops out")
    return _combinations((), list(iterable), 0, r)
