"""NumPy's public names."""

from math import e, pi

from _akc import INF as inf
from _akc import NAN as nan

from numpy._bits import *
from numpy._broadcasting import *
from numpy._calculus import *
from numpy._counting import *
from numpy._creation import *
from numpy._dtypes import *
from numpy._einsum import *
from numpy._elementwise import *
from numpy._files import *
from numpy._fitting import *
from numpy._functional import *
from numpy._grids import *
from numpy._joining import *
from numpy._left_out import advice as _advice
from numpy._limits import *
from numpy._masks import *
from numpy._ndarray import Array as ndarray
from numpy._polynomials import *
from numpy._positions import *
from numpy._printing import *
from numpy._products import *
from numpy._quantiles import *
from numpy._reductions import *
from numpy._repeating import *
from numpy._scalar_types import *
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
