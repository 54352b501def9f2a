"""Six kernels as a Numba user writes them. kernels.cu has the same six in CUDA C."""

import math

from numba import cuda, float32, int32

TILE = 16
BLOCK = 256
BINS = 256


@cuda.jit("void(float32, float32[::1], float32[::1])")
def saxpy(a, x, y):
    i = cuda.grid(1)
    if i < y.size:
        y[i] = a * x[i] + y[i]


@cuda.jit("void(float32[:, ::1], float32[:, ::1])")
def stencil(u, out):
    j, i = cuda.grid(2)
    if 0 < i < u.shape[0] - 1 and 0 < j < u.shape[1] - 1:
        out[i, j] = float32(0.25) * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


@cuda.jit("void(float32[:, ::1], float32[:, ::1], float32[:, ::1])")
def tiled_product(a, b, c):
    tile_a = cuda.shared.array((TILE, TILE), float32)
    tile_b = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    rows, depth = a.shape
    columns = b.shape[1]
    total = float32(0)
    for start in range(0, depth, TILE):
        tile_a[y, x] = a[row, start + x] if row < rows and start + x < depth else float32(0)
        tile_b[y, x] = b[start + y, column] if start + y < depth and column < columns else float32(0)
        cuda.syncthreads()
        for k in range(TILE):
            total += tile_a[y, k] * tile_b[k, x]
        cuda.syncthreads()
    if row < rows and column < columns:
        c[row, column] = total


@cuda.jit("void(float32[::1], float32[::1])")
def block_sum(x, sums):
    partial = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    total = float32(0)
    for i in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        total += x[i]
    partial[t] = total
    cuda.syncthreads()
    gap = cuda.blockDim.x // 2
    while gap > 0:
        if t < gap:
            partial[t] += partial[t + gap]
        cuda.syncthreads()
        gap //= 2
    if t == 0:
        sums[cuda.blockIdx.x] = partial[0]


@cuda.jit("void(uint8[::1], int32[::1])")
def histogram(data, counts):
    bins = cuda.shared.array(BINS, int32)
    for b in range(cuda.threadIdx.x, BINS, cuda.blockDim.x):
        bins[b] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), data.size, cuda.gridsize(1)):
        cuda.atomic.add(bins, data[i], 1)
    cuda.syncthreads()
    for b in range(cuda.threadIdx.x, BINS, cuda.blockDim.x):
        cuda.atomic.add(counts, b, bins[b])


@cuda.jit("void(float32[:, ::1], float32[::1], float32[:, ::1], float32)")
def nbody(position, mass, acceleration, softening):
    i = cuda.grid(1)
    if i >= mass.size:
        return
    x, y, z = position[i, 0], position[i, 1], position[i, 2]
    ax = ay = az = float32(0)
    for j in range(mass.size):
        dx, dy, dz = position[j, 0] - x, position[j, 1] - y, position[j, 2] - z
        square = dx * dx + dy * dy + dz * dz + softening
        pull = mass[j] / (square * math.sqrt(square))
        ax += dx * pull
        ay += dy * pull
        az += dz * pull
    acceleration[i, 0] = ax
    acceleration[i, 1] = ay
    acceleration[i, 2] = az
