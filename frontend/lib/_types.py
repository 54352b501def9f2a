"""The methods of numbers, types and functions, and conversions between types."""

import _akc
from _akc import (
    cast,
    describe,
    dtype_kind,
    dtype_name,
    dtype_of,
    imag_part,
    is_weak,
    kind_of,
    make_complex,
    real_part,
    refuse,
    runtime,
)
from _arithmetic import to_integer
from _sequences import is_list, list, tuple
from _strings import str


def _from_text(target, text):
    if dtype_kind(target) == "c":
        refuse(None, "making a complex number from a string is not supported", "write complex(real, imag)")
    return cast(runtime("string_to_float" if dtype_kind(target) == "f" else "string_to_int", text), target)


def _constant_from_text(target, text):
    """float("inf") is common in kernels, which have no strings."""
    if dtype_kind(target) == "f" and _akc.is_constant(text):
        for spelling, value in (("inf", _akc.INF), ("+inf", _akc.INF), ("-inf", -_akc.INF), ("nan", _akc.NAN)):
            if text == spelling:
                return cast(value, target)
    return _from_text(target, text)


def _to_python(target, x):
    kind = dtype_kind(target)
    if kind == "i":
        return to_integer(x)
    if kind == "f" and dtype_kind(x) == "c":
        refuse(TypeError, "cannot convert a complex number to a float", "take its .real or its abs()")
    keeps_single = _akc.caller_is_numba() and dtype_name(x) in ("float32", "complex64")
    if keeps_single and kind != "b":
        return x if kind == "f" else cast(x, _akc.complex64)
    return cast(x, target)


def _complex_from_parts(target, first, second):
    real, imag = _akc.python_float(real_part(first)), _akc.python_float(real_part(second))
    if is_weak(target) and _akc.caller_is_numba() and dtype_name(first) == dtype_name(second) == "float32":
        return make_complex(first, second)
    if "c" in (dtype_kind(first), dtype_kind(second)):
        real, imag = real - imag_part(second), imag + imag_part(first)
    return cast(make_complex(real, imag), target)


def _integer_in_base(text, base):
    if not 2 <= base <= 36:
        raise ValueError("int() base must be >= 2 and <= 36")
    digits = text.strip().lower().replace("_", "")
    sign, digits = -1 if digits.startswith("-") else 1, digits[int(digits.startswith(("+", "-"))) :]
    if any(base == radix and digits.startswith(prefix) for radix, prefix in ((2, "0b"), (8, "0o"), (16, "0x"))):
        digits = digits[2:]
    values = ["0123456789abcdefghijklmnopqrstuvwxyz"[:base].find(c) for c in digits]
    if min(values, default=-1) < 0:
        raise ValueError(f"invalid literal for int() with base {base}: {text!r}")
    number = 0
    for value in values:
        number = number * base + value
    return sign * number


def convert(target, *args):
    """What calling a numeric type does."""
    if not is_weak(target) and any(kind_of(x) == "dtype" or _akc.has_member(x, "distance") for x in args):
        from numba._signatures import Signature

        return Signature(target, args)
    if len(args) == 2 and dtype_kind(target) == "c":
        return _complex_from_parts(target, *args)
    if len(args) == 2 and target is int and kind_of(args[0]) == "str":
        return _integer_in_base(*args)
    if len(args) > 1:
        refuse(TypeError, f"calling {describe(target)} with {len(args)} arguments is not supported")
    x = args[0] if args else 0
    if is_weak(target) and dtype_kind(target) != "b" and _akc.own_class(x) is not None:
        x = x + 0 if kind_of(x) == "number" else getattr(x, f"__{target.__name__}__")()
    if is_weak(target) and dtype_kind(target) == "b":
        return not not x
    if kind_of(x) == "str":
        return _constant_from_text(target, x)
    if kind_of(x) == "number":
        return _to_python(target, x) if is_weak(target) else cast(x, target)
    if is_weak(target) and kind_of(x) == "array":
        return _to_python(target, x.item())
    if is_weak(target) or kind_of(x) not in ("array", "list", "tuple", "range"):
        refuse(TypeError, f"cannot convert {describe(x)} to {describe(target)}")
    from numpy._creation import array

    return array(x, target)


