"""Mapping a function over an axis of the leaves of trees, for every dialect."""

from _akc import (
    allocate,
    call_in_place,
    cast,
    checked_index,
    describe,
    is_constant,
    is_contiguous,
    is_jax,
    kind_of,
    load,
    offset_of,
    plain_tuple,
    refuse,
    shape_of,
    strides_of,
    tuple_length,
    unrolled,
    view,
)
from _transforms import Transformed
from _trees import batch, map_with_prefix, tree_fold, tree_map


def _without(items, axis):
    return items[:axis] + items[axis + 1 :]


def part_at(x, axis, i):
    """The index is in range."""
    if tuple_length(shape_of(x)) == 1:
        return cast(load(x, (i,)), x) if is_jax(x) else load(x, (i,))
    strides = None if axis == 0 and is_contiguous(x) else _without(strides_of(x), axis)
    return view(x, offset_of(x) + i * strides_of(x)[axis], _without(shape_of(x), axis), strides, x)


def first_axis_moved(x, axis):
    def moved(items):
        return items[1 : axis + 1] + items[:1] + items[axis + 1 :]

    return view(x, offset_of(x), moved(shape_of(x)), moved(strides_of(x)), x) if axis else x


def _axis_of(x, axis, option):
    if kind_of(axis) != "number" or not is_constant(axis):
        refuse(TypeError, f"vmap {option} must be an int, None, or a tree of those, known at compile time")
    if kind_of(x) != "array" and kind_of(x) != "number":
        refuse(TypeError, f"vmap cannot map over {describe(x)}", "give it the axis None, or pass an array")
    rank = tuple_length(shape_of(x)) if kind_of(x) == "array" else 0
    if not -rank <= axis < rank:
        refuse(
            ValueError,
            f"vmap was requested to map its argument along axis {axis}, which implies that its rank should be at "
            f"least {axis + 1 if axis >= 0 else -axis}, but is only {rank}",
            "give an argument that all examples share the axis None in in_axes"
            if option == "in_axes"
            else "check out_axes",
        )
    return axis % rank


def _count_examples(axes, inputs, count):
    def agree(count, length):
        if count is not None and count != length:
            raise ValueError(f"vmap got inconsistent sizes for array axes to be mapped: {count} and {length}")
        return length if count is None or is_constant(length) else count

    for_each = map_with_prefix(lambda axis, x: None if axis is None else _length(x, axis), axes, inputs)
    count = tree_fold(agree, count, for_each)
    if count is None:
        refuse(ValueError, "vmap must have at least one non-None value in in_axes")
    if count < 0:
        raise ValueError(f"vmap got a negative axis_size: {count}")
    return count


def _length(x, axis):
    axis = _axis_of(x, axis, "in_axes")
    return shape_of(x)[axis]


def _axes_for(in_axes, args):
    if kind_of(in_axes) == "list":
        return tuple(in_axes[i] for i in unrolled(len(args)))
    if kind_of(in_axes) != "tuple":
        return in_axes
    if len(in_axes) != len(args):
        refuse(
            ValueError,
            "vmap in_axes must be an int, None, or a tuple of entries corresponding to the positional arguments "
            f"passed to the function, but got len(in_axes)={len(in_axes)}, len(args)={len(args)}",
        )
    return plain_tuple(in_axes)


def _placed(axis, x):
    return (
        part_at(x, 0, checked_index(0, shape_of(x)[0], 0))
        if axis is None
        else first_axis_moved(x, _axis_of(x, axis, "out_axes"))
    )


def _sample_of_batch(axis, x):
    if axis is None or kind_of(x) not in ("number", "array"):
        return x
    shape = (0, *shape_of(x)) if kind_of(x) == "array" else (0,)
    return view(allocate(0, False), 0, shape, None, x)


def vmap(function, in_axes, out_axes, axis_size, convert):
    """`convert` makes a leaf a value of the dialect."""

    def mapped(*args, **keywords):
        axes = (_axes_for(in_axes, args), 0)
        inputs = map_with_prefix(lambda axis, x: x if axis is None else convert(x), axes, (args, keywords))

        def example(i):
            def part(axis, x):
                return x if axis is None else part_at(x, _axis_of(x, axis, "in_axes"), i)

            return tree_map(convert, call_in_place(function, *map_with_prefix(part, axes, inputs)))

        return map_with_prefix(_placed, out_axes, batch(_count_examples(axes, inputs, axis_size), example))

    return Transformed(mapped, function, lambda args: map_with_prefix(_sample_of_batch, _axes_for(in_axes, args), args))
