"""What --emit and --entry make of a Warp kernel or function."""

from _akc import bind_arguments, either, function_name, kind_of, parameter_names, refuse, signatures_of, unrolled
from numpy._views import shape_from

from warp._arrays import inner_shape, is_array, scalar_type
from warp._functions import arguments_for
from warp._launch import launch, launch_tiled
from warp._structs import blank
from warp._types import name_of, type_of, zero_of
from warp._values import is_fixed


def samples_for(function, given):
    """Arguments of the annotated types. `given` has those of --sig, or is None."""
    if given is not None:
        return arguments_for(function, bind_arguments(function, given))
    kinds, names, samples = signatures_of(function).parameters, parameter_names(function), ()
    for i in unrolled(len(kinds)):
        if kinds[i] is None or (kind_of(kinds[i]) == "ArrayType" and kinds[i].dtype is None):
            refuse(
                TypeError,
                f"the parameter '{names[i]}' of {function_name(function)}() can have any type",
                "give the types with --sig",
            )
        samples += (blank(kinds[i]),)
    return samples


def launcher(kernel, grid, block):
    """A kernel with tiles runs in blocks. For any other, a block only multiplies the grid."""
    grid, block = shape_from(grid), (*shape_from(1 if block is None else block), 1, 1, 1)

    def flat(args):
        launch(kernel, tuple(grid[axis] * block[axis] for axis in unrolled(len(grid))), args)

    def tiled(args):
        launch_tiled(kernel, grid, args, block_dim=block[0] * block[1] * block[2])

    return lambda *args: either(flat, tiled, args)


def as_results(args):
    return tuple(x.numpy() if is_array(x) else x for x in args)


def layout_of(sample):
    """Its numbers, the shape of each element and the element's name; or None if it holds a struct."""
    if kind_of(sample) == "Array":
        return sample._data, inner_shape(sample.dtype), name_of(sample.dtype)
    if is_fixed(sample):
        kind = type_of(sample)
        return zero_of(scalar_type(kind)), inner_shape(kind), name_of(kind)
    return None
