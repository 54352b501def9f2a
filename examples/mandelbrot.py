"""The Mandelbrot set: a `prange` loop runs on every core and vector lane, or on the GPU.

akc examples/mandelbrot.py
"""

import time

import numpy as np
from numba import njit, prange

SHADES = " .,:;+*%#@"
LIMIT = 200


@njit
def escape_time(cr, ci):
    zr = zi = 0.0
    for step in range(LIMIT):
        if zr * zr + zi * zi > 4.0:
            return step
        zr, zi = zr * zr - zi * zi + cr, 2.0 * zr * zi + ci
    return LIMIT


@njit(parallel=True)
def render(rows, columns):
    image = np.empty((rows, columns), dtype=np.int32)
    for r in prange(rows):
        for c in range(columns):
            image[r, c] = escape_time(-2.1 + 2.8 * c / columns, -1.15 + 2.3 * r / rows)
    return image


def show(image, cell_height, cell_width):
    """Prints a character for each cell of pixels."""
    for top in range(0, image.shape[0], cell_height):
        line = ""
        for left in range(0, image.shape[1], cell_width):
            steps = image[top : top + cell_height, left : left + cell_width].mean()
            line += SHADES[int((len(SHADES) - 1) * (steps / LIMIT) ** 0.5)]
        print(line)


start = time.perf_counter()
image = render(480, 720)
inside = np.count_nonzero(image == LIMIT)
seconds = time.perf_counter() - start

show(image, 20, 10)
print(f"{inside} of {image.size} points are in the set")
print(f"took {1000 * seconds:.1f} ms")
