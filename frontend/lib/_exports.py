"""What an exported C function does around the user's."""

import numpy as np
from _akc import kind_of


def _for_c(value):
    if kind_of(value) == "tuple":
        return tuple(_for_c(item) for item in value)
    if kind_of(value) == "list":
        return np.array(value)
    return value


def caller_of(function):
    def call(args):
        return _for_c(function(*args))

    return call


def launcher_of(kernel):
    def launch(args):
        sizes = args[0]
        kernel[sizes[:3], sizes[3:6], 0, sizes[6]](*args[1:])

    return launch
