"""The usual uses of shared memory, on sizes that do not fill their last block."""
import numpy as np
from numba import cuda, float32, int32, int64

TILE = 4
PADDED = TILE + 1
HALO = TILE + 2


def digest(a):
    flat = a.ravel()
    total = 0.0
    for i in range(len(flat)):
        total += float(flat[i]) * (i % 17 + 1)
    return total


@cuda.jit
def product(a, b, c):
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array(shape=(TILE, PADDED), dtype=np.float32)
    row, column = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        left[tx, ty] = a[row, start + ty] if row < a.shape[0] and start + ty < a.shape[1] else 0
        right[tx, ty] = b[start + tx, column] if column < b.shape[1] and start + tx < b.shape[0] else 0
        cuda.syncthreads()
        for k in range(TILE):
            total += left[tx, k] * right[k, ty]
        cuda.syncthreads()
    if row < c.shape[0] and column < c.shape[1]:
        c[row, column] = total


a = (np.arange(70) % 9 - 3).astype(np.float32).reshape(7, 10)
b = (np.arange(60) % 7 - 2).astype(np.float32).reshape(10, 6)
c = np.zeros((7, 6), np.float32)
product[(2, 2), (TILE, TILE)](a, b, c)
print("product", digest(c))


@cuda.jit
def blur(image, out):
    tile = cuda.shared.array((HALO, HALO), int32)
    height, width = image.shape
    for i in range(cuda.threadIdx.y, HALO, cuda.blockDim.y):
        for j in range(cuda.threadIdx.x, HALO, cuda.blockDim.x):
            tile[i, j] = image[(cuda.blockIdx.y * TILE + i - 1) % height, (cuda.blockIdx.x * TILE + j - 1) % width]
    cuda.syncthreads()
    x, y = cuda.grid(2)
    if x >= width or y >= height:
        return
    i, j = cuda.threadIdx.y + 1, cuda.threadIdx.x + 1
    out[y, x] = tile[i - 1, j] + 2 * tile[i + 1, j] + 3 * tile[i, j - 1] + 4 * tile[i, j + 1]


image = (np.arange(63) ** 2 % 31).astype(np.int32).reshape(7, 9)
out = np.zeros_like(image)
blur[(3, 2), (TILE, TILE)](image, out)
print("blur", digest(out))


@cuda.jit
def histogram(x, counts, total):
    own = cuda.shared.array(5, np.uint32)
    if cuda.threadIdx.x < 5:
        own[cuda.threadIdx.x] = 0
    cuda.syncthreads()
    largest = 0
    for i in range(cuda.grid(1), len(x), cuda.gridsize(1)):
        cuda.atomic.add(own, x[i] % 5, 1)
        cuda.atomic.add(total, 0, x[i])
        largest = max(largest, x[i] + i)
    cuda.atomic.max(total, 1, largest)
    cuda.syncthreads()
    if cuda.threadIdx.x < 5:
        cuda.atomic.add(counts, cuda.threadIdx.x, own[cuda.threadIdx.x])


x = np.arange(301) ** 2 % 97
counts, total = np.zeros(5, np.uint32), np.array([7, 0])
histogram[3, 20](x, counts, total)
print("histogram", counts, total)


@cuda.jit
def scan(x):
    source = cuda.shared.array(24, int64)
    target = cuda.shared.array(24, int64)
    t = cuda.threadIdx.x
    source[t] = x[cuda.grid(1)]
    cuda.syncthreads()
    reach = 1
    while reach < cuda.blockDim.x:
        target[t] = source[t] + source[t - reach] if t >= reach else source[t]
        cuda.syncthreads()
        source, target = target, source
        reach *= 2
    x[cuda.grid(1)] = source[t]


for threads in (24, 9):
    y = x[: 2 * threads].copy()
    scan[2, threads](y)
    print("scan", digest(y))