def _magnitude(integer):
    return _akc.uint64(integer if dtype_kind(integer) == "u" else abs(_akc.as_index(integer)))


def _of_one_element(name):
    def method(number, *args, **named):
        from numpy._creation import full

        return getattr(full(1, number), name)(*args, **named)

    return method


class Number:
    ndim = 0
    shape = ()
    size = 1

    @property
    def real(self):
        return real_part(self)

    @property
    def imag(self):
        return imag_part(self)

    @property
    def dtype(self):
        return dtype_of(self)

    def conjugate(self):
        return make_complex(real_part(self), -imag_part(self)) if dtype_kind(self) == "c" else self

    conj = conjugate

    def item(self):
        return _akc.python_scalar(self)

    tolist = item

    @property
    def itemsize(self):
        return _akc.dtype_size(self)

    nbytes = itemsize

    def view(self, dtype):
        from numpy._dtypes import dtype as find_dtype

        dtype = find_dtype(dtype)
        if _akc.dtype_size(dtype) != self.itemsize or dtype_kind(dtype) in "bc" or dtype_kind(self) in "bc":
            refuse(ValueError, f"viewing {describe(self)} as {dtype} is not supported", "use a real type of its size")
        return _akc.bitcast(self, dtype)

    def round(self, decimals=0):
        return round(self, decimals)

    def copy(self):
        return self

    min = max = copy

    def any(self):
        return cast(self, _akc.bool_)

    all = any

    def sum(self):
        return self if dtype_kind(self) in "fc" else cast(self, _akc.uint64 if dtype_kind(self) == "u" else _akc.int64)

    def mean(self):
        return self if dtype_kind(self) in "fc" else cast(self, _akc.float64)

    prod = sum
    squeeze = transpose = copy
    T = property(copy)

    def clip(self, min=None, max=None):
        from numpy._elementwise import clip

        return clip(self, min, max)

    argmax = _of_one_element("argmax")
    argmin = _of_one_element("argmin")
    cumprod = _of_one_element("cumprod")
    cumsum = _of_one_element("cumsum")
    flatten = ravel = _of_one_element("ravel")
    repeat = _of_one_element("repeat")
    reshape = _of_one_element("reshape")
    std = _of_one_element("std")
    var = _of_one_element("var")

    def astype(self, dtype):
        from numpy._dtypes import dtype as find_dtype

        return cast(self, find_dtype(dtype))

    def is_integer(self):
        return _akc.python_scalar(self - _akc.floor(self) == 0) if dtype_kind(self) == "f" else True

    def bit_length(self):
        return 64 - _akc.python_int(_akc.clz(_magnitude(self)))

    def bit_count(self):
        count, rest = 0, _magnitude(self)
        while rest:
            count, rest = count + 1, rest & rest - 1
        return count

    def __repr__(self):
        text = str(self)
        if is_weak(self) or _akc.caller_is_numba():
            return text
        if dtype_kind(self) == "c":
            return f"np.{dtype_name(self)}({text.strip('()')})"
        return f"np.{text}_" if dtype_kind(self) == "b" else f"np.{dtype_name(self)}({text})"


class Dtype:
    @property
    def name(self):
        return dtype_name(self)

    @property
    def __name__(self):
        return _python_name(self) if is_weak(self) else dtype_name(self)

    @property
    def kind(self):
        return dtype_kind(self)

    @property
    def itemsize(self):
        return _akc.dtype_size(self)

    @property
    def type(self):
        return _akc.scalar_type(self)

    @property
    def char(self):
        from numpy._dtypes import letter_of

        return letter_of(self)

    @property
    def str(self):
        return f"{'|' if self.itemsize == 1 else '<'}{self.kind}{self.itemsize}"

    @property
    def byteorder(self):
        return "|" if self.itemsize == 1 else "="

    @property
    def alignment(self):
        return self.itemsize // (2 if self.kind == "c" else 1)

    isnative = True
    names = fields = None

    def __getitem__(self, axes):
        from numba._signatures import array_type

        return array_type(self, axes)

    def __operate__(symbol, left, right):
        if symbol in ("==", "!=") and kind_of(left) == "dtype" and kind_of(right) == "str":
            from numpy._dtypes import dtype

            return _akc.operate(symbol, left, dtype(right))
        if symbol == "|":
            return (left, right)

    def __str__(self):
        return repr(self) if is_weak(self) or _akc.is_scalar_type(self) else dtype_name(self)

    def __repr__(self):
        if _akc.is_scalar_type(self):
            return f"<class 'numpy.{dtype_name(self)}'>"
        return f"<class '{_python_name(self)}'>" if is_weak(self) else f"dtype('{dtype_name(self)}')"


