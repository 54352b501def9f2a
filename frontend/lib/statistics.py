"""Averages and spreads. Each result is a float, and comes from correctly rounded sums where CPython uses fractions."""

from math import fsum, sqrt

__all__ = ("StatisticsError", "fmean", "mean", "median", "pstdev", "pvariance", "stdev", "variance")

StatisticsError = ValueError


def _floats(data, least, name):
    values = [float(x) for x in data]
    if len(values) < least:
        raise StatisticsError(f"{name} requires at least {'one data point' if least == 1 else 'two data points'}")
    return values


def fmean(data):
    values = _floats(data, 1, "fmean")
    return fsum(values) / len(values)


def mean(data):
    """The second sum recovers what the first one's rounding and the division have lost."""
    values = _floats(data, 1, "mean")
    rough = fmean(values)
    return rough + fsum(values + [-rough] * len(values)) / len(values) if rough - rough == 0 else rough


def median(data):
    values = sorted(_floats(data, 1, "median"))
    middle = len(values) // 2
    return values[middle] if len(values) % 2 else (values[middle - 1] + values[middle]) / 2


def _spread(data, centre, lost, name):
    values = _floats(data, 1 + lost, name)
    centre = mean(values) if centre is None else centre
    return fsum([(x - centre) ** 2 for x in values]) / (len(values) - lost)


def variance(data, xbar=None):
    return _spread(data, xbar, 1, "variance")


def pvariance(data, mu=None):
    return _spread(data, mu, 0, "pvariance")


def stdev(data, xbar=None):
    return sqrt(_spread(data, xbar, 1, "stdev"))


def pstdev(data, mu=None):
    return sqrt(_spread(data, mu, 0, "pstdev"))
