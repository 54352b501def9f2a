"""`guvectorize`: a function of small arrays, called for each index of the axes that come before theirs.

A layout such as "(n),()->(n)" names the core axes of each argument. The axes before those are the loop's.
"""

import _akc
from _akc import describe, dtype_of, kind_of, offset_of, refuse, select, strides_of, unrolled, view
from numpy._broadcasting import apply, operand
from numpy._creation import asarray, empty
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import require_fits
from numpy._shapes import axis_in
from numpy._strides import common_shape, may_share_memory, shape_text, stretches_to
from numpy._ufunc import outputs_of, require_count
from numpy._views import ndindex

from numba._signatures import ArrayType, parse
from numba._wrappers import compiled_as, letters, matching_loop, placed_like


def _refuse_layout(layout):
    refuse(ValueError, f"'{layout}' is not a layout", 'write one as "(m,n),(n),()->(m)"')


def _parse_layout(layout):
    """The names of the core axes of the inputs, and of the outputs."""
    if kind_of(layout) != "str" or not _akc.is_constant(layout):
        refuse(TypeError, f"the layout must be a string that is known at compile time, not {describe(layout)}")
    inputs, groups, names, previous = None, (), None, ""
    for character in _akc.characters(layout):
        if character == "(" and names is None:
            names = ""
        elif character == ")" and names is not None:
            groups, names = (*groups, _akc.words(names)), None
        elif names is not None and character not in "(->?":
            names += character
        elif character == ">" and previous == "-" and inputs is None and names is None:
            inputs, groups = groups, ()
        elif character not in ", -" or names is not None:
            _refuse_layout(layout)
        previous = character
    if names is not None or not groups or inputs == ():
        _refuse_layout(layout)
    return (groups, ()) if inputs is None else (inputs, groups)


def _element_type(declared):
    return declared.dtype if kind_of(declared) == "ArrayType" else declared


def _with_core_last(a, axes, count):
    """`axes` are those that the caller chose as the core, or None for the last."""
    if axes is None:
        return a
    core = tuple(axis_in(a.ndim, axis) for axis in (axes if kind_of(axes) == "tuple" else (axes,)))
    if len(core) != count:
        refuse(ValueError, f"an operand has {count} core dimensions, but {len(core)} axes are specified")
    return a.transpose((*(axis for axis in unrolled(a.ndim) if axis not in core), *core))


def _core_of(a, count, index, as_array):
    """What the function gets of an array whose last `count` axes are its core, at an index into the loop."""
    rank, offset = a.ndim - count, offset_of(a)
    for extent, stride, position in zip(a.shape[:rank], strides_of(a), index[len(index) - rank :]):
        offset += position * select(extent == 1, 0, stride)
    if count == 0:
        cell = view(a, offset, (1,), None, a.dtype)
        return _akc.as_host_array(cell) if as_array else _akc.load(cell, (0,))
    strides = None if _akc.is_contiguous(a) else strides_of(a)[rank:]
    return _akc.as_host_array(view(a, offset, a.shape[rank:], strides, a.dtype))


