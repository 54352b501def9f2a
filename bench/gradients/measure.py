"""What the programs here share: each prints its times, and the slope along one direction in two ways."""

import time

import akc
import numpy as np

COUNT = 256
STEPS = 1000
REPEATS = 7
NUDGE = 1e-6


def starting_angles():
    return np.sin(np.arange(COUNT) * (2 * np.pi / COUNT))


def measure(value_of, gradient_of):
    start, direction = starting_angles(), np.cos(np.arange(COUNT) * 0.01)
    forward = backward = np.inf
    for _ in range(REPEATS):
        begin = time.perf_counter()
        value = value_of(start)
        middle = time.perf_counter()
        gradient = gradient_of(start)
        forward, backward = min(forward, middle - begin), min(backward, time.perf_counter() - middle)
    difference = (value_of(start + NUDGE * direction) - value_of(start - NUDGE * direction)) / (2 * NUDGE)
    print(f"value {value:.12e}\nslope {gradient @ direction:.12e}\ndifference {difference:.12e}")
    print(f"forward {forward:.6f}\ngradient {backward:.6f}")


def compare(simulate):
    measure(lambda start: simulate(start, STEPS), lambda start: akc.grad(simulate)(start, STEPS))
