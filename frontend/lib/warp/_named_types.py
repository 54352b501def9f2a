"""The types that have names."""

from _akc import float16, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64

from warp._values import Matrix, Quaternion, Transform, Vector, fixed_type

__all__ = (
    "float16",
    "float32",
    "float64",
    "int16",
    "int32",
    "int64",
    "int8",
    "mat22",
    "mat22d",
    "mat22f",
    "mat22h",
    "mat33",
    "mat33d",
    "mat33f",
    "mat33h",
    "mat44",
    "mat44d",
    "mat44f",
    "mat44h",
    "quat",
    "quatd",
    "quatf",
    "quath",
    "transform",
    "transformd",
    "transformf",
    "transformh",
    "uint16",
    "uint32",
    "uint64",
    "uint8",
    "vec2",
    "vec2b",
    "vec2d",
    "vec2f",
    "vec2h",
    "vec2i",
    "vec2l",
    "vec2s",
    "vec2ub",
    "vec2ui",
    "vec2ul",
    "vec2us",
    "vec3",
    "vec3b",
    "vec3d",
    "vec3f",
    "vec3h",
    "vec3i",
    "vec3l",
    "vec3s",
    "vec3ub",
    "vec3ui",
    "vec3ul",
    "vec3us",
    "vec4",
    "vec4b",
    "vec4d",
    "vec4f",
    "vec4h",
    "vec4i",
    "vec4l",
    "vec4s",
    "vec4ub",
    "vec4ui",
    "vec4ul",
    "vec4us",
)

vec2h = fixed_type(Vector, float16, 2)
vec2 = vec2f = fixed_type(Vector, float32, 2)
vec2d = fixed_type(Vector, float64, 2)
vec2b = fixed_type(Vector, int8, 2)
vec2s = fixed_type(Vector, int16, 2)
vec2i = fixed_type(Vector, int32, 2)
vec2l = fixed_type(Vector, int64, 2)
vec2ub = fixed_type(Vector, uint8, 2)
vec2us = fixed_type(Vector, uint16, 2)
vec2ui = fixed_type(Vector, uint32, 2)
vec2ul = fixed_type(Vector, uint64, 2)

vec3h = fixed_type(Vector, float16, 3)
vec3 = vec3f = fixed_type(Vector, float32, 3)
vec3d = fixed_type(Vector, float64, 3)
vec3b = fixed_type(Vector, int8, 3)
vec3s = fixed_type(Vector, int16, 3)
vec3i = fixed_type(Vector, int32, 3)
vec3l = fixed_type(Vector, int64, 3)
vec3ub = fixed_type(Vector, uint8, 3)
vec3us = fixed_type(Vector, uint16, 3)
vec3ui = fixed_type(Vector, uint32, 3)
vec3ul = fixed_type(Vector, uint64, 3)

vec4h = fixed_type(Vector, float16, 4)
vec4 = vec4f = fixed_type(Vector, float32, 4)
vec4d = fixed_type(Vector, float64, 4)
vec4b = fixed_type(Vector, int8, 4)
vec4s = fixed_type(Vector, int16, 4)
vec4i = fixed_type(Vector, int32, 4)
vec4l = fixed_type(Vector, int64, 4)
vec4ub = fixed_type(Vector, uint8, 4)
vec4us = fixed_type(Vector, uint16, 4)
vec4ui = fixed_type(Vector, uint32, 4)
vec4ul = fixed_type(Vector, uint64, 4)

mat22h = fixed_type(Matrix, float16, 2, 2)
mat22 = mat22f = fixed_type(Matrix, float32, 2, 2)
mat22d = fixed_type(Matrix, float64, 2, 2)

mat33h = fixed_type(Matrix, float16, 3, 3)
mat33 = mat33f = fixed_type(Matrix, float32, 3, 3)
mat33d = fixed_type(Matrix, float64, 3, 3)

mat44h = fixed_type(Matrix, float16, 4, 4)
mat44 = mat44f = fixed_type(Matrix, float32, 4, 4)
mat44d = fixed_type(Matrix, float64, 4, 4)

quath = fixed_type(Quaternion, float16, 4)
quat = quatf = fixed_type(Quaternion, float32, 4)
quatd = fixed_type(Quaternion, float64, 4)

transformh = fixed_type(Transform, float16, 7)
transform = transformf = fixed_type(Transform, float32, 7)
transformd = fixed_type(Transform, float64, 7)
