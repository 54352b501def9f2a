"""Cooperative groups, which are refused."""

from _akc import refuse

__all__ = ("this_grid",)


class _Grid:
    def sync(self):
        hint = "end the kernel here and do the rest in a second launch, which sees all that the first one wrote"
        refuse(None, "synchronising a whole grid is not supported", hint)


def this_grid():
    return _Grid()
