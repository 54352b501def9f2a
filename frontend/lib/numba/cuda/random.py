"""A xoroshiro128+ generator for each thread, with Numba's streams bit for bit."""

import math

import _akc
import numpy as np
from _akc import as_index, cast, describe, float32, float64, kind_of, refuse, runtime, uint64

from numba.cuda._memory import device_array, to_device

__all__ = (
    "create_xoroshiro128p_states",
    "init_xoroshiro128p_states",
    "uint64_to_unit_float32",
    "uint64_to_unit_float64",
    "xoroshiro128p_next",
    "xoroshiro128p_normal_float32",
    "xoroshiro128p_normal_float64",
    "xoroshiro128p_uniform_float32",
    "xoroshiro128p_uniform_float64",
)

_FIELDS = ("s0", "s1")


def _advice(name):
    if name in ("xoroshiro128p_dtype", "xoroshiro128p_type"):
        return "make the states with create_xoroshiro128p_states, and leave the signature out"


def _field(words, name):
    if name not in _FIELDS:
        refuse(KeyError, "the fields of a generator's state are 's0' and 's1'")
    return words[..., _FIELDS.index(name)] if words.ndim == 2 else words[_FIELDS.index(name)]


class _State:
    words: object

    def __getitem__(self, name):
        return _field(self.words, name)


class _States:
    """Stands in for a 1-D array of records."""

    words: object  # a row of two uint64 for each state

    _description = "an array of xoroshiro128p states"
    ndim = 1

    def __len__(self):
        return len(self.words)

    @property
    def size(self):
        return len(self.words)

    @property
    def shape(self):
        return (len(self.words),)

    @property
    def nbytes(self):
        return self.words.nbytes

    def __getitem__(self, index):
        if kind_of(index) == "str":
            return _field(self.words, index)
        return _States(self.words[index]) if kind_of(index) == "slice" else _State(self.words[as_index(index)])

    def copy_to_host(self, stream=0):
        return _States(self.words.copy_to_host())

    def copy_to_device(self, ary, stream=0):
        self.words.copy_to_device(_words_of(ary))

    def _to_device(self):
        return _States(to_device(self.words))


def _words_of(states):
    if kind_of(states) != "_States":
        hint = "make them with create_xoroshiro128p_states"
        refuse(TypeError, f"expected an array of xoroshiro128p states, not {describe(states)}", hint)
    return states.words


def create_xoroshiro128p_states(n, seed, subsequence_start=0, stream=0):
    states = _States(device_array((n, 2), uint64))
    init_xoroshiro128p_states(states, seed, subsequence_start)
    return states


def init_xoroshiro128p_states(states, seed, subsequence_start=0, stream=0):
    words = _words_of(states)
    if subsequence_start < 0:
        raise ValueError(f"subsequence_start must not be negative, and is {subsequence_start}")
    seed, start = cast(seed, _akc.int64), cast(subsequence_start, _akc.int64)
    runtime("xoroshiro_states", words, _akc.offset_of(words), _akc.strides_of(words)[0], len(words), seed, start)


def _rotate(x, count):
    return (x << uint64(count)) | (x >> uint64(64 - count))


def xoroshiro128p_next(states, index):
    words = _words_of(states)
    row = _akc.checked_index(cast(index, _akc.int64), len(words), 0)
    first, second = _akc.load(words, (row, 0)), _akc.load(words, (row, 1))
    mixed = first ^ second
    _akc.store(words, (row, 0), _rotate(first, 55) ^ mixed ^ (mixed << uint64(14)))
    _akc.store(words, (row, 1), _rotate(mixed, 36))
    return first + second


def uint64_to_unit_float64(x):
    return cast(cast(cast(x, uint64) >> uint64(11), _akc.int64), float64) * 2.0**-53


def uint64_to_unit_float32(x):
    return cast(uint64_to_unit_float64(x), float32)


def xoroshiro128p_uniform_float64(states, index):
    return uint64_to_unit_float64(xoroshiro128p_next(states, index))


def xoroshiro128p_uniform_float32(states, index):
    return uint64_to_unit_float32(xoroshiro128p_next(states, index))


def _normal(states, index, dtype):
    """Box and Muller's transform. In either width, Numba draws float32 numbers and takes the logarithm as one."""
    radial = xoroshiro128p_uniform_float32(states, index)
    angular = xoroshiro128p_uniform_float32(states, index)
    return np.sqrt(dtype(-2) * np.log(radial)) * np.cos(dtype(2 * math.pi) * angular)


def xoroshiro128p_normal_float32(states, index):
    return _normal(states, index, float32)


def xoroshiro128p_normal_float64(states, index):
    return _normal(states, index, float64)
