"""NumPy's public names."""

from math import e, pi

from _akc import INF as inf
from _akc import NAN as nan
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

from numpy._broadcasting import copyto
from numpy._creation import (
    arange,
    array,
    asarray,
    copy,
    empty,
    empty_like,
    fromiter,
    full,
    full_like,
    linspace,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from numpy._dtypes import (
    complexfloating,
    dtype,
    errstate,
    finfo,
    floating,
    iinfo,
    integer,
    isscalar,
    issubdtype,
    number,
    promote_types,
    result_type,
    seterr,
)
from numpy._elementwise import (
    abs,
    absolute,
    add,
    angle,
    arccos,
    arccosh,
    arcsin,
    arcsinh,
    arctan,
    arctan2,
    arctanh,
    around,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    cbrt,
    ceil,
    clip,
    conj,
    conjugate,
    copysign,
    cos,
    cosh,
    deg2rad,
    degrees,
    divide,
    equal,
    exp,
    exp2,
    expm1,
    fabs,
    floor,
    floor_divide,
    fmax,
    fmin,
    fmod,
    gcd,
    greater,
    greater_equal,
    hypot,
    imag,
    invert,
    isclose,
    isfinite,
    isinf,
    isnan,
    left_shift,
    less,
    less_equal,
    log,
    log1p,
    log2,
    log10,
    logaddexp,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    maximum,
    minimum,
    mod,
    multiply,
    nan_to_num,
    negative,
    not_equal,
    positive,
    power,
    rad2deg,
    radians,
    real,
    reciprocal,
    remainder,
    right_shift,
    rint,
    round,
    sign,
    signbit,
    sin,
    sinh,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    true_divide,
    trunc,
    where,
)
from numpy._grids import (
    diag,
    eye,
    fill_diagonal,
    fromfunction,
    identity,
    indices,
    logspace,
    meshgrid,
    mgrid,
    ogrid,
    tril,
    triu,
)
from numpy._joining import (
    append,
    array_split,
    column_stack,
    concatenate,
    diff,
    hstack,
    pad,
    repeat,
    roll,
    split,
    stack,
    tile,
    vstack,
)
from numpy._left_out import advice as _advice
from numpy._ndarray import Array as ndarray
from numpy._products import cross, dot, inner, matmul, outer, trace, vdot
from numpy._reductions import (
    all,
    allclose,
    amax,
    amin,
    any,
    argmax,
    argmin,
    array_equal,
    average,
    count_nonzero,
    cumprod,
    cumsum,
    max,
    mean,
    min,
    nanmax,
    nanmean,
    nanmin,
    nansum,
    prod,
    ptp,
    std,
    sum,
    trapezoid,
    var,
)
from numpy._shapes import (
    ascontiguousarray,
    asfortranarray,
    atleast_1d,
    atleast_2d,
    diagonal,
    expand_dims,
    flip,
    fliplr,
    flipud,
    moveaxis,
    ndim,
    ravel,
    reshape,
    shape,
    size,
    squeeze,
    swapaxes,
    transpose,
)
from numpy._views import ndenumerate, ndindex, unravel_index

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