class GUFunc:
    __name__: str
    _function: object
    _signatures: object
    _target: str
    _order: str  # "fixed" if calls may write to the same elements, so that they must take turns
    signature: str
    _inputs: tuple
    _outputs: tuple

    _description = "gufunc"
    _only_reads = True
    identity = None

    @property
    def nin(self):
        return len(self._inputs)

    @property
    def nout(self):
        return len(self._outputs)

    @property
    def nargs(self):
        return self.nin + self.nout

    @property
    def types(self):
        loops = tuple(tuple(_element_type(x) for x in one.parameters) for one in self._signatures or ())
        return [f"{letters(loop[: self.nin])}->{letters(loop[self.nin :])}" for loop in loops]

    def __repr__(self):
        return f"<numba._GUFunc '{self.__name__}'>" if self._target == "cpu" else f"<ufunc '{self.__name__}'>"

    def _declared_types(self, operands, outputs, dtype):
        """A dtype for each argument that the function takes as a number, and an array type for the others."""
        if self._signatures is None:
            if any(out is None for out in outputs):
                message = f"Too few arguments for function '{self.__name__}': without signatures it needs its outputs"
                refuse(TypeError, message, "pass an array for each output, after the inputs")
            inputs = tuple(
                dtype_of(x) if not core else ArrayType(dtype_of(x), 1, False) for x, core in zip(operands, self._inputs)
            )
            return (*inputs, *(ArrayType(dtype_of(out), 1, False) for out in outputs))
        choices = tuple(one.parameters for one in self._signatures)
        if dtype is not None:
            choices = tuple(one for one in choices if _element_type(one[-1]) == as_dtype(dtype))
            return choices[0] if choices else refuse(TypeError, f"no signature of {self.__name__}() gives {dtype}")
        loops = tuple(tuple(_element_type(x) for x in one) for one in choices)
        return choices[loops.index(matching_loop(self.__name__, loops, operands, self._target))]

    def _core_extents(self, arrays):
        """The names of the core axes and their lengths. An output that is yet to be made is None."""
        names, extents = (), ()
        for position, (a, core) in enumerate(zip(arrays, self._inputs + self._outputs)):
            role = f"Input operand {position}" if position < self.nin else f"Output operand {position - self.nin}"
            if a is not None and a.ndim < len(core):
                refuse(
                    ValueError,
                    f"{self.__name__}: {role} does not have enough dimensions (has {a.ndim}, "
                    f"gufunc core with signature {self.signature} requires {len(core)})",
                )
            for axis, name in enumerate(() if a is None else core):
                extent = a.shape[axis - len(core)]
                if name not in names:
                    names, extents = (*names, name), (*extents, extent)
                elif extent != extents[names.index(name)]:
                    raise ValueError(
                        f"{self.__name__}: {role} has a mismatch in its core dimension {axis}, with gufunc signature "
                        f"{self.signature} (size {extent} is different from {extents[names.index(name)]})"
                    )
        return names, extents

    def _loop_shape(self, arrays):
        given = tuple((a, core) for a, core in zip(arrays, self._inputs + self._outputs) if a is not None)
        shapes = tuple(a.shape[: a.ndim - len(core)] for a, core in given)
        shape, fits = common_shape(shapes)
        for output_shape in shapes[self.nin :]:
            fits &= stretches_to(shape, (1,) * (len(shape) - len(output_shape)) + output_shape)
        if not fits:
            listed = " ".join(tuple(shape_text(one) for one in shapes))
            raise ValueError(f"operands could not be broadcast together with loop shapes {listed}")
        return shape

    def _chosen_axes(self, axis, axes):
        cores = self._inputs + self._outputs
        if axis is not None and (axes is not None or any(len(core) > 1 for core in cores)):
            refuse(TypeError, f"{self.__name__}: axis can only be used with a single shared core dimension")
        if axes is None:
            return tuple(axis if core else None for core in cores)
        if kind_of(axes) != "tuple":
            refuse(None, "axes must be known at compile time", "write the list in the call")
        return (*axes, *(None,) * (len(cores) - len(axes)))

    def _takes_turns(self, shape, call):
        """Numba's default target is serial, which shows if the function prints or draws random numbers."""
        if self._target != "cpu":
            return not shape and self._target == "parallel"
        return not shape or self._order == "fixed" or _akc.rehearse(lambda _: call(*shape))[1] == "world"

    def _run(self, shape, arrays, declared):
        cores = self._inputs + self._outputs
        takes_array = tuple(i >= self.nin or kind_of(declared[i]) == "ArrayType" for i in unrolled(len(cores)))

        def call(*index):
            args = ()
            for a, core, as_array in zip(arrays, cores, takes_array):
                args += (a if kind_of(a) == "number" else _core_of(a, len(core), index, as_array),)
            _akc.call_from_numba(self._function, *args)

        if self._takes_turns(shape, call):
            for index in ndindex(shape):
                call(*index)
        else:
            _akc.parallel_for(shape, call)

    def __call__(self, *args, out=None, axis=None, axes=None, dtype=None, casting="same_kind", stream=0):
        require_count(self.__name__, self.nin, self.nout, len(args))
        outputs = outputs_of(self.__name__, self.nout, args[self.nin :], out)
        for one in outputs:
            if one is not None and kind_of(one) != "array":
                refuse(TypeError, f"the output must be an array, not {describe(one)}")
        operands = tuple(x if kind_of(x) == "array" else operand(x) for x in args[: self.nin])
        declared, chosen = self._declared_types(operands, outputs, dtype), self._chosen_axes(axis, axes)
        written = outputs if self._order == "free" else ()
        given = (*(_apart_from(_converted(x, wanted), written) for x, wanted in zip(operands, declared)), *outputs)
        arrays = tuple(
            _with_core_last(a, one, len(core)) if kind_of(a) == "array" else a
            for a, one, core in zip(given, chosen, self._inputs + self._outputs)
        )
        (names, extents), shape = self._core_extents(arrays), self._loop_shape(arrays)
        made = tuple(
            _room_for(a, _element_type(wanted), (*shape, *(extents[names.index(name)] for name in core)))
            for a, wanted, core in zip(arrays[self.nin :], declared[self.nin :], self._outputs)
        )
        self._run(shape, arrays[: self.nin] + made, declared)
        results = tuple(
            placed_like(_delivered(a, target, out, one, len(core), casting), args if out is None else ())
            for a, target, out, one, core in zip(made, arrays[self.nin :], outputs, chosen[self.nin :], self._outputs)
        )
        return results[0] if self.nout == 1 else results

    @property
    def _wrapped(self):
        return _akc.set_signatures(self._function, self._signatures)

    def _whole_types(self, *samples):
        cores = self._inputs + self._outputs
        return tuple(ArrayType(dtype_of(x), len(core) + 1, True) for x, core in zip(samples, cores))


