"""Pickling compiled functions by value: their code, their source, and the globals that they use as those are now."""

import collections
import hashlib
import importlib
import io
import marshal
import pickle
import threading
from types import CellType, FunctionType, ModuleType
from typing import Any, Self

from akc import _library, _source
from akc._kinds import is_named_tuple
from akc._linker import Variable, is_unbound

_MOST_REMEMBERED = 64
_loaded: collections.OrderedDict[bytes, object] = collections.OrderedDict()
_lock = threading.Lock()


class ByValue:
    _unshipped: tuple[str, ...]

    def _start(self) -> None:
        """Makes the attributes that are not shipped."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        file = io.BytesIO()
        _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(self)
        return load, (file.getvalue(),)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


def load(data: bytes) -> object:
    """A worker gets the same function with every task, and should compile it once."""
    key = hashlib.blake2b(data).digest()
    found = _loaded.get(key) or pickle.loads(data)
    with _lock:
        found = _loaded.setdefault(key, found)
        _loaded.move_to_end(key)
        if len(_loaded) > _MOST_REMEMBERED:
            _loaded.popitem(last=False)
    return found


def _new_compiled(cls: type[ByValue]) -> ByValue:
    compiled = cls.__new__(cls)
    compiled._start()
    return compiled


def _new_function(code_bytes: bytes, module: str, fields: tuple[Any, ...]) -> FunctionType:
    code = marshal.loads(code_bytes)
    function = FunctionType(code, {"__name__": module}, closure=tuple(CellType() for _ in code.co_freevars))
    _source.known[function] = code, _source.Definition(*fields)
    return function


def _fill_function(function: FunctionType, state: tuple[Any, ...]) -> None:
    used, cells, function.__defaults__, function.__kwdefaults__ = state
    function.__globals__.update(used)
    for position, value in cells.items():
        (function.__closure__ or ())[position].cell_contents = value


def _is_empty(cell: CellType) -> bool:
    return is_unbound(Variable(cell, "cell_contents").value())


def _reduce_function(function: FunctionType) -> tuple[Any, ...]:
    """What it refers to comes after the function itself, since that may be among it."""
    found = _source.definition_of(function)
    used = {name: function.__globals__[name] for name in found.reads if name in function.__globals__}
    cells = {i: cell.cell_contents for i, cell in enumerate(function.__closure__ or ()) if not _is_empty(cell)}
    fields = (found.path, found.text, found.name, found.defaults, found.reads, found.writes)
    arguments = (marshal.dumps(function.__code__, 2), function.__module__, fields)
    state = (used, cells, function.__defaults__, function.__kwdefaults__)
    return _new_function, arguments, state, None, None, _fill_function


def _new_named_tuple(name: str, fields: tuple[str, ...], defaults: tuple[object, ...]) -> type:
    return collections.namedtuple(name, fields, defaults=defaults)


def _reduce_class(cls: Any) -> Any:
    """Another process cannot import the classes of a script."""
    if cls.__module__ != "__main__" and "<locals>" not in cls.__qualname__:
        return NotImplemented
    if is_named_tuple(cls):
        return _new_named_tuple, (cls.__name__, cls._fields, tuple(cls._field_defaults.values()))
    return (type, (cls.__name__, cls.__bases__, {})) if issubclass(cls, BaseException) else NotImplemented


class _Pickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, ByValue):
            state = {name: value for name, value in vars(thing).items() if name not in thing._unshipped}
            state.pop("__annotations__", None)
            return _new_compiled, (type(thing),), state
        if isinstance(thing, ModuleType):
            return importlib.import_module, (thing.__name__,)
        if isinstance(thing, type):
            return _reduce_class(thing)
        is_users = isinstance(thing, FunctionType) and thing is not importlib.import_module
        if not is_users or str(thing.__globals__.get("__name__")).partition(".")[0] in _library.PACKAGES | {"copyreg"}:
            return NotImplemented
        return _reduce_function(thing)
