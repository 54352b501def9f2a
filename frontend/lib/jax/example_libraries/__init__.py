"""Of JAX's example libraries, akc has the optimisers."""

__all__ = ()
