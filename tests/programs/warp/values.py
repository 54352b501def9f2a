"""Vectors, matrices, quaternions and transforms, in kernels and on the host."""

from typing import Any

import numpy as np
import warp as wp

wp.config.log_level = wp.LOG_WARNING
vec5 = wp.types.vector(length=5, dtype=float)
mat23 = wp.types.matrix(shape=(2, 3), dtype=wp.float32)


@wp.func
def size(x: float):
    return wp.abs(x)


@wp.func
def size(x: wp.vec3):  # noqa: F811
    return wp.length(x)


@wp.func
def twice(x: Any):
    return x + x


@wp.func
def split(v: wp.vec3, scale: float = 2.0):
    v[0] *= scale
    return v.x, wp.vec2(v.y, v.z)


@wp.kernel
def parts(k: int, v: wp.array[wp.vec3], m: wp.array[wp.mat33], fives: wp.array[vec5]):
    a = wp.vec3(1.0, 2.0, 3.0)
    b = a
    b[k] = 9.0
    b.x += a[-1]
    first, rest = split(a)
    v[0] = a
    v[1] = b
    v[2] = wp.vec3(first, rest[k], size(-4.0) + size(twice(a)) + twice(0.5))
    v[3][k] = 5.0
    v[3].z += 1.5
    v[4] += wp.cw_div(wp.max(a, b), wp.abs(-a)) + wp.normalize(wp.vec3())
    n = wp.identity(n=3, dtype=float)
    n[k, 2] = 4.0
    n[0] = b
    n[2, k] -= 2.0
    m[0] = n
    m[1] = wp.inverse(n) + wp.inverse(wp.mat33(1.0))
    m[2] = wp.outer(a, b) @ wp.skew(a) * 0.5 - wp.matrix_from_cols(a, b, n[k])
    m[3][k, 0] = wp.determinant(n) + wp.trace(n) + wp.ddot(n, n)
    wide = mat23(1.0, 2.0, 3.0, 4.0, 5.0, 6.0)
    short = wide * a
    back = short * wide
    fives[0] = vec5(short[0], short[1], back[0], back[2], wp.max(back))


@wp.kernel
def turns(angle: float, v: wp.array[wp.vec3], q: wp.array[wp.quat], t: wp.array[wp.transform], m: wp.array[wp.mat44]):
    a = wp.quat_rpy(angle, 0.3, -1.1)
    b = wp.quat_from_axis_angle(wp.normalize(wp.vec3(1.0, 2.0, -1.0)), 2.9)
    p = wp.vec3(0.5, -1.0, 2.0)
    q[0] = a * b
    q[1] = wp.quat_slerp(a, b, 0.3)
    q[2] = wp.quat_from_matrix(wp.quat_to_matrix(b))
    q[3] = wp.quat_from_matrix(wp.quat_to_matrix(a))
    x = wp.transform(p, a)
    t[0] = x * wp.transform_inverse(wp.transform(p * 2.0, b))
    m[0] = wp.mat44(2.0, 1.0, 0.0, 3.0, 0.0, 1.0, 4.0, 1.0, angle, 0.0, 1.0, 2.0, 0.0, 1.0, 0.0, 1.0)
    m[1] = wp.inverse(m[0])
    v[0] = wp.quat_rotate(a, p) + wp.quat_rotate_inv(b, p)
    v[1] = wp.transform_point(x, p) + wp.transform_vector(x, p)
    v[2] = wp.transform_point(m[0], p) - 2.0 * wp.transform_vector(m[0], p)


np.set_printoptions(precision=4, suppress=True, linewidth=150)
v, m, fives = wp.zeros(5, dtype=wp.vec3), wp.zeros(4, dtype=wp.mat33), wp.zeros(1, dtype=vec5)
wp.launch(parts, 1, [1, v, m, fives])
print(v, m.numpy().reshape(4, 9) + 0.0, fives)
q, t, big = wp.zeros(4, dtype=wp.quat), wp.zeros(1, dtype=wp.transform), wp.zeros(2, dtype=wp.mat44)
wp.launch(turns, 1, [0.7, v, q, t, big])
print(v, q, t, big.numpy()[1] + 0.0)

a = wp.vec3(1, 2.5, 0.1)
a[0] = 4
a.y -= 1.0
x, y, z = a
print(a, repr(a), [a], x, z, len(a), a == wp.vec3(4, 1.5, 0.1), wp.vec2i(7, -7) / 2, wp.vec3d(0.1))
print(wp.mat22(1, 2, 3, 4) @ wp.vec2(1, 1), wp.mat22([[1, 2], [3, 4]]), wp.mat22(np.eye(2))[1], wp.length(a), size(a))
print(wp.quat_identity(), wp.transform_identity(), wp.vec4(np.arange(4.0)), np.array(a), np.array([a, -a]))
print(isinstance(a, wp.vec3), isinstance(a, wp.vec2), wp.transform((1, 2, 3), (0, 0, 0, 1)).p)
