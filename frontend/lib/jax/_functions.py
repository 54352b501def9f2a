"""jit, vmap, and the other transformations that take no derivative."""

import _mapping
from _akc import (
    call_compiled,
    call_in_place,
    describe,
    is_constant,
    kind_of,
    new_dict,
    parameter_names,
    refuse,
    shape_of,
    ssa_text,
    stablehlo_text,
    unrolled,
)
from _transforms import Transformed
from _trees import preview, tree_map
from numpy import zeros

from jax._values import to_jax


def leaf_to_jax(x):
    if kind_of(x) != "number" and kind_of(x) != "array":
        hint = "pass and return arrays, numbers and trees of them, and mark any other argument as static"
        refuse(TypeError, f"{describe(x)} is not a valid JAX type", hint)
    return to_jax(x)


def tree_to_jax(tree):
    return tree_map(leaf_to_jax, tree)


def require_callable(function):
    if not callable(function):
        refuse(TypeError, f"Expected a callable value, got {describe(function)}")


# ---- jit


def _as_tuple(option):
    options = () if option is None else (option,) if kind_of(option) in ("number", "str") else tuple(option)
    if kind_of(options) != "tuple" or not is_constant(options):
        refuse(TypeError, "static_argnums and static_argnames must be known at compile time", "write them in the call")
    return options


def _static_parameters(function, numbers, names):
    """Either kind of option implies the other."""
    inner = function._wrapped if isinstance(function, Transformed) else function
    known = parameter_names(inner) if kind_of(inner) == "function" else ()
    numbers, names = _as_tuple(numbers), _as_tuple(names)
    return (
        numbers + tuple(i for i in unrolled(len(known)) if known[i] in names),
        names + tuple(known[i] for i in numbers if -len(known) <= i < len(known)),
    )


def _specialised(function, numbers, names, args, keywords):
    """A function of the arguments that are not static, and those. The static ones stay constants, in its closure."""
    is_static = tuple(i in numbers or i - len(args) in numbers for i in unrolled(len(args)))
    fixed = tuple(x if static else None for x, static in zip(args, is_static))
    fixed_keywords = {name: x for name, x in keywords.items() if name in names}
    traced = tuple(None if static else x for x, static in zip(args, is_static))
    traced += ({name: x for name, x in keywords.items() if name not in names},)

    def jitted(traced):
        merged = tuple(known if static else x for x, known, static in zip(traced, fixed, is_static))
        return tree_map(_passed_leaf, call_in_place(function, merged, traced[-1] | fixed_keywords))

    return jitted, tree_map(_passed_leaf, traced)


def _passed_leaf(x):
    """Functions pass too, since one that jax.tree_util.Partial or jax.vjp makes is a tree to JAX."""
    return x if callable(x) and kind_of(x) != "dtype" else leaf_to_jax(x)


def _example_of(x):
    return to_jax(zeros(x.shape, x.dtype)) if isinstance(x, ShapeDtypeStruct) else x


class _Lowered:
    _jitted: object
    _args: tuple
    _keywords: object
    _description = "lowered function"

    def compile(self):
        return self._jitted

    def as_text(self, dialect=None):
        if dialect is not None and dialect != "stablehlo":
            refuse(None, f"the dialect '{dialect}' is not supported", "leave it out, to get StableHLO")
        call = self._jitted._specialise(*tree_map(_example_of, (self._args, self._keywords)))
        return stablehlo_text(self._jitted.__name__, *call)

    compiler_ir = as_text


class Jitted(Transformed):
    _specialise: object
    _is_static: object  # of a keyword, or of a position among so many
    _description = "jitted function"

    def _as_root(self, args):
        return self._specialise(args, new_dict((), ()))

    def lower(self, *args, **keywords):
        return _Lowered(self, args, keywords)

    def clear_cache(self):
        pass


def jit(
    fun=None,
    /,
    *,
    static_argnums=None,
    static_argnames=None,
    donate_argnums=None,
    donate_argnames=None,
    keep_unused=False,
    device=None,
    backend=None,
    inline=False,
):
    """Donating is only a hint, and a device only a preference."""
    if fun is None:
        return lambda fun: jit(fun, static_argnums=static_argnums, static_argnames=static_argnames)
    require_callable(fun)
    numbers, names = _static_parameters(fun, static_argnums, static_argnames)

    def specialise(args, keywords):
        return _specialised(fun, numbers, names, args, keywords)

    def is_static(key, count):
        return key in names if kind_of(key) == "str" else key in numbers or key - count in numbers

    return Jitted(
        lambda *args, **keywords: call_compiled(*specialise(args, keywords)), fun, None, specialise, is_static
    )


def make_jaxpr(fun, static_argnums=()):
    jitted = jit(fun, static_argnums=static_argnums)
    return lambda *args, **keywords: ssa_text(*jitted._specialise(args, keywords))


# ---- The others


def vmap(fun, in_axes=0, out_axes=0, axis_name=None, axis_size=None):
    require_callable(fun)
    return _mapping.vmap(fun, in_axes, out_axes, axis_size, leaf_to_jax)


def checkpoint(fun=None, *, prevent_cse=True, policy=None, static_argnums=()):
    """The derive pass chooses for itself what to compute again."""
    return checkpoint if fun is None else fun


def named_call(fun, *, name=None):
    return fun


class ShapeDtypeStruct:
    shape: tuple
    dtype: object

    def __repr__(self):
        return f"ShapeDtypeStruct(shape={self.shape}, dtype={self.dtype})"


def eval_shape(fun, *args, **keywords):
    outputs = preview(1, lambda _: tree_to_jax(fun(*tree_to_jax(args), **tree_to_jax(keywords))))
    return tree_map(lambda x: ShapeDtypeStruct(shape_of(x)[1:], x.dtype), outputs)
