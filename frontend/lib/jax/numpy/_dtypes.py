"""The scalar types, and questions about types."""

import _akc
import numpy as np
from _akc import as_jax, dtype_of, kind_of

from jax._values import canonical, common_type

__all__ = (
    "array_repr",
    "array_str",
    "bool",
    "bool_",
    "can_cast",
    "cdouble",
    "complex128",
    "complex64",
    "complex_",
    "complexfloating",
    "csingle",
    "double",
    "dtype",
    "finfo",
    "float16",
    "float32",
    "float64",
    "float_",
    "floating",
    "generic",
    "get_printoptions",
    "iinfo",
    "inexact",
    "int16",
    "int32",
    "int64",
    "int8",
    "int_",
    "integer",
    "isdtype",
    "isscalar",
    "issubdtype",
    "number",
    "printoptions",
    "promote_types",
    "result_type",
    "set_printoptions",
    "signedinteger",
    "single",
    "uint",
    "uint16",
    "uint32",
    "uint64",
    "uint8",
    "unsignedinteger",
)

bool = bool_ = as_jax(_akc.bool_, False)
int8 = as_jax(_akc.int8, False)
int16 = as_jax(_akc.int16, False)
int32 = as_jax(_akc.int32, False)
int64 = int_ = as_jax(_akc.int64, False)
uint8 = as_jax(_akc.uint8, False)
uint16 = as_jax(_akc.uint16, False)
uint32 = as_jax(_akc.uint32, False)
uint64 = uint = as_jax(_akc.uint64, False)
float16 = as_jax(_akc.float16, False)
float32 = single = as_jax(_akc.float32, False)
float64 = double = float_ = as_jax(_akc.float64, False)
complex64 = csingle = as_jax(_akc.complex64, False)
complex128 = cdouble = complex_ = as_jax(_akc.complex128, False)

can_cast = np.can_cast
complexfloating = np.complexfloating
dtype = np.dtype
floating = np.floating
generic = np.generic
iinfo = np.iinfo
inexact = np.inexact
integer = np.integer
isdtype = np.isdtype
issubdtype = np.issubdtype
number = np.number
signedinteger = np.signedinteger
unsignedinteger = np.unsignedinteger
get_printoptions = np.get_printoptions
printoptions = np.printoptions
set_printoptions = np.set_printoptions
array_repr = np.array_repr
array_str = np.array_str


def _typed(x):
    return x if kind_of(x) in ("number", "array", "dtype") else np.dtype(x)


def finfo(dtype):
    return np.finfo(dtype_of(_typed(dtype)))


def result_type(*args):
    return canonical(common_type(*(_typed(x) for x in args)))


def promote_types(a, b):
    return result_type(a, b)


def isscalar(element):
    return kind_of(element) in ("number", "str") or (kind_of(element) == "array" and element.ndim == 0)
