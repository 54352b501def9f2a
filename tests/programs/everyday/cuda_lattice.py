"""Lattice Boltzmann flow past a cylinder."""
import math
from time import perf_counter

import numpy as np
from numba import cuda, float32

NX, NY, TAU = 32, 16, np.float32(0.8)
CX = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1], dtype=np.int32)
CY = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1], dtype=np.int32)
W = np.array([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4, dtype=np.float32)
OPPOSITE = (0, 3, 4, 1, 2, 7, 8, 5, 6)


@cuda.jit(device=True, inline=True)
def equilibrium(w, cu, rho, u2):
    return w * rho * (1 + 3 * cu + 4.5 * cu**2 - 1.5 * u2)


@cuda.jit
def collide_and_stream(f, out, solid):
    x, y = cuda.grid(2)
    if x >= NX or y >= NY:
        return
    cx, cy, w = cuda.const.array_like(CX), cuda.const.array_like(CY), cuda.const.array_like(W)
    own = cuda.local.array(9, float32)
    rho = ux = uy = 0.0
    for k in range(9):
        own[k] = f[k, (x - cx[k]) % NX, (y - cy[k]) % NY]
        rho += own[k]
        ux += cx[k] * own[k]
        uy += cy[k] * own[k]
    ux, uy = ux / rho + 1e-3, uy / rho
    for k in range(9):
        if solid[x, y]:
            out[k, x, y] = own[OPPOSITE[k]]
        else:
            out[k, x, y] = own[k] + (equilibrium(w[k], cx[k] * ux + cy[k] * uy, rho, ux * ux + uy * uy) - own[k]) / TAU


X, Y = np.ogrid[:NX, :NY]
solid = cuda.to_device((X - 8) ** 2 + (Y - 8) ** 2 < 9)
a = cuda.to_device(np.ascontiguousarray(np.broadcast_to(W[:, None, None], (9, NX, NY))))
b = cuda.device_array_like(a)
threads = (8, 8)
blocks = tuple(math.ceil(n / t) for n, t in zip((NX, NY), threads))
start = perf_counter()
for _ in range(6):
    collide_and_stream[blocks, threads](a, b, solid)
    a, b = b, a
cuda.synchronize()
f = a.copy_to_host()
print(f"mass {f.sum():.1f}, mean flow {np.einsum('k,kxy->xy', CX, f).mean():.5f}", perf_counter() > start)
