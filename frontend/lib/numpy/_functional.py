"""Functions that apply a user's function, or a polynomial, to each element."""

import _akc
from _akc import cast, describe, dtype_kind, kind_of, make, note, python_scalar, refuse, rehearse, unrolled

from numpy._broadcasting import apply, operand
from numpy._creation import asarray, zeros_like
from numpy._dtypes import dtype as as_dtype
from numpy._ufunc import operands_from

__all__ = ("piecewise", "polyval", "unwrap", "vectorize")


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
            return self.pyfunc(*values[: len(args)], **make(dict, named.keys(), values[len(args) :]))

        count = _result_count(call, operands)
        if count is None:
            return self._output(call, operands, 0)
        return tuple(self._output(_part_of(call, i), operands, i) for i in unrolled(count))

    def _varies(self, key, value):
        return key not in self.excluded and kind_of(value) in ("array", "list", "tuple", "range")

    def _output(self, function, operands, position):
        def element(*elements):
            result = function(*elements)
            if kind_of(result) != "number":
                refuse(TypeError, f"a vectorised function must return numbers, not {describe(result)}")
            return result if self.otypes is None else cast(result, self.otypes[position])

        return asarray(apply(element, operands))


def _part_of(function, position):
    return lambda *elements: function(*elements)[position]


def _result_count(function, operands):
    """The length of the tuple that the function returns, or None."""

    def look(notebook):
        def element(*elements):
            result = function(*elements)
            note(notebook, len(result) if kind_of(result) == "tuple" else None)
            return 0

        apply(element, operands)

    notes = rehearse(look)
    return notes[-1] if notes else None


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


def polyval(p, x):
    """Horner's rule runs within the element, so the array is read once however long the polynomial is."""
    coefficients, x = asarray(p), operand(x)
    if coefficients.ndim != 1:
        refuse(ValueError, f"the coefficients must be a vector, not {describe(coefficients)}")
    dtype = _akc.promote_types(x, coefficients)

    def evaluate(point):
        total = cast(0, dtype)
        for i in range(len(coefficients)):
            total = total * cast(point, dtype) + _akc.load(coefficients, (i,))
        return total

    return apply(evaluate, (x,))


def unwrap(p, discont=None, axis=-1, *, period=6.283185307179586):
    phases = asarray(p).swapaxes(axis, -1)
    steps = phases[..., 1:] - phases[..., :-1]
    dtype = _akc.promote_elements(steps, period)
    is_whole = dtype_kind(dtype) in "iu"
    half, is_ambiguous = (period // 2, period % 2 == 0) if is_whole else (period / 2, True)
    least = period / 2 if discont is None else discont

    def correction(step):
        wrapped = (step + half) % period - half
        wrapped = _akc.select(is_ambiguous & (wrapped == -half) & (step > 0), half, wrapped)
        return _akc.select(abs(step) < least, 0, wrapped - step)

    results = asarray(p).astype(dtype)
    results.swapaxes(axis, -1)[..., 1:] = phases[..., 1:] + apply(correction, (steps,)).cumsum(-1)
    return results
