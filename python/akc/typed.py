"""numba.typed.List. It is a Python list, which a call copies in, and copies back if it has changed."""

from collections.abc import Iterable
from typing import Any, Self, TypeVar

from akc import types
from akc._left_out import missing as _missing

_Item = TypeVar("_Item")
_TYPED = 1 << 5


class List(list[_Item]):
    def __init__(self, items: Iterable[_Item] = (), /, *, lsttype: types.ListType | None = None, allocated: int = 0):
        super().__init__(items)
        self._item_type = lsttype.item_type if lsttype else None

    @classmethod
    def empty_list(cls, item_type: types.Type, allocated: int = 0) -> Self:
        return cls(lsttype=types.ListType(item_type))

    def _as_argument(self) -> tuple[object, int, object]:
        """Numbers are given the list's own type, as Numba would have done when they were added."""
        if isinstance(self._item_type, types.Number):
            cast = self._item_type.dtype.type
            plain = {"float64": float, "int64": int, "bool": bool, "complex128": complex}.get(
                self._item_type.name, cast
            )
            if any(type(item) is not plain for item in self):
                self[:] = [plain(item) for item in self]
            return self, _TYPED, plain(0)
        return self, _TYPED, _sample(self._item_type) if self._item_type and not self else None

    def copy(self) -> "List[_Item]":
        return List(self, lsttype=types.ListType(self._item_type) if self._item_type else None)


def _sample(of: types.Type) -> Any:
    return List.empty_list(of.item_type) if isinstance(of, types.ListType) else of.sample()


def __getattr__(name: str) -> Any:
    raise _missing("numba.typed", name)
