"""A parallel reduction: the area of the unit circle by the midpoint rule.

akc adds the terms in an order that depends only on their number, so the sum has the same bits on any device and with
any number of threads.

akc examples/integrate.py --threads=1
akc examples/integrate.py --report
"""

import math

from numba import njit, prange


@njit(parallel=True)
def circle_area(strips):
    heights = 0.0
    for i in prange(strips):
        x = (i + 0.5) / strips
        heights += math.sqrt(1.0 - x * x)
    return 4.0 * heights / strips


for strips in (100, 10_000, 1_000_000):
    area = circle_area(strips)
    print(f"{strips:>9} strips: {area:.10f}, off by {abs(area - math.pi):.1e}")
