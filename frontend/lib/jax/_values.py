"""JAX's values: their types, and their passage to and from the NumPy code that does the work.

A JAX array is a number or an array term in JAX's dialect, and never a 0-D array term. NumPy's functions take either for
their own, so a function here promotes its operands, calls NumPy's, and tags the result.
"""

import _akc
from _akc import (
    as_host_array,
    as_jax,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    is_jax,
    is_jax_weak,
    is_weak,
    is_x64,
    kind_of,
    load,
    map_elements,
    materialise,
    promote_jax,
    read,
    refuse,
    select,
    shape_of,
    tuple_length,
    with_derivative,
)
from _trees import tree_map
from numpy._dtypes import dtype as numpy_dtype
from numpy._limits import iinfo


def canonical(x):
    """The dtype that JAX gives a value or a type."""
    return dtype_of(promote_jax(x, x))


def dtype_from(spec, default=float):
    """The dtype for a `dtype=` argument."""
    spec = default if spec is None else spec
    return canonical(spec if kind_of(spec) in ("number", "array") else numpy_dtype(spec))


def inexact(dtype):
    """The type in which functions such as sqrt take this one. It stays weak."""
    if dtype_kind(dtype) in "fc":
        return dtype
    return as_jax(_akc.float64 if dtype_size(dtype) == 8 and is_x64() else _akc.float32, is_jax_weak(dtype))


def numeric(dtype):
    return as_jax(_akc.int32, False) if dtype_kind(dtype) == "b" else dtype


def common_type(*values):
    common = promote_jax(values[0], values[-1])
    for x in values[1:-1]:
        common = promote_jax(common, x)
    return common


def operand(x):
    """A number or an array with at least one axis, of any library."""
    kind = kind_of(x)
    if kind == "number":
        return x
    if kind != "array":
        hint = "convert it with jnp.array()" if kind in ("list", "tuple", "range") else "pass an array or a number"
        refuse(TypeError, f"this JAX function requires ndarray or scalar arguments, got {describe(x)}", hint)
    return x if shape_of(x) else load(x, ())


def _saturated(x, dtype):
    x = cast(x, _akc.float32) if dtype_size(x) == 2 else x
    low, high = cast(iinfo(dtype).min, dtype), cast(iinfo(dtype).max, dtype)
    inside = select(x == x, cast(x, dtype), cast(0, dtype))
    return select(x >= cast(high, x), high, select(x <= cast(low, x), low, inside))


def element_as(x, dtype):
    """A number as NumPy's scalar of a type. Floats saturate as they become integers."""
    dtype = dtype_of(dtype)
    if dtype_of(x) == dtype or is_weak(x) and dtype_kind(x) != "f":
        return cast(x, dtype)
    x = as_host_array(x) if is_jax(x) or is_weak(x) else cast(x, canonical(x))
    return _saturated(x.real, dtype) if dtype_kind(x) in "fc" and dtype_kind(dtype) in "iu" else cast(x, dtype)


def each(function, x):
    """The function of each element, in NumPy's dialect."""
    if kind_of(x) == "number":
        return function(as_host_array(x))
    return materialise(map_elements(function, shape_of(x), read(x)))


def plain(x, dtype):
    """An operand as NumPy's scalar or array of a type. It may share the operand's memory."""
    if kind_of(x) == "number":
        return element_as(x, dtype)
    return as_host_array(x) if dtype_of(x) == dtype else each(lambda element: element_as(element, dtype), x)


def convert(x, dtype):
    """A JAX array of a type, and weak if that is. Another library's array may change later, so it is copied."""
    x = operand(x)
    if kind_of(x) == "array" and not is_jax(x):
        return as_jax(each(lambda element: element_as(element, dtype), x), is_jax_weak(dtype))
    return as_jax(plain(x, dtype), is_jax_weak(dtype))


def to_jax(x):
    """A number or an array of any library, as JAX takes it for an argument."""
    return x if is_jax(x) else convert(x, promote_jax(operand(x), x))


def tagged(x, weak=False):
    """A result of NumPy's code, or a tuple or a list of them, as JAX's. Nothing else may write to its memory."""
    kind = kind_of(x)
    if kind == "number" or kind == "array":
        return as_jax(plain(operand(x), canonical(x)), weak)
    if kind == "list":  # tree_map would start the program again, in the vain hope of making it static
        return [tagged(part, weak) for part in x]
    return tree_map(lambda part: tagged(part, weak), x)


def promoted(values, rule=None):
    """The common type of some operands, changed by a rule such as `inexact`, and the operands in that type."""
    operands = ()
    for x in values:
        operands += (operand(x),)
    dtype = common_type(*operands) if rule is None else rule(common_type(*operands))
    converted = ()
    for x in operands:
        converted += (plain(x, dtype),)
    return dtype, converted


def has_derivatives(x):
    return _akc.is_derived() and dtype_kind(x) in "fc"


def frozen(x):
    """NumPy's number or array with the same elements, and no derivative."""
    return each(lambda element: with_derivative(element, 0), x) if has_derivatives(x) else as_host_array(x)


def carrying(x, carrier):
    """NumPy's number or array with the elements of x, and the derivatives of a carrier of the same shape."""
    if kind_of(x) == "number":
        return with_derivative(as_host_array(x), carrier)
    return materialise(map_elements(with_derivative, shape_of(x), read(x), _akc.broadcast(read(carrier), shape_of(x))))


def refuse_out(out):
    if out is not None:
        refuse(NotImplementedError, "the 'out' argument is not supported by JAX", "use the result")


# ---- JAX's functions from NumPy's


def keeping_keys(x, compute):
    """A typed random key is a uint64 at either width of the types, so what only moves keys must not narrow them."""
    if not is_jax(x) or dtype_of(x) != _akc.uint64 or is_x64():
        return compute()
    _akc.set_x64(True)
    result = compute()
    _akc.set_x64(False)
    return result


def moving(function):
    """For one that only moves the elements of its first argument."""

    def call(a, *args, **named):
        a = to_jax(a)
        return keeping_keys(a, lambda: tagged(function(a, *args, **named), is_jax_weak(a)))

    return call


def promoting(function, count=1, rule=None):
    """For one that works in the common type of its first few arguments, and returns new arrays."""

    def call(*args, precision=None, **named):
        if tuple_length(args) < count:
            refuse(TypeError, f"this function needs {count} arrays as positional arguments")
        return tagged(function(*promoted(args[:count], rule)[1], *args[count:], **named))

    return call


def narrowing(function):
    """For one that needs no promotion, and returns new arrays."""
    return lambda *args, **named: tagged(function(*args, **named))
