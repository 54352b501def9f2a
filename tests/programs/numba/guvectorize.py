"""@guvectorize: layouts, broadcasting of the loop's axes, and outputs."""
import numpy as np
from numba import float64, guvectorize, int64, njit


def show(a):
    print(a.dtype, a)


@guvectorize(["f4[:], f4, f4[:]", "void(f8[:], f8, f8[:])"], "(n),()->()")
def total(row, start, out):
    out[0] = start + row.sum()


@guvectorize([(float64[:, :], float64[:, :], float64[:, :])], "(m, n), (n, p) -> (m, p)", target="parallel")
def product(a, b, c):
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            c[i, j] = 0
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]


@guvectorize([(float64[:], int64[:], float64[:])], "(n),()->(n)", nopython=True)
def moving_mean(a, window, out):
    running = 0.0
    for i in range(len(a)):
        running += a[i] - (a[i - window[0]] if i >= window[0] else 0)
        out[i] = running / min(i + 1, window[0])


@guvectorize(["i8[:], i8[:], f8[:], i8[:]"], "(len)->(),(),(len)")
def summary(row, lowest, mean, shifted):
    lowest[0], mean[0] = row.min(), row.mean()
    shifted[:] = row - lowest[0]


@guvectorize("(n),()->(n)")
def scaled(row, factor, out):
    for i in range(len(row)):
        out[i] = row[i] * factor


@guvectorize(["f8[:], f8[:]"], "(n),(n)", writable_args=(0,))
def accumulate_into(into, row):
    for i in range(len(row)):
        into[i] += row[i]


@njit
def in_compiled_code(m):
    out = np.empty_like(m)
    scaled(m, 3.0, out)
    return out


m = np.arange(6).reshape(2, 3)
cube = np.arange(24.0).reshape(2, 3, 4)
show(total(m[0].astype(np.float32), 2.0))
show(total(m, [1, 2]))
show(total(cube, np.arange(3)))
show(total(m[0], m))
show(total(cube.T[::-1], 0))
show(total(m, 1, axis=0))
show(total(np.zeros((2, 0)), 1))
print(total(np.zeros((0, 2)), 1).shape)
show(product(cube, cube[0].T))
show(product(m, cube[:, None])[1])
show(product(cube, m.T, axes=[(2, 1), (0, 1), (0, 2)]))
show(moving_mean(cube[0], np.array([1, 2, 3])))
show(moving_mean(m, 2, axis=0))
for result in summary(m * m):
    show(result)

narrow, wide = np.zeros(2, np.float32), np.zeros((3, 2))
print(total(m, 1, narrow) is narrow, narrow)
total(m, 2, out=wide)
show(wide)
lowest, shifted = np.zeros(2, np.int64), np.zeros((3, 2), np.int64)
show(summary(m + 4, out=(lowest, None, shifted.T))[1])
print(lowest, shifted)
out = np.zeros((2, 3))
scaled(m, np.array([0.5, 2]), out)
show(out)
show(in_compiled_code(out))
sums = np.zeros((2, 3))
accumulate_into(sums, out)
accumulate_into(sums, out[1])
show(sums)
line = np.arange(6.0)
moving_mean(line[:-1], 2, line[1:])
show(line)
print(total.__name__, total.signature, total.nin, summary.nout, total.types)
try:
    product(m, m)
except ValueError as error:
    print(error)
try:
    total(m, [1, 2, 3])
except ValueError:
    print("the loops do not broadcast")
