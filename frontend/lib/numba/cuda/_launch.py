"""Launching kernels."""

import _akc
from _akc import as_index, describe, is_on_device, kind_of, refuse, runtime

MOST_THREADS = 1024
LARGEST_BLOCK = (1024, 1024, 64)
LARGEST_GRID = (2147483647, 65535, 65535)
MOST_SHARED_BYTES = 227 << 10
_MOST_BLOCKS = 1 << 52  # so that the number of threads fits in 64 bits
_FOR_ALL_THREADS = 256


def _dimensions(size, name):
    if kind_of(size) == "list":
        if not 1 <= len(size) <= 3:
            raise ValueError(f"{name} must be a sequence of 1, 2 or 3 integers")
        return tuple(as_index(size[axis]) if axis < len(size) else 1 for axis in (0, 1, 2))
    if kind_of(size) != "tuple":
        return as_index(size), 1, 1
    if not 1 <= len(size) <= 3:
        refuse(ValueError, f"{name} must be a sequence of 1, 2 or 3 integers")
    padded = (*size, 1, 1)
    return as_index(padded[0]), as_index(padded[1]), as_index(padded[2])


def _within(sizes, limits):
    fits = True
    for axis in (0, 1, 2):
        fits &= (1 <= sizes[axis]) & (sizes[axis] <= limits[axis])
    return fits


def _require_valid(grid, block, shared_bytes):
    if not _within(block, LARGEST_BLOCK) or block[0] * block[1] * block[2] > MOST_THREADS:
        raise ValueError(
            f"a block of {block} threads is invalid: a block has from 1 to {MOST_THREADS} threads in all, "
            f"and at most {LARGEST_BLOCK[2]} along z"
        )
    if not _within(grid, LARGEST_GRID) or grid[0] * grid[1] * grid[2] >= _MOST_BLOCKS:
        raise ValueError(
            f"a grid of {grid} blocks is invalid: a grid has at least 1 block along each axis, "
            f"and at most {LARGEST_GRID}"
        )
    if not 0 <= shared_bytes <= MOST_SHARED_BYTES:
        raise ValueError(
            f"{shared_bytes} bytes of dynamic shared memory is invalid: a block has from 0 to {MOST_SHARED_BYTES}"
        )


@_akc.compiled
def run(kernel, grid, block, args, shared_bytes):
    """Compiled on its own, so that launches with the same types share one kernel."""
    _akc.launch(kernel, grid, block, args, shared_bytes)


class Launch:
    kernel: object
    grid: tuple
    block: tuple
    shared_bytes: int

    def __call__(self, *args):
        if _akc.caller_is_parallel():
            hint = "call a device=True function"
            refuse(None, "launching a kernel from a kernel or a prange loop is not supported", hint)
        _require_valid(self.grid, self.block, self.shared_bytes)
        passed, has_host_array = (), False
        for x in _akc.bind_arguments(self.kernel, args):
            if kind_of(x) == "list":
                refuse(TypeError, "a kernel cannot take a list", "make it an array with np.array")
            memory = x._fields.values()[0] if kind_of(x) == "Records" else x
            has_host_array |= kind_of(memory) == "array" and not is_on_device(memory)
            passed += (_akc.as_host_array(x) if kind_of(x) == "array" else x,)
        run(self.kernel, self.grid, self.block, passed, self.shared_bytes)
        # Numba copies host arrays back before it returns, and so reports the kernel's errors here.
        if has_host_array:
            runtime("synchronize")


class _NoLaunchIfEmpty:
    launch: Launch

    def __call__(self, *args):
        if self.launch.grid[0] != 0:
            self.launch(*args)


def _require_stream(stream):
    if kind_of(stream) == "number":
        if stream != 0:
            raise TypeError(f"{stream} is not a stream: a launch is kernel[blocks, threads, stream or 0, shared bytes]")
    elif stream is not None and kind_of(stream) != "stream":
        refuse(
            TypeError, f"{describe(stream)} is not a stream", "write kernel[blocks, threads, stream or 0, shared bytes]"
        )


def configure(kernel, configuration):
    if not _akc.is_kernel(kernel):
        refuse(TypeError, f"{describe(kernel)} is not a kernel", "decorate it with @cuda.jit, without device=True")
    if kind_of(configuration) != "tuple" or not 2 <= len(configuration) <= 4:
        refuse(ValueError, "a launch needs at least the grid and the block: kernel[blocks, threads]")
    grid, block, stream, shared_bytes = (*configuration, 0, 0)[:4]
    _require_stream(stream)
    return Launch(kernel, _dimensions(grid, "griddim"), _dimensions(block, "blockdim"), as_index(shared_bytes))


def for_all(kernel, count, threads, stream, shared_bytes):
    if count < 0:
        raise ValueError(f"Can't create ForAll with negative task count: {count}")
    threads = threads or _FOR_ALL_THREADS
    return _NoLaunchIfEmpty(configure(kernel, ((count + threads - 1) // threads, threads, stream, shared_bytes)))
