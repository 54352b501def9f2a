"""A xoroshiro128+ generator for each thread, with Numba's streams bit for bit."""

from typing import Any

import numpy as np

from akc._compiled import library_function
from akc.cuda._arrays import to_device
from akc.cuda._kernels import InKernel

_MODULE = "numba.cuda.random"
_FIELDS = ("s0", "s1")

xoroshiro128p_dtype = np.dtype([(name, np.uint64) for name in _FIELDS])


class _States:
    """Stands in for a 1-D array of records, on either side."""

    ndim = 1
    dtype = xoroshiro128p_dtype

    def __init__(self, words: Any) -> None:
        self._words = words  # a row of two for each state

    def _as_argument(self) -> tuple[object, int, str]:
        return (self._words,), 0, f"{_MODULE}._States words"

    def _to_device(self) -> "_States":
        return _States(to_device(self._words))

    def __len__(self) -> int:
        return len(self._words)

    @property
    def size(self) -> int:
        return len(self)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    @property
    def nbytes(self) -> int:
        return int(self._words.nbytes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self._words, order="C").view(self.dtype)[:, 0]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return self._words[:, _FIELDS.index(index)]
        return _States(self._words[index]) if isinstance(index, slice) else np.asarray(self)[index]

    def copy_to_host(self, stream: object = 0) -> "_States":
        return _States(np.array(self._words))

    def copy_to_device(self, ary: "_States", stream: object = 0) -> None:
        self._words[...] = ary._words


def _seeded(n: int, seed: int, subsequence_start: int) -> Any:
    states = _States(np.empty((n, 2), np.uint64))
    library_function(_MODULE, "{m}.init_xoroshiro128p_states", "cpu")(states, int(seed), int(subsequence_start))
    return states._words


def create_xoroshiro128p_states(n: int, seed: int, subsequence_start: int = 0, stream: object = 0) -> _States:
    return _States(to_device(_seeded(n, seed, subsequence_start)))


def init_xoroshiro128p_states(states: _States, seed: int, subsequence_start: int = 0, stream: object = 0) -> None:
    states._words[...] = _seeded(len(states), seed, subsequence_start)


uint64_to_unit_float32: Any = InKernel(_MODULE, "uint64_to_unit_float32")
uint64_to_unit_float64: Any = InKernel(_MODULE, "uint64_to_unit_float64")
xoroshiro128p_next: Any = InKernel(_MODULE, "xoroshiro128p_next")
xoroshiro128p_normal_float32: Any = InKernel(_MODULE, "xoroshiro128p_normal_float32")
xoroshiro128p_normal_float64: Any = InKernel(_MODULE, "xoroshiro128p_normal_float64")
xoroshiro128p_uniform_float32: Any = InKernel(_MODULE, "xoroshiro128p_uniform_float32")
xoroshiro128p_uniform_float64: Any = InKernel(_MODULE, "xoroshiro128p_uniform_float64")
