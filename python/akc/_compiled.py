"""The base of every compiled callable."""

import collections
import functools
import types as python_types
from collections.abc import Callable
from typing import Any, Literal

from akc import _errors, _exchange, _native, _pickling, _source, config
from akc._linker import Linker, Wrapper, Wrapping, is_unbound
from akc._typeof import parameters_of, typeof
from akc.types import Type

Device = Literal["auto", "cpu", "gpu"]
Types = tuple[Type, ...]

_DEVICES = ("auto", "cpu", "gpu")  # in the order of akc_device
_NO_CACHE = 1 << 3
_MOST_PLANS = 64


class Plan(_native.Plan):
    def __init__(self, root: "Compiled", statics: tuple[object, ...]) -> None:
        linker = Linker(root._varying)
        sources = linker.link(root, statics)
        self.guards = list(linker.guards.values())
        self.classes = linker.classes
        guards = tuple((v.holder, v.key) if is_unbound(x) else (v.holder, v.key, x) for v, x in self.guards)
        inputs = tuple((variable.holder, variable.key) for variable in linker.inputs)
        # To a transformation a list is a tree, whose structure has to be known.
        has_trees = bool(linker.packages & {"akc", "jax"})
        flags = 0 if config.DISK_CACHE else _NO_CACHE
        super().__init__(sources, guards, inputs, _DEVICES.index(root._device), flags, has_trees)

    def exception(self, facts: tuple[int, int, bytes, bytes, bytes]) -> BaseException:
        return _errors.exception_for(facts, self.classes)

    def named_tuple(self, names: str, items: tuple[object, ...]) -> object:
        if names not in self.classes:
            name, *fields = names.split()
            self.classes[names] = _exchange.named_tuples.get(names) or collections.namedtuple(name, fields)
        return tuple.__new__(self.classes[names], items)


class Compiled(_native.Caller, Wrapper, _pickling.ByValue):
    """A callable that is compiled at its first call with each set of argument types."""

    __name__: str
    _unshipped = ("_plans", "_varying", "_signatures")

    def __init__(self, inner: Any, wrapping: Wrapping, device: Device | None = None) -> None:
        if device is not None and device not in _DEVICES:
            raise ValueError(f"unknown device {device!r}; the choices are 'auto', 'cpu' and 'gpu'")
        if inner is not None and not callable(inner):
            raise TypeError(f"{inner!r} is not a function")
        self.__name__ = type(self).__name__
        if inner is not None:
            functools.update_wrapper(self, inner, updated=())
        if isinstance(inner, python_types.FunctionType):
            _source.remember_file(inner)
        self._inner = inner
        self._wrapping = wrapping
        self._device: Device = device or getattr(inner, "_device", "auto")
        self._start()

    def _start(self) -> None:
        self._plans: dict[tuple[object, ...], Plan] = {}
        self._varying: set[tuple[int, str]] = set()
        self._signatures: list[Types] = []

    # ---- For the extension

    def _plan_for(self, statics: list[object] | None, stale: Plan | None) -> Plan:
        key = tuple((type(each), each) for each in statics or ())
        plan = self._plans.get(key)
        if plan is not None and plan is not stale:
            return plan
        if stale is not None:
            self._varying |= {variable.identity for variable, seen in stale.guards if variable.value() is not seen}
        if len(self._plans) >= _MOST_PLANS:
            self._plans.clear()
        plan = self._plans[key] = Plan(self, tuple(statics or ()))
        return plan

    def _note_version(self, args: tuple[object, ...], keywords: dict[str, object] | None) -> None:
        given = tuple(typeof(each) for each in (*args, *(keywords or {}).values()))
        if given not in self._signatures:
            self._signatures.append(given)

    # ---- For users

    @property
    def py_func(self) -> Callable[..., Any]:
        """The function as Python has it."""
        function: Callable[..., Any] = getattr(self._inner, "py_func", self._inner)
        return function

    @property
    def signatures(self) -> list[Types]:
        """The argument types of each version so far."""
        return list(self._signatures)

    def emit(self, stage: str, /, *args: Any, **keywords: Any) -> str:
        """The text of a stage for the types of these arguments, each of which may be a type itself."""
        if stage in ("tokens", "ast"):
            raise ValueError(f"'{stage}' is a stage of a file, which the akc command prints")
        samples = (each.sample() if isinstance(each, Type) else each for each in args)
        text: str = self._request(stage, *samples, **keywords)
        return text

    def _inspect(self, stage: str, signature: object) -> Any:
        if signature is None:
            return {each: self.emit(stage, *each) for each in self.signatures}
        return self.emit(stage, *parameters_of(signature))

    def inspect_llvm(self, signature: object = None) -> Any:
        """The text for a signature, or a dict of those for all."""
        return self._inspect("llvm", signature)

    def inspect_asm(self, signature: object = None) -> Any:
        return self._inspect("asm", signature)

    def inspect_types(self, file: Any = None) -> None:
        """Prints the typed IR of each version."""
        for signature, text in self._inspect("ssa", None).items():
            print(f"{self.__name__} {signature}\n{text}", file=file)

    def recompile(self) -> None:
        """Drops the compiled code. A change to a global does not need it."""
        self._plans.clear()
        self._forget()

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else python_types.MethodType(self, instance)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._inner!r})"


def call_text(name: str, *args: object, **options: object) -> str:
    """A call in a Wrapping's module. The arguments are plain constants, or lists of them."""
    return f"{{m}}.{name}({', '.join([*map(repr, args), *(f'{key}={value!r}' for key, value in options.items())])})"


@functools.cache
def library_function(module: str, text: str, device: Device = "auto") -> Compiled:
    """Compiles a lambda, in which {m} is the module. Host code gets the library's own answers in this way."""
    return Compiled(None, Wrapping(module, f"({text})"), device)
