"""Breadth-first search by frontiers, with an atomic queue."""
import numba
import numpy as np
from numba import cuda


def ring_with_chords(n):
    targets = np.stack([(np.arange(n) + k) % n for k in (1, -1)] + [np.arange(n) * 7 % n], axis=1)
    return np.arange(0, 3 * n + 1, 3, dtype=np.int32), targets.ravel().astype(np.int32)


@cuda.jit("void(int32[::1], int32[::1], int32[::1], int32[::1], int32[::1], int32[::1], int32)")
def expand(offsets, targets, frontier, following, count, level, depth):
    for i in range(cuda.grid(1), frontier.size, cuda.gridsize(1)):
        u = frontier[i]
        for v in targets[offsets[u] : offsets[u + 1]]:
            if cuda.atomic.cas(level, v, -1, depth) == -1:
                following[cuda.atomic.add(count, 0, 1)] = v


def bfs(offsets, targets, source):
    n = len(offsets) - 1
    d_offsets, d_targets = map(cuda.to_device, (offsets, targets))
    level = np.full(n, -1, np.int32)
    level[source] = 0
    d_level = cuda.to_device(level)
    queues = [cuda.to_device(np.full(n, source, np.int32)) for _ in range(2)]
    size, depth = 1, 0
    while size:
        depth += 1
        count = cuda.to_device(np.zeros(1, np.int32))
        expand[2, 8](d_offsets, d_targets, queues[0][:size], queues[1], count, d_level, depth)
        size = int(count[0])
        queues.reverse()
    return d_level.copy_to_host()


levels = bfs(*ring_with_chords(101), source=0)
print(dict(zip(*(part.tolist() for part in np.unique(levels, return_counts=True)))))
