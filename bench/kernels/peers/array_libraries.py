"""saxpy.py and interference.py as fused array expressions: `array_libraries.py KERNEL CuPy|JAX`."""

import sys
import time

import numpy as np

kernel, library = sys.argv[1:]
if library == "JAX":
    import jax
    import jax.numpy as xp

    jax.config.update("jax_enable_x64", True)
    fused, wait, to_host = jax.jit, jax.block_until_ready, np.asarray
else:
    import cupy as xp

    fused, to_host = xp.fuse(), xp.asnumpy

    def wait(array):
        xp.cuda.runtime.deviceSynchronize()
        return array


SIZE, SOURCES = 1024, np.linspace(0.2, 0.8, 8).tolist()


@fused
def saxpy(y, x, a):
    return y + a * x


@fused
def intensity(across, down, wavenumber):
    height = 0.0
    for source in SOURCES:
        dx = across - source
        distance = xp.sqrt(dx * dx + down * down)
        height = height + xp.exp(-distance) * xp.sin(wavenumber * distance)
    return height * height


if kernel == "saxpy":
    x = xp.asarray(np.linspace(0.0, 1.0, 1 << 25).astype(np.float32))
    result = xp.ones_like(x)
else:
    places = xp.arange(SIZE) / SIZE
    across, down = places[None, :], places[:, None]

best = 1e9
for rep in range(5):
    start = time.perf_counter()
    result = wait(
        saxpy(result, x, np.float32(0.5 + rep)) if kernel == "saxpy" else intensity(across, down, 100.0 + rep)
    )
    best = min(best, time.perf_counter() - start)
print(f"checksum {to_host(result[::1001] if kernel == 'saxpy' else result).astype(np.float64).sum():.10e}")
print(f"seconds {best:.9f}")
