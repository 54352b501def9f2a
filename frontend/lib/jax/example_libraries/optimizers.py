"""Optimisers. A state is a tuple of trees like the parameters: they, and then their moving averages."""

from _trees import tree_map

import jax.numpy as jnp

__all__ = ("adam", "exponential_decay", "momentum", "rmsprop", "sgd")


def _optimiser(step_size, averaged, direction):
    def init(params):
        return (tree_map(jnp.asarray, params), *(tree_map(jnp.zeros_like, params),) * len(averaged))

    def update(i, grads, state):
        rate = step_size(i) if callable(step_size) else step_size
        averages = tuple(tree_map(rule, grads, old) for rule, old in zip(averaged, state[1:]))
        return (tree_map(lambda x, *rest: x - rate * direction(i, *rest), state[0], grads, *averages), *averages)

    return init, update, lambda state: state[0]


def sgd(step_size):
    return _optimiser(step_size, (), lambda i, g: g)


def momentum(step_size, mass):
    return _optimiser(step_size, (lambda g, v: mass * v + g,), lambda i, g, v: v)


def rmsprop(step_size, gamma=0.9, eps=1e-8):
    rules = (lambda g, v: v * gamma + jnp.square(g) * (1.0 - gamma),)
    return _optimiser(step_size, rules, lambda i, g, v: g / jnp.sqrt(v + eps))


def adam(step_size, b1=0.9, b2=0.999, eps=1e-8):
    def unbiased(average, decay, i):
        return average / (1 - jnp.asarray(decay, average.dtype) ** (i + 1))

    rules = (lambda g, m: (1 - b1) * g + b1 * m, lambda g, v: (1 - b2) * jnp.square(g) + b2 * v)
    return _optimiser(step_size, rules, lambda i, g, m, v: unbiased(m, b1, i) / (jnp.sqrt(unbiased(v, b2, i)) + eps))


def exponential_decay(step_size, decay_steps, decay_rate):
    return lambda i: step_size * decay_rate ** (i / decay_steps)
