"""JAX's public names."""

from jax._array import Array
from jax._config import config

__all__ = ("Array", "config")
