import numpy as np
import warp as wp


@wp.func
def count_near(grid: wp.uint64, points: wp.array(dtype=wp.vec3), at: wp.vec3, reach: float):
    query = wp.hash_grid_query(grid, at, reach)
    index, count = int(0), int(0)
    while wp.hash_grid_query_next(query, index):
        if wp.length(points[index] - at) < reach:
            count += 1
    return count


@wp.kernel
def count(grid: wp.uint64, points: wp.array(dtype=wp.vec3), reach: float, counts: wp.array(dtype=int)):
    counts[wp.tid()] = count_near(grid, points, points[wp.tid()], reach)


wp.init()
grid = wp.HashGrid(4, 3, 5)
for n, reach in ((30, 0.7), (50, 2.5)):
    positions = np.random.default_rng(n).normal(size=(n, 3))
    points, counts = wp.array(positions, dtype=wp.vec3), wp.zeros(n, dtype=int)
    grid.build(points, 0.5)
    wp.launch(count, n, [grid.id, points, reach, counts])
    print(counts.numpy(), (counts.numpy() == (np.linalg.norm(positions[:, None] - positions, axis=2) < reach).sum(1)).all())
