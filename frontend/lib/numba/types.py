"""Numba's names for types."""

from _akc import (
    bool_,
    complex64,
    complex128,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)

from numba._left_out import advice as _advice
from numba._signatures import Array, DictType, List, ListType, Optional, Tuple, UniTuple, unicode_type, void

none = void
optional = Optional
string = unicode_type
b1 = boolean = bool = bool_
i1 = int8
i2 = int16
i4 = intc = int32
i8 = intp = int_ = int64
u1 = byte = uint8
u2 = uint16
u4 = uintc = uint32
u8 = uint = uintp = uint64
f4 = float32
f8 = double = float64
c8 = complex64
c16 = complex128
