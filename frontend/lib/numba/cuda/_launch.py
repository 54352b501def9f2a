"""Launching kernels."""

import _akc
from _akc import as_index, describe, is_on_device, kind_of, refuse, runtime

_MOST_THREADS = 1024
_LARGEST_BLOCK = (1024, 1024, 64)
_LARGEST_GRID = (2**31 - 1, 65535, 65535)
_FOR_ALL_THREADS = 256


def _dimensions(size, name):
    if kind_of(size) == "list":
        if not 1 <= len(size) <= 3:
            raise ValueError(f"{name} must be a sequence of 1, 2 or 3 integers")
        return tuple(as_index(size[axis]) if axis < len(size) else 1 for axis in (0, 1, 2))
    sizes = size if kind_of(size) == "tuple" else (size,)
    if not 1 <= len(sizes) <= 3:
        refuse(ValueError, f"{name} must be a sequence of 1, 2 or 3 integers")
    return tuple(as_index(extent) for extent in sizes) + (1,) * (3 - len(sizes))


def _within(sizes, limits):
    fits = True
    for size, limit in zip(sizes, limits):
        fits &= (1 <= size) & (size <= limit)
    return fits


@_akc.compiled
def run(kernel, grid, block, args):
    """Compiled on its own, so that launches with the same types share one kernel."""
    _akc.launch(kernel, grid, block, args)


class Launch:
    kernel: object
    grid: tuple
    block: tuple

    def __call__(self, *args):
        grid, block = self.grid, self.block
        if _akc.caller_is_parallel():
            refuse(
                None,
                "launching a kernel from a kernel or a prange loop is not supported",
                "call a device=True function",
            )
        if not _within(block, _LARGEST_BLOCK) or block[0] * block[1] * block[2] > _MOST_THREADS:
            raise ValueError(
                f"a block of {block} threads is invalid: a block has from 1 to 1024 threads in all, and at most 64 along z"
            )
        if not _within(grid, _LARGEST_GRID) or grid[0] * grid[1] * grid[2] >= 2**52:
            raise ValueError(
                f"a grid of {grid} blocks is invalid: a grid has at least 1 block along each axis, and at most {_LARGEST_GRID}"
            )
        if any(kind_of(x) == "list" for x in args):
            refuse(TypeError, "a kernel cannot take a list", "make it an array with np.array")
        run(self.kernel, grid, block, tuple(_as_argument(x) for x in _akc.bind_arguments(self.kernel, args)))
        # Numba copies host arrays back before it returns, and so reports the kernel's errors here.
        if any(kind_of(x) == "array" and not is_on_device(x) for x in args):
            runtime("synchronize")


def _as_argument(x):
    return _akc.as_host_array(x) if kind_of(x) == "array" else x


class _NoLaunchIfEmpty:
    launch: Launch

    def __call__(self, *args):
        if self.launch.grid[0] != 0:
            self.launch(*args)


def configure(kernel, configuration):
    if not _akc.is_kernel(kernel):
        refuse(TypeError, f"{describe(kernel)} is not a kernel", "decorate it with @cuda.jit, without device=True")
    if kind_of(configuration) != "tuple" or not 2 <= len(configuration) <= 4:
        refuse(ValueError, "a launch needs at least the grid and the block: kernel[blocks, threads]")
    return Launch(kernel, _dimensions(configuration[0], "griddim"), _dimensions(configuration[1], "blockdim"))


def for_all(kernel, count, threads):
    if count < 0:
        raise ValueError(f"Can't create ForAll with negative task count: {count}")
    threads = threads or _FOR_ALL_THREADS
    return _NoLaunchIfEmpty(configure(kernel, ((count + threads - 1) // threads, threads)))
