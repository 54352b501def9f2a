"""Shade spheres, kept in a structured array, one thread for each pixel."""
import math

import numpy as np
from numba import cuda

Sphere = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4"), ("radius", "f4"), ("shade", "f4")], align=True)


@cuda.jit(device=True)
def hit(sphere, ox, oy):
    dx, dy = ox - sphere.x, oy - sphere.y
    left = sphere.radius**2 - dx * dx - dy * dy
    if left <= 0:
        return -math.inf, 0.0
    return sphere.z + math.sqrt(left), math.sqrt(left) / sphere.radius


@cuda.jit
def render(spheres, image):
    row, column = cuda.grid(2)
    if row < image.shape[0] and column < image.shape[1]:
        nearest, value = -math.inf, 0.0
        for i in range(spheres.shape[0]):
            depth, light = hit(spheres[i], column / 2 - 8, row - 6.0)
            if depth > nearest:
                nearest, value = depth, light * spheres[i]["shade"]
        image[row, column] = int(value * 9.7)


spheres = np.zeros(3, dtype=Sphere)
spheres["x"], spheres["y"], spheres["z"] = [-3, 3, 0], [0, 1, -2], [0, 1, 4]
spheres["radius"] = 4.1, 3.2, 2.1
spheres["shade"] = np.linspace(0.6, 1.0, 3)
image = np.zeros((12, 32), dtype=np.uint8)
render[(2, 4), (8, 8)](spheres, image)
for row in image:
    print("".join(" .:-=+*#%@"[v] for v in row).rstrip())
