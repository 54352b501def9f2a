"""Keys and random bits, as JAX makes them by default: Threefry-2x32 of each element's position.

The two words of a key are packed in a uint64, the first above the second. A typed key is that number, as a JAX value; a
raw key is the pair of uint32.
"""

from _akc import (
    allocate,
    as_host_array,
    as_jax,
    cast,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    iota,
    is_x64,
    kind_of,
    load,
    map_elements,
    materialise,
    primitive,
    refuse,
    shape_of,
    store,
    uint32,
    uint64,
    unrolled,
    view,
)
from numpy._broadcasting import apply
from numpy._creation import checked_shape

from jax._values import operand


def _packed(high, low):
    return uint64(high) << 32 | uint64(low)


@primitive
def threefry(key, counter):
    """Salmon, Moraes, Dror and Shaw's block cipher, with 20 rounds."""
    words = (uint32(key >> 32), uint32(key), uint32(key >> 32) ^ uint32(key) ^ 0x1BD11BDA)
    x, y = uint32(counter >> 32) + words[0], uint32(counter) + words[1]
    for group in unrolled(5):
        for turn in (17, 29, 16, 24) if group % 2 else (13, 15, 26, 6):
            x += y
            y = (y << turn | y >> (32 - turn)) ^ x
        x, y = x + words[(group + 1) % 3], y + words[(group + 2) % 3] + (group + 1)
    return _packed(x, y)


def from_seed(seed):
    seed = operand(seed)
    if kind_of(seed) != "number" or dtype_kind(seed) not in "iu":
        refuse(TypeError, f"PRNG key seed must be a scalar integer; got {describe(seed)}")
    seed = as_host_array(seed)
    return uint64(seed) if is_x64() and dtype_size(seed) == 8 else uint64(uint32(seed))


def is_typed(key):
    return kind_of(key) in ("number", "array") and dtype_of(key) == uint64


def words_of(key):
    """A key of either kind, as NumPy's uint64."""
    if kind_of(key) == "number" and is_typed(key):
        return as_host_array(key)
    if kind_of(key) != "array" or dtype_of(key) != uint32 or len(shape_of(key)) != 1:
        is_many = kind_of(key) == "array" and dtype_kind(key) == "u"
        hint = "use jax.vmap to draw with each of several keys" if is_many else "make one with jax.random.key(seed)"
        refuse(TypeError, f"expected a single PRNG key, got {describe(key)}", hint)
    if shape_of(key) != (2,):
        raise TypeError(f"a raw PRNG key has the shape (2,), not {shape_of(key)}")
    return _packed(load(key, (0,)), load(key, (1,)))


def raw(keys):
    """Packed keys, with their words along a new last axis."""
    if kind_of(keys) == "number":
        pair = view(allocate(8, False), 0, (2,), None, uint32)
        store(pair, (0,), uint32(keys >> 32))
        store(pair, (1,), uint32(keys))
        return as_jax(pair, False)
    shifts = materialise(map_elements(lambda word: uint64(32 - 32 * word), (2,), iota((2,), 0)))
    return as_jax(apply(lambda key, shift: uint32(key >> shift), (keys[..., None], shifts)), False)


def packed(data):
    data = as_host_array(operand(data))
    if kind_of(data) != "array" or dtype_of(data) != uint32:
        refuse(TypeError, f"key data must be an array of uint32, not {describe(data)}")
    if data.shape[-1] != 2:
        raise TypeError(f"key data must have a last axis of length 2, but has the shape {data.shape}")
    return apply(_packed, (operand(data[..., 0]), operand(data[..., 1])))


def like(key, keys):
    """Packed keys, in the kind of another."""
    return as_jax(keys, False) if is_typed(key) else raw(keys)


def shape_from(shape):
    return checked_shape(shape, uint64)


def for_each_position(function, shape):
    """NumPy's number or array of function(position in C order)."""
    if not shape:
        return function(uint64(0))

    def element(*index):
        position = 0
        for i, extent in zip(index, shape):
            position = position * extent + i
        return function(uint64(position))

    return materialise(map_elements(element, shape, *(iota(shape, axis) for axis in unrolled(len(shape)))))


def bits_at(words, position, unsigned):
    block = threefry(words, position)
    return block if dtype_size(unsigned) == 8 else cast(uint32(block >> 32) ^ uint32(block), unsigned)
