"""Flags packed eight to a byte."""

from _akc import dtype_kind, load, refuse, smaller, uint8

from numpy._creation import checked_shape
from numpy._shapes import with_axis
from numpy._views import tabulated, with_extent

__all__ = ("packbits", "unpackbits")


def _bit_place(bit, bitorder):
    if bitorder not in ("big", "little"):
        refuse(ValueError, "'order' must be either 'little' or 'big'")
    return uint8(7 - bit if bitorder == "big" else bit)


def packbits(a, /, axis=None, bitorder="big"):
    a, axis = with_axis(a, axis)
    if dtype_kind(a) not in "biu":
        refuse(TypeError, "Expected an input array of integer or boolean data type")

    def byte(*index):
        packed, first = uint8(0), 8 * index[axis]
        for bit in range(smaller(a.shape[axis] - first, 8)):
            packed |= uint8(load(a, with_extent(index, axis, first + bit)) != 0) << _bit_place(bit, bitorder)
        return packed

    return tabulated(byte, with_extent(a.shape, axis, (a.shape[axis] + 7) // 8))


def unpackbits(a, /, axis=None, count=None, bitorder="big"):
    a, axis = with_axis(a, axis)
    if a.dtype != uint8:
        refuse(TypeError, "Expected an input array of unsigned byte data type")
    held = 8 * a.shape[axis]
    length = held if count is None else held + count if count < 0 else count
    if length < 0:
        raise ValueError("-count larger than number of elements")

    def bit(*index):
        byte = load(a, with_extent(index, axis, index[axis] >> 3)) if index[axis] < held else uint8(0)
        return byte >> _bit_place(index[axis] & 7, bitorder) & uint8(1)

    return tabulated(bit, checked_shape(with_extent(a.shape, axis, length), uint8))
