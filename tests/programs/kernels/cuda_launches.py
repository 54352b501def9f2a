"""Every way to declare and launch a kernel."""
import math

import numpy as np
from numba import cuda, float32, int64, njit, void


@cuda.jit
def identify(out):
    x, y, z = cuda.grid(3)
    width, height, depth = cuda.gridsize(3)
    block = cuda.blockIdx.x + cuda.gridDim.x * (cuda.blockIdx.y + cuda.gridDim.y * cuda.blockIdx.z)
    thread = cuda.threadIdx.x + cuda.blockDim.x * (cuda.threadIdx.y + cuda.blockDim.y * cuda.threadIdx.z)
    out[z, y, x] = 1000 * block + 10 * thread + (width == out.shape[2] and height * depth == out.size // width)


ids = np.zeros((4, 2, 6), np.int32)
identify[(2, 1, 2), (3, 2, 2)](ids)
print(ids)


@cuda.jit(device=True, inline=True)
def split(x):
    return math.floor(x), x - math.floor(x)


@cuda.jit("float32(float32, float32)", device=True)
def blend(x, y):
    return (x + y) / 2


@njit
def double(x):
    return 2 * x


@cuda.jit(fastmath=True)
def axpy(y, x, a=2.0, span=(0, 100)):
    i = cuda.grid(1)
    if i >= y.size or not span[0] <= i < span[1]:
        return
    whole, part = split(x[i])
    y[i] += a * blend(whole, double(part))


x, y = np.arange(10) / 4, np.zeros(10)
axpy[2, 8](y, x)
axpy[(3,), [4]](y, x, 10)
axpy[np.int32(1), 32, 0, 0](y, x, 100, (2, 4))
axpy.forall(len(y))(y, x, 1000)
axpy.forall(0)(y, x)
launch = axpy[math.ceil(len(y) / 3), 3]
launch(y, x[::-1].copy())
print(y)


@cuda.jit(void(float32[:], int64))
def fill(a, n):
    for i in range(cuda.grid(1), len(a), cuda.gridsize(1)):
        a[i] = n * i


@cuda.jit("void(complex128[:, ::1], boolean[:, :])")
def turn(z, mask):
    i, j = cuda.grid(2)
    if i < z.shape[0] and j < z.shape[1] and mask[i, j]:
        z[i, j] *= 1j


def make_kernel(operation, offset):
    def kernel(a):
        a[cuda.threadIdx.x] = operation(a[cuda.threadIdx.x]) + offset + TABLE[cuda.threadIdx.x % 2]

    return cuda.jit(kernel)


TABLE = np.array([0.5, 0.25])
singles, z = np.empty(7, np.float32), np.ones((2, 2), complex)
fill[1, 3](singles, 2)
make_kernel(double, 100)[1, 7](singles)
turn[(1, 1), (4, 4)](z, np.eye(2, dtype=bool))
print(singles, z, cuda.is_available())
