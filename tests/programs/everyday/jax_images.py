"""Edge detection and pooling, and the saliency of a pixel."""
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.scipy.signal import convolve2d

yy, xx = jnp.meshgrid(jnp.linspace(-1, 1, 12), jnp.linspace(-1, 1, 12), indexing="ij")
image = jnp.exp(-4 * (xx**2 + (yy - 0.2) ** 2))
sobel = jnp.outer(jnp.array([1.0, 2, 1]), jnp.array([1.0, 0, -1]))


def features(image):
    kernels = jnp.stack([sobel, sobel.T], -1)[:, :, None]
    maps = lax.conv_general_dilated(image[None, ..., None], kernels, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))
    return lax.reduce_window(jax.nn.relu(maps), -jnp.inf, lax.max, (1, 3, 3, 1), (1, 3, 3, 1), "VALID")[0]


np.set_printoptions(precision=2, suppress=True)
print(np.asarray(jax.jit(features)(image)[..., 1]))
saliency = jax.grad(lambda x: features(x)[..., 1].sum())(image)
values, places = lax.top_k(convolve2d(image, sobel.T, mode="valid").sum(1), 2)
print(f"{jnp.abs(saliency).sum():.1f}", np.array(values), places.tolist())
print(np.array(jax.ops.segment_sum(image.sum(1), jnp.arange(12) // 4, num_segments=3)))
