"""Seeds and bit generators. Each object is a stream, which remembers the SeedSequence that it came from."""

import _akc
from _akc import as_index, describe, dtype_kind, int64, kind_of, make, refuse, runtime, uint32, uint64
from _streams import GENERATOR, LEGACY, new_stream

from numpy._creation import array, asarray, empty
from numpy._dtypes import dtype as as_dtype


def _require_in_range(stream, seed):
    if stream.style == LEGACY and not 0 <= seed <= 0xFFFFFFFF:
        raise ValueError("Seed must be between 0 and 2**32 - 1")
    if seed < 0:
        raise ValueError("expected non-negative integer")


def seed_stream(stream, seed):
    if seed is None:
        stream.seed_from_system()
        return
    if kind_of(seed) == "SeedSequence" and stream.style == GENERATOR:
        runtime("random_seed_like", *stream.name(), seed._stream.state, False)
        return
    numbers = asarray(seed) if kind_of(seed) in ("list", "tuple", "range") else seed
    if kind_of(numbers) not in ("number", "array") or dtype_kind(numbers) not in "biu":
        refuse(TypeError, f"a seed is an integer or a sequence of them, not {describe(seed)}")
    if kind_of(seed) == "number":
        # Numba takes any integer, and keeps its low word.
        if not (stream.state is None and _akc.caller_is_numba()):
            _require_in_range(stream, seed)
        stream.seed(seed)
        return
    for number in numbers.flat:
        _require_in_range(stream, number)
    if stream.style == LEGACY and kind_of(seed) == "array" and seed.size == 1:
        stream.seed(seed.item())
    else:
        runtime("random_seed_array", *stream.name(), array(numbers, int64, order="C"), numbers.size)


def seeded(style, is_pcg, seed):
    stream = new_stream(style, is_pcg)
    seed_stream(stream, seed)
    return stream


def child_of(parent, is_pcg):
    child = new_stream(GENERATOR, is_pcg)
    runtime("random_seed_like", *child.name(), parent.state, True)
    return child


class SeedSequence:
    _stream: object

    def __new__(cls, entropy=None):
        return make(cls, seeded(GENERATOR, True, entropy))

    def spawn(self, n_children):
        return [make(SeedSequence, child_of(self._stream, True)) for _ in range(n_children)]

    def generate_state(self, n_words, dtype=uint32):
        if as_dtype(dtype) not in (uint32, uint64):
            refuse(ValueError, "only support uint32 or uint64")
        words = empty(as_index(n_words), dtype)
        runtime("random_generate_state", self._stream.state, words, words.nbytes // 4)
        return words


class BitGenerator:
    _stream: object
    _class: object

    def __new__(cls, seed=None):
        if cls is BitGenerator:
            refuse(NotImplementedError, "BitGenerator is a base class and cannot be instantized", "use PCG64")
        return make(cls, seeded(GENERATOR, cls is PCG64, seed), cls)

    def _child(self):
        return make(self._class, child_of(self._stream, self._class is PCG64), self._class)

    def spawn(self, n_children):
        return [self._child() for _ in range(n_children)]

    @property
    def state(self):
        return self._stream.save()

    def __setattr__(self, name, value):
        if name != "state":
            refuse(AttributeError, f"cannot assign to .{name} of a bit generator")
        self._stream.restore(value)


class PCG64(BitGenerator):
    pass


class MT19937(BitGenerator):
    pass
