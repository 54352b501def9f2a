"""`stencil`: a function that gives one element from its neighbours, which it indexes relative to that element."""

import _akc
from _akc import as_index, cast, describe, iota, kind_of, larger, load, map_elements, refuse, select, unrolled
from numpy._creation import empty

from numba._signatures import typeof

_FARTHEST = 1 << 60  # beyond any array, yet the sum of two does not overflow


def _within(offset, lowest, highest):
    return _akc.smaller(larger(as_index(offset), lowest), highest)


def _window(a, centre, offsets):
    """A subscript with slices. They are never clipped, so their lengths are as constant as their ends."""
    offset, shape, strides = _akc.offset_of(a), (), ()
    for entry, position, extent, stride in zip(offsets, centre, a.shape, _akc.strides_of(a)):
        is_slice = kind_of(entry) == "slice"
        if is_slice and (entry.start is None or entry.stop is None):
            refuse(None, "a relative slice needs both of its ends", "write it as a[-1:2]")
        start, stop, step = (entry.start, entry.stop, entry.step) if is_slice else (entry, entry + 1, None)
        steps = range(
            _within(start, -_FARTHEST, _FARTHEST), _within(stop, -_FARTHEST, _FARTHEST), 1 if step is None else step
        )
        first, last = position + steps.start, position + steps._item(len(steps) - 1)
        if (len(steps) > 0 or not is_slice) and not ((0 <= first < extent) & (0 <= last < extent)):
            raise IndexError("a relative slice leaves the array, so the stencil's neighborhood is too small")
        offset += first * stride
        if is_slice:
            shape, strides = (*shape, len(steps)), (*strides, stride * steps.step)
    return _akc.view(a, offset, shape, strides, a.dtype)


class _Neighbours:
    """An array as the kernel sees it."""

    _array: object
    _centre: tuple
    _notebook: object  # while the neighbourhood is being found; else None
    _reach: str  # "found" if the neighbourhood is known to hold every subscript

    _description = "relatively indexed array"

    def __getitem__(self, offsets):
        offsets = offsets if kind_of(offsets) == "tuple" else (offsets,)
        if len(offsets) != self.ndim:
            refuse(ValueError, f"Stencil index does not match array dimensionality, which is {self.ndim}")
        has_slice = any(kind_of(entry) == "slice" for entry in offsets)
        if self._notebook is not None:
            _akc.note(self._notebook, None if has_slice else offsets)
        if has_slice:
            return _window(self._array, self._centre, offsets)
        index = tuple(position + as_index(entry) for entry, position in zip(offsets, self._centre))
        return load(self._array, index) if self._reach == "found" else self._array[index]

    def __setitem__(self, offsets, value):
        refuse(ValueError, "Assignments to arrays passed to stencil kernels is not allowed.", "return the new value")

    def __len__(self):
        return len(self._array)

    @property
    def shape(self):
        return self._array.shape

    @property
    def ndim(self):
        return self._array.ndim

    @property
    def size(self):
        return self._array.size

    @property
    def dtype(self):
        return self._array.dtype


def _fill_border(result, axis, before, inside, value):
    def fill(*index):
        position = select(index[axis] < before, index[axis], index[axis] + inside)
        _akc.store(result, (*index[:axis], position, *index[axis + 1 :]), cast(value, result.dtype))

    _akc.parallel_for((*result.shape[:axis], result.shape[axis] - inside, *result.shape[axis + 1 :]), fill)


def _require_covers(other, a, role):
    if other.ndim != a.ndim:
        refuse(ValueError, f"{role} does not have same number of dimensions as the first stencil input.")
    if any(own < extent for own, extent in zip(other.shape, a.shape)):
        raise ValueError(f"{role} has some dimension smaller than the same dimension in the first stencil input.")


