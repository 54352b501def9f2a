"""numba.typed. Every list in akc is typed, so a typed list is a plain one."""

import _akc

from numba._left_out import advice as _advice


class List:
    def __new__(cls, items=()):
        return list(items)

    def empty_list(item_type, allocated=0):
        """A list learns its type from what is put in it, so a number is put in and taken out."""
        items = []
        if _akc.kind_of(item_type) == "dtype":
            items.append(item_type(0))
            items.clear()
        return items
