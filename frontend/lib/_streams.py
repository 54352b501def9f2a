"""Streams of random numbers, which numpy.random and Python's `random` share. The runtime has the algorithms.

In a parallel region the global streams are *counted* (see ir/passes/draws.c), and the common draws are then made here,
from arithmetic that vectorises. Any other draw seeds the thread's scratch stream with counted bits, and uses that.
"""

import _akc
from _akc import bitcast, cast, describe, dtype_kind, float64, int64, kind_of, make, refuse, runtime, select, uint64
from _elementary import cos, log

# As in runtime/random_stream.h.
GENERATOR = 0
LEGACY = 1
PYTHON = 2
_INTERPRETERS = 3
_NUMBAS = 6
_SCRATCH = 9

_TURN = 6.283185307179586


def real(x):
    if kind_of(x) != "number" or dtype_kind(x) == "c":
        refuse(TypeError, f"a parameter of a distribution must be a real number, not {describe(x)}")
    return _akc.python_float(x)


def _fraction(bits):
    """Its 52 high bits, as a float in [0, 1), with no conversion instruction."""
    return _akc.python_float(bitcast(bits >> 12 | 0x3FF0000000000000, float64) - 1.0)


class Stream:
    state: object  # a buffer, or None for a global stream
    style: int

    def name(self):
        """The two arguments that stand for it in a call to the runtime."""
        home = 0 if self.state is not None else _NUMBAS if _akc.caller_is_numba() else _INTERPRETERS
        return self.state, home + self.style

    def _is_counted(self):
        return self.state is None and _akc.caller_is_parallel() and runtime("random_is_counted")

    def bits(self):
        return cast(runtime("random_bits", *self.name()), uint64)

    def call(self, function, *args):
        """Calls a row of calls.def that takes a stream."""
        state, which = self.name()
        if self._is_counted():
            runtime("random_seed_scratch", cast(self.bits(), int64))
            which = _SCRATCH + (self.style == LEGACY)
        return runtime(function, state, which, *args)

    def uniform(self):
        return _fraction(self.bits()) if self._is_counted() else runtime("random_uniform", *self.name())

    def exponential(self):
        if self._is_counted():
            return _akc.python_float(0.0 - log(1.0 - _fraction(self.bits())))
        return runtime("random_exponential", *self.name())

    def normal(self, distribution=None):
        """`distribution` is another algorithm for the same thing."""
        if self._is_counted():
            radius = _akc.sqrt(-2.0 * log(1.0 - _fraction(self.bits())))
            return _akc.python_float(radius * cos(_TURN * _fraction(self.bits())))
        return runtime("random_normal", *self.name()) if distribution is None else self.draw(distribution)

    def integer(self, most, dtype=int64):
        """A uint64 from 0 to `most`."""
        most = cast(most, uint64)
        if self._is_counted():
            bits = self.bits()
            return select(most + 1 == 0, bits, _akc.mulhi(bits, most + 1))
        return cast(runtime("random_integer", *self.name(), _akc.dtype_code(dtype), cast(most, int64)), uint64)

    def draw(self, distribution, *parameters):
        """One of Python's numbers, from a row of distributions.def."""
        number, dtype = _akc.distribution(distribution)
        word = self.call("random_draw", number, *padded(parameters))
        return word if dtype == int64 else _akc.python_float(bitcast(word, float64))

    def shuffle_items(self, items):
        for i in range(len(items) - 1, 0, -1):
            other = self.call("random_position", i)
            items[i], items[other] = items[other], items[i]

    def seed(self, number):
        runtime("random_seed", *self.name(), cast(number, int64))

    def seed_from_system(self):
        runtime("random_seed_array", *self.name(), None, 0)

    def save(self):
        saved = new_stream(self.style)
        runtime("random_copy", *saved.name(), *self.name())
        return State(saved)

    def restore(self, state):
        if kind_of(state) != "State":
            refuse(TypeError, f"{describe(state)} is not a saved state", "pass what the same program saved earlier")
        runtime("random_copy", *self.name(), *state.stream.name())


class State:
    stream: object
    _description = "saved random state"


def new_stream(style, is_pcg=False):
    return make(Stream, runtime("random_new", is_pcg), style)


def padded(parameters):
    """The runtime always takes three."""
    return (*tuple(real(x) for x in parameters), 0.0, 0.0, 0.0)[:3]
