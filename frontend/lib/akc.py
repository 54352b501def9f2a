"""akc's own names: derivatives of functions in any dialect."""

import _transforms

__all__ = ("grad", "jvp", "value_and_grad")


def value_and_grad(function, argnums=0, has_aux=False):
    def value_and_gradient(*args, **keywords):
        value, extras, gradient = _transforms.value_and_gradient(function, args, keywords, argnums, has_aux)
        return (value, extras) if has_aux else value, gradient

    return value_and_gradient


def grad(function, argnums=0, has_aux=False):
    def gradient(*args, **keywords):
        _, extras, slopes = _transforms.value_and_gradient(function, args, keywords, argnums, has_aux)
        return (slopes, extras) if has_aux else slopes

    return gradient


def jvp(function, primals, tangents):
    outputs, _, changes = _transforms.push_forward(lambda args: (function(*args), None), primals, tangents)
    return outputs, changes
