import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy import signal
from jax.tree_util import register_dataclass, register_pytree_node, register_pytree_node_class


@register_dataclass
@dataclasses.dataclass
class Layer:
    w: jax.Array
    b: jax.Array
    power: int = dataclasses.field(default=2, metadata={"static": True})


@register_pytree_node_class
class Scaled:
    def __init__(self, value, name):
        self.value, self.name = value, name

    def tree_flatten(self):
        return (self.value,), self.name

    @classmethod
    def tree_unflatten(cls, name, children):
        return cls(*children, name)


class Pair:
    def __init__(self, left, right):
        self.left, self.right = left, right


register_pytree_node(Pair, lambda p: ((p.left, p.right), None), lambda _, children: Pair(*children))


def loss(model, x):
    return jnp.sum((x @ model.left.w + model.left.b) ** model.left.power) * model.right.value


model = Pair(Layer(jnp.arange(6.0).reshape(3, 2), jnp.ones(2)), Scaled(0.5, "gain"))
grads = jax.jit(jax.grad(loss))(model, jnp.ones(3))
print(grads.left.w, grads.left.b, grads.left.power, grads.right.value, grads.right.name, len(jax.tree.leaves(model)))
each = jax.vmap(jax.grad(loss), (None, 0))(model, jnp.eye(3))
print(each.left.b, each.left.power, each.right.value, jax.tree.map(lambda p, g: p - g, model, grads).left.b)
last, all_steps = jax.lax.scan(lambda s, x: (Scaled(s.value * x, s.name), s), Scaled(1.0, "product"), jnp.arange(1.0, 5))
print(last.value, all_steps.value, all_steps.name)

image = jnp.arange(20.0).reshape(4, 5) % 7
for kernel in (jnp.array([[1.0, 2], [3, 5]]), jnp.arange(9).reshape(3, 3)):
    for mode in ("full", "same", "valid"):
        print(np.asarray(signal.convolve2d(image, kernel, mode)), np.asarray(signal.correlate2d(image, kernel, mode)))
        print(signal.convolve(image[1], kernel[1], mode), signal.correlate(image[1], kernel[1], mode))
