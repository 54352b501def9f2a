"""Functions of vectors and matrices."""

from _akc import (
    cast,
    dtype_kind,
    dtype_of,
    int32,
    is_instance,
    kind_of,
    refuse,
    select,
    sqrt,
    uint32,
    unrolled,
    with_derivative,
)

from warp._scalars import for_caller
from warp._values import (
    Fixed,
    Matrix,
    Vector,
    combine,
    each,
    each_pair,
    fixed_type,
    inner,
    like,
    matrix_of,
    require_alike,
    type_name,
    vector_of,
)

__all__ = (
    "argmax",
    "argmin",
    "cross",
    "cw_div",
    "cw_mul",
    "ddot",
    "determinant",
    "diag",
    "dot",
    "get_diag",
    "identity",
    "inverse",
    "length",
    "length_sq",
    "matrix_from_cols",
    "matrix_from_rows",
    "norm_l1",
    "norm_l2",
    "normalize",
    "outer",
    "skew",
    "trace",
    "transpose",
)


def require(what, x, kind, *shape):
    """With a shape, the value must have that too."""
    if not is_instance(x, kind) or (shape and x._type()._shape_ != shape):
        wanted = "a vector or a matrix" if kind is Fixed else f"a {kind._description}"
        wanted += f" of size {shape[0]}" if shape else ""
        refuse(TypeError, f"{what} needs {wanted}, not {type_name(x)}")


def _require_square(what, m):
    require(what, m, Matrix)
    if len(m) != m._width:
        refuse(TypeError, f"{what} needs a square matrix, not {type_name(m)}")


def product(left, right):
    kinds = kind_of(left), kind_of(right)
    if kinds in (("Quaternion", "Quaternion"), ("Transform", "Transform")):
        from warp._rotations import quaternion_product, transform_multiply

        return quaternion_product(left, right) if kinds[0] == "Quaternion" else transform_multiply(left, right)
    if kinds == ("Vector", "Vector"):
        refuse(TypeError, "two vectors cannot be multiplied with * or @", "use wp.dot, wp.cross or wp.cw_mul")
    width = left._width if kinds[0] == "Matrix" else len(left)
    if "Matrix" not in kinds or "Quaternion" in kinds or "Transform" in kinds or width != len(right):
        refuse(TypeError, f"{type_name(left)} cannot be multiplied by {type_name(right)}")
    rows = left._plain() if kinds[0] == "Matrix" else (left._items,)
    columns = tuple(right._column(j) for j in unrolled(right._width)) if kinds[1] == "Matrix" else (right._items,)
    items = ()
    for row in rows:
        for column in columns:
            items += (inner(row, column),)
    return matrix_of(items, right._width) if kinds[0] == kinds[1] else vector_of(items)


def dot(a, b):
    require("wp.dot", a, Fixed)
    require_alike("wp.dot", a, b)
    return for_caller(inner(a._items, b._items))


ddot = dot


def cross(a, b):
    require("wp.cross", a, Vector, 3)
    require("wp.cross", b, Vector, 3)
    (x, y, z), (u, v, w) = a._items, b._items
    return vector_of((y * w - z * v, z * u - x * w, x * v - y * u))


def length_sq(a):
    require("wp.length_sq", a, Vector)
    return dot(a, a)


def norm(what, a):
    """Its derivative at zero is 0."""
    require(what, a, Vector)
    if dtype_kind(a._items[0]) != "f":
        refuse(TypeError, f"{what} needs a vector of floats, not {type_name(a)}")
    square = inner(a._items, a._items)
    return with_derivative(sqrt(square), sqrt(select(square > 0, square, 1)))


def length(a):
    return for_caller(norm("wp.length", a))


norm_l2 = length


def norm_l1(v):
    from warp._maths import abs

    return for_caller(sum(abs(v)._items))


def normalize(a):
    size = norm("wp.normalize", a)
    is_positive = size > 0
    divisor = select(is_positive, size, 1)
    if kind_of(a) == "Quaternion":
        return select(is_positive, a * (1 / divisor), a._type()(0, 0, 0, 1))
    return each(lambda x: select(is_positive, x / divisor, 0), a)


