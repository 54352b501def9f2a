"""Array expressions and temporary arrays inside prange loops: k-means on points in a plane."""
import numpy as np
from numba import njit, prange


@njit(parallel=True)
def assign(points, centres, labels):
    inertia = 0.0
    for i in prange(len(points)):
        distances = np.empty(len(centres))
        for k, centre in enumerate(centres):
            distances[k] = np.sum((points[i] - centre) ** 2)
        labels[i] = np.argmin(distances)
        inertia += distances.min()
    return inertia


@njit(parallel=True)
def recentre(points, labels, centres):
    for k in prange(len(centres)):
        total, count = np.zeros(points.shape[1]), 0
        for i in range(len(points)):
            if labels[i] == k:
                total += points[i]
                count += 1
        centres[k] = total / count


@njit(parallel=True)
def unit_rows(m):
    out = np.empty_like(m)
    for i in prange(m.shape[0]):
        row = m[i].copy()
        row -= np.array([0.5, 0.25])
        out[i, :] = row / np.sqrt((row * row).sum())
    return out


t = np.arange(200)
points = np.column_stack((np.sin(t * 1.7) + 3 * (t % 3), np.cos(t * 0.9) - 2 * (t % 2)))
centres, labels = points[:3].copy(), np.zeros(len(points), np.int32)
for _ in range(4):
    print(f"{assign(points, centres, labels):.9f}")
    recentre(points, labels, centres)
print(centres, labels[:12], unit_rows(centres))
