"""numpy.linalg."""

from numpy.linalg._array_api import *
from numpy.linalg._decompositions import *
from numpy.linalg._norms import *
from numpy.linalg._routines import LinAlgError
from numpy.linalg._solving import *
