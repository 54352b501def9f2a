"""The gradient family. JAX transposes without conjugating, so its cotangents are the conjugates of akc.grad's."""

from _akc import (
    as_host_array,
    call_in_place,
    call_optimised,
    cast,
    describe,
    dtype_kind,
    iota,
    kind_of,
    map_elements,
    materialise,
    plain_tuple,
    refuse,
    shape_of,
    unrolled,
    view,
)
from _mapping import part_at
from _transforms import Transformed, chosen, inner_product, pull_back, push_forward, split_extras
from _trees import batch, preview, tree_fold, tree_map, tree_thread
from numpy._views import size_of

from jax._functions import require_callable, tree_to_jax
from jax._values import convert, tagged


def conjugated(tree):
    return tree_map(lambda x: x.conj() if dtype_kind(x) == "c" else x, tree)


def _require_kinds(tree, kinds, name, what):
    def require(x):
        if dtype_kind(x) not in kinds:
            wanted = "complex" if kinds == "c" else "real-valued" if kinds == "f" else "real- or complex-valued"
            hint = "pass holomorphic=True, or use jax.vjp" if dtype_kind(x) == "c" else "use floats: 1.0 in place of 1"
            refuse(TypeError, f"{name} requires {wanted} {what}, but got {x.dtype}", hint)

    tree_map(require, tree)


def _of_chosen(function, args, keywords, argnums, has_aux):
    """The arguments to differentiate by, and a function of those that gives the outputs and the extras."""
    inputs, with_others = chosen(args, argnums)

    def partly_applied(inputs):
        outputs, extras = split_extras(call_in_place(function, with_others(inputs), keywords), has_aux)
        return tree_to_jax(outputs), extras

    return tree_to_jax(inputs), partly_applied


def _transformed(call, function):
    require_callable(function)
    return Transformed(lambda *args, **keywords: call_optimised(call, args, keywords), function, None)


# ---- Reverse mode


def _value_and_gradient(inputs, function, holomorphic):
    _require_kinds(inputs, "c" if holomorphic else "fc", "grad", "inputs")

    def objective(watched):
        value, extras = function(watched)
        if kind_of(value) != "number":
            hint = "sum it, use jax.jacobian, or pass has_aux=True if it returns a number and other results"
            refuse(TypeError, f"Gradient only defined for scalar-output functions. Output was {describe(value)}", hint)
        _require_kinds(value, "c" if holomorphic else "f", "grad", "outputs")
        return as_host_array(value).real, (value, extras)

    _, (value, extras), gradient = pull_back(objective, inputs)
    return value, extras, conjugated(gradient)


def value_and_grad(fun, argnums=0, has_aux=False, holomorphic=False):
    def call(args, keywords):
        value, extras, gradient = _value_and_gradient(*_of_chosen(fun, args, keywords, argnums, has_aux), holomorphic)
        return (value, extras) if has_aux else value, gradient

    return _transformed(call, fun)


def grad(fun, argnums=0, has_aux=False, holomorphic=False):
    def call(args, keywords):
        _, extras, gradient = _value_and_gradient(*_of_chosen(fun, args, keywords, argnums, has_aux), holomorphic)
        return (gradient, extras) if has_aux else gradient

    return _transformed(call, fun)


def _pulled_back(function, inputs, cotangents):
    weights = conjugated(cotangents)
    return conjugated(pull_back(lambda watched: (inner_product(function(watched)[0], weights), None), inputs)[2])


def vjp(fun, *primals, has_aux=False):
    """The pull-back runs the function again."""
    inputs, function = _of_chosen(fun, primals, {}, unrolled(len(primals)), has_aux)
    _require_kinds(inputs, "fc", "vjp", "inputs")
    outputs, extras = function(inputs)

    def pull(cotangents):
        return call_optimised(_pulled_back, function, inputs, tree_to_jax(cotangents))

    return (outputs, pull, extras) if has_aux else (outputs, pull)


# ---- Forward mode


def _tangent_for(x, tangent):
    if tangent.dtype != x.dtype and not (tangent.weak_type and dtype_kind(tangent) == dtype_kind(x)):
        refuse(TypeError, f"primal and tangent arguments to jax.jvp do not match: {x.dtype} and {tangent.dtype}")
    return convert(tangent, x)


def _pushed_forward(function, inputs, tangents):
    _require_kinds(inputs, "fc", "jvp", "inputs")
    return push_forward(function, inputs, tree_map(_tangent_for, inputs, tree_to_jax(tangents)))


