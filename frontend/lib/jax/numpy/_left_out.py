"""What to write in place of the parts of jax.numpy that akc does not have."""

from numpy._left_out import advice as numpy_advice
from numpy._left_out import look_up

_ADVICE = (
    ("bfloat16 float8_e4m3fn float8_e5m2 float4_e2m1fn", "use jnp.float16 or jnp.float32"),
    ("int2 int4 uint2 uint4", "use jnp.int8 or jnp.uint8"),
    ("random", "use jax.random"),
    ("poly polydiv roots", "use jnp.convolve, or jnp.linalg.eigvals of the companion matrix"),
    ("from_dlpack frombuffer fromfile fromstring", "make a NumPy array, and pass it to jnp.asarray"),
    ("frompyfunc", "use jax.vmap"),
    ("apply_over_axes", "give the reduction a tuple of axes and keepdims=True"),
)


def advice(name):
    return look_up(_ADVICE, name) or numpy_advice(name)
