"""The elementary functions, for float32 and float64.

They are built from IEEE operations alone, so every device computes the same bits. Special values follow
C99 Annex F, and nothing raises. The common paths use no tables and no conversions between floats and
integers, because both are slow in vector code.
"""

from _elementary.error_function import erf, erfc
from _elementary.exact import fmod, frexp, ldexp
from _elementary.exponential import exp, exp2, expm1
from _elementary.gamma_function import gamma, lgamma
from _elementary.hyperbolic import acosh, asinh, atanh, cosh, sinh, tanh
from _elementary.inverse_trigonometric import acos, asin, atan, atan2
from _elementary.logarithm import log, log1p, log2, log10
from _elementary.power import cbrt, hypot, pow
from _elementary.trigonometric import cos, sin, tan
