"""Numba's names for types, for signatures and for casts."""

import builtins
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


class Type:
    def spell(self, prefix: str = "") -> str:
        """Its text, with the prefix before each name of this module."""
        raise NotImplementedError

    def sample(self) -> Any:
        """Some value of the type."""
        raise NotImplementedError

    def __call__(self, *parameters: Any) -> Any:
        return Signature(self, parameters)

    def __repr__(self) -> str:
        return self.spell()


@dataclass(frozen=True, repr=False)
class Signature(Type):
    return_type: Type
    args: tuple[Type, ...]

    def spell(self, prefix: str = "") -> str:
        return f"{self.return_type.spell(prefix)}({', '.join(each.spell(prefix) for each in self.args)})"


@dataclass(frozen=True, repr=False)
class Number(Type):
    name: str

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.name)

    @property
    def bitwidth(self) -> int:
        return 8 * self.dtype.itemsize

    def spell(self, prefix: str = "") -> str:
        return prefix + self.name

    def sample(self) -> Any:
        return self.dtype.type(1)

    def __call__(self, *parameters: Any) -> Any:
        if len(parameters) == 1 and not isinstance(parameters[0], Type):
            return self.dtype.type(parameters[0])
        return Signature(self, parameters)

    def __getitem__(self, axes: slice | tuple[slice, ...]) -> "Array":
        axes = axes if isinstance(axes, tuple) else (axes,)
        if not all(isinstance(axis, slice) for axis in axes):
            raise TypeError("an array type has a `:` for each axis, as in float64[:, ::1]")
        return Array(self, len(axes), "C" if axes[-1].step else "F" if axes[0].step else "A")


@dataclass(frozen=True, repr=False)
class Array(Type):
    dtype: Number
    ndim: int
    layout: str
    readonly: builtins.bool = False
    aligned: builtins.bool = True

    def spell(self, prefix: str = "") -> str:
        if not self.ndim:
            return f"{prefix}Array({self.dtype.spell(prefix)}, 0, 'C')"
        unit = {"C": self.ndim - 1, "F": 0}.get(self.layout)
        return f"{self.dtype.spell(prefix)}[{', '.join('::1' if i == unit else ':' for i in range(self.ndim))}]"

    def sample(self) -> Any:
        array = np.zeros((3,) * self.ndim, self.dtype.dtype, "F" if self.layout == "F" else "C")
        return array[..., ::2] if self.layout == "A" and self.ndim else array


@dataclass(frozen=True, repr=False, init=False)
class Tuple(Type):
    types: tuple[Type, ...]

    def __init__(self, types: Iterable[Type]) -> None:
        object.__setattr__(self, "types", tuple(types))

    def spell(self, prefix: str = "") -> str:
        return f"{prefix}Tuple(({''.join(each.spell(prefix) + ', ' for each in self.types).rstrip()}))"

    def sample(self) -> Any:
        return tuple(each.sample() for each in self.types)


def UniTuple(dtype: Type, count: int) -> Tuple:
    return Tuple((dtype,) * count)


@dataclass(frozen=True, repr=False)
class ListType(Type):
    item_type: Type

    def spell(self, prefix: str = "") -> str:
        return f"{prefix}ListType({self.item_type.spell(prefix)})"

    def sample(self) -> Any:
        return [self.item_type.sample()]


def List(dtype: Type, reflected: builtins.bool = False) -> ListType:
    return ListType(dtype)


@dataclass(frozen=True, repr=False)
class Optional(Type):
    type: Type

    def spell(self, prefix: str = "") -> str:
        return f"{prefix}Optional({self.type.spell(prefix)})"

    def sample(self) -> Any:
        return self.type.sample()


@dataclass(frozen=True, repr=False)
class _Plain(Type):
    name: str
    example: object

    def spell(self, prefix: str = "") -> str:
        return prefix + self.name

    def sample(self) -> Any:
        return self.example


class _Opaque(Type):
    """The type of a function, a dict or a named tuple, which has no spelling in a signature."""

    def __init__(self, example: object) -> None:
        self.example = example

    def spell(self, prefix: str = "") -> str:
        return f"type({getattr(self.example, '__name__', type(self.example).__name__)})"

    def sample(self) -> Any:
        return self.example


void = none = _Plain("none", None)
unicode_type = string = _Plain("unicode_type", "")
optional = Optional
bool = bool_ = boolean = b1 = Number("bool")
int8 = i1 = Number("int8")
int16 = i2 = Number("int16")
int32 = i4 = intc = Number("int32")
int64 = i8 = intp = int_ = Number("int64")
uint8 = u1 = byte = Number("uint8")
uint16 = u2 = Number("uint16")
uint32 = u4 = uintc = Number("uint32")
uint64 = u8 = uintp = uint = Number("uint64")
float32 = f4 = Number("float32")
float64 = f8 = double = Number("float64")
complex64 = c8 = Number("complex64")
complex128 = c16 = Number("complex128")
