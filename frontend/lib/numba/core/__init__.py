"""numba.core, for the names that programs import from it."""

from numba import config, types
