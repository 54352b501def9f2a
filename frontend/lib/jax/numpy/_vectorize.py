"""jnp.vectorize, which is vmap over every axis that a signature does not name."""

import numpy as np
from _akc import characters, is_constant, refuse, unrolled

from jax.numpy._creation import asarray
from jax.numpy._shapes import broadcast_to

__all__ = ("vectorize",)


def _core_ranks(signature):
    """How many axes the signature names for each argument."""
    if not is_constant(signature) or "->" not in signature:
        refuse(ValueError, "not a valid gufunc signature", 'write one such as "(n,m),(m)->(n)" in the call')
    ranks, rank, is_input = (), 0, True
    for letter in characters(signature):
        is_input = is_input and letter != "-"
        if letter == ")" and is_input:
            ranks += (rank,)
        rank = 0 if letter == "(" else rank + 1 if letter == "," else rank if letter == " " else max(rank, 1)
    return ranks


def _mapped(function, count):
    from jax import vmap

    return vmap(_mapped(function, count - 1)) if count else function


def vectorize(pyfunc, *, excluded=(), signature=None):
    def call(*args):
        places = tuple(place for place in unrolled(len(args)) if place not in excluded)
        arrays = tuple(asarray(args[place]) for place in places)
        ranks = (0,) * len(arrays) if signature is None else _core_ranks(signature)
        if len(ranks) != len(arrays) or any(a.ndim < rank for a, rank in zip(arrays, ranks)):
            refuse(ValueError, f"the arguments do not fit the signature {signature}")
        shape = np.broadcast_shapes(*(a.shape[: a.ndim - rank] for a, rank in zip(arrays, ranks)))

        def on_cores(*cores):
            return pyfunc(*(cores[places.index(i)] if i in places else args[i] for i in unrolled(len(args))))

        stretched = tuple(broadcast_to(a, shape + a.shape[a.ndim - rank :]) for a, rank in zip(arrays, ranks))
        return _mapped(on_cores, len(shape))(*stretched)

    return call
