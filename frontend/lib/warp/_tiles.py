"""Tiles: arrays in shared memory, which all the threads of a block compute together.

Each operation in the program's text has memory of its own for its result, and writes it between two barriers. A loop
runs the operation again, so a tile that gets a second name is copied.
"""

from _akc import (
    as_index,
    atomic,
    barrier,
    cast,
    checked_index,
    describe,
    dtype_of,
    dtype_size,
    expand_factories,
    is_constant,
    kind_of,
    load,
    make,
    note,
    refuse,
    rehearse,
    select,
    shape_of,
    shared_memory,
    store,
    thread_register,
    unrolled,
    view,
)
from numba.cuda._storage import constant_bytes
from numpy._views import entries_of, shape_from, size_of

from warp._arrays import MOST_AXES, require_array
from warp._launch import ROW, block_size, has_rows, lane, require_block
from warp._maths import largest, smallest
from warp._types import converted, element_type, type_of
from warp._values import combine

__all__ = (
    "tile",
    "tile_arange",
    "tile_astype",
    "tile_atomic_add",
    "tile_broadcast",
    "tile_full",
    "tile_load",
    "tile_map",
    "tile_matmul",
    "tile_max",
    "tile_min",
    "tile_ones",
    "tile_reduce",
    "tile_store",
    "tile_sum",
    "tile_transpose",
    "tile_zeros",
    "untile",
)

_MOST_BYTES = 232448  # MOST_SHARED_BYTES in ir/kernel.h
_PARTIAL_SUMS = 32


def _new(shape, dtype):
    require_block("a tile")
    shape = shape_from(shape)
    if not is_constant(shape):
        expand_factories()
        refuse(TypeError, "the shape of a tile must be known at compile time", "use literals or wp.constant")
    if not 1 <= len(shape) <= MOST_AXES or min(shape) < 1:
        refuse(ValueError, f"a tile cannot have the shape {shape}")
    if kind_of(dtype) != "dtype":
        refuse(None, "a tile of vectors, matrices or structs is not supported", "give the tile an axis for components")
    return view(shared_memory(constant_bytes("shared", shape, dtype, _MOST_BYTES), True), 0, shape, None, dtype)


