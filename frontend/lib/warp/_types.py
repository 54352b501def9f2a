"""The types that annotations and `dtype=` name, and passing a value as one of them."""

from _akc import bool_, cast, describe, dtype_kind, dtype_name, has_member, is_instance, kind_of, refuse, uint64

from warp._scalars import narrowed
from warp._values import FixedType, is_fixed


def is_generic(kind):
    """Whether it is `Any`, or a missing annotation."""
    return kind is None or kind_of(kind) == "_Hint"


def element_type(dtype):
    if kind_of(dtype) == "dtype" and dtype_kind(dtype) != "c":
        return narrowed(dtype)
    if kind_of(dtype) not in ("FixedType", "StructType"):
        refuse(TypeError, f"{describe(dtype)} is not a type of Warp's", "use one such as float, wp.int32 or wp.vec3")
    return dtype


def declared_type(annotation):
    """None stands for any type."""
    if is_generic(annotation):
        return None
    if kind_of(annotation) == "ArrayFactory":
        return annotation()
    return annotation if kind_of(annotation) == "ArrayType" else element_type(annotation)


def name_of(kind):
    return "Any" if kind is None else dtype_name(kind) if kind_of(kind) == "dtype" else kind._name()


def type_of(value):
    if kind_of(value) == "number":
        return narrowed(value)
    return value._type() if has_member(value, "_type") else None


def described(value):
    return describe(value) if type_of(value) is None else name_of(type_of(value))


def zero_of(kind):
    return cast(0, kind) if kind_of(kind) == "dtype" else kind()


def is_exactly(value, kind):
    if kind_of(kind) == "ArrayType":
        return kind.includes(value)
    return kind is None or type_of(value) is kind


def is_convertible(value, kind):
    """A float is never taken for an integer."""
    if has_member(value, "_is_handle"):
        return kind is None or kind is uint64
    if kind_of(kind) == "dtype":
        return kind_of(value) == "number" and dtype_kind(value) in ("biuf" if dtype_kind(kind) == "f" else "biu")
    if kind_of(kind) == "ArrayType":
        return kind.includes(value) or kind_of(value) in ("none", "array")
    if is_instance(kind, FixedType) and is_fixed(value):
        return value._axes is kind._axes and is_convertible(value._items[0], kind._scalar_type_)
    if is_instance(kind, FixedType):
        return kind_of(value) in ("tuple", "list", "array")
    return is_exactly(value, kind)


def converted(value, kind, what):
    if not is_convertible(value, kind):
        is_lossy = kind_of(value) == "number" and kind_of(kind) == "dtype" and kind is not bool_
        message = f"{what} must be {name_of(kind)}, not {described(value)}"
        refuse(TypeError, message, f"convert it with wp.{name_of(kind)}()") if is_lossy else refuse(TypeError, message)
    if has_member(value, "_resolved"):
        return value._resolved()
    if kind_of(value) == "StructReference":
        return value._value()
    if kind_of(value) == "number":
        return cast(value, narrowed(value) if kind is None else kind)
    if kind_of(kind) == "ArrayType":
        return kind._adopt(value, what)
    return kind(value) if is_instance(kind, FixedType) else value
