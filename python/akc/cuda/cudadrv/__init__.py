"""numba.cuda.cudadrv, for the names that programs import from it."""

from akc.cuda.cudadrv import devicearray

__all__ = ["devicearray"]
