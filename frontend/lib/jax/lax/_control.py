"""Branches and loops. They are the language's own, with JAX's rules for the values that they carry."""

from _akc import (
    allocate,
    as_index,
    assign,
    call_in_place,
    call_optimised,
    describe,
    dtype_kind,
    dtype_size,
    is_constant,
    is_contiguous,
    is_jax_weak,
    kind_of,
    materialise,
    offset_of,
    promote_jax,
    read,
    refuse,
    shape_of,
    store,
    unrolled,
    view,
)
from _mapping import part_at
from _transforms import constant
from _trees import preview, tree_fold, tree_map
from numpy._creation import checked_shape
from numpy._views import size_of

import jax.numpy as jnp
from jax._functions import require_callable, tree_to_jax
from jax._values import convert, to_jax

__all__ = ("associative_scan", "cond", "fori_loop", "map", "scan", "stop_gradient", "switch", "while_loop")


def stop_gradient(x):
    return tree_map(constant, x)


def _applied(function, *args):
    require_callable(function)
    return tree_to_jax(call_in_place(function, args))


def _scalar(x, kinds, what):
    if kind_of(x) == "array" and not shape_of(x):
        x = to_jax(x)
    if kind_of(x) != "number" or dtype_kind(x) not in kinds:
        refuse(TypeError, f"{what}, got {describe(x)}")
    return x


# ---- Branches


def cond(pred, true_fun, false_fun, *operands, operand=...):
    operands = tree_to_jax(operands if operand is ... else (operand,))
    if _scalar(pred, "biuf", "Pred must be a scalar"):
        return _applied(true_fun, *operands)
    return _applied(false_fun, *operands)


def switch(index, branches, *operands, operand=...):
    operands = tree_to_jax(operands if operand is ... else (operand,))
    index = as_index(_scalar(index, "iu", "Branch index must be a scalar integer"))
    if len(branches) == 0:
        refuse(ValueError, "Empty branch sequence")
    for position in unrolled(len(branches) - 1):
        if index <= position:
            return _applied(branches[position], *operands)
    return _applied(branches[-1], *operands)


# ---- What a loop carries. Each array keeps one shape and one layout, so the loop need carry only its buffer.


def _dense(x, shape):
    if not (is_contiguous(x) and is_constant(offset_of(x)) and offset_of(x) == 0):
        return view(x, 0, shape, None, x, materialise(read(x)))
    return view(x, 0, shape, None, x)


def _has_weak_array(tree):
    return tree_fold(lambda found, x: found or (kind_of(x) == "array" and is_jax_weak(x)), False, tree)


def _first_carry(init, step):
    """A weak array takes the type that the step gives it. The loop does that for a number."""
    carry = tree_to_jax(init)
    if _has_weak_array(carry):

        def promoted(x, later):
            return convert(x, promote_jax(x, later)) if is_jax_weak(x) else x

        carry = tree_map(promoted, carry, preview(0, lambda _: step(carry)))
    return tree_map(lambda x: _dense(x, shape_of(x)) if kind_of(x) == "array" else x, carry)


def _next_carry(name, first, carry, result):
    def fitted(start, old, new):
        if kind_of(new) not in ("number", "array") or new.ndim != old.ndim or not _may_follow(old, new):
            hint = "give the initial value the type and the shape that the body returns"
            problem = f"{describe(old)} goes in and {describe(new)} comes out"
            refuse(
                TypeError, f"{name} body function carry input and carry output must have equal types: {problem}", hint
            )
        if kind_of(new) == "number":
            return new if is_jax_weak(old) else convert(new, old)
        if shape_of(new) != shape_of(start):
            problem = f"the shape {shape_of(start)} goes in and {shape_of(new)} comes out"
            raise TypeError(f"{name} body function carry input and carry output must have equal types: {problem}")
        return _dense(convert(new, old), shape_of(start))

    return tree_map(fitted, first, carry, result)


def _may_follow(old, new):
    return old.dtype == new.dtype or is_jax_weak(old) or (is_jax_weak(new) and promote_jax(old, new) == old.dtype)


# ---- Loops


def _while_loop(cond_fun, body_fun, init_val):
    carry = first = _first_carry(init_val, lambda carry: _applied(body_fun, carry))
    while _scalar(_applied(cond_fun, carry), "b", "cond_fun must return a boolean scalar"):
        carry = _next_carry("while_loop", first, carry, _applied(body_fun, carry))
    return carry


def while_loop(cond_fun, body_fun, init_val):
    return call_optimised(_while_loop, cond_fun, body_fun, init_val)