def _converted(x, declared):
    """An input as an array of the declared type, or as a number if the function takes one."""
    require_fits(x, _element_type(declared))
    if kind_of(x) == "number" and kind_of(declared) == "dtype":
        return _akc.cast(x, declared)
    return asarray(x, _element_type(declared))


def _apart_from(x, outputs):
    """As in NumPy, an input that overlaps an output is copied, unless it is that very array."""
    overlaps = False
    for out in outputs if kind_of(x) == "array" else ():
        overlaps |= out is not None and may_share_memory(x, out) and x is not out
    return x.copy() if overlaps else x


def _room_for(out, dtype, shape):
    """The array that the function writes to: the caller's, if it has the right type."""
    if out is None:
        return empty(shape, dtype)
    if out.ndim < len(shape):
        refuse(ValueError, f"an output has {out.ndim} dimensions, but the result has {len(shape)}")
    return asarray(out, dtype)


def _delivered(result, target, out, axes, count, casting):
    """`target` is the caller's `out` with its core last."""
    if out is not None:
        if result.dtype != out.dtype:
            apply(lambda x: x, (result,), target, casting)
        return out
    if axes is None or count == 0:
        return operand(result)
    core = tuple(axis_in(result.ndim, axis) for axis in (axes if kind_of(axes) == "tuple" else (axes,)))
    order = (*(axis for axis in unrolled(result.ndim) if axis not in core), *core)
    return result.transpose(tuple(order.index(axis) for axis in unrolled(result.ndim)))


def _require_consistent(name, count, signatures, inputs, outputs):
    if count != len(inputs + outputs):
        refuse(TypeError, f"the layout has {len(inputs + outputs)} arguments, but {name}() takes {count}")
    for core in outputs:
        for axis in core:
            if not any(axis in known for known in inputs):
                refuse(NameError, f"undefined output symbols: {axis}", "pass an input that has an axis of that length")
    for signature in signatures or ():
        if len(signature.parameters) != count:
            refuse(TypeError, f"a signature has {len(signature.parameters)} types, but {name}() takes {count}")
        for position, (declared, core) in enumerate(zip(signature.parameters, inputs + outputs)):
            rank = declared.ndim if kind_of(declared) == "ArrayType" else 0
            if rank != len(core) and (rank, len(core)) != (1, 0):
                refuse(TypeError, f"type and shape signature mismatch for arg #{position + 1}")


def guvectorize(
    ftylist,
    signature=None,
    *,
    identity=None,
    target="cpu",
    nopython=True,
    fastmath=False,
    forceobj=False,
    cache=False,
    boundscheck=None,
    writable_args=(),
):
    signatures, layout = (None, ftylist) if signature is None else (parse(ftylist) or None, signature)
    inputs, outputs = _parse_layout(layout)
    order = "fixed" if target == "cpu" and (writable_args or not outputs) else "free"

    def decorate(function):
        function = compiled_as(function, target, fastmath, boundscheck)
        _require_consistent(function.__name__, len(_akc.parameter_names(function)), signatures, inputs, outputs)
        return GUFunc(function.__name__, function, signatures, target, order, layout, inputs, outputs)

    return decorate
