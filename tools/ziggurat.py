"""Prints runtime/random_ziggurat.def, the layers of NumPy's normal and exponential samplers.

Recomputing the layers gives other last bits than NumPy's, so they are measured: a generator is made to yield one chosen
word. A magnitude of one shows a layer's width, and its limit is the first magnitude that needs a second word.
"""

import bisect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

LAYERS = range(256)


@dataclass(frozen=True)
class Sampler:
    name: str
    dtype: str
    layer_shift: int
    magnitude_shift: int
    magnitude_bits: int

    def draw(self, layer: int, magnitude: int) -> tuple[float, bool]:
        """The sample, and whether one word was enough for it."""
        word = layer << self.layer_shift | magnitude << self.magnitude_shift
        source = np.random.SFC64(0)
        words = np.array([word, 0, 0, 0], np.uint64)  # its output is the sum of three of these, and the last counts
        source.state = {"bit_generator": "SFC64", "state": {"state": words}, "has_uint32": 0, "uinteger": 0}
        sample = getattr(np.random.Generator(source), f"standard_{self.name}")(dtype=self.dtype)
        state = source.state
        return float(sample), bool(state["state"]["state"][3] == 1 and (self.dtype == "f8" or state["has_uint32"]))

    def width(self, layer: int) -> float:
        return self.draw(layer, 1)[0]

    def limit(self, layer: int) -> int:
        magnitudes = range(2**self.magnitude_bits)
        return bisect.bisect_left(magnitudes, True, key=lambda magnitude: not self.draw(layer, magnitude)[1])


def print_list(texts: Iterable[str]) -> None:
    line = "    {"
    for text in texts:
        if len(line) + len(text) > 116:
            print(line.rstrip())
            line = "     "
        line += text + ", "
    print(line.removesuffix(", ") + "},")


def print_tables(double: Sampler, single: Sampler, density: Callable[[float], float]) -> None:
    heights = [density(double.width(layer) * 2**double.magnitude_bits) if layer else 1.0 for layer in LAYERS]
    for sampler, suffix in ((double, ""), (single, "32")):
        number = np.dtype(sampler.dtype).type
        print(f"\nstatic const Ziggurat{suffix} {sampler.name}_layers{suffix} = {{")
        print_list(str(sampler.limit(layer)) for layer in LAYERS)
        for values in (map(sampler.width, LAYERS), heights):
            print_list(f"{number(value)!s}{'f' if suffix else ''}" for value in values)
        print("};")


if __name__ == "__main__":
    print("/* Written by tools/ziggurat.py. */")
    print_tables(Sampler("normal", "f8", 0, 9, 52), Sampler("normal", "f4", 0, 9, 23), lambda x: math.exp(-0.5 * x * x))
    print_tables(
        Sampler("exponential", "f8", 3, 11, 53), Sampler("exponential", "f4", 1, 9, 23), lambda x: math.exp(-x)
    )
