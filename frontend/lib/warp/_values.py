"""Vectors, matrices, quaternions and transforms: values of a fixed number of scalars.

A number in a record is not part of its type, so a shape is kept as `_axes`: for each axis, a tuple of that many Nones.
"""

from _akc import (
    as_index,
    cast,
    checked_index,
    class_of,
    describe,
    dtype_kind,
    dtype_name,
    dtype_of,
    dtype_size,
    is_constant,
    is_instance,
    kind_of,
    make,
    operate,
    python_scalar,
    refuse,
    select,
    shape_of,
    tuple_length,
    unrolled,
)

from warp._scalars import as_type, common_type, divide, for_caller, narrowed, require_number

_LETTERS = "xyzw"
_SUFFIXES = (("float16", "h"), ("float32", "f"), ("float64", "d"), ("int8", "b"), ("int16", "s"), ("int32", "i"))
_MORE_SUFFIXES = (("int64", "l"), ("uint8", "ub"), ("uint16", "us"), ("uint32", "ui"), ("uint64", "ul"), ("bool", "?"))


def axes_of(shape):
    if not is_constant(shape):
        refuse(TypeError, "the size of a vector or a matrix must be known at compile time")
    for extent in shape:
        if not 1 <= as_index(extent) <= 1024:
            refuse(ValueError, f"a vector or a matrix cannot have the size {extent}", "use from 1 to 1024, or an array")
    return tuple((None,) * as_index(extent) for extent in shape)


def is_fixed(x):
    return is_instance(x, Fixed)


def like(x, items):
    return make(class_of(x), items, x._axes)


def vector_of(items):
    return make(Vector, items, ((None,) * tuple_length(items),))


