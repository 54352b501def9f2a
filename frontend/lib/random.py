"""Python's `random`, with CPython's numbers, and with Numba's under its decorators."""

import _akc
from _akc import as_index, caller_is_numba, cast, describe, dtype_kind, int64, kind_of, make, refuse, uint64
from _streams import PYTHON, Stream, new_stream, real

__all__ = (
    "Random",
    "betavariate",
    "choice",
    "choices",
    "expovariate",
    "gammavariate",
    "gauss",
    "getrandbits",
    "getstate",
    "lognormvariate",
    "normalvariate",
    "paretovariate",
    "randint",
    "random",
    "randrange",
    "sample",
    "seed",
    "setstate",
    "shuffle",
    "triangular",
    "uniform",
    "weibullvariate",
)


def _advice(name):
    if name in ("vonmisesvariate", "binomialvariate", "randbytes", "SystemRandom"):
        return "use a method of np.random.default_rng()"


def _running_totals(weights):
    totals, total = [], 0.0
    for weight in weights:
        total += real(weight)
        totals.append(total)
    return totals


def _first_above(totals, x):
    low, high = 0, len(totals) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if x < totals[middle] else (middle + 1, high)
    return low


def _is_worth_a_pool(population, k):
    """CPython weighs the memory of a list of the population against that of a set of the choices."""
    table = 1
    while table < 3 * k:
        table *= 4
    return population <= 21 + (table if k > 5 else 0)


def _is_new(slots, position):
    at = position % len(slots)
    while slots[at] != -1 and slots[at] != position:
        at = (at + 1) % len(slots)
    is_new, slots[at] = slots[at] == -1, position
    return is_new


@_akc.compiled
def _distinct_positions(stream, population, k):
    positions = []
    if _is_worth_a_pool(population, k) or caller_is_numba():
        pool = list(range(population))
        for last in range(population - 1, population - 1 - k, -1):
            at = int(stream.integer(last))
            positions.append(pool[at])
            pool[at] = pool[last]
        return positions
    slots = [-1] * (2 * k + 1)
    while len(positions) < k:
        position = int(stream.integer(population - 1))
        if _is_new(slots, position):
            positions.append(position)
    return positions


class Random:
    _stream: object

    def __new__(cls, x=None):
        generator = make(cls, new_stream(PYTHON))
        generator.seed(x)
        return generator

    def seed(self, a=None):
        if a is None:
            self._stream.seed_from_system()
        elif kind_of(a) == "number" and dtype_kind(a) in "biu":
            self._stream.seed(a if caller_is_numba() or dtype_kind(a) != "i" else abs(int(a)))
        else:
            refuse(TypeError, f"seeding with {describe(a)} is not supported", "use an integer")

    def getstate(self):
        return self._stream.save()

    def setstate(self, state):
        self._stream.restore(state)

    def random(self):
        return self._stream.uniform()

    def getrandbits(self, k):
        if not 0 <= as_index(k) <= 64:
            raise ValueError("number of bits must be from 0 to 64")
        bits = self._stream.call("random_high_bits", k)
        return bits if _akc.is_constant(k) and k < 64 else _akc.python_scalar(cast(bits, uint64))

    def _below(self, count):
        return int(cast(self._stream.integer(count - 1), int64))

    def randrange(self, start, stop=None, step=1):
        choices = range(start) if stop is None else range(start, stop, step)
        if len(choices) == 0:
            raise ValueError("empty range for randrange()")
        return choices._item(self._below(len(choices)))

    def randint(self, a, b):
        a, b = as_index(a), as_index(b)
        if a > b:
            raise ValueError(f"empty range in randrange({a}, {b + 1})")
        return a + int(cast(self._stream.integer(b - a), int64))

    def choice(self, seq):
        if len(seq) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._below(len(seq))]

    def choices(self, population, weights=None, *, cum_weights=None, k=1):
        if weights is not None and cum_weights is not None:
            refuse(TypeError, "Cannot specify both weights and cumulative weights")
        if weights is None and cum_weights is None:
            return [population[int(self.random() * len(population))] for _ in range(k)]
        totals = [real(total) for total in cum_weights] if weights is None else _running_totals(weights)
        if len(totals) != len(population):
            raise ValueError("The number of weights does not match the population")
        if not 0.0 < totals[-1] < _akc.INF:
            raise ValueError("Total of weights must be finite and greater than zero")
        return [population[_first_above(totals, self.random() * totals[-1])] for _ in range(k)]

    def sample(self, population, k):
        if not 0 <= as_index(k) <= len(population):
            raise ValueError("Sample larger than population or is negative")
        return [population[position] for position in _distinct_positions(self._stream, len(population), as_index(k))]

    def shuffle(self, x):
        if kind_of(x) == "array":
            from numpy.random._choosing import shuffle

            shuffle(self._stream, x)
        else:
            self._stream.shuffle_items(x)

    def uniform(self, a, b):
        return real(a) + (real(b) - real(a)) * self.random()

    def triangular(self, low=0.0, high=1.0, mode=None):
        low, high, u = real(low), real(high), self.random()
        if low == high:
            return low
        peak = 0.5 if mode is None else (real(mode) - low) / (high - low)
        if u > peak:
            u, peak, low, high = 1.0 - u, 1.0 - peak, high, low
        return low + (high - low) * _akc.sqrt(u * peak)

    def gauss(self, mu=0.0, sigma=1.0):
        return real(mu) + self._stream.normal(None if caller_is_numba() else "gauss") * real(sigma)

    def normalvariate(self, mu=0.0, sigma=1.0):
        return real(mu) + self._stream.normal(None if caller_is_numba() else "normalvariate") * real(sigma)

    def lognormvariate(self, mu, sigma):
        return self._stream.draw("lognormal" if caller_is_numba() else "lognormvariate", mu, sigma)

    def expovariate(self, lambd=1.0):
        if lambd == 0:
            raise ZeroDivisionError("float division by zero")
        return self._stream.exponential() / real(lambd)

    def gammavariate(self, alpha, beta):
        if alpha <= 0 or beta <= 0:
            raise ValueError("gammavariate: alpha and beta must be > 0.0")
        return self._stream.draw("gammavariate", alpha) * real(beta)

    def betavariate(self, alpha, beta):
        x = self.gammavariate(alpha, 1.0)
        return x / (x + self.gammavariate(beta, 1.0)) if x else 0.0

    def paretovariate(self, alpha):
        return self._stream.draw("paretovariate", alpha)

    def weibullvariate(self, alpha, beta):
        return real(alpha) * self._stream.draw("weibull", beta)


_GLOBAL = make(Random, Stream(None, PYTHON))

betavariate = _GLOBAL.betavariate
choice = _GLOBAL.choice
choices = _GLOBAL.choices
expovariate = _GLOBAL.expovariate
gammavariate = _GLOBAL.gammavariate
gauss = _GLOBAL.gauss
getrandbits = _GLOBAL.getrandbits
getstate = _GLOBAL.getstate
lognormvariate = _GLOBAL.lognormvariate
normalvariate = _GLOBAL.normalvariate
paretovariate = _GLOBAL.paretovariate
randint = _GLOBAL.randint
random = _GLOBAL.random
randrange = _GLOBAL.randrange
sample = _GLOBAL.sample
seed = _GLOBAL.seed
setstate = _GLOBAL.setstate
shuffle = _GLOBAL.shuffle
triangular = _GLOBAL.triangular
uniform = _GLOBAL.uniform
weibullvariate = _GLOBAL.weibullvariate
