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


def cache(user_function):
    results = {}

    def cached(*args):
        if args not in results:
            results[args] = user_function(*args)
        return results[args]

    return cached


def lru_cache(maxsize=128, typed=False):
    """Nothing is ever dropped."""
    return cache(maxsize) if callable(maxsize) else cache
