"""jax.ops: reductions over segments."""

from numpy._scalar_functions import worst

from jax import numpy as jnp

__all__ = ("segment_max", "segment_min", "segment_prod", "segment_sum")


def _advice(name):
    if name in ("index", "index_add", "index_update", "index_mul", "index_min", "index_max"):
        return "JAX has removed it: use x.at[index]"


def _over_segments(start, update):
    def reduce(
        data,
        segment_ids,
        num_segments=None,
        indices_are_sorted=False,
        unique_indices=False,
        bucket_size=None,
        mode=None,
    ):
        data, segment_ids = jnp.asarray(data), jnp.asarray(segment_ids)
        count = int(segment_ids.max()) + 1 if num_segments is None else num_segments
        totals = jnp.full((count, *data.shape[segment_ids.ndim :]), start(data.dtype), data.dtype)
        return update(totals.at[segment_ids])(data, mode=mode, wrap_negative_indices=False)

    return reduce


segment_sum = _over_segments(lambda dtype: 0, lambda part: part.add)
segment_prod = _over_segments(lambda dtype: 1, lambda part: part.multiply)
segment_max = _over_segments(lambda dtype: worst(dtype, True), lambda part: part.max)
segment_min = _over_segments(lambda dtype: worst(dtype, False), lambda part: part.min)
