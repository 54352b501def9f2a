"""The public names of jax.lax."""

from numpy._left_out import look_up as _look_up

from jax.lax._arrays import *
from jax.lax._control import *
from jax.lax._elementwise import *
from jax.lax._windows import *

_ADVICE = (
    ("psum pmean pmax pmin all_gather all_to_all ppermute axis_index", "reduce the result of jax.vmap along its axis"),
    ("with_sharding_constraint", "akc runs on one device: leave the sharding out"),
    ("gather", "use x[indices] or jnp.take"),
    ("scatter scatter_add scatter_mul scatter_min scatter_max", "use x.at[indices]"),
    ("reduce", "use jnp.sum, jnp.max and their kin, or lax.scan"),
    ("conv_transpose", "use lax.conv_general_dilated with lhs_dilation"),
    ("linalg", "use jnp.linalg or jax.scipy.linalg"),
    ("fft", "use jnp.fft"),
    ("custom_root custom_linear_solve", "use jax.custom_vjp"),
)


def _advice(name):
    return _look_up(_ADVICE, name)
