"""The public names of jax.numpy."""

from numpy import e, inf, nan, newaxis, pi

from jax._array import Array as ndarray
from jax.numpy._creation import *
from jax.numpy._dtypes import *
from jax.numpy._left_out import advice as _advice
from jax.numpy._products import *
from jax.numpy._reductions import *
from jax.numpy._shapes import *
from jax.numpy._sorting import *
from jax.numpy._ufuncs import *
from jax.numpy._vectorize import *

euler_gamma = 0.5772156649015329
