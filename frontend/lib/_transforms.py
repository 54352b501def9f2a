"""Derivatives of functions of trees, for every dialect. Complex numbers count as pairs of reals."""

from _akc import (
    allocate,
    as_host_array,
    call_in_place,
    cast,
    derivative_depth,
    derive_forward,
    derive_reverse,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    function_name,
    kind_of,
    load,
    map_elements,
    materialise,
    read,
    refuse,
    seed,
    shape_of,
    store,
    tangent_of,
    tie,
    view,
    with_derivative,
)
from _trees import tree_fold, tree_map


class Transformed:
    """What a transformation returns. It is more than a closure so that --emit can find its argument types."""

    _call: object
    _function: object
    _widen: object  # gives samples of its arguments from the function's, or is None if they are alike
    _description = "transformed function"
    _only_reads = True

    def __call__(self, *args, **keywords):
        return self._call(*args, **keywords)

    @property
    def __wrapped__(self):
        return self._function

    @property
    def __name__(self):
        return function_name(self._wrapped) if kind_of(self._wrapped) == "function" else self._wrapped.__name__

    @property
    def _wrapped(self):
        return self._function._wrapped if isinstance(self._function, Transformed) else self._function

    def _whole_samples(self, args):
        args = self._function._whole_samples(args) if isinstance(self._function, Transformed) else args
        return args if self._widen is None else self._widen(args)

    def _as_root(self, args):
        """A function of a tuple of arguments, and that tuple."""
        return lambda args: self(*args), args


def is_inexact(x):
    return kind_of(x) in ("number", "array") and dtype_kind(x) in "fc"


def _require_inexact(x):
    if not is_inexact(x):
        refuse(TypeError, f"cannot differentiate with respect to {describe(x)}", "pass floats, or arrays of them")


def _like(x, array):
    """A new array's elements, as an array of x's library."""
    return view(x, 0, shape_of(array), None, array, array)


def each_element(function, x, *others):
    """The function of a number, or of each element of arrays of one shape."""
    if kind_of(x) != "array":
        return function(x, *(load(other, ()) if kind_of(other) == "array" else other for other in others))
    return _like(x, materialise(map_elements(function, shape_of(x), read(x), *(read(other) for other in others))))


def constant(x):
    """A copy with no derivative."""
    return each_element(lambda element: with_derivative(element, 0), x) if is_inexact(x) else x


def _copy(x):
    return each_element(lambda element: element, x) if kind_of(x) == "array" else x


def _zeros(x):
    """An array of zeros for x: a 0-D one, if it is a number."""
    shape = shape_of(x) if kind_of(x) == "array" else ()
    size = dtype_size(x)
    for extent in shape:
        size *= extent
    return view(allocate(size, True), 0, shape, None, dtype_of(x))


def _watched(x, gradient):
    """A copy of x, whose adjoint ends up in `gradient`."""
    if kind_of(x) == "array":
        return tie(_copy(x), gradient)
    cell = _zeros(x)
    store(cell, (), x)
    return cast(load(tie(cell, gradient), ()), x)


def _one_deeper(run):
    return lambda: derivative_depth(derivative_depth() + 1, run)


def pull_back(objective, inputs):
    """objective(inputs) gives a real number and a tree. Returns those, and the number's gradient by the inputs."""
    tree_map(_require_inexact, inputs)
    gradients = tree_map(_zeros, inputs)

    def run():
        value, extras = objective(tree_map(_watched, inputs, gradients))
        # The backward sweep undoes writes, which may include those that made a result.
        return value, tree_map(_copy, extras)

    value, extras = derive_reverse(_one_deeper(run))
    finished = tree_map(lambda x, g: _like(x, g) if kind_of(x) == "array" else cast(load(g, ()), x), inputs, gradients)
    return value, extras, finished


def require_same_shape(x, other, what):
    shape, other_shape = (shape_of(part) if kind_of(part) == "array" else () for part in (x, other))
    if shape != other_shape:
        raise ValueError(f"a {what} has shape {other_shape}, but the value that it belongs to has shape {shape}")


def inner_product(outputs, cotangents):
    """The objective whose gradient is a vector-Jacobian product."""

    def product(y, weight):
        return y.real * weight.real + y.imag * weight.imag if dtype_kind(y) == "c" else y * cast(weight, y)

    def add(total, y, cotangent):
        if not is_inexact(y):
            return total
        require_same_shape(y, cotangent, "cotangent")
        y, cotangent = as_host_array(y), as_host_array(cotangent)
        terms = each_element(product, y, cotangent) if kind_of(y) == "array" else product(y, cotangent)
        return total + float(terms.sum() if kind_of(terms) == "array" else terms)

    return tree_fold(add, 0.0, outputs, cotangents)


def _seeded(x, tangent):
    _require_inexact(x)
    require_same_shape(x, tangent, "tangent")
    if kind_of(tangent) == "array":
        return each_element(seed, x, tangent)
    return each_element(lambda element: seed(element, tangent), x)


def _tangent(y):
    if is_inexact(y):
        return each_element(tangent_of, y)
    return each_element(lambda element: cast(0, element), y)


def push_forward(function, inputs, tangents):
    """function(inputs) gives two trees. Returns those, and the tangent of the first."""

    def run():
        outputs, extras = function(tree_map(_seeded, inputs, tangents))
        return outputs, extras, tree_map(_tangent, outputs)

    return derive_forward(_one_deeper(run))


def chosen(args, argnums):
    """The arguments that argnums names, and a function that puts others in their places."""
    numbers = (argnums,) if kind_of(argnums) == "number" else tuple(argnums)
    for number in numbers:
        if not -len(args) <= number < len(args):
            refuse(TypeError, f"argnums names argument {number}, but the call has {len(args)} positional arguments")
    places = tuple(number % len(args) for number in numbers)

    def with_others(others):
        others = (others,) if kind_of(argnums) == "number" else others
        replaced = args
        for place, other in zip(places, others):
            replaced = (*replaced[:place], other, *replaced[place + 1 :])
        return replaced

    return args[places[0]] if kind_of(argnums) == "number" else tuple(args[place] for place in places), with_others


def split_extras(result, has_aux):
    if not has_aux:
        return result, None
    if kind_of(result) != "tuple" or len(result) != 2:
        refuse(TypeError, f"with has_aux=True the function must return a pair, not {describe(result)}")
    return result[0], result[1]


def value_and_gradient(function, args, keywords, argnums, has_aux):
    """Returns the value, the extras or None, and the gradient."""
    inputs, with_others = chosen(args, argnums)

    def objective(watched):
        value, extras = split_extras(call_in_place(function, with_others(watched), keywords), has_aux)
        value = load(value, ()) if kind_of(value) == "array" and not shape_of(value) else value
        if kind_of(value) != "number" or dtype_kind(value) != "f":
            hint = "sum it, or pass has_aux=True if the function returns a float and other results"
            refuse(TypeError, f"a gradient needs a function that returns one float, not {describe(value)}", hint)
        return value, extras

    return pull_back(objective, inputs)
