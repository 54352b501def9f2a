# Sizes that no machine has, or that wrap round to small ones. Each must raise, and leave the program able to go on.
import akc
import jax
import jax.numpy as jnp
import numpy as np
import warp as wp
from jax import lax
from numba import cuda, njit, prange


def unknown(n):
    return int(str(n))


def refused(name, attempt):
    kept = np.ones(3), ["kept" * unknown(2)]
    try:
        print(name, "gave", attempt())
    except (MemoryError, ValueError):
        print(name, "refused", len(kept[0]) + len(kept[1]))


@njit(parallel=True)
def temporaries(n, count):
    total = 0.0
    for i in prange(count):
        room = np.empty(n)
        room[n - 1] = room[i] = 1
        total += room[i]
    return total


def iterate(x):
    for _ in range(unknown(2**61 + 1)):
        x = x * x
    return x


@njit
def either(sizes, which):
    n = sizes[0]
    chosen = (np.zeros(n), np.ones(n))[which]
    chosen[100_000_000] = 1
    return len(chosen)


HALF, WRAPS = unknown(2**32), unknown(2**61)
long = np.broadcast_to(1.0, (HALF,))

refused("empty", lambda: np.empty(unknown(2**50))[HALF])
refused("zeros", lambda: np.zeros((HALF, HALF))[1, 1])
refused("full", lambda: np.full(WRAPS, 1.0)[HALF])
refused("negative", lambda: either(np.array([-WRAPS]), unknown(0)))
refused("like", lambda: np.zeros_like(long, shape=(HALF, HALF))[1, 1])
refused("arange", lambda: np.arange(WRAPS)[HALF])
refused("eye", lambda: np.eye(HALF)[1, 1])
refused("broadcast", lambda: (long[:, None] + long)[1, 1])
refused("product", lambda: (long[:, None] @ long[None])[1, 1])
refused("tile", lambda: np.tile(long, HALF)[1])
refused("repeat", lambda: len(np.repeat(np.ones(4), np.full(4, 2 * WRAPS))))
refused("pad", lambda: np.pad(np.ones(1), (2 * WRAPS, 2 * WRAPS))[1])
refused("random", lambda: np.random.rand(HALF, HALF)[1, 1])
refused("device", lambda: cuda.device_array((HALF, HALF)).shape)
refused("warp", lambda: wp.zeros((2**30, unknown(2**30)), dtype=wp.mat44).shape)
refused("scan", lambda: lax.scan(lambda c, _: (c + 1, c), 0.0, None, length=2 * WRAPS)[1][HALF])
refused("vmap", lambda: jax.vmap(lambda: jnp.ones(4), axis_size=WRAPS)()[1, 1])
refused("window", lambda: lax.reduce_window(jnp.ones(4), 0.0, lax.add, (1,), (1,), ((2 * WRAPS, 0),))[1])
refused("tape", lambda: akc.grad(iterate)(1.0))
refused("threads", lambda: temporaries(unknown(2**52), unknown(512)))
refused("list", lambda: len([1.0, 2.0] * (2 * WRAPS)))
refused("string", lambda: len("ab" * WRAPS))
refused("format", lambda: len(f"{1:{WRAPS}}"))
print(temporaries(unknown(8), unknown(8)))