def _python_name(dtype):
    kind = dtype_kind(dtype)
    return "bool" if kind == "b" else "float" if kind == "f" else "complex" if kind == "c" else "int"


class Function:
    @property
    def __name__(self):
        wrapped = _akc.carried(self, "__wrapped__")
        return _akc.function_name(self) if wrapped is None else wrapped.__name__

    __qualname__ = __name__

    @property
    def __doc__(self):
        wrapped = _akc.carried(self, "__wrapped__")
        return _akc.function_doc(self) if wrapped is None else wrapped.__doc__

    def __repr__(self):
        return f"<class '{self.__name__}'>" if self in (str, list, tuple) else f"<function {self.__name__}>"

    @property
    def py_func(self):
        return _akc.set_signatures(_akc.set_jit(self, False), None)

    key = __name__

    @property
    def module(self):
        from warp._devices import Module

        return Module("__main__")

    def __getitem__(self, configuration):
        if self in (list, tuple):
            return self
        from numba.cuda._launch import configure

        return configure(self, configuration)

    def specialize(self, *args):
        return self

    def forall(self, ntasks, tpb=0, stream=0, sharedmem=0):
        from numba.cuda._launch import for_all

        return for_all(self, ntasks, tpb, stream, sharedmem)


class NoneType:
    pass


def type(value):
    if kind_of(value) == "_Caught":
        return value.__class__
    if value is None:
        return NoneType
    if _akc.own_class(value) is not None:
        return _akc.own_class(value)
    if kind_of(value) == "tuple" and _akc.tuple_names(value) is not None:
        from collections import _type_of

        return _type_of(value)
    if _akc.has_member(value, "_type"):
        return value._type()
    for kind in (str, list, tuple, dict):
        if isinstance(value, kind):
            return kind
    if _akc.is_jax(value):
        from jax._array import Array

        return Array
    if kind_of(value) == "array" and not _akc.is_on_device(value):
        from numpy._ndarray import Array

        return Array
    if kind_of(value) != "number":
        refuse(None, f"type() of {describe(value)} is not supported", "use isinstance()")
    if not is_weak(value):
        return _akc.scalar_type(value)
    kind = dtype_kind(value)
    return bool if kind == "b" else float if kind == "f" else complex if kind == "c" else int


def _is_number_of(value, kind):
    if kind_of(value) != "number" or _akc.is_jax(value):
        return False
    is_pythons = is_weak(value) or _akc.caller_is_numba()
    if kind is int:
        return is_pythons and dtype_kind(value) in "biu"
    if kind is bool:
        return is_pythons and dtype_kind(value) == "b"
    # NumPy's float64 and complex128 derive from Python's types.
    return dtype_of(value) == kind and (is_weak(kind) or not is_weak(value) or _akc.caller_is_numba())


def isinstance(value, kind):
    if kind_of(kind) == "tuple":
        return any(isinstance(value, one) for one in kind)
    if kind is None or kind is NoneType:
        return value is None
    if _akc.raw_kind_of(value) == "optional":
        return value is not None and isinstance(_akc.present(value), kind)
    if kind_of(kind) == "dtype":
        return _is_number_of(value, kind)
    if kind_of(kind) == "class" and kind_of(value) == "_Caught":
        return _akc.caught_matches(value, kind)
    if _akc.is_own_class(kind):
        return _akc.is_instance(value, kind)
    if kind_of(kind) == "class":
        return kind.includes(value) if _akc.class_has_member(kind, "includes") else _akc.is_instance(value, kind)
    if _akc.has_member(kind, "includes"):
        return kind.includes(value)
    if kind is list:
        return is_list(value)
    if kind is tuple:
        return kind_of(value) in ("tuple", "LongTuple") and not is_list(value)
    if kind is not str:
        refuse(TypeError, f"isinstance() needs a type, not {describe(kind)}")
    return kind_of(value) == "str"
