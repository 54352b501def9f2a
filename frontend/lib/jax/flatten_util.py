"""jax.flatten_util."""

from _trees import tree_fold, tree_thread

import jax.numpy as jnp
from jax._functions import tree_to_jax

__all__ = ("ravel_pytree",)


def ravel_pytree(pytree):
    tree = tree_to_jax(pytree)
    parts = tree_fold(lambda found, x: (*found, x.ravel()), (), tree)
    flat = jnp.concatenate(parts) if parts else jnp.zeros(0)

    def unravel(values):
        if values.shape != flat.shape:
            raise ValueError(f"unravel needs an array of shape {flat.shape}, not {values.shape}")

        def leaf(start, x):
            return start + x.size, values[start : start + x.size].reshape(x.shape).astype(x.dtype)

        return tree_thread(leaf, 0, tree)

    return flat, unravel