@cuda.jit
def reverse(x, out):
    whole = cuda.shared.array(0, int32)
    same = cuda.shared.array(0, int32)
    t, n = cuda.threadIdx.x, cuda.blockDim.x
    whole[n:][t] = x[t]
    cuda.syncthreads()
    out[t] = same[2 * n - 1 - t] + 1000 * len(whole)


out = np.zeros(6, np.int64)
reverse[1, 6, 0, 52](x, out)
print("dynamic", out)
reverse[1, 6, 0, 60000](x, out)
print("dynamic", out)


@cuda.jit(device=True)
def block_sum(value):
    partial = cuda.shared.array(16, np.float64)
    t = cuda.threadIdx.x
    partial[t] = value
    cuda.syncthreads()
    half = 8
    while half:
        if t < half:
            partial[t] += partial[t + half]
        cuda.syncthreads()
        half //= 2
    answer = partial[0]
    cuda.syncthreads()
    return answer


@cuda.jit
def variance(x, out):
    value = x[cuda.grid(1)]
    mean = block_sum(value) / 16
    spread = block_sum((value - mean) ** 2) / 16
    if cuda.threadIdx.x == 0:
        out[cuda.blockIdx.x] = spread


out = np.zeros(2)
variance[2, 16](x, out)
print("variance", out[0], out[1])


@cuda.jit
def settle(x, rounds):
    changed = cuda.shared.array(1, np.bool_)
    t = cuda.threadIdx.x
    while True:
        changed[0] = False
        below = x[t - 1] + 1
        cuda.syncthreads()
        if below < x[t]:
            x[t] = below
            changed[0] = True
        cuda.syncthreads()
        if not changed[0]:
            break
        rounds[t] += cuda.syncthreads_count(x[t] > 9) + cuda.syncthreads_and(x[t] < 90) + cuda.syncthreads_or(x[t] == 4)


y, rounds = x[5:17].copy(), np.zeros(12, np.int64)
settle[1, 12](y, rounds)
print("settle", y, rounds[0])


def make_rotation(size, dtype):
    @cuda.jit
    def rotate(x):
        ring = cuda.shared.array(size, dtype)
        kept = cuda.local.array((2, size), dtype)
        t = cuda.threadIdx.x
        ring[t] = x[t]
        for k in range(size):
            kept[0, k], kept[1, k] = k * t, k + t
        cuda.syncthreads()
        x[t] = ring[(t + 1) % size] + kept[t % 2, size - 1 - t]

    return rotate


for_three, for_five = make_rotation(3, np.int16), make_rotation(5, np.complex64)
y, z = x[:3].copy(), x[:5] * 1j
for_three[1, 3](y)
for_five[1, 5](z)
print("factory", y, z[0], z[3])

WEIGHTS = np.array([[1.5, 2.0], [-1.0, 0.25]])


@cuda.jit
def smallest_two(x, out):
    weights = cuda.const.array_like(WEIGHTS)
    best = cuda.local.array(2, np.float64)
    best[:] = 1e9
    i = cuda.grid(1)
    for k in range(5):
        value = x[i + k] * weights[k % 2, i % 2]
        if value < best[1]:
            best[1] = value
            if best[1] < best[0]:
                best[0], best[1] = best[1], best[0]
    out[i] = best[0] + 3 * best[1]


out = np.zeros(38)
smallest_two[2, 19](x, out)
print("local", digest(out))


@cuda.jit(device=True)
def one_of_two(t):
    even, odd = cuda.local.array(1, int64), cuda.local.array(1, int64)
    even[0], odd[0] = t, -t
    if t % 2:
        return odd
    return even


@cuda.jit
def count_and_look(counter, alias, out):
    t = cuda.threadIdx.x
    own = one_of_two(t)
    cuda.atomic.add(counter, 0, 10)
    cuda.syncthreads()
    out[t] = alias[0] + own[0]


counter, out = cuda.to_device(np.zeros(1, np.int64)), np.zeros(4, np.int64)
count_and_look[1, 4](counter, counter, out)
print("alias", out)
