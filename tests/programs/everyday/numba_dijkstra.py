"""Shortest paths on a road grid, with a binary heap and a typed dict of landmarks."""
import heapq
from collections import Counter

import numpy as np
from numba import njit, types
from numba.typed import Dict, List


def build_grid(n, seed=3):
    rng = np.random.default_rng(seed)
    edges = []
    for r in range(n):
        for c in range(n):
            for dr, dc in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                if 0 <= r + dr < n and 0 <= c + dc < n:
                    edges.append((r * n + c, (r + dr) * n + c + dc, float(rng.integers(1, 10))))
    edges.sort()
    src, dst, w = map(np.array, zip(*edges))
    indptr = np.concatenate(([0], np.cumsum(np.bincount(src, minlength=n * n))))
    return indptr, dst, w


@njit(cache=False)
def dijkstra(indptr, indices, weights, source):
    dist = np.full(len(indptr) - 1, np.inf)
    parent = -np.ones(len(dist), dtype=np.int64)
    dist[source] = 0.0
    heap = [(0.0, source)]
    while heap:
        d, u = heapq.heappop(heap)
        if d > dist[u]:
            continue
        for k in range(indptr[u], indptr[u + 1]):
            v = indices[k]
            if d + weights[k] < dist[v]:
                dist[v] = d + weights[k]
                parent[v] = u
                heapq.heappush(heap, (dist[v], v))
    return dist, parent


@njit
def trace(parent, target):
    path = List()
    while target != -1:
        path.append(target)
        target = parent[target]
    path.reverse()
    return path


@njit
def bands(dist, width):
    table = Dict.empty(key_type=types.int64, value_type=types.int64)
    for d in dist:
        key = int(d // width)
        table[key] = table.get(key, 0) + 1
    return table


if __name__ == "__main__":
    dist, parent = dijkstra(*build_grid(12), 0)
    path = trace(parent, 143)
    print("cost", dist[-1], "via", " -> ".join(map(str, list(path)[:6])), "...")
    for band, count in sorted(bands(dist, 15.0).items()):
        print(f"{band * 15:>3}-{band * 15 + 14:<3} {'#' * (count // 2)} {count}")
    print(Counter(int(b - a) for a, b in zip(path[:-1], path[1:])).most_common(2))
