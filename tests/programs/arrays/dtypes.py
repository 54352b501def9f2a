"""What NumPy says about its types."""
import numpy as np

TYPES = (np.bool_, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64)
TYPES += (np.float16, np.float32, np.float64, np.complex64, np.complex128)
FAMILIES = (np.generic, np.number, np.integer, np.signedinteger, np.unsignedinteger, np.inexact, np.floating, np.complexfloating)

for kind in TYPES:
    dtype = np.dtype(kind)
    print(kind, repr(dtype), dtype, dtype.type, type(kind(1)), repr(kind(1)), kind.__name__, dtype.name, dtype.kind)
    print(dtype.char, dtype.str, dtype.byteorder, dtype.alignment, dtype.itemsize, dtype.names, kind(1).nbytes)
    print(np.dtype(dtype.char) == np.dtype(dtype.str) == np.dtype(dtype.name) == kind, dtype.type is kind)
    print(tuple(np.issubdtype(kind, family) for family in FAMILIES), tuple(isinstance(kind(1), family) for family in FAMILIES))
    print(np.isdtype(dtype, "integral"), np.isdtype(dtype, ("bool", "real floating")), np.isdtype(dtype, np.int8))
    print(tuple(np.promote_types(kind, other).name for other in TYPES), np.result_type(kind, 1, 1.0), np.result_type(1j, kind))
    for casting in ("safe", "same_kind", "no"):
        print(tuple(int(np.can_cast(kind, other, casting)) for other in TYPES))
for family in FAMILIES:
    print(tuple(np.issubdtype(family, other) for other in FAMILIES), np.issubdtype(family, np.int8))
for spelling in ("half", "e", "<f2", "=i4", "|u1", "?", "b1", "long", "q", "N", "cdouble", "c8", "float", "int", "uint"):
    print(np.dtype(spelling), end=" ")
print(np.common_type(np.ones(1, "f2"), np.ones(1, "f4")), np.common_type(np.ones(1, "i1"), np.ones(1, "c8")))

for kind in (np.float16, np.float32, float, np.complex64):
    info = np.finfo(kind)
    print(info.dtype, info.bits, info.nmant, info.nexp, info.iexp, info.maxexp, info.minexp, info.machep, info.negep)
    print((info.eps, info.epsneg, info.max, info.min, info.tiny, info.smallest_subnormal, info.resolution), info.precision)
    print(repr(info))
for kind in (np.int8, np.uint16, int, np.uint64):
    print(repr(np.iinfo(kind)), np.iinfo(kind).bits, np.iinfo(kind).kind)
print(np.float32(1).view(np.uint32), np.uint16(0x3C01).view(np.float16), type(np.ones(1)) is np.ndarray, type(np.ones(1)))
