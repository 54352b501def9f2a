"""Operands for the programs beside this file, and a way to print a result that does not depend on its last bits."""

import jax
import jax.numpy as jnp
import numpy as np

v = jnp.array([0.5, -1.25, 2.0, 0.75, -0.25, 1.5])
m = v.reshape(2, 3)
n = jnp.array([3, -7, 0, 2, 7, 2])
square = jnp.array([[4.0, 1.0, -0.5, 0.25], [1.5, 3.0, 0.5, -1.0], [0.0, 2.0, 5.0, 1.0], [-6.0, 0.5, 1.0, 2.0]])
definite = square @ square.T
z = v + 1j * v[::-1]


def show(x):
    if isinstance(x, (tuple, list)):
        for part in x:
            show(part)
    else:
        flat = np.asarray(x).reshape(-1)
        print(isinstance(x, jax.Array), x.dtype, "weak" if x.weak_type else "typed", *x.shape, ":", end="")
        for value in flat:
            print("", value.real + 0, value.imag + 0, end="") if flat.dtype.kind == "c" else print("", value, end="")
        print()
