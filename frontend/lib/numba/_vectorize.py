"""`vectorize`: a ufunc made of a user's function of numbers."""

import _akc
from _akc import cast, describe, dtype_of, kind_of, refuse
from numpy import _folding, _ufunc_methods
from numpy._callbacks import apply_in_order, try_out
from numpy._creation import asarray
from numpy._ufunc import operands_from, outputs_of, require_count, ufunc

from numba._signatures import ArrayType, convert_result, parse
from numba._wrappers import compiled_as, holds_all, letters, matching_loop, placed_like


def _choose(self, operands):
    if self._signatures is None:
        return tuple(dtype_of(x) for x in operands)
    return matching_loop(self.__name__, tuple(one.parameters for one in self._signatures), operands, self._target)


class DUFunc(ufunc):
    _signatures: object
    _target: str
    _order: str  # "free" if a reduction may take several axes

    @property
    def types(self):
        return [f"{letters(one.parameters)}->{letters((self._result_type(one.parameters),))}" for one in self._loops]

    @property
    def ntypes(self):
        return len(self._loops)

    @property
    def _loops(self):
        if self._signatures is None:
            refuse(None, "a ufunc without signatures keeps no list of its types", "give @vectorize signatures")
        return self._signatures

    @property
    def ufunc(self):
        return self

    @property
    def __wrapped__(self):
        return self._function.py_func

    def __repr__(self):
        return f"<numba._DUFunc '{self.__name__}'>" if self._target == "cpu" else ufunc.__repr__(self)

    def disable_compile(self):
        pass

    def _element(self, types, elements):
        result = _akc.call_from_numba(self._function, *(cast(x, dtype) for x, dtype in zip(elements, types)))
        if kind_of(result) != "number":
            hint = "return a number on every path, or use guvectorize"
            refuse(TypeError, f"the ufunc '{self.__name__}' must return a number, not {describe(result)}", hint)
        declared = self._declared_result(types)
        return result if declared is None else convert_result(result, declared)

    def _declared_result(self, types):
        for signature in self._signatures or ():
            if holds_all(signature.parameters, types, "exact"):
                return signature.result

    def _result_type(self, types):
        return try_out(lambda *elements: self._element(types, elements), (1,) * len(types))[0]

    def _map(self, function, operands, out, where, casting):
        """Numba's default target is serial, which shows if the function prints or draws random numbers."""
        if self._target == "cpu" and any(kind_of(x) == "array" for x in operands):
            dtype, effects = try_out(function, operands)
            if effects == "world":
                results = apply_in_order(lambda *elements: (function(*elements),), operands, (dtype,))
                return ufunc._map(self, lambda x: x, results, out, where, casting)
        return ufunc._map(self, function, operands, out, where, casting)

    def __call__(self, *args, out=None, where=None, dtype=None, casting="same_kind", stream=0):
        require_count(self.__name__, self.nin, 1, len(args))
        outputs = outputs_of(self.__name__, 1, args[self.nin :], out)
        result = self._apply_with(operands_from(args[: self.nin]), outputs, where, dtype, casting)
        return placed_like(result, args) if outputs[0] is None else result

    def reduce(self, array, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True, stream=0):
        """The function may do anything, so the elements are taken in order, except where Numba takes a tree."""
        a, initial = asarray(array), self.identity if initial is None else initial
        if self._target == "cuda" and a.ndim == 1:
            return self._reduce_as_tree(a)
        if self._order == "free" and a.ndim > 1 and (axis is None or kind_of(axis) == "tuple"):
            return _folding.for_axes(
                a.ndim, axis, lambda axes: self._reduce_together(a, axes, dtype, out, keepdims, initial, where)
            )
        return _ufunc_methods.reduce(self, a, axis, dtype, out, keepdims, initial, where)

    def _reduce_together(self, a, axes, dtype, out, keepdims, initial, where):
        kept = _folding.shape_without(_akc.unrolled(a.ndim), axes)

        def as_lines(x):
            shape = (*_folding.shape_without(a.shape, axes), _folding.count_along(a.shape, axes))
            return x.transpose(kept + axes).reshape(shape)

        mask = where if _folding.is_unmasked(where) else as_lines(_akc.materialise(_folding.mask_for(a.shape, where)))
        result = _ufunc_methods.reduce(self, as_lines(a), -1, dtype, None, False, initial, mask)
        shape = _folding.shape_without(a.shape, axes, True)
        return _folding.delivered(asarray(result).reshape(shape) if keepdims else result, out)

    def _reduce_as_tree(self, a):
        """With no identity to start from, each partial result says whether it holds anything."""
        if a.size == 0:
            raise TypeError("Reduction on an empty array.")
        types = _choose(self, (a, a))
        dtype = self._result_type(types)

        def combine(has_x, x, has_y, y):
            both = cast(self._element(types, (x, y)), dtype) if has_x & has_y else _akc.select(has_x, x, y)
            return has_x | has_y, both

        flags = _akc.map_elements(lambda: _akc.bool_(True), a.shape)
        terms = _akc.map_elements(lambda x: cast(x, dtype), a.shape, _akc.read(a))
        return _akc.reduce_elements(combine, (False, cast(0, dtype)), flags, terms)[1]

    @property
    def _wrapped(self):
        return _akc.set_signatures(self._function, self._signatures)

    def _whole_types(self, *samples):
        return tuple(ArrayType(dtype_of(x), 1, True) for x in samples)


def _require_numbers(name, signature, count):
    if len(signature.parameters) != count:
        refuse(TypeError, f"a signature has {len(signature.parameters)} types, but {name}() takes {count}")
    if any(kind_of(one) != "dtype" for one in (*signature.parameters, signature.result or bool)):
        refuse(TypeError, "the signatures of vectorize hold only types of numbers", "use guvectorize for arrays")


def vectorize(
    ftylist_or_function=None,
    *,
    identity=None,
    target="cpu",
    nopython=True,
    fastmath=False,
    forceobj=False,
    cache=False,
    boundscheck=None,
):
    def decorate(function, signatures):
        function = compiled_as(function, target, fastmath, boundscheck)
        name = function.__name__
        if not _akc.parameter_names(function):
            refuse(TypeError, f"{name}() must have a named parameter for each input of the ufunc")
        for signature in signatures or ():
            _require_numbers(name, signature, len(_akc.parameter_names(function)))
        if not (identity is None or identity == "reorderable" or kind_of(identity) == "number"):
            refuse(ValueError, f"Invalid identity value {identity!r}", 'use a number, None or "reorderable"')
        start, order = identity if kind_of(identity) == "number" else None, "fixed" if identity is None else "free"
        return DUFunc(name, "", function, _choose, lambda: start, None, signatures, target, order)

    if kind_of(ftylist_or_function) == "function":
        return decorate(ftylist_or_function, None)
    signatures = parse(ftylist_or_function) or None
    return lambda function: decorate(function, signatures)