def _each_of(shape, worker, workers, action):
    """This worker's share of the indices of a shape."""
    size = size_of(shape)
    for turn in range((size + workers - 1) // workers):
        position = turn * workers + worker
        if (is_constant(workers) and size % workers == 0) or position < size:
            action(_unravelled(position, shape))


def _unravelled(position, shape):
    index = ()
    for extent in shape[:0:-1]:
        position, index = position // extent, (position % extent, *index)
    return (position, *index)


def _share_out(shape, action):
    """Calls action(index) for each index of a shape, on some thread of the block."""

    def along_row(row):
        _each_of(shape[-1:], thread_register(0), ROW, lambda column: action(row + column))

    barrier()
    if len(shape) > 1 and shape[-1] >= ROW and has_rows(block_size()):
        _each_of(shape[:-1], thread_register(1), block_size() // ROW, along_row)
    else:
        _each_of(shape, lane(), block_size(), action)
    barrier()


def _tabulate(shape, dtype, element):
    data = _new(shape, dtype)
    _share_out(shape_of(data), lambda index: store(data, index, element(index)))
    return Tile(data, None)


def _copy(data):
    return _tabulate(shape_of(data), dtype_of(data), lambda index: load(data, index))


def _data_of(a):
    if kind_of(a) != "Tile":
        refuse(TypeError, f"expected a tile, not {describe(a)}")
    return a._data


def _at(operand, index):
    return load(operand._data, index) if kind_of(operand) == "Tile" else operand


def _require_shape(operands, shape):
    for operand in operands:
        if kind_of(operand) == "Tile" and operand.shape != shape:
            raise ValueError(f"the tiles' shapes {operand.shape} and {shape} differ")


class Tile:
    _data: object
    _owner: object  # None until a variable holds it
    _description = "tile"

    @property
    def shape(self):
        return shape_of(self._data)

    @property
    def dtype(self):
        return dtype_of(self._data)

    def __len__(self):
        return self.shape[0]

    def _assigned(self):
        return Tile((self if self._owner is None else _copy(self._data))._data, ...)

    def _checked(self, index):
        index = entries_of(index)
        if len(index) != len(self.shape):
            refuse(IndexError, f"this tile takes {len(self.shape)} indices, not {len(index)}")
        return tuple(checked_index(index[axis], self.shape[axis], axis) for axis in unrolled(len(index)))

    def __getitem__(self, index):
        return load(self._data, self._checked(index))

    def _updated(self, path, symbol, value):
        index, value = self._checked(path[0]), converted(value, self.dtype, "the value for this tile")
        if symbol in ("+", "-"):
            atomic("add" if symbol == "+" else "sub", self._data, index, value)
        else:
            store(self._data, index, combine(symbol, load(self._data, index), value))

    def __operate__(symbol, left, right):
        if symbol == "@":
            return tile_matmul(left, right)
        if symbol in ("+", "-", "*", "/", "&", "|", "^"):
            return tile_map(lambda x, y: combine(symbol, x, y), left, right)

    def __neg__(self):
        return tile_map(lambda x: -x, self)


def tile_full(shape, value, dtype=float, storage="shared"):
    return _tabulate(shape, element_type(dtype), lambda _: value)


def tile_zeros(shape, dtype=float, storage="shared"):
    return tile_full(shape, 0, dtype)


def tile_ones(shape, dtype=float, storage="shared"):
    return tile_full(shape, 1, dtype)


def tile_arange(*args, dtype=float, storage="shared"):
    start, stop, step = (0, args[0], 1) if len(args) == 1 else (*args, 1)[:3]
    return _tabulate(int(-((start - stop) // step)), element_type(dtype), lambda index: start + index[0] * step)


def _window(what, a, shape, offset):
    """Gives a function that finds a tile's element in the array, and says whether it is inside."""
    require_array(a, what)
    if kind_of(a.dtype) != "dtype":
        refuse(None, "a tile of vectors, matrices or structs is not supported", "use an array with an axis for them")
    offset = (0,) * a.ndim if offset is None else shape_from(offset)
    if len(shape) != a.ndim or len(offset) != a.ndim:
        refuse(ValueError, f"{what} needs a tile and an offset with the {a.ndim} dimensions of the array")

    def find(index):
        place, is_inside = (), True
        for axis in unrolled(a.ndim):
            place += (offset[axis] + index[axis],)
            is_inside &= (0 <= place[axis]) & (place[axis] < a._shape[axis])
        return place, is_inside

    return find


def tile_load(a, shape, offset=None, storage="shared", bounds_check=True):
    """What lies outside the array is 0."""
    find = _window("wp.tile_load", a, shape_from(shape), offset)

    def element(index):
        place, is_inside = find(index)
        return load(a._data, place) if is_inside else cast(0, a._data)

    return _tabulate(shape, a.dtype, element)


def _scatter(what, a, t, offset, action):
    find = _window(what, a, shape_of(_data_of(t)), offset)

    def put(index):
        place, is_inside = find(index)
        if is_inside:
            action(a._data, place, converted(load(t._data, index), a.dtype, "the value for this array"))

    _share_out(t.shape, put)


def tile_store(a, t, offset=None, bounds_check=True):
    _scatter("wp.tile_store", a, t, offset, store)


def tile_atomic_add(a, t, offset=None, bounds_check=True):
    _scatter("wp.tile_atomic_add", a, t, offset, lambda data, place, x: atomic("add", data, place, x))


def tile_map(op, a, *args):
    first = a if kind_of(a) == "Tile" or not args else args[0]
    shape = shape_of(_data_of(first))
    _require_shape(args, shape)

    def element(index):
        return op(*(_at(operand, index) for operand in (a, *args)))

    return _tabulate(shape, _result_type(element, shape), element)


def _result_type(element, shape):
    notes, _ = rehearse(lambda notebook: note(notebook, type_of(element((0,) * len(shape)))))
    return notes[0]


def tile_astype(t, dtype):
    return _tabulate(shape_of(_data_of(t)), element_type(dtype), lambda index: load(t._data, index))


def _through_copy(shape, dtype, element):
    """For an element that reads other places of its operand, which in a loop may be this operation's last result."""
    return _copy(_tabulate(shape, dtype, element)._data)


def tile_transpose(a):
    if _data_of(a).ndim != 2:
        refuse(ValueError, "wp.tile_transpose needs a tile of two dimensions")
    return _through_copy(a.shape[::-1], a.dtype, lambda index: load(a._data, index[::-1]))


def tile_broadcast(a, shape):
    shape, own = shape_from(shape), shape_of(_data_of(a))
    skipped = len(shape) - len(own)
    if skipped < 0 or any(own[axis] not in (1, shape[skipped + axis]) for axis in unrolled(len(own))):
        refuse(ValueError, f"a tile of shape {own} cannot be broadcast to {shape}")

    def element(index):
        return load(a._data, tuple(0 if own[axis] == 1 else index[skipped + axis] for axis in unrolled(len(own))))

    return _tabulate(shape, a.dtype, element)


def _fold(op, element, start, stop, step):
    total = element(start)
    for position in range(start + step, stop, step):
        total = cast(op(total, element(position)), total)
    return total


def tile_reduce(op, a, axis=None):
    """The order of the operations depends on the shape alone."""
    data = _data_of(a)
    if axis is not None:
        if not is_constant(axis) or not -data.ndim <= axis < data.ndim:
            refuse(ValueError, f"the axis must be a constant below {data.ndim}")
        axis = as_index(axis) % data.ndim
    if axis is not None and data.ndim > 1:

        def line(index):
            return _fold(op, lambda k: load(data, (*index[:axis], k, *index[axis:])), 0, a.shape[axis], 1)

        return _tabulate(a.shape[:axis] + a.shape[axis + 1 :], a.dtype, line)
    flat, count = view(data, 0, (data.size,), None, data), min(data.size, _PARTIAL_SUMS)
    parts = _tabulate(count, a.dtype, lambda i: _fold(op, lambda k: load(flat, (k,)), i[0], data.size, count))
    return _tabulate(1, a.dtype, lambda _: _fold(op, lambda k: load(parts._data, (k,)), 0, count, 1))


def tile_sum(a, axis=None):
    return tile_reduce(lambda x, y: x + y, a, axis)


def tile_min(a):
    return tile_reduce(smallest, a)


def tile_max(a):
    return tile_reduce(largest, a)


def tile_matmul(a, b, out=None, alpha=1, beta=1):
    """With `out`, it becomes alpha a b + beta out."""
    left, right = _data_of(a), _data_of(b)
    if left.ndim != 2 or right.ndim != 2 or a.shape[1] != b.shape[0]:
        refuse(ValueError, f"tiles of the shapes {a.shape} and {b.shape} cannot be multiplied")
    shape, dtype = (a.shape[0], b.shape[1]), a.dtype if out is None else dtype_of(_data_of(out))

    def element(index):
        total = cast(0, dtype)
        for k in range(a.shape[1]):
            total += cast(load(left, (index[0], k)), dtype) * cast(load(right, (k, index[1])), dtype)
        return total * cast(alpha, dtype)

    if out is None:
        return _through_copy(shape, dtype, element)
    _require_shape((out,), shape)
    source = _tabulate(shape, dtype, element)._data if out is a or out is b else None

    def accumulate(index):
        product = element(index) if source is None else load(source, index)
        store(out._data, index, product + cast(beta, dtype) * load(out._data, index))

    _share_out(shape, accumulate)


def tile(x):
    """The tile of one number from each thread."""
    data = _new(block_size(), type_of(x))
    barrier()
    store(data, (lane(),), x)
    barrier()
    return Tile(data, None)


def untile(a):
    if _data_of(a).ndim != 1 or len(a) != block_size():
        refuse(ValueError, "wp.untile needs a tile with one element for each thread")
    return load(a._data, (lane(),))
