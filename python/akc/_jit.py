"""jit and njit."""

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar, overload

from akc import _native, config
from akc._compiled import Compiled, Device, Types, call_text
from akc._linker import Wrapping
from akc._typeof import parameters_of, spell_signatures
from akc.types import Type

P = ParamSpec("P")
R = TypeVar("R")
Signatures = str | Type | tuple[Any, ...] | list[Any] | None

_HINTS = frozenset(
    "cache debug forceinline inline looplift no_cfunc_wrapper no_cpython_wrapper no_rewrites nogil nopython".split()
)
"""Numba's options that cannot change a result."""


class Dispatcher(Compiled, Generic[P, R]):
    def __init__(self, inner: Any, wrapping: Wrapping, device: Device | None, declared: list[str]) -> None:
        super().__init__(inner, wrapping, device)
        self._declared = [parameters_of(signature) for signature in declared]

    @property
    def signatures(self) -> list[Types]:
        return list(self._declared) or super().signatures

    def compile(self, signature: object) -> None:
        """Checks that the function compiles for these types. Its code is made at the first call."""
        parameters = parameters_of(signature)
        self.emit("ssa", *parameters)
        if parameters not in self._signatures:
            self._signatures.append(parameters)

    if TYPE_CHECKING:

        def __call__(self, /, *args: P.args, **keywords: P.kwargs) -> R: ...


JitFunction: type[Dispatcher[..., Any]] = _native.with_vectorcall(Dispatcher)


class _Generator(Dispatcher[..., Any]):
    """Compiled code runs it to its end."""

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return iter(super().__call__(*args, **keywords))


class _Interpreted(Dispatcher[..., Any]):
    """Numba's object mode takes any Python, and so does this."""

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.py_func(*args, **keywords)


def refuse_unknown(decorator: str, options: dict[str, Any], harmless: frozenset[str] = _HINTS) -> None:
    for name, value in options.items():
        if name == "locals" and value:
            raise TypeError(f"the option 'locals' of {decorator}() is not supported; cast the values in the function")
        if name not in harmless and name != "locals":
            raise TypeError(f"{decorator}() got an unexpected keyword argument '{name}'")


def is_function(thing: object) -> bool:
    """As opposed to a signature."""
    return callable(thing) and not isinstance(thing, Type)


@overload
def jit(signature_or_function: Signatures = None, **options: Any) -> Callable[[Callable[P, R]], Dispatcher[P, R]]: ...
@overload
def jit(signature_or_function: Callable[P, R], **options: Any) -> Dispatcher[P, R]: ...
def jit(signature_or_function: Any = None, **options: Any) -> Any:
    """Compiles a function. It takes Numba's options, and `device`: "auto", "cpu" or "gpu"."""
    declared = [] if is_function(signature_or_function) else spell_signatures(signature_or_function)
    device = options.pop("device", None)
    settings: dict[str, Any] = {
        name: bool(options.pop(name)) for name in ("parallel", "fastmath", "forceobj") if name in options
    }
    settings |= {name: options.pop(name) for name in ("error_model", "boundscheck") if name in options}
    refuse_unknown("jit", options)
    if settings.get("error_model", "python") not in ("python", "numpy"):
        raise ValueError('error_model must be "python" or "numpy"')
    wrapping = Wrapping("numba", call_text("jit", *([declared] if declared else []), **settings) + "({f})")

    def decorate(function: Any) -> Any:
        if config.DISABLE_JIT:
            return function
        if isinstance(function, Dispatcher) and (declared or settings):
            function = function.py_func
        is_plain = isinstance(function, FunctionType)
        kind: type[Dispatcher[..., Any]] = _Interpreted if settings.get("forceobj") else JitFunction
        if is_plain and kind is JitFunction and inspect.isgeneratorfunction(function):
            kind = _Generator
        return kind(function, wrapping if is_plain else Wrapping("numba", "{f}"), device, declared)

    return decorate(signature_or_function) if is_function(signature_or_function) else decorate


njit = jit
