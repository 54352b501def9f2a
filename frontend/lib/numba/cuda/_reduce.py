"""cuda.reduce. The user's function has no known identity and may raise, so the array is folded in rounds."""

import _akc
from _akc import cast, describe, kind_of, load, refuse

__all__ = ("Reduce", "reduce")

_FOLDS = 16


def _fold(functor, a):
    """One round. Neighbouring results come from neighbouring elements, which suits vector lanes and warps alike."""
    count = (len(a) + _FOLDS - 1) // _FOLDS

    def column(first):
        total = load(a, (first,))
        for fold in range(1, _FOLDS):
            if first + fold * count < len(a):
                total = cast(functor(total, load(a, (first + fold * count,))), a.dtype)
        return total

    return _akc.materialise(_akc.map_elements(column, (count,), _akc.iota((count,), 0)))


class Reduce:
    functor: object

    def __new__(cls, functor):
        if kind_of(functor) != "function":
            refuse(TypeError, f"cuda.reduce needs a function of two numbers, not {describe(functor)}")
        return _akc.make(cls, _akc.set_numpy_errors(_akc.set_jit(functor)))

    def __call__(self, arr, size=None, res=None, init=0, stream=0):
        if kind_of(arr) != "array" or arr.ndim != 1:
            refuse(TypeError, f"cuda.reduce takes a 1-D array, not {describe(arr)}", "flatten an array with .ravel()")
        partials, init = _akc.as_host_array(arr if size is None else arr[:size]), cast(init, arr.dtype)
        while len(partials) > 1:
            partials = _fold(self.functor, partials)
        if res is None:
            return cast(self.functor(partials[0], init), arr.dtype) if len(partials) else init
        last = _akc.map_elements(lambda x: cast(self.functor(x, init), arr.dtype), partials.shape, _akc.read(partials))
        res[: len(partials)] = _akc.materialise(last)


reduce = Reduce
