"""The scalar types, and the abstract classes above them. A type differs from its dtype only in how it prints."""

import _akc
from _akc import dtype_kind, is_weak, kind_of, scalar_type

__all__ = (
    "False_",
    "True_",
    "bool",
    "bool_",
    "byte",
    "cdouble",
    "complex64",
    "complex128",
    "complexfloating",
    "csingle",
    "double",
    "float16",
    "float32",
    "float64",
    "floating",
    "generic",
    "half",
    "inexact",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "intc",
    "integer",
    "intp",
    "long",
    "longlong",
    "number",
    "short",
    "signedinteger",
    "single",
    "ubyte",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintc",
    "uintp",
    "ulong",
    "ulonglong",
    "unsignedinteger",
    "ushort",
)

bool = bool_ = scalar_type(_akc.bool_)
int8 = byte = scalar_type(_akc.int8)
int16 = short = scalar_type(_akc.int16)
int32 = intc = scalar_type(_akc.int32)
int64 = int_ = intp = long = longlong = scalar_type(_akc.int64)
uint8 = ubyte = scalar_type(_akc.uint8)
uint16 = ushort = scalar_type(_akc.uint16)
uint32 = uintc = scalar_type(_akc.uint32)
uint64 = uint = uintp = ulong = ulonglong = scalar_type(_akc.uint64)
float16 = half = scalar_type(_akc.float16)
float32 = single = scalar_type(_akc.float32)
float64 = double = scalar_type(_akc.float64)
complex64 = csingle = scalar_type(_akc.complex64)
complex128 = cdouble = scalar_type(_akc.complex128)

True_ = bool_(True)
False_ = bool_(False)


def _is_scalar_of(value, family):
    return kind_of(value) == "number" and not is_weak(value) and dtype_kind(value) in family.kinds


class generic:
    kinds = "biufc"

    def includes(value):
        return _is_scalar_of(value, generic)


class number:
    kinds = "iufc"

    def includes(value):
        return _is_scalar_of(value, number)


class integer:
    kinds = "iu"

    def includes(value):
        return _is_scalar_of(value, integer)


class signedinteger:
    kinds = "i"

    def includes(value):
        return _is_scalar_of(value, signedinteger)


class unsignedinteger:
    kinds = "u"

    def includes(value):
        return _is_scalar_of(value, unsignedinteger)


class inexact:
    kinds = "fc"

    def includes(value):
        return _is_scalar_of(value, inexact)


class floating:
    kinds = "f"

    def includes(value):
        return _is_scalar_of(value, floating)


class complexfloating:
    kinds = "c"

    def includes(value):
        return _is_scalar_of(value, complexfloating)
