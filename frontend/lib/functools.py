"""Functions of functions."""

from _akc import callers_rules


def partial(function, /, *first, **fixed):
    return lambda *rest, **given: function(*first, *rest, **(fixed | given))


def wraps(wrapped):
    return lambda wrapper: wrapper


@callers_rules
def reduce(function, items, initial=..., /):
    has_result = initial is not ...
    if has_result:
        result = initial
    for item in items:
        result, has_result = function(result, item) if has_result else item, True
    if not has_result:
        raise TypeError("reduce() of empty iterable with no initial value")
    return result


def _advice(name):
    return "keep the results in an array" if name in ("cache", "lru_cache") else None
