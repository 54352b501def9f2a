"""NumPy's public names."""

from math import e, pi

from _akc import INF as inf
from _akc import NAN as nan
from _akc import (
    bool_,
    complex64,
    complex128,
    float16,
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

from numpy._bits import *
from numpy._broadcasting import *
from numpy._calculus import *
from numpy._counting import *
from numpy._creation import *
from numpy._dtypes import *
from numpy._einsum import *
from numpy._elementwise import *
from numpy._fitting import *
from numpy._functional import *
from numpy._grids import *
from numpy._joining import *
from numpy._left_out import advice as _advice
from numpy._masks import *
from numpy._ndarray import Array as ndarray
from numpy._polynomials import *
from numpy._positions import *
from numpy._printing import *
from numpy._products import *
from numpy._quantiles import *
from numpy._reductions import *
from numpy._repeating import *
from numpy._scans import *
from numpy._searching import *
from numpy._selecting import *
from numpy._sets import *
from numpy._shapes import *
from numpy._signals import *
from numpy._sorting import *
from numpy._spacing import *
from numpy._statistics import *
from numpy._strides import *
from numpy._ufuncs import *
from numpy._views import *

__version__ = "2.5.0"  # the release whose behaviour this follows

newaxis = None
bool = bool_
intp = int_ = longlong = int64
uintp = uint = uint64
intc = int32
uintc = uint32
short = int16
ushort = uint16
byte = int8
ubyte = uint8
double = float64
single = float32
half = float16
cdouble = complex128
csingle = complex64
True_ = bool_(True)
False_ = bool_(False)

# The names of the array API standard.
acos = arccos
acosh = arccosh
asin = arcsin
asinh = arcsinh
atan = arctan
atan2 = arctan2
atanh = arctanh
concat = concatenate
pow = power
