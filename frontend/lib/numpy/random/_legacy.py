"""RandomState, whose methods are also the functions of np.random."""

from _akc import is_instance, kind_of, make, refuse
from _streams import LEGACY, Stream

from numpy._dtypes import dtype as as_dtype
from numpy.random import _choosing
from numpy.random._distributions import Distributions
from numpy.random._drawing import draw, integers
from numpy.random._seeding import BitGenerator, seed_stream, seeded


class RandomState(Distributions):
    def __new__(cls, seed=None):
        if is_instance(seed, BitGenerator):
            return make(cls, Stream(seed._stream.state, LEGACY))
        return make(cls, seeded(LEGACY, False, seed))

    def seed(self, seed=None):
        seed_stream(self._stream, seed)

    def get_state(self):
        return self._stream.save()

    def set_state(self, state):
        self._stream.restore(state)

    def random(self, size=None):
        return self._stream.uniform() if size is None else draw(self._stream, "random", size)

    random_sample = random

    def rand(self, *shape):
        return self.random(_size_from(shape, "random"))

    def standard_normal(self, size=None):
        return self._stream.normal() if size is None else draw(self._stream, "standard_normal", size)

    def randn(self, *shape):
        return self.standard_normal(_size_from(shape, "standard_normal"))

    def standard_exponential(self, size=None):
        return self._stream.exponential() if size is None else draw(self._stream, "standard_exponential", size)

    def standard_gamma(self, shape, size=None):
        return draw(self._stream, "standard_gamma", size, shape)

    def randint(self, low, high=None, size=None, dtype=int):
        drawn = integers(self._stream, low, high, size, as_dtype(dtype), False)
        return drawn.item() if kind_of(drawn) == "number" and (dtype is int or dtype is bool) else drawn

    def choice(self, a, size=None, replace=True, p=None):
        if (kind_of(a) == "array" and a.ndim != 1) or (kind_of(a) == "tuple" and a and kind_of(a[0]) == "tuple"):
            refuse(ValueError, "a must be 1-dimensional", "choose positions, or use default_rng().choice")
        return _choosing.choice(self._stream, a, size, replace, p)

    def shuffle(self, x):
        _choosing.shuffle(self._stream, x)

    def permutation(self, x):
        return _choosing.permutation(self._stream, x)

    def multivariate_normal(self, mean, cov, size=None, check_valid="warn", tol=1e-8):
        return self._multivariate_normal(mean, cov, size, check_valid, tol, "svd")


def _size_from(lengths, alternative):
    if lengths and kind_of(lengths[0]) == "tuple":
        refuse(
            TypeError, "a tuple cannot be interpreted as an integer", f"unpack it with *, or use {alternative}(shape)"
        )
    return lengths or None


GLOBAL = make(RandomState, Stream(None, LEGACY))