def jvp(fun, primals, tangents, has_aux=False):
    if kind_of(primals) != "tuple" or kind_of(tangents) != "tuple":
        found = f"{describe(primals)} and {describe(tangents)}"
        refuse(TypeError, f"primal and tangent arguments to jax.jvp must be tuples or lists; found {found}")
    inputs, function = _of_chosen(fun, plain_tuple(primals), {}, unrolled(len(primals)), has_aux)
    outputs, extras, changes = call_optimised(_pushed_forward, function, inputs, plain_tuple(tangents))
    return (outputs, changes, extras) if has_aux else (outputs, changes)


def linearize(fun, *primals, has_aux=False):
    inputs, function = _of_chosen(fun, primals, {}, unrolled(len(primals)), has_aux)
    outputs, extras = function(inputs)

    def push(*tangents):
        return call_optimised(_pushed_forward, function, inputs, tangents)[2]

    return (outputs, push, extras) if has_aux else (outputs, push)


# ---- Jacobians: a batch with an example for each element of all the leaves of the inputs, or of the outputs


def _count_elements(tree):
    return tree_fold(lambda total, x: total + x.size, 0, tree)


def _basis_vector(tree, position):
    """A tree of zeros like this one, but for a 1 at a position among all its elements."""

    def leaf(start, x):
        def element(*index):
            flat = 0
            for i, extent in zip(index, x.shape):
                flat = flat * extent + i
            return cast(start + flat == position, x.dtype)

        axes = tuple(iota(x.shape, axis) for axis in unrolled(x.ndim))
        return start + x.size, tagged(materialise(map_elements(element, x.shape, *axes)) if axes else element())

    return tree_thread(leaf, 0, tree)


def _by_leaf(rows, tree, finish):
    """Cuts a stack of rows into a block for each leaf of a tree, whose shape takes the place of the first axis."""

    def leaf(start, x):
        return start + x.size, tree_map(lambda part: finish(_block(part, start, x.shape), x.ndim), rows)

    return tree_thread(leaf, 0, tree)


def _block(rows, start, shape):
    whole = (*shape, *rows.shape[1:])
    return view(rows, start * size_of(rows.shape[1:]), whole, None, rows) if whole else part_at(rows, 0, start)


def _inputs_last(block, input_rank):
    order = unrolled(block.ndim)
    return block.transpose(order[input_rank:] + order[:input_rank]) if 0 < input_rank < block.ndim else block


def jacfwd(fun, argnums=0, has_aux=False, holomorphic=False):
    def call(args, keywords):
        inputs, function = _of_chosen(fun, args, keywords, argnums, has_aux)
        _require_kinds(inputs, "c" if holomorphic else "f", "jacfwd", "inputs")
        columns = batch(_count_elements(inputs), lambda i: push_forward(function, inputs, _basis_vector(inputs, i))[2])
        jacobian = tree_map(lambda output: _by_leaf(output, inputs, _inputs_last), columns)
        return (jacobian, function(inputs)[1]) if has_aux else jacobian

    return _transformed(call, fun)


class _Outline:
    """What _basis_vector and _by_leaf need of an output."""

    shape: tuple
    ndim: int
    size: int
    dtype: object


def _outline(stacked):
    return _Outline(shape_of(stacked)[1:], stacked.ndim - 1, size_of(shape_of(stacked)[1:]), stacked.dtype)


def jacrev(fun, argnums=0, has_aux=False, holomorphic=False):
    def call(args, keywords):
        inputs, function = _of_chosen(fun, args, keywords, argnums, has_aux)
        _require_kinds(inputs, "c" if holomorphic else "fc", "jacrev", "inputs")
        stacked = preview(1, lambda _: function(inputs)[0])
        _require_kinds(stacked, "c" if holomorphic else "f", "jacrev", "outputs")
        outputs = tree_map(_outline, stacked)
        if kind_of(outputs) == "_Outline" and not outputs.shape:
            _, extras, gradient = _value_and_gradient(inputs, function, holomorphic)
            return (gradient, extras) if has_aux else gradient
        rows = batch(_count_elements(outputs), lambda i: _pulled_back(function, inputs, _basis_vector(outputs, i)))
        jacobian = _by_leaf(rows, outputs, lambda block, _: block)
        return (jacobian, function(inputs)[1]) if has_aux else jacobian

    return _transformed(call, fun)


def hessian(fun, argnums=0, has_aux=False, holomorphic=False):
    return jacfwd(jacrev(fun, argnums, has_aux, holomorphic), argnums, has_aux, holomorphic)
