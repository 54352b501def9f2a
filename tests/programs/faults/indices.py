# Ways out of an array. Each must raise, or give what NumPy or JAX would.
import akc
import jax.numpy as jnp
import numpy as np
import warp as wp
from jax import lax
from numba import cuda, njit, prange


def unknown(n):
    return int(str(n))


def show(name, attempt):
    try:
        print(name, attempt())
        cuda.synchronize()
    except IndexError:
        print(name, "IndexError")
    except ValueError:
        print(name, "ValueError")


@njit
def small_temporary(out, limits):
    for r in range(len(limits)):
        t = np.ones(8)
        t[r % 8] = 1
        limit, row = limits[r], out[r]
        for i in range(len(row)):
            found = 0.0
            for k in range(2):
                if limit > i * 0.5:
                    found += t[i + k]
            row[i] = found
    return out.sum()


@njit(parallel=True)
def racing_indices(a, indices):
    total = 0.0
    for i in prange(len(indices)):
        indices[len(indices) - 1 - i] = 1 << 40
        total += a[indices[i]]
    return total


@njit(parallel=True)
def racing_list(n):
    arrays, total = [np.ones(1)], 0.0
    for i in prange(n):
        seen = arrays[0]
        arrays[0] = np.ones(1 + i % 2 * 40)
        total += seen[len(seen) - 1]
    return total


@njit(parallel=True)
def gathered_then_spoilt(a, indices):
    total = 0.0
    for i in prange(len(indices)):
        total += a[indices[i]] ** 2
    indices[:] = 1 << 40
    return total


@cuda.jit
def in_shared(out, at):
    spare = cuda.shared.array(0, np.float64)
    spare[at] = 1
    out[0] = spare[at]


@cuda.jit
def in_local(out, at):
    own = cuda.local.array(4, np.float64)
    own[at] = 1
    out[0] = own[at]


@wp.kernel
def in_tile(source: wp.array(dtype=float), out: wp.array(dtype=float), offset: int):
    wp.tile_store(out, wp.tile_load(source, 8, offset), -2)


def launched(kernel, at):
    out = np.zeros(1)
    kernel[1, 1, 0, 32](out, at)
    cuda.synchronize()
    return out


def tiled(offset):
    out = wp.zeros(4, dtype=float)
    wp.launch_tiled(in_tile, 1, inputs=[wp.ones(4, dtype=float), out, offset], block_dim=32)
    return out.numpy()


def emptied():
    arrays = [np.ones(1) for _ in range(3)]
    for first, _ in zip(arrays, arrays):
        arrays.clear()
    return first


def put(a, at):
    np.put(a, np.array([at]), 1)
    return a


LARGEST = unknown(2**63 - 1)
SMALLEST = -LARGEST - 1
a, nothing = np.arange(5), np.ones(unknown(0))

show("smallest", lambda: a[SMALLEST])
show("steps", lambda: (a[::SMALLEST], a[::LARGEST], a[LARGEST:SMALLEST:-2], a[SMALLEST:LARGEST:3]))
show("narrow", lambda: a[np.array([-5, 4], np.int8)])
show("unsigned", lambda: a[np.array([251], np.uint8)])
show("gather", lambda: a[np.array([0, SMALLEST])])
show("empty", lambda: nothing[unknown(0)])
show("take", lambda: np.take(nothing, np.array([0]), mode="wrap"))
show("put", lambda: put(a.copy(), LARGEST))
show("bincount", lambda: np.bincount(np.array([SMALLEST])))
show("sorter", lambda: np.searchsorted(a, 2, sorter=a + (1 << 40)))
show("reduceat", lambda: np.add.reduceat(a, np.array([5])))
show("out", lambda: np.add(a, a, out=a[:3]))
show("strided", lambda: np.lib.stride_tricks.as_strided(a, (5,), (unknown(2**62),)))
show("view", lambda: a.view(np.uint8)[unknown(3) :].view(np.int64))
show("reshape", lambda: nothing.reshape(unknown(2**32), unknown(2**32)).shape)
show("masked", lambda: small_temporary(np.zeros((2, 1 << 20)), np.array([1.0, 2.0])))
show("race", lambda: racing_indices(np.ones(4), np.array([0] * 999 + [-5])))
show("list", emptied)
show("lists", lambda: racing_list(unknown(20_000)))
show("gradient", lambda: akc.grad(gathered_then_spoilt)(np.ones(3), np.arange(3)))
show("shared", lambda: launched(in_shared, 4))
show("local", lambda: launched(in_local, -5))
show("tile", lambda: (tiled(-3), tiled(2**31 - 4)))
show("clamped", lambda: (jnp.arange(3)[unknown(99)], lax.dynamic_slice(jnp.arange(3), (unknown(99),), (2,))))
show("dropped", lambda: jnp.zeros(0).at[unknown(0)].set(1.0))
show("nothing to clamp to", lambda: jnp.zeros(0)[jnp.array([1])])
