"""Launching kernels. Every launch goes through `dispatch`."""

import _akc
from _akc import as_index, describe, function_name, int32, kind_of, parameter_names, refuse, unrolled
from numpy._views import as_tuple, shape_from, size_of

from warp._arrays import MOST_AXES
from warp._functions import arguments_for
from warp._recording import recorded

__all__ = ("block_dim", "launch", "launch_tiled", "tid")

_MOST_INDICES = 2147483647
_MOST_THREADS = 1024
ROW = 16


class Thread:
    indices: tuple
    block_size: int  # None in a flat launch


def run_threads(kernel, shape, args):
    """A flat launch, in place."""
    _akc.parallel_for(shape, lambda *indices: _akc.run_thread(Thread(indices, None), kernel, args))


def has_rows(block_size):
    """Rows let a vector of threads take neighbouring elements of a tile."""
    return _akc.is_constant(block_size) and block_size % ROW == 0


def lane():
    return _akc.thread_register(1) * ROW + _akc.thread_register(0)


def _run_block(kernel, shape, args, block_size):
    rest, indices = _akc.thread_register(3), (lane(),)
    for extent in shape[:0:-1]:
        rest, indices = rest // extent, (rest % extent, *indices)
    _akc.run_thread(Thread((rest, *indices), block_size), kernel, args)


def _run_in_place(kernel, shape, args, block_size):
    if block_size is None:
        run_threads(kernel, shape, args)
    else:
        threads = _akc.tuple_length(block_size) if kind_of(block_size) == "tuple" else block_size
        block = (ROW, threads // ROW, 1) if has_rows(threads) else (threads, 1, 1)
        _akc.launch(_run_block, (size_of(shape), 1, 1), block, (kernel, shape, args, threads))


@_akc.compiled
def run(kernel, shape, args, block_size):
    """Compiled on its own, so that launches with the same types share one kernel and one adjoint."""
    recorded(lambda: _run_in_place(kernel, shape, args, block_size), args)


@_akc.compiled
def run_unrecorded(kernel, shape, args, block_size):
    _run_in_place(kernel, shape, args, block_size)


def dispatch(kernel, shape, args, block_size, record_tape):
    """The shape is checked, and the arguments have the kernel's types.

    A block's size is None in a flat launch. A constant one comes as a tuple of that length, which keeps it a constant.
    """
    if record_tape:
        run(kernel, shape, args, block_size)
    else:
        run_unrecorded(kernel, shape, args, block_size)


def _checked_shape(dim):
    shape = shape_from(dim)
    if not 1 <= len(shape) <= MOST_AXES:
        refuse(ValueError, f"a launch has from 1 to {MOST_AXES} dimensions, not {len(shape)}")
    fits, threads = True, 1.0
    for extent in shape:
        fits, threads = fits & (0 <= extent) & (extent <= _MOST_INDICES), threads * extent
    if not fits or (len(shape) > 1 and threads > 4e18):
        raise ValueError(f"cannot launch with dim={shape}: each extent must be from 0 to {_MOST_INDICES}")
    return shape


def _items(values, count):
    """A list that is not written in the call has the length that the kernel needs."""
    if kind_of(values) != "list":
        if values is not None and kind_of(values) != "tuple":
            refuse(TypeError, f"a launch takes its arguments as a list, not {describe(values)}", "write inputs=[...]")
        return () if values is None else _akc.plain_tuple(values)
    if count is None:
        return as_tuple(values, "the list of arguments")
    if len(values) != count:
        raise RuntimeError(f"the kernel needs {count} arguments from this list, but it has {len(values)}")
    return tuple(values[i] for i in unrolled(max(count, 0)))


def _arguments(kernel, inputs, outputs):
    if kind_of(kernel) != "function" or not (_akc.is_warp(kernel) and _akc.is_kernel(kernel)):
        refuse(TypeError, f"{describe(kernel)} is not a Warp kernel", "decorate it with @wp.kernel")
    if _akc.caller_is_parallel():
        refuse(None, "launching a kernel from a kernel or a prange loop is not supported", "call a @wp.func")
    count = len(parameter_names(kernel))
    last = _items(outputs, count - len(inputs) if kind_of(inputs) == "tuple" else None)
    args = _items(inputs, count - len(last)) + last
    if not _akc.required_count(kernel) <= len(args) <= count:
        refuse(
            RuntimeError, f"the kernel '{function_name(kernel)}' takes {count} arguments, but {len(args)} were given"
        )
    return arguments_for(kernel, _akc.bind_arguments(kernel, args))


def launch(kernel, dim, inputs=(), outputs=(), device=None, stream=None, record_tape=True, max_blocks=0, block_dim=256):
    dispatch(kernel, _checked_shape(dim), _arguments(kernel, inputs, outputs), None, record_tape)


def launch_tiled(kernel, dim, inputs=(), outputs=(), device=None, stream=None, record_tape=True, *, block_dim):
    shape, args = _checked_shape(dim), _arguments(kernel, inputs, outputs)
    if not 1 <= as_index(block_dim) <= _MOST_THREADS or size_of(shape) > _MOST_INDICES:
        raise ValueError(
            f"cannot launch {size_of(shape)} blocks of {block_dim} threads: "
            f"the limits are {_MOST_INDICES} and {_MOST_THREADS}"
        )
    if size_of(shape):
        size = as_index(block_dim)
        dispatch(kernel, shape, args, (None,) * size if _akc.is_constant(size) else size, record_tape)


def tid():
    thread, count = _akc.thread_context(), _akc.unpacked_count()
    if thread is None:
        refuse(RuntimeError, "wp.tid() is called outside a kernel", "call it in a @wp.kernel, and use wp.launch")
    if count > MOST_AXES:
        refuse(ValueError, f"wp.tid() gives at most {MOST_AXES} indices")
    indices = tuple(int32(index) for index in (*thread.indices, 0, 0, 0)[:count])
    return indices[0] if count == 1 else indices


def require_block(what):
    thread = _akc.thread_context()
    if thread is None or thread.block_size is None:
        refuse(RuntimeError, f"{what} needs a block of threads", "launch the kernel with wp.launch_tiled")


def block_size():
    require_block("this function")
    return _akc.thread_context().block_size


def block_dim():
    return int32(block_size())
