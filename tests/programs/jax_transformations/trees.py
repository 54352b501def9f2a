"""Trees, dicts that change, and lists of parameters."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.flatten_util import ravel_pytree


class Pair(NamedTuple):
    first: int
    second: int = 7


tree = {"b": [1, 2.5], "a": (3, None, {"z": 4, "y": 5}), "c": Pair(6)}
print(jax.tree.map(lambda x: x * 2, tree))
print(jax.tree.leaves(tree), jax.tree_util.tree_reduce(lambda a, b: a + b, tree), jax.tree.reduce(max, tree, 100))
leaves, structure = jax.tree.flatten({"b": [1, 2], "a": (3, None)})
print(structure, structure.num_leaves, structure == jax.tree.structure({"a": (0, None), "b": [0, 0]}))
print(jax.tree.unflatten(structure, [x + 10 for x in leaves]))
print(jax.tree.map(lambda x, y: (x, y), [1, 2], [[3], {"k": 4}]))
print(jax.tree.map(lambda x: x is None, (1, None), is_leaf=lambda x: x is None), jax.tree.all([1, (True,)]))
try:
    jax.tree.map(lambda x, y: x + y, {"a": 1}, {"b": 1})
except ValueError:
    print("different keys")


def add_bias(layer, width):
    layer["b"] = jnp.full(width, 0.1)


def make_layers(sizes):
    layers = []
    for fan_in, fan_out in zip(sizes[:-1], sizes[1:]):
        layer = {}
        layer["w"] = jnp.sin(jnp.arange(fan_in * fan_out)).reshape(fan_in, fan_out)
        layers.append(layer)
        add_bias(layer, fan_out)
    return layers


def flat_parameters(sizes):
    parameters = []
    for i in range(len(sizes) - 1):
        parameters.append(jnp.ones((sizes[i], sizes[i + 1])) / (i + 2))
        parameters += [jnp.zeros(sizes[i + 1])]
    return parameters


def predict(layers, x):
    *hidden, last = layers
    for layer in hidden:
        x = jnp.tanh(x @ layer["w"] + layer["b"])
    return x @ last["w"] + last["b"]


def loss(layers, x):
    return jnp.sum(predict(layers, x) ** 2) + 0.01 * sum(jnp.sum(p**2) for p in jax.tree.leaves(layers))


x = jnp.linspace(-1.0, 1.0, 6).reshape(3, 2)
layers = make_layers([2] + [4] * 2 + [1])
history = {"loss": []}
for step in range(20):
    value, slopes = jax.jit(jax.value_and_grad(loss))(layers, x)
    for layer, slope in zip(layers, slopes):
        for name in layer:
            layer[name] -= 0.01 * slope[name]
    history["loss"].append(float(value))
print(len(history["loss"]), f"{history['loss'][0]:.4f} {history['loss'][-1]:.4f}")
print(jax.tree.map(lambda p: p.size, layers))

parameters = flat_parameters([2, 3, 1])
slopes = jax.grad(lambda p: jnp.sum(jnp.tanh(x @ p[0] + p[1]) @ p[2] + p[3]))(parameters)
parameters[1] = parameters[1] - slopes[1]
print([p.shape for p in slopes], f"{parameters[1][0]:.4f}")
flat, unravel = ravel_pytree(parameters)
print(flat.shape, unravel(flat + 1)[3])

named = {f"w{i}": jnp.ones(i + 1) for i in range(3)}
named.update(scale=2.0, w0=jnp.zeros(1))
alias, copy = named, dict(named)
alias["nested"] = {"depth": 1}
named["nested"]["depth"] += 1
del named["w1"]
print(list(alias), list(copy), alias["nested"], named.pop("scale"), "scale" in alias, alias is named)
for step in range(30):
    named = {key: jax.tree.map(lambda v: v + 1, value) for key, value in named.items()}
print(named["w2"], named["nested"], alias["w2"])

states = [jnp.zeros(2)]
for step in range(100):
    states.append(states[-1] + step)
sizes = [3, 1, 2]
sizes.sort()
print(len(states), jax.tree.map(jnp.sum, states)[-1], jnp.stack(states).shape, sizes)
