"""Writes the modules that stand for a function and all that it uses.

Each function gets a module of its own, where `_it` is the function with its decorators, and the other variables are its
globals and its closure. A function, a module or a plain constant is written into the text, and a *guard* notices if the
variable is rebound. Anything else, and a constant that has been seen to change, is an *input*, read at each call.
"""

import enum
import functools
import sys
from dataclasses import dataclass, field
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from akc import _library, _source
from akc._errors import compile_error
from akc._kinds import is_data, is_named_tuple, is_static
from akc.types import Type

_UNBOUND = object()
_GLUE = "<akc>"
_INSTEAD = "compiled code takes numbers, strings, arrays, functions, and tuples, lists or dicts of data"


@dataclass(frozen=True)
class Wrapping:
    """How the library makes a callable from another. In the template, {m} is the module and {f} the other."""

    module: str
    template: str


class Wrapper:
    """What the linker needs of a compiled callable."""

    _inner: Any
    _wrapping: Wrapping


@dataclass(frozen=True)
class Variable:
    holder: dict[str, Any] | CellType
    key: str

    @staticmethod
    def holding(value: object) -> "Variable":
        return Variable({"": value}, "")

    @property
    def identity(self) -> tuple[int, str]:
        return id(self.holder), self.key

    def value(self) -> Any:
        if isinstance(self.holder, dict):
            return self.holder.get(self.key, _UNBOUND)
        try:
            return self.holder.cell_contents
        except ValueError:
            return _UNBOUND


@dataclass
class _Module:
    name: str
    before: list[str] = field(default_factory=list)
    definition: _source.Definition | None = None
    after: list[str] = field(default_factory=list)
    bound: set[str] = field(default_factory=set)


class _Unsupported(Exception):
    """Holds the value."""


def literal(value: object) -> str | None:
    kind = type(value)
    if value is None or kind in (bool, str) or (isinstance(value, int) and kind is int and -(2**63) < value < 2**64):
        return repr(value)
    if kind is float and value == value:
        return repr(value).replace("inf", "1e999")
    if not isinstance(value, tuple) or kind is not tuple:
        return None
    items = [literal(item) for item in value]
    return None if None in items else "(" + "".join(f"{item}, " for item in items) + ")"


def _holds_static(value: object) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    return is_static(value) or any(_holds_static(item) for item in items if type(item) not in (int, float))


def _unwrap(thing: Any) -> tuple[Any, Wrapping] | None:
    """Also for what the real Numba, JAX and Warp have decorated."""
    if isinstance(thing, Wrapper):
        return thing._inner, thing._wrapping
    package, name = type(thing).__module__.partition(".")[0], type(thing).__name__
    if package == "numba" and name == "CPUDispatcher":
        options = {key: thing.targetoptions.get(key) for key in ("parallel", "fastmath", "error_model")}
        given = ", ".join(
            f"{key}={value if isinstance(value, str) else True!r}" for key, value in options.items() if value
        )
        return thing.py_func, Wrapping("numba", f"{{m}}.jit({given})({{f}})")
    if name == "PjitFunction":
        return thing.__wrapped__, Wrapping("jax", "{f}")
    if package == "warp" and name in ("Function", "Kernel") and thing.func:
        return thing.func, Wrapping("warp", "{m}.func({f})" if name == "Function" else "{m}.kernel({f})")
    return None


