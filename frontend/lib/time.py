"""Clocks."""

from _akc import float64, runtime


def time_ns():
    return runtime("clock", 0)


def perf_counter_ns():
    return runtime("clock", 1)


def process_time_ns():
    return runtime("clock", 2)


def time():
    return time_ns() / 1e9


def perf_counter():
    return perf_counter_ns() / 1e9


def process_time():
    return process_time_ns() / 1e9


monotonic = perf_counter
monotonic_ns = perf_counter_ns


def sleep(seconds):
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    runtime("sleep", float64(seconds))
