"""Constant memory. A kernel can read any global array, so a constant one is the array itself."""

from _akc import describe, kind_of, refuse

__all__ = ("array_like",)


def array_like(ary):
    if kind_of(ary) != "array":
        refuse(
            TypeError, f"cuda.const.array_like needs an array, not {describe(ary)}", "make a global one with np.array"
        )
    return ary
