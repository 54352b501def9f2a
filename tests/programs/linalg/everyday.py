import numpy as np
import numpy.linalg as la
from numba import njit, prange
from numpy import fft

a = np.array([[1.0, 2], [3, 4]])
print(la.det(a), la.det([[1, 2], [2, 4]]), la.inv(a), la.norm([3, 4]), la.norm(3 + 4j))
print(la.eig(a), la.qr(a).R, la.matrix_rank(a), la.det(np.ones((0, 0))), [[1, 0], [0, 2]] @ a, np.dot(2, 3))
print(la.lstsq([[0, 1], [1, 1], [2, 1], [3, 1]], [-1, 0.2, 0.9, 2.1]), np.polyfit([0, 1, 2, 3], [1, 3, 5, 7.5], 1))
print([la.norm(a[1], order).round(9) for order in [1, 2, 3, np.inf]], la.multi_dot([a * k for k in range(1, 4)]))
print(fft.fft([1, 2, 3, 4]), fft.fft(np.ones(8)), fft.ifft(fft.fft([1, 2, 3, 4])), fft.irfft([1, -1j, -1]), sep="\n")
print(np.einsum("i,->i", a[0], 3), np.einsum("ij,ij", a, a[:1], optimize=True))

long = np.sin(np.arange(40000.0) ** 2)
for n in [40000, 16411]:
    print(np.round(fft.rfft(long, n)[[1, -1]], 7), np.allclose(fft.ifft(fft.fft(long[:n] * 1j)), long[:n] * 1j))


@njit(parallel=True)
def solve_each(matrices, vectors):
    out, total = np.empty_like(vectors), 0.0
    for i in prange(len(matrices)):
        m, v = matrices[i], vectors[i]
        out[i] = np.linalg.solve(m, v) + np.linalg.inv(m) @ v
        total += np.linalg.det(m) + np.linalg.cholesky(m @ m.T)[1, 0]
    return out, total


@njit(parallel=True)
def turn_each(matrices, vectors):
    out = np.empty_like(vectors)
    for i in prange(len(matrices)):
        out[i] = matrices[i] @ (matrices[i].T @ vectors[i]) + np.cross(vectors[i], matrices[i, 0])
    return out


matrices, vectors = long[:900].reshape(100, 3, 3) + 3 * np.eye(3), long[-300:].reshape(100, 3)
out, total = solve_each(matrices, vectors)
print(f"{out.sum():.8f} {total:.8f} {turn_each(matrices, vectors).sum():.8f}")
