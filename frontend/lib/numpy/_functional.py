"""Functions that apply a user's function to each element."""

import _akc
from _akc import cast, describe, kind_of, make, python_scalar, refuse, unrolled

from numpy._broadcasting import apply
from numpy._callbacks import apply_in_order, try_out
from numpy._creation import asarray, zeros_like
from numpy._dtypes import dtype as as_dtype
from numpy._ufunc import operands_from

__all__ = ("piecewise", "vectorize")


class vectorize:
    pyfunc: object
    otypes: object  # a tuple of types, or None
    excluded: tuple

    def __new__(cls, pyfunc=None, otypes=None, doc=None, excluded=None, cache=False, signature=None):
        if signature is not None:
            refuse(None, "np.vectorize with a signature is not supported", "use numba.guvectorize")
        if pyfunc is None:
            return lambda function: vectorize(function, otypes, doc, excluded)
        otypes = _akc.characters(otypes) if kind_of(otypes) == "str" else otypes
        types = None if otypes is None else tuple(as_dtype(one) for one in otypes)
        return make(cls, pyfunc, types, () if excluded is None else tuple(excluded))

    @property
    def __name__(self):
        return self.pyfunc.__name__

    def __call__(self, *args, **named):
        keys, given = (*unrolled(len(args)), *named.keys()), (*args, *named.values())
        varying = tuple(i for i in unrolled(len(keys)) if self._varies(keys[i], given[i]))
        operands = operands_from(tuple(given[i] for i in varying))

        def call(*elements):
            values = tuple(
                python_scalar(elements[varying.index(i)]) if i in varying else given[i] for i in unrolled(len(keys))
            )
            return self._numbers(self.pyfunc(*values[: len(args)], **make(dict, named.keys(), values[len(args) :])))

        dtypes, effects = try_out(call, operands)
        dtypes = dtypes if kind_of(dtypes) == "tuple" else (dtypes,)
        if effects == "none" and len(dtypes) == 1:
            return asarray(apply(lambda *elements: call(*elements)[0], operands))
        results = apply_in_order(call, operands, dtypes)
        return results[0] if len(results) == 1 else results

    def _varies(self, key, value):
        return key not in self.excluded and kind_of(value) in ("array", "list", "tuple", "range")

    def _numbers(self, result):
        numbers = result if kind_of(result) == "tuple" else (result,)
        if any(kind_of(x) != "number" for x in numbers):
            refuse(TypeError, f"a vectorised function must return numbers, not {describe(result)}")
        if self.otypes is not None and len(self.otypes) != len(numbers):
            refuse(ValueError, f"there are {len(self.otypes)} otypes, but the function has {len(numbers)} results")
        return numbers if self.otypes is None else tuple(cast(x, dtype) for x, dtype in zip(numbers, self.otypes))


def _is_callable(piece):
    return kind_of(piece) not in ("number", "array", "list", "tuple")


def piecewise(x, condlist, funclist, *args, **named):
    """As in NumPy, each function is given the elements that meet its condition, as one vector."""
    x = asarray(x)
    is_single = kind_of(condlist) == "number" or (kind_of(condlist) == "array" and condlist.ndim == x.ndim)
    conditions, results = (condlist,) if is_single else condlist, zeros_like(x)
    count = len(conditions)
    if len(funclist) not in (count, count + 1):
        raise ValueError(f"with {count} condition(s), either {count} or {count + 1} functions are expected")
    unmet = zeros_like(x, bool) == 0
    for position, piece in enumerate(funclist):
        mask = asarray(conditions[position], bool) if position < count else asarray(unmet)
        unmet = unmet & ~mask
        if not _is_callable(piece):
            results[mask] = piece
        elif mask.any():
            results[mask] = piece(x[mask], *args, **named)
    return results
