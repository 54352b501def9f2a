"""Functions with a derivative rule of their own."""

from _akc import (
    bind_arguments,
    cast,
    derivative_depth,
    describe,
    dtype_kind,
    kind_of,
    make,
    on_backward,
    parameter_names,
    refuse,
    unrolled,
    with_derivative,
)
from _transforms import Transformed, constant, each_element, inner_product, is_inexact, require_same_shape
from _trees import tree_fold, tree_map, tree_thread

from jax._derivatives import conjugated
from jax._functions import require_callable, tree_to_jax
from jax._values import convert

# The nodes and weights of Gauss's rules on [0, 1], with one, two and three points.
_GAUSS = (
    ((0.5, 1.0),),
    ((0.21132486540518713, 0.5), (0.7886751345948129, 0.5)),
    ((0.1127016653792583, 5 / 18), (0.5, 8 / 18), (0.8872983346207417, 5 / 18)),
)


class _Custom(Transformed):
    _fixed: tuple  # the positions of nondiff_argnums
    _rules: dict

    def __new__(cls, fun, nondiff_argnums=(), nondiff_argnames=()):
        require_callable(fun)
        names = parameter_names(fun) if nondiff_argnames else ()
        fixed = tuple(nondiff_argnums) + tuple(names.index(name) for name in nondiff_argnames)
        return make(cls, None, fun, None, fixed, {})

    def _separate(self, args, keywords):
        """All the arguments by position; those that have no derivative; and the others."""
        args = (
            bind_arguments(self._function, args, keywords) if keywords or _has_defaults(self._function, args) else args
        )
        places = unrolled(len(args))
        traced = tree_to_jax(tuple(args[i] for i in places if i not in self._fixed))
        fixed = tuple(args[i] for i in places if i in self._fixed)

        def with_traced(traced):
            return tuple(args[i] if i in self._fixed else traced[i - sum(k < i for k in self._fixed)] for i in places)

        return with_traced, fixed, traced

    def _rule(self, name, method):
        if name not in self._rules:
            refuse(AttributeError, f"No {name.upper()} defined for the function {self.__name__} using {method}")
        return self._rules[name]


def _has_defaults(function, args):
    return kind_of(function) == "function" and len(args) < len(parameter_names(function))


def _pair_from(result, what):
    if kind_of(result) != "tuple" or len(result) != 2:
        refuse(TypeError, f"{what} must produce a pair, but got {describe(result)}")
    return result


def _moving_by(x, value, share):
    """A leaf with value(x) for each element, and a share of the element's derivatives."""
    if not is_inexact(x):
        return each_element(value, x)
    return each_element(lambda element: with_derivative(value(element), element * share), x)


def _with_change(y, change):
    if not is_inexact(y):
        return y
    require_same_shape(y, change, "tangent")
    return each_element(with_derivative, y, convert(change, y))


class custom_jvp(_Custom):
    """The rule, applied to a step dx that is 0 but has the derivatives of x, gives a number with the wanted first
    derivatives. Its mean along the step has the higher ones too, and n of Gauss's points are exact up to order 2n."""

    _description = "custom_jvp function"

    def defjvp(self, jvp, symbolic_zeros=False):
        if symbolic_zeros:
            refuse(None, "symbolic_zeros=True is not supported", "leave it out: the rule gets arrays of zeros")
        self._rules["jvp"] = jvp
        return jvp

    def defjvps(self, *jvps):
        def rule(primals, tangents):
            value = self._function(*primals)
            terms = tuple(jvp(t, value, *primals) for jvp, t in zip(jvps, tangents) if jvp is not None)
            return value, tree_map(lambda *parts: sum(parts), *terms)

        self.defjvp(rule)

    def __call__(self, *args, **keywords):
        with_traced, fixed, traced = self._separate(args, keywords)
        depth = derivative_depth()
        if depth == 0:
            return self._function(*with_traced(traced))
        if depth > 2 * len(_GAUSS):
            refuse(None, f"derivatives of a custom_jvp function beyond order {2 * len(_GAUSS)} are not supported")
        rule = self._rule("jvp", "defjvp")
        step = tree_map(lambda x: _moving_by(x, lambda element: cast(0, element), 1), traced)

        def at(node):
            point = tree_map(constant if depth == 1 else lambda x: _moving_by(x, lambda element: element, node), traced)
            result = derivative_depth(depth - 1, lambda: rule(*fixed, point, step))
            return tree_to_jax(tuple(_pair_from(result, "a custom JVP rule")))

        points = _GAUSS[(depth - 1) // 2]
        results = tuple(at(node) for node, _ in points)

        def mean(*changes):
            return sum(change * weight for change, (_, weight) in zip(changes, points))

        return tree_map(_with_change, results[0][0], tree_map(mean, *(change for _, change in results)))


def _in_memory(y):
    """A new array with no derivative, so that it has adjoints of its own. A number gets an axis."""
    return constant(y if y.ndim else y[None])


def _like(y, array):
    return array if y.ndim else array[0]


class custom_vjp(_Custom):
    _description = "custom_vjp function"

    def defvjp(self, fwd, bwd, symbolic_zeros=False, optimize_remat=False):
        if symbolic_zeros:
            refuse(None, "symbolic_zeros=True is not supported", "leave it out: the rule gets arrays of zeros")
        self._rules["vjp"] = (fwd, bwd)

    def __call__(self, *args, **keywords):
        with_traced, fixed, traced = self._separate(args, keywords)
        if derivative_depth() == 0:
            return self._function(*with_traced(traced))
        if derivative_depth() > 1:
            refuse(None, "higher derivatives of a custom_vjp function are not supported", "use jax.custom_jvp")
        forward, backward = self._rule("vjp", "defvjp")
        result = derivative_depth(0, lambda: forward(*with_traced(tree_map(constant, traced))))
        outputs, residuals = _pair_from(result, "a custom VJP forward rule")
        outputs = tree_to_jax(outputs)
        arrays = tree_fold(lambda found, y: (*found, _in_memory(y)), (), outputs)

        def from_arrays(arrays):
            return tree_thread(lambda position, y: (position + 1, _like(y, arrays[position])), 0, outputs)

        def objective(adjoints):
            def cotangent(y):
                return y if is_inexact(y) else y * 0

            cotangents = conjugated(tree_map(cotangent, from_arrays(adjoints)))
            slopes = derivative_depth(0, lambda: backward(*fixed, residuals, cotangents))
            if kind_of(slopes) != "tuple" or len(slopes) != len(traced):
                problem = f"a tuple with an item for each of the {len(traced)} arguments, but got {describe(slopes)}"
                refuse(TypeError, f"a custom VJP backward rule must produce {problem}")
            return tree_fold(_add_product, 0.0, tuple(slopes), traced, is_leaf=lambda slope: slope is None)

        on_backward(objective, arrays)
        return from_arrays(arrays)


def _add_product(total, slope, x):
    return total if slope is None else total + inner_product(x, conjugated(constant(tree_to_jax(slope))))
