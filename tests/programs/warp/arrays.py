"""Arrays, structs and launches."""

from typing import Any

import numpy as np
import warp as wp

wp.config.log_level = wp.LOG_WARNING


@wp.struct
class Spring:
    ends: wp.vec2i
    stiffness: float


@wp.struct
class Model:
    spring: Spring
    weights: wp.array(dtype=float)
    spare: wp.array(dtype=float)
    steps: int


@wp.func
def stiffer(spring: Spring, factor: float):
    made = Spring()
    made.ends = spring.ends
    made.stiffness = spring.stiffness * factor
    return made


@wp.kernel
def wind(model: Model, springs: wp.array(dtype=Spring)):
    i = wp.tid()
    spring = stiffer(model.spring, model.weights[i])
    spring.ends[1] += model.steps + i
    if model.spare:
        spring.stiffness += model.spare[0]
    springs[i] = spring
    springs[i].stiffness = springs[i].stiffness + 0.5
    model.weights[i] += model.weights[i]


@wp.kernel
def scale(a: wp.array(dtype=Any), factor: Any):
    a[wp.tid()] = a[wp.tid()] * type(factor)(2) * factor


@wp.func
def total(row: wp.array(dtype=float)):
    result = float(0.0)
    for k in range(len(row)):
        result += row[k]
    return result


@wp.kernel
def row_totals(a: wp.array(dtype=float, ndim=2), out: wp.array(dtype=float)):
    i = wp.tid()
    out[i] = total(a[i]) + a[i][0]


def adder(amount):
    @wp.kernel
    def add(a: wp.array(dtype=float)):
        for k in range(wp.static(3)):
            if wp.static(amount > 1):
                a[wp.tid()] += float(amount * k)

    return add


def set_up(model):
    model.steps = 3
    model.spring.ends = wp.vec2i(1, 2)
    model.spring.stiffness = 1.5


model = Model()
alias = model
set_up(alias)
model.weights = wp.array([1.0, 2.0], dtype=float)
springs = wp.array([Spring(), model.spring], dtype=Spring)
print(springs.numpy()["stiffness"], model.steps, model.spare is None)
for _ in range(2):
    wp.launch(wind, len(springs), [model], [springs])
    print(springs.numpy()["ends"].tolist(), springs.numpy()[1]["stiffness"], model.weights)
    model.spare = wp.full(1, 100.0)

grid = wp.array(np.arange(12).reshape(3, 4), dtype=float)
out, view = wp.zeros(3), grid.numpy()
view[0, 0] = 50
wp.launch(row_totals, 3, [grid, out])
wp.launch(row_totals, 2, [grid[1:, ::2], out[1:]])
wp.launch(scale, 3, [out, 0.25])
wp.launch(adder(2), 12, [grid.flatten()])
wp.launch(adder(1), 0, [out])
print(out, view, grid.reshape((2, 6)).shape, grid.transpose().numpy()[1], grid.size, grid.ndim, grid.strides)
counts = wp.array([1, 2, 3], dtype=wp.int32)
wp.launch(scale, 3, [counts, 5])
print(counts, counts.dtype == wp.int32, wp.array([1.0]).dtype == wp.float64, wp.array([1]).dtype == wp.int64)

points = wp.from_numpy(np.arange(6, dtype=np.float32).reshape(2, 3))
print(points.shape, wp.array(np.zeros((4, 3))).shape, wp.array(np.arange(6.0), dtype=wp.vec2).shape, points.list())
copy = wp.clone(points)
points.fill_(wp.vec3(1.0, 2.0, 3.0))
wp.copy(points, copy, dest_offset=1, count=1)
copy.zero_()
print(points, copy, wp.ones_like(copy), wp.full(2, wp.vec2(1.0, 2.0)), wp.full_like(counts, 4), repr(copy))
copy.assign([[9, 8, 7], [6, 5, 4]])
weights = wp.ones(2, requires_grad=True)
print(copy, copy.grad, weights.grad, [a.grad is None for a in [weights, wp.ones(2)]], wp.zeros_like(weights).requires_grad)

keys, values = wp.array([3, 1, 2, 1, 0, 0, 0, 0], dtype=int), wp.array(np.arange(8), dtype=int)
wp.utils.radix_sort_pairs(keys, values, 4)
wp.utils.array_scan(counts, counts, inclusive=True)
wp.utils.array_cast(counts, out)
print(keys[:4], values[:4], out, wp.utils.array_sum(out), wp.utils.array_sum(points))
with wp.ScopedDevice("cpu"), wp.ScopedTimer("quiet", print=False) as timer:
    scale.module.load("cpu")
print(timer.elapsed >= 0, isinstance(out, wp.array))