class Linker:
    def __init__(self, varying: set[tuple[int, str]]) -> None:
        self.guards: dict[tuple[int, str], tuple[Variable, Any]] = {}
        self.inputs: list[Variable] = []
        self.classes: dict[str, type] = {}
        self.packages: set[str] = set()
        self._varying = varying
        self._modules: dict[int, _Module] = {}
        self._temporaries = 0

    def link(self, root: object, statics: tuple[object, ...]) -> tuple[tuple[str, str, str | None], ...]:
        """The sources, each as its text, its path and its module."""
        main: list[str] = []
        try:
            for name, value in (("it", root), *((f"static{i}", value) for i, value in enumerate(statics))):
                self._bind_static(name, value, main)
        except _Unsupported as error:
            raise compile_error("TypeError", f"{error.args[0]!r} cannot be compiled\nhint: {_INSTEAD}") from None
        if "jax" in self.packages and "jax" in sys.modules and sys.modules["jax"].config.jax_enable_x64:
            self._modules[id(root)].before[:0] = ["import jax as _jax", "_jax.config.update('jax_enable_x64', True)"]
        sources: list[tuple[str, str, str | None]] = [("\n".join(main) + "\n", _GLUE, None)]
        for module in self._modules.values():
            sources.append(("\n".join(module.before) + "\n", _GLUE, module.name))
            if module.definition:
                sources.append((module.definition.text, module.definition.path, module.name))
            sources.append(("\n".join(module.after) + "\n", _GLUE, module.name))
        return tuple(sources)

    # ---- Variables

    def _bind(self, name: str, variable: Variable, lines: list[str], chains: list[tuple[str, ...]]) -> None:
        """The chains are the attributes that are wanted of it, should it be a module."""
        value = variable.value()
        text = None if variable.identity in self._varying else literal(value)
        if value is not _UNBOUND and text is None and not _holds_static(value):
            if not is_data(value):
                raise _Unsupported(value)
            lines.append(f"{name} = __inputs__[{len(self.inputs)}]")
            self.inputs.append(variable)
            return
        self.guards[variable.identity] = variable, value
        if text is not None:
            lines.append(f"{name} = {text}")
        elif value is not _UNBOUND:
            self._bind_static(name, value, lines)
            self._bind_attributes(value, chains)

    def _temporary(self, value: object, lines: list[str]) -> str:
        self._temporaries += 1
        name = f"_akc_{self._temporaries}"
        self._bind(name, Variable.holding(value), lines, [])
        return name

    def _library_module(self, name: str, lines: list[str]) -> str:
        self.packages.add(name.partition(".")[0])
        alias = "_akc_" + name.replace(".", "_")
        lines.append(f"import {name} as {alias}")
        return alias

    def _bind_static(self, name: str, value: Any, lines: list[str]) -> None:
        if isinstance(value, ModuleType):
            known = _library.module_name(value)
            self.packages.add((known or "").partition(".")[0])
            lines.append(f"import {known or self._module_for(value)[0].name} as {name}")
        elif isinstance(value, Type):
            lines.append(f"{name} = {value.spell(self._library_module('numba.types', lines) + '.')}")
        elif isinstance(value, np.dtype) and value.isnative:
            lines.append(f"{name} = {self._library_module('numpy', lines)}.dtype({value.name!r})")
        elif type(value) is tuple:
            lines.append(f"{name} = ({''.join(self._temporary(item, lines) + ', ' for item in value)})")
        elif not isinstance(value, Wrapper) and (found := _library.library_name(value)):
            self.packages.add(found[0].partition(".")[0])
            lines.append(f"from {found[0]} import {found[1]} as {name}")
        elif isinstance(value, type) and issubclass(value, enum.IntEnum):
            lines.append(f"import {self._enumeration(value).name} as {name}")
        else:
            lines.append(f"from {self._definition(value).name} import _it as {name}")

    # ---- Modules

    def _module_for(self, thing: object) -> tuple[_Module, bool]:
        """And whether it is new. The guards keep the thing alive, so its id stays its own."""
        is_new = id(thing) not in self._modules
        if is_new:
            self._modules[id(thing)] = _Module(f"akc_{len(self._modules)}")
        return self._modules[id(thing)], is_new

    def _bind_attributes(self, owner: object, chains: list[tuple[str, ...]]) -> None:
        if not isinstance(owner, ModuleType) or _library.module_name(owner):
            return
        module = self._module_for(owner)[0]
        for name in dict.fromkeys(chain[0] for chain in chains if chain):
            further = [chain[1:] for chain in chains if chain[:1] == (name,)]
            if name in module.bound:
                self._bind_attributes(vars(owner).get(name), further)
                continue
            module.bound.add(name)
            self._bind(name, Variable(vars(owner), name), module.after, further)

    def _enumeration(self, cls: type[enum.IntEnum]) -> _Module:
        module = self._module_for(cls)[0]
        module.after = [f"{name} = {int(member)}" for name, member in cls.__members__.items()]
        return module

    def _definition(self, thing: Any) -> _Module:
        module, is_new = self._module_for(thing)
        if is_new and isinstance(thing, type):
            self._define_class(thing, module.after)
        elif is_new:
            self._define_callable(thing, module)
        return module

    def _define_class(self, cls: Any, lines: list[str]) -> None:
        if is_named_tuple(cls):
            self.classes[" ".join((cls.__name__, *cls._fields))] = cls
            defaults = tuple(cls._field_defaults.values())
            rest = f", defaults={self._temporary(defaults, lines)}" if defaults else ""
            collections = self._library_module("collections", lines)
            lines.append(f"_it = {collections}.namedtuple({cls.__name__!r}, {' '.join(cls._fields)!r}{rest})")
        elif issubclass(cls, BaseException):
            self.classes[cls.__name__] = cls
            lines += [f"class {cls.__name__}({self._temporary(cls.__base__, lines)}): pass", f"_it = {cls.__name__}"]
        else:
            raise _Unsupported(cls)

    def _define_callable(self, thing: Any, module: _Module) -> None:
        """`_it` is bound before the function's globals are, since they may lead back to it."""
        wrappings: list[Wrapping] = []
        while (isinstance(thing, Wrapper) or not _library.library_name(thing)) and (unwrapped := _unwrap(thing)):
            thing = unwrapped[0]
            wrappings.insert(0, unwrapped[1])
        is_own = isinstance(thing, FunctionType) and not _library.library_name(thing)
        if is_own:
            module.definition = _source.definition_of(thing)
            text = module.definition.name
            self._bind_signature(thing, module, module.definition, any(each.module == "warp" for each in wrappings))
        elif isinstance(thing, functools.partial):
            parts = [self._temporary(part, module.before) for part in (thing.func, *thing.args)]
            parts += [f"{key}={self._temporary(part, module.before)}" for key, part in thing.keywords.items()]
            text = f"{self._library_module('functools', module.before)}.partial({', '.join(parts)})"
        elif wrappings:
            text = self._temporary(thing, module.before)
        else:
            raise _Unsupported(thing)
        for wrapping in wrappings:
            text = wrapping.template.replace("{m}", self._library_module(wrapping.module, module.after)).replace(
                "{f}", text
            )
        module.after.append(f"_it = {text}")
        if module.definition:
            self._bind_outer_names(thing, module, module.definition)

    # ---- Functions

    def _bind_signature(
        self, function: FunctionType, module: _Module, definition: _source.Definition, has_types: bool
    ) -> None:
        for name, key in definition.defaults:
            given: Any = function.__defaults__ if isinstance(key, int) else function.__kwdefaults__
            self._bind(name, Variable.holding(given[key]), module.before, [])
        for name in definition.annotation_names if has_types else ():
            self._bind(name, Variable(function.__globals__, name), module.before, [])

    def _bind_outer_names(self, function: FunctionType, module: _Module, definition: _source.Definition) -> None:
        for name in definition.writes:
            message = f"compiled code cannot rebind the global '{name}'"
            raise definition.error("TypeError", name, message, "return the value, or keep it in an array")
        variables = {name: Variable(function.__globals__, name) for name in definition.reads}
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        variables |= {name: Variable(cell, "cell_contents") for name, cell in cells}
        for name, variable in variables.items():
            value = variable.value()
            is_users_module = isinstance(value, ModuleType) and not _library.module_name(value)
            chains = [chain[1:] for chain in definition.attributes if chain[0] == name] if is_users_module else []
            try:
                self._bind(name, variable, module.after, chains)
            except _Unsupported as error:
                culprit = error.args[0]
                what = getattr(culprit, "__name__", None) or f"a {type(culprit).__name__}"
                message = f"compiled code cannot use {what}" + (f", which '{name}' holds" if what != name else "")
                raise definition.error("TypeError", name, message, _INSTEAD) from None


def is_unbound(value: object) -> bool:
    return value is _UNBOUND
