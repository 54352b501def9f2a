"""Random numbers. The state is a uint32, which each draw replaces with its PCG hash (Jarzynski and Olano, 2020)."""

import _elementary
from _akc import describe, dtype_name, float32, int32, kind_of, refuse, sqrt, uint32

from warp._scalars import for_caller
from warp._updates import WithOutputs
from warp._values import vector_of

__all__ = (
    "rand_init",
    "randf",
    "randi",
    "randn",
    "randu",
    "sample_unit_cube",
    "sample_unit_disk",
    "sample_unit_hemisphere",
    "sample_unit_hemisphere_surface",
    "sample_unit_ring",
    "sample_unit_sphere",
    "sample_unit_sphere_surface",
    "sample_unit_square",
)

_TURN = 6.283185307179586
_LEAST_DRAW = 5.96e-8  # keeps a logarithm finite


def _hash(state):
    mixed = state * 747796405 + 2891336453
    word = ((mixed >> ((mixed >> 28) + 4)) ^ mixed) * 277803737
    return (word >> 22) ^ word


def _next(state):
    if kind_of(state) != "number" or dtype_name(state) != "uint32":
        refuse(TypeError, f"a random state is a uint32, not {describe(state)}", "make one with wp.rand_init")
    return _hash(state)


def _uniform(state):
    state = _next(state)
    return float32(int32(state >> 8)) * (1 / 16777216), state


def _drawn(value, state):
    return WithOutputs(for_caller(value), (state,))


def rand_init(seed, offset=None):
    return _hash(uint32(seed) if offset is None else uint32(seed) + _hash(uint32(offset)))


def _bits(state, low, high):
    state = _next(state)
    if low is None:
        return state, state
    if high == low:
        raise ValueError("the range of a random integer is empty")
    return state % (uint32(high) - uint32(low)) + uint32(low), state


def randu(state, low=None, high=None):
    return _drawn(*_bits(state, low, high))


def randi(state, low=None, high=None):
    bits, state = _bits(state, low, high)
    return _drawn(int32(bits), state)


def randf(state, low=None, high=None):
    x, state = _uniform(state)
    return _drawn(x if low is None else (float32(high) - float32(low)) * x + float32(low), state)


def randn(state):
    """The Box-Muller transform."""
    first, state = _uniform(state)
    second, state = _uniform(state)
    return _drawn(sqrt(-2 * _elementary.log(first + _LEAST_DRAW)) * _elementary.cos(_TURN * second), state)


def _on_circle(radius, state):
    turn, state = _uniform(state)
    return (radius * _elementary.cos(_TURN * turn), radius * _elementary.sin(_TURN * turn)), state


def _on_sphere(state, depth):
    """Uniform over the cap that reaches this far down from the pole."""
    height, state = _uniform(state)
    polar = _elementary.acos(1 - depth * height)
    across, state = _on_circle(_elementary.sin(polar), state)
    return vector_of((*across, _elementary.cos(polar))), state


def _in_ball(state, depth):
    direction, state = _on_sphere(state, depth)
    volume, state = _uniform(state)
    return _drawn(direction * _elementary.cbrt(volume), state)


def _in_box(state, axes):
    point = ()
    for _ in axes:
        x, state = _uniform(state)
        point += (x - 0.5,)
    return _drawn(vector_of(point), state)


def sample_unit_ring(state):
    point, state = _on_circle(1, state)
    return _drawn(vector_of(point), state)


def sample_unit_disk(state):
    area, state = _uniform(state)
    point, state = _on_circle(sqrt(area), state)
    return _drawn(vector_of(point), state)


def sample_unit_sphere_surface(state):
    return _drawn(*_on_sphere(state, 2))


def sample_unit_hemisphere_surface(state):
    return _drawn(*_on_sphere(state, 1))


def sample_unit_sphere(state):
    return _in_ball(state, 2)


def sample_unit_hemisphere(state):
    return _in_ball(state, 1)


def sample_unit_square(state):
    return _in_box(state, (0, 1))


def sample_unit_cube(state):
    return _in_box(state, (0, 1, 2))
