"""Widths, literals, division, the functions of scalars, their derivatives at corners, random streams and printing."""

import math

import numpy as np
import warp as wp

wp.config.log_level = wp.LOG_WARNING
HALF = 7


@wp.kernel
def integers(a: wp.array[int], b: wp.array[int], out: wp.array2d[int]):
    i = wp.tid()
    x, y = a[i], b[i]
    out[i, 0] = x / y
    out[i, 1] = x % y
    out[i, 2] = x + 2147483647
    out[i, 3] = wp.abs(x) + wp.sign(x) * 100 + wp.clamp(x, -3, 3) * 1000
    out[i, 4] = int(float(x) / 2.0) + min(x, y) * 10
    out[i, 5] = int(wp.uint8(x) + wp.uint8(250)) + (x >> 1) * 1000
    out[-1 - i, 6] = x * wp.static(int(HALF / 2 * 2))


@wp.kernel
def reals(a: wp.array[float], out: wp.array2d[float], wide: wp.array[wp.float64]):
    i = wp.tid()
    x = a[i]
    out[0, i] = wp.round(x)
    out[1, i] = wp.rint(x)
    out[2, i] = wp.sign(x)
    out[3, i] = wp.step(x)
    out[4, i] = x % 2.0
    out[5, i] = x // 2.0
    out[6, i] = wp.acos(x)
    out[7, i] = wp.frac(x) + wp.min(wp.nan, x)
    out[8, i] = wp.smoothstep(-1.0, 3.0, x) + wp.lerp(2.0, 5.0, x)
    out[9, i] = wp.atan2(x, 2.0) + wp.pow(1.5, x) + wp.radians(x) + wp.erf(x) + wp.cbrt(x)
    out[10, i] = wp.where(wp.isfinite(1.0 / x) and not wp.isnan(x), 1.0, 2.0)
    out[11, i] = round(x) + min(wp.nan, x) + math.floor(x) / 2.0
    wide[0] = wp.float64(0.1)
    wide[1] = wp.float64(1.0 / 3.0)
    wide[2] = wp.float64(2.0 * wp.pi)
    wide[3] = wp.float64(-0.1)


@wp.func
def draw(state: wp.uint32):
    return wp.randi(state)


@wp.kernel
def random(seed: int, whole: wp.array2d[int], real: wp.array2d[float], points: wp.array[wp.vec3]):
    i = wp.tid()
    state = wp.rand_init(seed, i)
    whole[i, 0] = wp.randi(state)
    whole[i, 1] = wp.randi(state, -5, 17)
    whole[i, 2] = draw(state)
    for k in range(i):
        whole[i, 3] = wp.randi(state)
    real[i, 0] = wp.randf(state)
    real[i, 1] = wp.randf(state, -2.0, 3.0)
    real[i, 2] = wp.randn(state)
    points[i] = wp.sample_unit_sphere(state) + wp.sample_unit_cube(state) + wp.sample_unit_hemisphere_surface(state)


@wp.kernel
def counts(keys: wp.array[int], bins: wp.array[int], extremes: wp.array[float], found: wp.array[int]):
    i, j, k, m = wp.tid()
    bins[(i + j + k + m) % 3] += 1
    wp.atomic_sub(bins, 3, m)
    wp.atomic_or(bins, 4, 1 << j)
    wp.atomic_min(extremes, 0, float(i - k))
    wp.atomic_max(extremes, 1, float(j * m))
    found[j] = wp.lower_bound(keys, 3 * j + 2)


@wp.kernel
def speak(x: float):
    print(x)
    print(wp.vec3(x, 1.0, 2.0))
    print(wp.mat22(x, 1.0, 2.0, 1.0e9))
    print(wp.quat_identity())
    print(x > 0.0)
    print("text")
    wp.printf("%d %f %8.2e %s %u %x%%\n", wp.tid(), x, x, "a", wp.uint32(3), 255)


@wp.kernel
def corners(x: wp.array[float], y: wp.array[float]):
    total = wp.abs(x[0]) + wp.max(x[1], x[2]) + min(x[3], x[4]) + wp.clamp(x[5], 0.0, 1.0) + wp.clamp(x[6], -1.0, 0.0)
    total += wp.length(wp.vec2(x[7], 0.0)) + wp.normalize(wp.vec2(x[8], 0.0))[0] + wp.acos(x[9] + 1.0)
    y[0] = total + wp.inverse(wp.mat22(x[10]))[0, 0] + wp.sqrt(x[11])


np.set_printoptions(precision=4, suppress=True, linewidth=150)
out = wp.zeros((4, 7), dtype=int)
wp.launch(integers, 4, [wp.array([7, -7, 7, -7], dtype=int), wp.array([2, 2, -2, -2], dtype=int), out])
print(out)
table, wide = wp.zeros((12, 6)), wp.zeros(4, dtype=wp.float64)
wp.launch(reals, 6, [wp.array([2.5, -7.5, 0.0, 0.49999997, -0.5, 1.25], dtype=float), table, wide])
print(table, wide.numpy().tolist())
whole, real, points = wp.zeros((3, 4), dtype=int), wp.zeros((3, 3)), wp.zeros(3, dtype=wp.vec3)
wp.launch(random, 3, [42], [whole, real, points])
print(whole, real.numpy()[:, :2].tolist(), real, points)
bins, extremes, found = wp.zeros(5, dtype=int), wp.zeros(2), wp.zeros(3, dtype=int)
wp.launch(counts, (2, 3, 4, 5), [wp.array([1, 2, 2, 6, 7], dtype=int), bins, extremes, found])
print(bins, extremes, found)
x, y = wp.zeros(12, requires_grad=True), wp.zeros(1, requires_grad=True)
with wp.Tape() as tape:
    wp.launch(corners, 1, [x, y])
tape.backward(y)
print(x.grad.numpy() + 0.0)
print(wp.sin(1.0), wp.clamp(5, 0, 3), wp.sqrt(2.0), flush=True)
wp.launch(speak, 1, [0.1234567])
wp.synchronize()