def cw_mul(a, b):
    require("wp.cw_mul", a, Fixed)
    return each_pair("wp.cw_mul", lambda x, y: combine("*", x, y), a, b)


def cw_div(a, b):
    require("wp.cw_div", a, Fixed)
    return each_pair("wp.cw_div", lambda x, y: combine("/", x, y), a, b)


def _position_of_best(a, is_better):
    require("wp.argmin or wp.argmax", a, Vector)
    best, position = a._items[0], 0
    for i in unrolled(len(a))[1:]:
        best, position = select(is_better(a._items[i], best), (a._items[i], i), (best, position))
    return for_caller(uint32(position))


def argmin(a):
    return _position_of_best(a, lambda x, best: x < best)


def argmax(a):
    return _position_of_best(a, lambda x, best: x > best)


def outer(a, b):
    require("wp.outer", a, Vector)
    require("wp.outer", b, Vector)
    return matrix_of(tuple(x * y for x in a._items for y in b._items), len(b))


def skew(vec):
    require("wp.skew", vec, Vector, 3)
    (x, y, z), zero = vec._items, cast(0, vec.dtype)
    return matrix_of((zero, -z, y, z, zero, -x, -y, x, zero), 3)


def diag(vec):
    require("wp.diag", vec, Vector)
    places, zero = unrolled(len(vec)), cast(0, vec.dtype)
    return matrix_of(tuple(vec._items[i] if i == j else zero for i in places for j in places), len(vec))


def get_diag(mat):
    _require_square("wp.get_diag", mat)
    return vector_of(mat._items[:: len(mat) + 1])


def identity(n, dtype=float):
    return diag(fixed_type(Vector, dtype, n)(1))


def trace(a):
    return for_caller(sum(get_diag(a)._items))


def transpose(a):
    require("wp.transpose", a, Matrix)
    items = ()
    for j in unrolled(a._width):
        items += a._column(j)
    return matrix_of(items, len(a))


def matrix_from_rows(*args):
    items = ()
    for row in args:
        require("wp.matrix_from_rows or wp.matrix_from_cols", row, Vector, len(args[0]))
        items += row._items
    return fixed_type(Matrix, args[0].dtype, len(args), len(args[0]))._from(items)


def matrix_from_cols(*args):
    return transpose(matrix_from_rows(*args))


def _without(places, i):
    return places[:i] + places[i + 1 :]


def _minor(m, rows, columns):
    """By cofactors along the first row. Equal subexpressions are shared."""
    first = m._row(rows[0])
    if len(rows) == 1:
        return first[columns[0]]
    if len(rows) == 2:
        second = m._row(rows[1])
        return first[columns[0]] * second[columns[1]] - first[columns[1]] * second[columns[0]]
    total = first[columns[0]] * _minor(m, rows[1:], columns[1:])
    for j in unrolled(len(columns))[1:]:
        term = first[columns[j]] * _minor(m, rows[1:], _without(columns, j))
        total = total - term if j % 2 else total + term
    return total


def _determinant(what, m):
    _require_square(what, m)
    if not 2 <= len(m) <= 4:
        refuse(TypeError, f"{what} needs a matrix of 2, 3 or 4 rows, not {type_name(m)}")
    return _minor(m, unrolled(len(m)), unrolled(len(m)))


def determinant(a):
    return for_caller(_determinant("wp.determinant", a))


def inverse(a):
    """A singular matrix gives zeros."""
    size, places = _determinant("wp.inverse", a), unrolled(len(a))
    if dtype_kind(size) != "f":
        refuse(TypeError, f"wp.inverse needs a matrix of floats, not {type_name(a)}")
    scale, items = select(size != 0, 1 / select(size != 0, size, 1), 0), ()
    for i in places:
        for j in places:
            cofactor = _minor(a, _without(places, j), _without(places, i)) * scale
            items += (-cofactor if (i + j) % 2 else cofactor,)
    return like(a, items)
