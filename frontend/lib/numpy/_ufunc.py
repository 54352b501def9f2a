"""The ufunc object: a function of scalars, and a rule for the types in which it works."""

import _akc
from _akc import cast, dtype_kind, dtype_of, dtype_size, is_list_display, is_weak, kind_of, refuse, tuple_length

from numpy import _loops, _ufunc_methods
from numpy._broadcasting import apply, apply_where, can_cast, operand
from numpy._creation import is_fortran
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import require_fits


def outputs_of(name, count, positional, out):
    """An array or None for each output, from the arguments that follow the inputs or else from `out`."""
    if positional and out is not None:
        refuse(TypeError, "cannot specify 'out' as both a positional and keyword argument")
    if out is None or out is ...:
        return (*positional, *(None,) * (count - len(positional)))
    outputs = out if kind_of(out) == "tuple" and not is_list_display(out) else (out,)
    if len(outputs) != count:
        refuse(ValueError, f"The 'out' tuple of {name}() must have exactly {count} entries: one per ufunc output")
    return outputs


def require_count(name, nin, nout, given):
    if not nin <= given <= nin + nout:
        refuse(TypeError, f"{name}() takes from {nin} to {nin + nout} positional arguments but {given} were given")


def operands_from(args):
    operands = ()
    for x in args:
        operands += (operand(x),)
    return operands


def _require_castable(name, x, dtype, casting):
    own = _akc.promote_elements(x, dtype) if is_weak(x) else dtype_of(x)
    if not can_cast(own, dtype, casting):
        message = f"Cannot cast ufunc '{name}' input from {own!r} to {dtype!r} with casting rule '{casting}'"
        refuse(TypeError, message, 'convert with .astype(), or pass casting="unsafe"')


def _through_float32(function, values):
    """NumPy's way with float16."""

    def converted(x, dtype):
        return cast(x, dtype) if dtype_kind(x) == "f" else x

    result = function(*(converted(x, _akc.float32) for x in values))
    return (
        tuple(converted(x, values[0]) for x in result) if kind_of(result) == "tuple" else converted(result, values[0])
    )


class ufunc:
    __name__: str
    _kinds: str  # see _loops.py
    _function: object
    _choose: object
    _identity: object  # a function that gives it, or None: a number would not stay constant in a call
    _neutral: object  # for a type, the value that the function leaves others unchanged by; None if order matters

    _description = "ufunc"
    _only_reads = True
    nout = 1
    signature = None

    @property
    def nin(self):
        return tuple_length(_akc.parameter_names(self._function))

    @property
    def identity(self):
        return None if self._identity is None else self._identity()

    @property
    def nargs(self):
        return self.nin + self.nout

    def __repr__(self):
        return f"<ufunc '{self.__name__}'>"

    def _element(self, types, elements):
        """The result for one element of each operand."""
        x = cast(elements[0], types[0])
        values = (x,) if tuple_length(types) == 1 else (x, cast(elements[1], types[1]))
        if dtype_size(x) == 2 and dtype_kind(x) == "f" and "e" not in self._kinds:
            return _through_float32(self._function, values)
        return self._function(*values)

    def _result_type(self, types):
        result = self._element(types, (1,) * len(types))
        return dtype_of(result if self.nout == 1 else result[0])

    def _loop(self, operands, dtype):
        """`dtype` is the type that the result must have, or None."""
        if dtype is None:
            return self._choose(self, operands)
        types = self._choose(self, _loops.operands_to_give(self, operands, dtype))
        if self._result_type(types) != dtype:
            refuse(TypeError, f"ufunc '{self.__name__}' has no loop that gives {dtype}", "convert with .astype()")
        return types

    def _apply(self, operands, out=None):
        """The common call, in few steps, since every operator on arrays comes here."""
        types = self._choose(self, operands)
        if dtype_kind(types[0]) in "iu":
            require_fits(operands[0], types[0])
            require_fits(operands[-1], types[-1])
        return apply(lambda *elements: self._element(types, elements), operands, out)

    def _map(self, function, operands, out, where, casting):
        return apply_where(where, function, operands, out, casting)

    def _apply_with(self, operands, outputs, where, dtype, casting):
        types = self._loop(operands, None if dtype is None else as_dtype(dtype))
        for x, wanted in zip(operands, types):
            require_fits(x, wanted)
            if (dtype is not None or casting in ("no", "equiv")) and "?" not in self._kinds:
                _require_castable(self.__name__, x, wanted, casting)
        if self.nout == 1:
            return self._map(lambda *elements: self._element(types, elements), operands, outputs[0], where, casting)
        # An output may be an input too, so both results are complete before either is stored.
        first = apply(lambda *elements: self._element(types, elements)[0], operands)
        second = apply(lambda *elements: self._element(types, elements)[1], operands)
        return (
            apply_where(where, lambda x: x, (first,), outputs[0], casting),
            apply_where(where, lambda x: x, (second,), outputs[1], casting),
        )

    def _call_in_full(self, args, out, where, dtype, casting, order):
        nin = self.nin
        require_count(self.__name__, nin, self.nout, len(args))
        outputs = outputs_of(self.__name__, self.nout, args[nin:], out)
        if where is None and dtype is None and casting is None and self.nout == 1:
            result = self._apply(operands_from(args[:nin]), outputs[0])
        else:
            result = self._apply_with(operands_from(args[:nin]), outputs, where, dtype, casting or "same_kind")
        is_new_array = outputs[0] is None and kind_of(result) == "array"
        return result.copy("F") if is_fortran(order, "K A") and is_new_array else result

    def __call__(self, *args, out=None, where=None, dtype=None, casting=None, order=None):
        is_plain = out is None and where is None and dtype is None and casting is None and order is None
        if is_plain and tuple_length(args) == self.nin and self.nout == 1:
            return self._apply(operands_from(args))
        return self._call_in_full(args, out, where, dtype, casting, order)

    accumulate = _ufunc_methods.accumulate
    at = _ufunc_methods.at
    outer = _ufunc_methods.outer
    reduce = _ufunc_methods.reduce
    reduceat = _ufunc_methods.reduceat


class PairUfunc(ufunc):
    nout = 2
