"""jax.debug. Compiled code can print and call, so these are plain calls."""

import builtins

from _trees import tree_map

from jax._functions import leaf_to_jax

__all__ = ("callback", "print")


def _shown(tree):
    return tree_map(lambda x: x if isinstance(x, str) else leaf_to_jax(x), tree)


def print(fmt, *args, ordered=False, **kwargs):
    builtins.print(fmt.format(*_shown(args), **_shown(kwargs)))


def callback(callback, *args, ordered=False, **kwargs):
    callback(*_shown(args), **_shown(kwargs))