class StencilFunc:
    _function: object
    neighborhood: object
    _cval: object
    _standard: tuple  # the names of the parameters that are indexed in the usual way

    _description = "stencil"

    @property
    def __name__(self):
        return self._function.__name__

    def _is_relative(self, args, position):
        return (
            kind_of(args[position]) == "array" and _akc.parameter_names(self._function)[position] not in self._standard
        )

    def _elements(self, args, shape, starts, notebook, reach):
        def element(*index):
            centre = tuple(position + start for position, start in zip(index, starts))
            seen = tuple(
                _Neighbours(args[i], centre, notebook, reach) if self._is_relative(args, i) else args[i]
                for i in unrolled(len(args))
            )
            result = _akc.call_from_numba(self._function, *seen)
            if kind_of(result) != "number":
                refuse(ValueError, f"Stencil kernel must return a scalar and not {describe(result)}.")
            return result

        return map_elements(element, shape, *(iota(shape, axis) for axis in unrolled(len(shape))))

    def _found_neighborhood(self, args):
        a = args[0]
        subscripts, _ = _akc.rehearse(lambda book: self._elements(args, a.shape, (0,) * a.ndim, book, "unknown"))
        if not subscripts:
            refuse(ValueError, "Stencil kernel with no accesses to relatively indexed arrays.")
        if any(offsets is None for offsets in subscripts):
            hint = "pass neighborhood=((low, high), ...) to stencil"
            refuse(ValueError, "stencil kernel index is not constant, 'neighborhood' option required", hint)
        by_axis = tuple(tuple(as_index(offsets[axis]) for offsets in subscripts) for axis in unrolled(a.ndim))
        return tuple((min(0, *offsets), max(0, *offsets)) for offsets in by_axis)

    def _require_arguments(self, args, out):
        if not args or not self._is_relative(args, 0):
            refuse(ValueError, "The first argument to a stencil kernel must be the primary, relatively indexed array.")
        for i in unrolled(len(args))[1:]:
            if self._is_relative(args, i):
                _require_covers(args[i], args[0], "Secondary stencil array")
        if out is not None:
            if kind_of(out) != "array":
                refuse(TypeError, f"the output must be an array, not {describe(out)}")
            _require_covers(out, args[0], "The output array")
        if self.neighborhood is not None and any(kind_of(pair) != "tuple" for pair in self.neighborhood):
            refuse(ValueError, "a neighborhood is a tuple of (low, high) for each axis", "write it as ((-1, 1),)")
        if self.neighborhood is not None and len(self.neighborhood) != args[0].ndim:
            given = len(self.neighborhood)
            refuse(ValueError, f"{given} dimensional neighborhood specified for {args[0].ndim} dimensional input array")

    def __call__(self, *args, out=None):
        args = _akc.bind_arguments(self._function, args)
        self._require_arguments(args, out)
        a, neighborhood = args[0], self.neighborhood or self._found_neighborhood(args)
        starts = tuple(-_within(low, -_FARTHEST, 0) for low, _ in neighborhood)
        ends = tuple(_within(high, 0, _FARTHEST) for _, high in neighborhood)
        shape = tuple(larger(extent - start - end, 0) for extent, start, end in zip(a.shape, starts, ends))
        elements = self._elements(args, shape, starts, None, "given" if self.neighborhood else "found")
        result = empty(a.shape, _akc.dtype_of(elements)) if out is None else out
        strides = _akc.strides_of(result)
        offset = _akc.offset_of(result) + sum(start * stride for start, stride in zip(starts, strides))
        interior = _akc.view(result, offset, shape, strides, result.dtype)
        _akc.assign(interior, map_elements(lambda x: cast(x, result.dtype), shape, elements))
        if out is None or self._cval is not None:
            for axis in unrolled(a.ndim):
                _fill_border(result, axis, starts[axis], shape[axis], 0 if self._cval is None else self._cval)
        return result

    @property
    def _wrapped(self):
        return self._function

    def _whole_types(self, *samples):
        return tuple(typeof(x) for x in samples)


def stencil(func_or_mode="constant", *, neighborhood=None, cval=None, standard_indexing=()):
    def decorate(function):
        function = _akc.set_jit(function, True)
        standard = (standard_indexing,) if kind_of(standard_indexing) == "str" else tuple(standard_indexing)
        if any(name not in _akc.parameter_names(function) for name in standard):
            refuse(ValueError, "Standard indexing requested for an array name not present in the stencil kernel.")
        if cval is not None and kind_of(cval) != "number":
            refuse(ValueError, f"cval must be a number, not {describe(cval)}")
        return StencilFunc(function, neighborhood, cval, standard)

    if kind_of(func_or_mode) == "function":
        return decorate(func_or_mode)
    if func_or_mode != "constant":
        refuse(ValueError, f"Unsupported mode style {func_or_mode}", 'only "constant" exists; pad the array first')
    return decorate
