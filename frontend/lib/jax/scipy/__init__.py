"""The modules of jax.scipy that akc has are special, linalg, signal and stats."""

from numpy._left_out import look_up

__all__ = ()

_ADVICE = (
    ("fft", "use jax.numpy.fft"),
    ("integrate", "use jnp.trapezoid, or step with lax.scan"),
    ("interpolate ndimage", "use jnp.interp, or gather with index arrays"),
    ("optimize sparse cluster spatial", "write the iteration with lax.while_loop"),
)


def _advice(name):
    return look_up(_ADVICE, name)
