"""Generator, which default_rng makes."""

from _akc import describe, dtype_of, float32, float64, int64, is_instance, kind_of, make, refuse

from numpy._dtypes import dtype as as_dtype
from numpy._views import shape_from
from numpy.random import _choosing, _drawing
from numpy.random._distributions import Distributions
from numpy.random._seeding import PCG64, BitGenerator


def _draw_as(stream, distribution, size, dtype, out, *parameters):
    dtype = as_dtype(dtype)
    if dtype not in (float32, float64):
        refuse(TypeError, f"Unsupported dtype {dtype} for {distribution}", "draw float32 or float64, and use .astype()")
    distribution += "32" if dtype == float32 else ""
    if out is None:
        return _drawing.draw(stream, distribution, size, *parameters)
    if kind_of(out) != "array" or dtype_of(out) != dtype:
        refuse(TypeError, f"the output must be an array of {dtype}, not {describe(out)}", "pass the same dtype=")
    if size is not None and shape_from(size) != out.shape:
        raise ValueError("size must match out.shape when used together")
    if not (out.flags.c_contiguous or out.flags.f_contiguous):
        raise ValueError("Supplied output array must be contiguous")
    in_memory_order = out if out.flags.c_contiguous else out.T
    in_memory_order[...] = _drawing.draw(stream, distribution, in_memory_order.shape, *parameters)
    return out


def _is_one_double(size, dtype, out):
    return size is None and out is None and as_dtype(dtype) == float64


class Generator(Distributions):
    _class: object  # of its bit generator

    def __new__(cls, bit_generator):
        if not is_instance(bit_generator, BitGenerator):
            refuse(TypeError, f"a Generator needs a bit generator, not {describe(bit_generator)}", "use default_rng")
        return make(cls, bit_generator._stream, bit_generator._class)

    def __str__(self):
        return f"Generator({self._class.__name__})"

    @property
    def bit_generator(self):
        return make(self._class, self._stream, self._class)

    def spawn(self, n_children):
        return [Generator(self.bit_generator._child()) for _ in range(n_children)]

    def random(self, size=None, dtype=float64, out=None):
        if _is_one_double(size, dtype, out):
            return self._stream.uniform()
        return _draw_as(self._stream, "random", size, dtype, out)

    def standard_normal(self, size=None, dtype=float64, out=None):
        if _is_one_double(size, dtype, out):
            return self._stream.normal()
        return _draw_as(self._stream, "standard_normal", size, dtype, out)

    def standard_exponential(self, size=None, dtype=float64, method="zig", out=None):
        if method != "zig":
            refuse(None, 'only method="zig" is supported', "for inversion, write -np.log1p(-rng.random(size))")
        if _is_one_double(size, dtype, out):
            return self._stream.exponential()
        return _draw_as(self._stream, "standard_exponential", size, dtype, out)

    def standard_gamma(self, shape, size=None, dtype=float64, out=None):
        return _draw_as(self._stream, "standard_gamma", size, dtype, out, shape)

    def integers(self, low, high=None, size=None, dtype=int64, endpoint=False):
        drawn = _drawing.integers(self._stream, low, high, size, as_dtype(dtype), endpoint)
        return drawn.item() if kind_of(drawn) == "number" and (dtype is int or dtype is bool) else drawn

    def choice(self, a, size=None, replace=True, p=None, axis=0, shuffle=True):
        return _choosing.choice(self._stream, a, size, replace, p, axis, shuffle)

    def shuffle(self, x, axis=0):
        _choosing.shuffle(self._stream, x, axis)

    def permutation(self, x, axis=0):
        return _choosing.permutation(self._stream, x, axis)

    def permuted(self, x, *, axis=None, out=None):
        if out is None:
            return _choosing.permuted(self._stream, x, axis)
        if out.shape != x.shape:
            raise ValueError("out must have the same shape as x")
        out[...] = _choosing.permuted(self._stream, x, axis)
        return out

    def multivariate_normal(self, mean, cov, size=None, check_valid="warn", tol=1e-8, *, method="svd"):
        return self._multivariate_normal(mean, cov, size, check_valid, tol, method)


def default_rng(seed=None):
    if is_instance(seed, Generator):
        return seed
    return Generator(seed if is_instance(seed, BitGenerator) else PCG64(seed))