def _fori_loop(lower, upper, body_fun, init_val):
    counter = promote_jax(lower, upper)
    carry = first = _first_carry(init_val, lambda carry: _applied(body_fun, convert(lower, counter), carry))
    for i in range(as_index(lower), as_index(upper)):
        carry = _next_carry("fori_loop", first, carry, _applied(body_fun, convert(i, counter), carry))
    return carry


def fori_loop(lower, upper, body_fun, init_val, *, unroll=None):
    lower, upper = tuple(_scalar(x, "iu", "the bounds of fori_loop must be scalar integers") for x in (lower, upper))
    return call_optimised(_fori_loop, lower, upper, body_fun, init_val)


def _scan_length(xs, length):
    def agree(length, x):
        if kind_of(x) != "array":
            refuse(ValueError, f"scan got value with no leading axis to scan over: {describe(x)}")
        if length is not None and length != len(x):
            raise ValueError(f"scan got values with different leading axis sizes: {length}, {len(x)}")
        return len(x)

    length = tree_fold(agree, None if length is None else as_index(length), xs)
    if length is None:
        refuse(ValueError, "scan got no values to scan over and `length` not provided")
    if length < 0:
        raise ValueError(f"scan got a negative length: {length}")
    return length


def _store_row(ys, i, y):
    if kind_of(y) == "number":
        store(ys, (i,), convert(y, ys))
        return
    if shape_of(y) != shape_of(ys)[1:]:
        raise TypeError(f"scan body function gives outputs of different shapes: {shape_of(ys)[1:]} and {shape_of(y)}")
    assign(part_at(ys, 0, i), read(convert(y, ys)))


def _room_for(stacked):
    memory = allocate(size_of(checked_shape(shape_of(stacked), stacked)) * dtype_size(stacked), False)
    return view(stacked, 0, shape_of(stacked), None, stacked, memory)


def _scan(f, init, xs, length, reverse):
    def step(carry, i):
        result = _applied(f, carry, tree_map(lambda x: part_at(x, 0, i), xs))
        if kind_of(result) != "tuple" or len(result) != 2:
            refuse(TypeError, f"scan body output must be a pair, got {describe(result)}")
        return result

    def settled(x, later):
        return convert(x, promote_jax(x, later)) if is_jax_weak(x) and kind_of(later) == "array" else x

    # The outputs' types depend on the carry's, so those are settled first.
    carry = _first_carry(init, lambda carry: step(carry, 0)[0])
    if tree_fold(lambda found, x: found or is_jax_weak(x), False, carry):
        carry = tree_map(settled, carry, preview(0, lambda _: step(carry, 0)[0]))
    first = carry
    ys = tree_map(_room_for, preview(length, lambda i: step(first, i)[1]))

    def advance(carry, i):
        after, outputs = step(carry, i)
        tree_map(lambda whole, y: _store_row(whole, i, y), ys, outputs)
        return _next_carry("scan", first, carry, after)

    for trip in range(length):
        carry = advance(carry, length - 1 - trip if reverse else trip)
    return carry, ys


def scan(f, init, xs=None, length=None, reverse=False, unroll=1):
    xs = tree_to_jax(xs)
    return call_optimised(_scan, f, init, xs, _scan_length(xs, length), reverse)


def map(f, xs, *, batch_size=None):
    """One example at a time, which is how programs bound their memory."""
    return scan(lambda _, x: (None, call_in_place(f, (x,))), None, xs)[1]


def _associative_scan(fn, elems):
    """Doubling: after each round, every element has taken in twice as many of those before it."""
    count, reach = _scan_length(elems, None), 1
    totals = first = _first_carry(elems, lambda totals: totals)

    def widened(totals, reach):
        combined = _applied(fn, tree_map(lambda x: x[: count - reach], totals), tree_map(lambda x: x[reach:], totals))
        return tree_map(lambda x, y: jnp.concatenate((x[:reach], y)), totals, combined)

    while reach < count:
        totals, reach = _next_carry("associative_scan", first, totals, widened(totals, reach)), 2 * reach
    return totals


def associative_scan(fn, elems, reverse=False, axis=0):
    def first_axis_in_order(x):
        return jnp.moveaxis(jnp.flip(x, axis) if reverse else x, axis, 0)

    def back(x):
        return jnp.moveaxis(x, 0, axis)

    def combine(left, right):
        return tree_map(lambda x: jnp.moveaxis(x, axis, 0), fn(tree_map(back, left), tree_map(back, right)))

    totals = call_optimised(_associative_scan, combine, tree_map(first_axis_in_order, tree_to_jax(elems)))
    return tree_map(lambda x: jnp.flip(back(x), axis) if reverse else back(x), totals)
