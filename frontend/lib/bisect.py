"""Searching sorted sequences."""

from _akc import callers_rules


@callers_rules
def _first_not(is_before, a, lo, hi, key):
    if lo < 0:
        raise ValueError("lo must be non-negative")
    hi = len(a) if hi is None else hi
    while lo < hi:
        middle = (lo + hi) // 2
        lo, hi = (middle + 1, hi) if is_before(a[middle] if key is None else key(a[middle])) else (lo, middle)
    return lo


def bisect_left(a, x, lo=0, hi=None, *, key=None):
    return _first_not(lambda item: item < x, a, lo, hi, key)


def bisect_right(a, x, lo=0, hi=None, *, key=None):
    return _first_not(lambda item: not x < item, a, lo, hi, key)


def insort_left(a, x, lo=0, hi=None, *, key=None):
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(a, x, lo=0, hi=None, *, key=None):
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


bisect = bisect_right
insort = insort_right
