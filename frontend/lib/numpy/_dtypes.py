"""Data types: their spellings, their families and their promotion."""

import _akc
from _akc import cast, describe, dtype_kind, dtype_name, dtype_of, dtype_size, float64, is_weak, kind_of, make, refuse

from numpy._limits import finfo, iinfo

__all__ = (
    "can_cast",
    "common_type",
    "dtype",
    "errstate",
    "isdtype",
    "isscalar",
    "issubdtype",
    "promote_types",
    "result_type",
    "seterr",
)

# Each type with its letters and other names. It also answers to its own name, and to its kind and size ("f8").
_SPELLINGS = (
    (_akc.bool_, "?", "bool_"),
    (_akc.int8, "b", "byte"),
    (_akc.int16, "h", "short"),
    (_akc.int32, "i", "intc"),
    (_akc.int64, "lqnp", "int int_ intp long longlong"),
    (_akc.uint8, "B", "ubyte"),
    (_akc.uint16, "H", "ushort"),
    (_akc.uint32, "I", "uintc"),
    (_akc.uint64, "LQNP", "uint uintp ulong ulonglong"),
    (_akc.float16, "e", "half"),
    (_akc.float32, "f", "single"),
    (float64, "d", "float double"),
    (_akc.complex64, "F", "csingle"),
    (_akc.complex128, "D", "complex cdouble"),
)
_KIND_NAMES = (
    ("bool", "b"),
    ("signed integer", "i"),
    ("unsigned integer", "u"),
    ("integral", "iu"),
    ("real floating", "f"),
    ("complex floating", "c"),
    ("numeric", "iufc"),
)


def dtype(spec, align=False):
    if spec is None:
        return float64
    if kind_of(spec) in ("tuple", "Structure"):
        from numpy._structured import structure

        return structure(spec)
    if kind_of(spec) == "dtype":
        return dtype_of(spec)
    return _named(spec)


def _named(spec):
    hint = "use a boolean, integer, float or complex type, such as np.float64"
    if kind_of(spec) != "str" or not _akc.is_constant(spec):
        refuse(TypeError, f"{describe(spec)} is not a data type that akc supports", hint)
    for known, letters, names in _SPELLINGS:
        if f" {spec} " in f" {dtype_name(known)} {names} ":
            return known
        for code in (f"{dtype_kind(known)}{dtype_size(known)}", *_akc.characters(letters)):
            if f" {spec} " in f" {code} <{code} ={code} |{code} ":
                return known
    names = " ".join(tuple(f"{dtype_name(known)} {others}" for known, _, others in _SPELLINGS))
    refuse(
        TypeError, f"'{spec}' is not a data type that akc supports", _akc.did_you_mean(spec, _akc.words(names), hint)
    )


def require_fits(x, dtype):
    """NumPy will not wrap one of Python's integers, though Numba will.

    Any of them may go in a uint64, since one such as 2**64 - 1 has already wrapped to a negative number.
    """
    if is_weak(x) and dtype_kind(x) in "iu" and dtype_kind(dtype) in "iu" and _akc.caller_is_strict():
        if dtype != _akc.uint64 and cast(x, dtype) != x:
            raise OverflowError(f"Python integer {x} out of bounds for {dtype}")


def letter_of(of):
    for known, letters, _ in _SPELLINGS:
        if known == of:
            return _akc.characters(letters)[0]


def issubdtype(arg1, arg2):
    if kind_of(arg2) != "class":
        return kind_of(arg1) != "class" and dtype(arg1) == dtype(arg2)
    return (arg1.kinds if kind_of(arg1) == "class" else dtype_kind(dtype(arg1))) in arg2.kinds


def isdtype(dtype, kind):
    if kind_of(kind) == "tuple":
        return any(isdtype(dtype, one) for one in kind)
    if kind_of(dtype) != "dtype" or kind_of(kind) not in ("dtype", "str"):
        refuse(TypeError, "isdtype() takes a dtype, and a dtype or the name of a kind", "use np.issubdtype")
    if kind_of(kind) == "dtype":
        return dtype == kind
    for name, kinds in _KIND_NAMES:
        if name == kind:
            return dtype_kind(dtype) in kinds
    raise ValueError(f"kind argument is a string, but {kind!r} is not a known kind name.")


def can_cast(from_, to, casting="safe"):
    from numpy import _broadcasting

    if kind_of(from_) == "number" and is_weak(from_):
        refuse(TypeError, "can_cast() does not support Python ints, floats, and complex", "pass a dtype")
    return _broadcasting.can_cast(from_ if kind_of(from_) in ("number", "array") else dtype(from_), dtype(to), casting)


def common_type(*arrays):
    common = _akc.float16
    for a in arrays:
        if dtype_kind(a.dtype) == "b":
            refuse(TypeError, "can't get common type for non-numeric array")
        common = _akc.promote_types(common, a if dtype_kind(a) in "fc" else float64)
    return _akc.scalar_type(common)


def promote_types(type1, type2):
    return _akc.promote_types(dtype(type1), dtype(type2))


def result_type(first, *others):
    common = first if kind_of(first) in ("number", "array") else dtype(first)
    for other in others:
        common = _akc.promote_elements(common, other if kind_of(other) in ("number", "array") else dtype(other))
    return dtype_of(common)


def isscalar(element):
    return kind_of(element) in ("number", "str")


def seterr(all=None, divide=None, over=None, under=None, invalid=None):
    """akc gives no floating-point warnings, so there are none to silence."""
    if "raise" in (all, divide, over, under, invalid):
        refuse(None, "raising on floating-point errors is not supported", "test the result with np.isfinite")


class errstate:
    def __new__(cls, *, all=None, divide=None, over=None, under=None, invalid=None):
        seterr(all, divide, over, under, invalid)
        return make(cls)

    def __enter__(self):
        pass

    def __exit__(self):
        pass
