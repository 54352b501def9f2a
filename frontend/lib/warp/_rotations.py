"""Quaternions, which are x, y, z, w, and rigid transforms, which are a translation and a quaternion."""

import _elementary
from _akc import cast, kind_of, select, sqrt, unrolled

from warp._algebra import cross, matrix_from_cols, norm, normalize, require, trace
from warp._maths import magnitude
from warp._scalars import elementary, floats, for_caller
from warp._updates import WithOutputs
from warp._values import (
    Matrix,
    Quaternion,
    Transform,
    Vector,
    fixed_type,
    inner,
    quaternion_of,
    transform_of,
    vector_of,
)

__all__ = (
    "quat_from_axis_angle",
    "quat_from_matrix",
    "quat_identity",
    "quat_inverse",
    "quat_rotate",
    "quat_rotate_inv",
    "quat_rpy",
    "quat_slerp",
    "quat_to_axis_angle",
    "quat_to_matrix",
    "transform_get_rotation",
    "transform_get_translation",
    "transform_identity",
    "transform_inverse",
    "transform_multiply",
    "transform_point",
    "transform_vector",
)


def _cos_and_sin_of_half(angle):
    return elementary(_elementary.cos, angle * 0.5), elementary(_elementary.sin, angle * 0.5)


def quaternion_product(a, b):
    (x, y, z, w), (i, j, k, r) = a._items, b._items
    return quaternion_of(
        (
            w * i + r * x + y * k - j * z,
            w * j + r * y + z * i - k * x,
            w * k + r * z + x * j - i * y,
            w * r - x * i - y * j - z * k,
        )
    )


def quat_identity(dtype=float):
    return fixed_type(Quaternion, dtype, 4)(0, 0, 0, 1)


def quat_from_axis_angle(axis, angle):
    require("wp.quat_from_axis_angle", axis, Vector, 3)
    x, y, z, angle = floats(*axis._items, angle)
    cosine, sine = _cos_and_sin_of_half(angle)
    return quaternion_of((x * sine, y * sine, z * sine, cosine))


def quat_to_axis_angle(quat, axis=None, angle=None):
    require("wp.quat_to_axis_angle", quat, Quaternion)
    imaginary, w = vector_of(quat._items[:3]), quat._items[3]
    direction = normalize(imaginary) * select(w < 0, -1, 1)
    turn = for_caller(2 * elementary(_elementary.atan2, norm("this", imaginary), magnitude(w)))
    return (direction, turn) if axis is None else WithOutputs(None, (None, direction, turn))


def quat_rpy(roll, pitch, yaw):
    (cr, sr), (cp, sp), (cy, sy) = (_cos_and_sin_of_half(angle) for angle in floats(roll, pitch, yaw))
    return quaternion_of(
        (
            cy * sr * cp - sy * cr * sp,
            cy * cr * sp + sy * sr * cp,
            sy * cr * cp - cy * sr * sp,
            cy * cr * cp + sy * sr * sp,
        )
    )


def quat_inverse(quat):
    require("wp.quat_inverse", quat, Quaternion)
    x, y, z, w = quat._items
    return quaternion_of((-x, -y, -z, w))


def quat_rotate(quat, vec):
    """v (2w² - 1) + 2u (u·v) + 2w (u × v), for the imaginary part u."""
    require("wp.quat_rotate", quat, Quaternion)
    require("wp.quat_rotate", vec, Vector, 3)
    u, w, v = quat._items[:3], quat._items[3], vec._items
    along, across, turn = 2 * w * w - 1, 2 * inner(u, v), cross(vector_of(u), vec)._items
    return vector_of(tuple(v[i] * along + u[i] * across + turn[i] * w * 2 for i in (0, 1, 2)))


def quat_rotate_inv(quat, vec):
    return quat_rotate(quat_inverse(quat), vec)


def quat_to_matrix(quat):
    require("wp.quat_to_matrix", quat, Quaternion)
    basis = fixed_type(Vector, quat.dtype, 3)
    return matrix_from_cols(*(quat_rotate(quat, basis(i == 0, i == 1, i == 2)) for i in (0, 1, 2)))


def quat_from_matrix(mat):
    """Shepperd's method: each candidate is the quaternion times one of its own components, and the largest is safe."""
    require("wp.quat_from_matrix", mat, Matrix)
    (a, b, c), (d, e, f), (g, h, i) = (mat._row(row)[:3] for row in (0, 1, 2))
    by_x, by_y = (1 + a - e - i, b + d, c + g, h - f), (b + d, 1 + e - a - i, f + h, c - g)
    by_z, by_w = (c + g, f + h, 1 + i - a - e, d - b), (h - f, c - g, d - b, 1 + a + e + i)
    by_axis = select((i > a) & (i > e), by_z, select(e > a, by_y, by_x))
    return normalize(quaternion_of(select(a + e + i >= 0, by_w, by_axis)))


def quat_slerp(a, b, t):
    axis, angle = quat_to_axis_angle(quat_inverse(a) * b)
    return a * quat_from_axis_angle(axis, cast(t, a.dtype) * angle)


def transform_identity(dtype=float):
    return fixed_type(Transform, dtype, 7)()


def transform_get_translation(xform):
    require("wp.transform_get_translation", xform, Transform)
    return xform.p


def transform_get_rotation(xform):
    require("wp.transform_get_rotation", xform, Transform)
    return xform.q


def transform_multiply(a, b):
    require("wp.transform_multiply", a, Transform)
    require("wp.transform_multiply", b, Transform)
    return transform_of(transform_point(a, b.p), a.q * b.q)


def transform_inverse(xform):
    rotation = quat_inverse(transform_get_rotation(xform))
    return transform_of(-quat_rotate(rotation, xform.p), rotation)


def _homogeneous(what, mat, vec, weight):
    require(what, mat, Matrix, 4, 4)
    require(what, vec, Vector, 3)
    return vector_of(tuple(inner(mat._row(i), (*vec._items, weight)) for i in (0, 1, 2)))


def transform_point(xform, point):
    if kind_of(xform) == "Transform":
        return xform.p + quat_rotate(xform.q, point)
    return _homogeneous("wp.transform_point", xform, point, 1)


def transform_vector(xform, vec):
    if kind_of(xform) == "Transform":
        return quat_rotate(xform.q, vec)
    return _homogeneous("wp.transform_vector", xform, vec, 0)
