"""Densities of particles, by a hash grid."""
import numpy as np
import warp as wp

wp.init()
RADIUS = wp.constant(0.3)


@wp.func
def poly6(r2: float):
    return 315.0 / (64.0 * wp.pi * wp.pow(RADIUS, 9.0)) * wp.pow(RADIUS * RADIUS - r2, 3.0)


@wp.kernel
def density(grid: wp.uint64, x: wp.array(dtype=wp.vec3), rho: wp.array(dtype=float), counts: wp.array(dtype=int)):
    i = wp.hash_grid_point_id(grid, wp.tid())
    total = float(0.0)
    for j in wp.hash_grid_query(grid, x[i], RADIUS):
        r2 = wp.length_sq(x[i] - x[j])
        if r2 < RADIUS * RADIUS:
            total += poly6(r2)
            counts[i] += 1
    rho[i] = total


points = wp.array(np.random.default_rng(5).random((200, 3)), dtype=wp.vec3)
rho, counts = wp.zeros(len(points), dtype=float), wp.zeros(len(points), dtype=int)
grid = wp.HashGrid(8, 8, 8)
grid.build(points, RADIUS)
wp.launch(density, dim=len(points), inputs=[grid.id, points], outputs=[rho, counts])
print(f"density {rho.numpy().mean():.2f} +/- {rho.numpy().std():.2f}, neighbours {counts.numpy().sum()}")
