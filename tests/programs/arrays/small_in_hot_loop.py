"""A small array goes on the stack, and a loop that reads it then moves to a function of its own."""

import numpy as np


def mix(a, t):
    doubled = a * 2
    for _ in range(t % 4):
        n = 0
        while n < t % 3 + 1 and n < 4:
            n += 1
        t = (t * 3 + int(doubled.sum())) % 1009
    return t, doubled


for t in range(5):
    mixed, doubled = mix(np.arange(4), t)
    print(mixed, doubled.tolist())
