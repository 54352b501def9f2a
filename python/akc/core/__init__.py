"""numba.core, for the names that programs import from it."""

from akc import config, types
from akc.core import errors

__all__ = ["config", "errors", "types"]
