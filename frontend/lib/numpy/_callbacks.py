"""Applying a user's function to each element, where that may do more than compute a number."""

from _akc import dtype_of, float64, kind_of, load, note, rehearse, store

from numpy._broadcasting import broadcast_shape
from numpy._creation import empty
from numpy._strides import element_at
from numpy._views import ndindex


def _types_of(result):
    if kind_of(result) == "tuple":
        return tuple(_types_of(part) for part in result)
    return dtype_of(result) if kind_of(result) == "number" else None


def try_out(function, operands):
    """The type of its result, or a tuple of them; and its effects, as `rehearse` names them. No code is left."""

    def call(notebook):
        elements = tuple(load(x, (0,) * x.ndim) if kind_of(x) == "array" else x for x in operands)
        note(notebook, _types_of(function(*elements)))

    notes, effects = rehearse(call)
    return notes[-1] if notes else float64, effects


def apply_in_order(function, operands, dtypes):
    """An array for each item of the tuples that the function returns."""
    shape = broadcast_shape(operands)
    results = tuple(empty(shape, dtype) for dtype in dtypes)
    for place in ndindex(shape):
        values = function(*(element_at(x, place) if kind_of(x) == "array" else x for x in operands))
        for result, value in zip(results, values):
            store(result, place, value)
    return results