def matrix_of(items, columns):
    return make(Matrix, items, ((None,) * (tuple_length(items) // columns), (None,) * columns))


def quaternion_of(items):
    return make(Quaternion, items, ((None, None, None, None),))


def transform_of(position, rotation):
    return make(Transform, position._items + rotation._items, ((None,) * 7,))


def type_name(x):
    return x._type()._name() if is_fixed(x) else describe(x)


def require_alike(what, a, b):
    if kind_of(a) != kind_of(b) or a._axes is not b._axes:
        refuse(TypeError, f"{what} needs values of one shape, not {type_name(a)} and {type_name(b)}")


def each(function, a):
    items = ()
    for x in a._items:
        items += (function(x),)
    return like(a, items)


def each_pair(what, function, a, b):
    require_alike(what, a, b)
    items = ()
    for i in unrolled(tuple_length(a._items)):
        items += (function(a._items[i], b._items[i]),)
    return like(a, items)


def inner(left, right):
    total = left[0] * right[0]
    for i in unrolled(tuple_length(left) - 1):
        total += left[i + 1] * right[i + 1]
    return total


def combine(symbol, x, y):
    """An operator on two scalars or fixed values. None for the symbol stands for `=`."""
    if symbol is None:
        return y
    if kind_of(x) != "number" or kind_of(y) != "number":
        return operate(symbol, x, y)
    dtype = common_type((x, y))
    x, y = cast(x, dtype), cast(y, dtype)
    return divide(symbol, x, y) if symbol in ("/", "%", "//") else operate(symbol, x, y)


def numbers_in(value):
    """The scalars of a number, a fixed value or nested sequences, or None if their count is not known."""
    if kind_of(value) == "number":
        return (value,)
    if is_fixed(value):
        return value._items
    if kind_of(value) not in ("tuple", "list", "array"):
        refuse(TypeError, f"cannot make a vector or a matrix from {describe(value)}")
    if kind_of(value) != "tuple":
        return None
    numbers = ()
    for part in value:
        more = numbers_in(part)
        if more is None:
            return None
        numbers += more
    return numbers


def _read_out(sequence, count):
    from numpy._creation import asarray

    flat = asarray(sequence).ravel()
    if len(flat) != count:
        raise ValueError(f"expected {count} numbers, but got {len(flat)}")
    return tuple(flat[i] for i in unrolled(count))


def _replaced(items, position, value):
    changed = ()
    for i in unrolled(tuple_length(items)):
        changed += (select(position == i, value, items[i]),)
    return changed


def flat_path(path):
    """A path within a fixed value, with `m[i, j]` as two steps and `.x` as 0."""
    steps = ()
    for step in path:
        if kind_of(step) == "str" and step not in ("x", "y", "z", "w"):
            refuse(AttributeError, f"cannot assign to .{step} of this value", "make a new value")
        steps += (
            step
            if kind_of(step) == "tuple"
            else (("x", "y", "z", "w").index(step) if kind_of(step) == "str" else step,)
        )
    return steps


class FixedType:
    _class: type
    _scalar_type_: type
    _axes: tuple
    _description = "vector or matrix type"
    _only_reads = True

    @property
    def _shape_(self):
        return tuple(tuple_length(axis) for axis in self._axes)

    @property
    def _length_(self):
        return tuple_length(self._axes[0]) * (tuple_length(self._axes[1]) if self._class is Matrix else 1)

    def _name(self):
        sizes = "" if self._class in (Quaternion, Transform) else str(self._shape_[0])
        sizes += str(self._shape_[1]) if self._class is Matrix else ""
        for name, suffix in _SUFFIXES + _MORE_SUFFIXES:
            if name == dtype_name(self._scalar_type_):
                return self._class._stem + sizes + suffix

    __name__ = property(_name)

    def __repr__(self):
        return f"<class 'warp.{self._name()}'>"

    def includes(self, value):
        return is_fixed(value) and value._type() is self

    def _from(self, numbers):
        return make(self._class, as_type(numbers, self._scalar_type_), self._axes)

    def __call__(self, *parts, **named):
        count = self._length_
        if self._class is Transform and len(parts) < 2 and (named or not parts):
            parts = (parts[0] if parts else named.get("p", (0, 0, 0)), named.get("q", (0, 0, 0, 1)))
        elif named:
            parts += tuple(named[name] for name in ("x", "y", "z", "w")[len(parts) : count] if name in named)
        if not parts or (len(parts) == 1 and kind_of(parts[0]) == "number"):
            return self._from((parts or (0,)) * count)
        numbers = numbers_in(parts)
        if numbers is None and self._class is Transform and len(parts) == 2:
            numbers = _numbers_of(parts[0], 3) + _numbers_of(parts[1], 4)
        elif numbers is None:
            numbers = _read_out(parts[0] if len(parts) == 1 else parts, count)
        if tuple_length(numbers) != count:
            refuse(TypeError, f"{self._name()} is made of {count} numbers, not {tuple_length(numbers)}")
        return self._from(numbers)


def _numbers_of(part, count):
    numbers = numbers_in(part)
    return _read_out(part, count) if numbers is None else numbers


def fixed_type(kind, dtype, *shape):
    if kind_of(dtype) != "dtype" or dtype_kind(dtype) == "c":
        refuse(TypeError, f"a vector or a matrix holds real numbers, not {describe(dtype)}")
    return FixedType(kind, narrowed(dtype), axes_of(shape))


class Fixed:
    _items: tuple
    _axes: tuple

    def _type(self):
        return FixedType(class_of(self), dtype_of(self._items[0]), self._axes)

    @property
    def dtype(self):
        return dtype_of(self._items[0])

    def __len__(self):
        return tuple_length(self._axes[0])

    def _item(self, position):
        return for_caller(self._items[position])

    def __iter__(self):
        return tuple(self._item(i) for i in unrolled(len(self)))

    def __getitem__(self, index):
        if kind_of(index) == "slice":
            return vector_of(self._items[index])
        return self._item(checked_index(index, len(self), 0))

    def _updated(self, path, symbol, value):
        steps = flat_path(path)
        if len(steps) != 1 or kind_of(steps[0]) == "slice":
            refuse(IndexError, f"assigning to part of {describe(self)} needs one integer index")
        require_number(value)
        position = checked_index(steps[0], len(self), 0)
        new = cast(combine(symbol, self._items[position], value), self._items[0])
        return like(self, _replaced(self._items, position, new))

    def __bool__(self):
        return any(x != 0 for x in self._items)

    def __neg__(self):
        return each(lambda x: -x, self)

    def __pos__(self):
        return self

    def __invert__(self):
        return each(lambda x: ~x, self)

    def __abs__(self):
        from warp._maths import abs

        return abs(self)

    def __operate__(symbol, left, right):
        if is_fixed(left) and is_fixed(right):
            return _operate_on_two(symbol, left, right)
        if "array" in (kind_of(left), kind_of(right)):
            return operate(symbol, *(x._as_numpy() if is_fixed(x) else x for x in (left, right)))
        if symbol in ("==", "!=", "@", "<", "<=", ">", ">="):
            return None
        if kind_of(right) == "number":
            return each(lambda x: combine(symbol, x, right), left)
        if kind_of(left) == "number":
            return each(lambda x: combine(symbol, left, x), right)

    def _plain(self):
        """Its numbers, as NumPy takes them."""
        return self._items

    def _as_numpy(self):
        from numpy._creation import array

        return array(self._plain())

    def __str__(self):
        return "[" + ", ".join(tuple(str(python_scalar(x)) for x in self._items)) + "]"

    def __repr__(self):
        return f"{self._type()._name()}({self})"


def _operate_on_two(symbol, left, right):
    if symbol in ("==", "!="):
        same = True
        for equal in each_pair(symbol, lambda x, y: x == y, left, right)._items:
            same &= equal
        return bool(same) == (symbol == "==")
    if symbol in ("*", "@"):
        from warp._algebra import product

        return product(left, right)
    if symbol == "/":
        refuse(TypeError, f"{type_name(left)} cannot be divided by {type_name(right)}", "use wp.cw_div")
    if symbol not in ("<", "<=", ">", ">=", "**"):
        return each_pair(symbol, lambda x, y: combine(symbol, x, y), left, right)


def _component(position):
    def get(self):
        if position >= len(self):
            refuse(AttributeError, f"{type_name(self)} has no component {_LETTERS[position]}")
        return self._item(position)

    return property(get)


class Vector(Fixed):
    _stem = "vec"
    _description = "vector"
    x = _component(0)
    y = _component(1)
    z = _component(2)
    w = _component(3)


class Quaternion(Vector):
    _stem = "quat"
    _description = "quaternion"


class Transform(Fixed):
    _stem = "transform"
    _description = "transform"

    @property
    def p(self):
        return vector_of(self._items[:3])

    @property
    def q(self):
        return quaternion_of(self._items[3:])

    def _updated(self, path, symbol, value):
        if kind_of(path[0]) != "str" or path[0] not in ("p", "q"):
            return Fixed._updated(self, path, symbol, value)
        old = self.p if path[0] == "p" else self.q
        new = old._updated(path[1:], symbol, value) if path[1:] else old._type()(combine(symbol, old, value))
        return transform_of(new, self.q) if path[0] == "p" else transform_of(self.p, new)


class Matrix(Fixed):
    _stem = "mat"
    _description = "matrix"

    @property
    def _width(self):
        return tuple_length(self._axes[1])

    def _row(self, position):
        return self._items[position * self._width : (position + 1) * self._width]

    def _column(self, position):
        return self._items[position :: self._width]

    def _plain(self):
        return tuple(self._row(i) for i in unrolled(len(self)))

    def _item(self, position):
        return vector_of(self._row(position) if is_constant(position) else self._plain()[position])

    def __getitem__(self, index):
        if kind_of(index) != "tuple" and kind_of(index) != "slice":
            return self._item(checked_index(index, len(self), 0))
        index = index if kind_of(index) == "tuple" else (index, slice(None))
        if len(index) != 2:
            refuse(IndexError, f"a matrix takes one or two indices, not {len(index)}")
        row, column = index
        if kind_of(row) != "slice":
            return self[row][column]
        rows = self._plain()[row]
        if kind_of(column) != "slice":
            return vector_of(tuple(items[checked_index(column, self._width, 1)] for items in rows))
        return matrix_of(tuple(x for items in rows for x in items[column]), len(rows[0][column]))

    def _updated(self, path, symbol, value):
        steps = flat_path(path)
        position = checked_index(steps[0], len(self), 0)
        old = self._item(position)
        new = old._updated(steps[1:], symbol, value) if steps[1:] else old._type()(combine(symbol, old, value))
        items = ()
        for i in unrolled(len(self)):
            items += select(position == i, new._items, self._row(i))
        return like(self, items)

    def __str__(self):
        return "[" + ",\n ".join(tuple(str(self._item(i)) for i in unrolled(len(self)))) + "]"
