"""Loops whose first iteration changes the type of a variable."""
import numpy as np

count = int("12")

total = 0
for row in np.arange(24.0).reshape(count, 2):
    total += row
print(total)

state, change = np.array([1, 0]), 1
while change > 1e-9:
    following = state @ np.array([[0.9, 0.1], [0.5, 0.5]])
    change, state = abs(following - state).max(), following
print(state.round(6))

last = before_last = None
for k in range(count, 0, -3):
    x = np.arange(2.0) * k
    if before_last is not None:
        print(x - before_last)
    last, before_last = x, last


def turn(wave, steps):
    for _ in range(steps):
        for _ in range(count):
            wave = np.multiply(wave, 1j)[::-1]
    return wave


print(turn([1, 2], count).real, turn(np.ones(2), count - 11).dtype)

best = None
for value in [k * k % 7 for k in range(count)]:
    if best is None or value > best:
        best = value
print(best)

unused = 0
for k in range(count - 12):
    unused = unused + np.ones(2)
print("a loop that does not run is harmless")
