"""akc's own names: derivatives and batches of functions in any dialect."""

import _mapping
import _transforms

__all__ = ("grad", "jvp", "value_and_grad", "vmap")


def value_and_grad(function, argnums=0, has_aux=False):
    def value_and_gradient(*args, **keywords):
        value, extras, gradient = _transforms.value_and_gradient(function, args, keywords, argnums, has_aux)
        return (value, extras) if has_aux else value, gradient

    return _transforms.Transformed(value_and_gradient, function, None)


def grad(function, argnums=0, has_aux=False):
    def gradient(*args, **keywords):
        _, extras, slopes = _transforms.value_and_gradient(function, args, keywords, argnums, has_aux)
        return (slopes, extras) if has_aux else slopes

    return _transforms.Transformed(gradient, function, None)


def jvp(function, primals, tangents):
    outputs, _, changes = _transforms.push_forward(lambda args: (function(*args), None), primals, tangents)
    return outputs, changes


def vmap(function, in_axes=0, out_axes=0):
    return _mapping.vmap(function, in_axes, out_axes, None, lambda leaf: leaf)
