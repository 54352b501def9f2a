"""Timing functions."""

from time import perf_counter as default_timer

from _akc import refuse

__all__ = ("default_timer", "repeat", "timeit")


def timeit(stmt, *, timer=default_timer, number=1000000):
    if not callable(stmt):
        refuse(None, "timing a string of code is not supported", "pass a function, as in timeit(lambda: f(x))")
    start = timer()
    for _ in range(number):
        stmt()
    return timer() - start


def repeat(stmt, *, timer=default_timer, repeat=5, number=1000000):
    return [timeit(stmt, timer=timer, number=number) for _ in range(repeat)]
