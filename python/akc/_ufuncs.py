"""vectorize, guvectorize and stencil."""

from collections.abc import Callable
from typing import Any

import numpy as np

from akc._compiled import Compiled, Device, call_text
from akc._jit import Signatures, is_function, refuse_unknown
from akc._linker import Wrapping
from akc._typeof import spell_signatures

_METHODS = ("accumulate", "at", "outer", "reduce", "reduceat")
_PROPERTIES = ("identity", "nargs", "nin", "nout", "ntypes", "types")
_HINTS = frozenset(("cache", "nopython", "is_dynamic", "writable_args", "forceobj"))


class Ufunc(Compiled):
    signature: str | None = None

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        """Dask's arrays and pandas' series say for themselves how a ufunc applies to them."""
        for argument in args:
            override = getattr(type(argument), "__array_ufunc__", None)
            if override is not None and override is not np.ndarray.__array_ufunc__:
                answer = override(argument, self, "__call__", *args, **keywords)
                if answer is not NotImplemented:
                    return answer
        return super().__call__(*args, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            vars(self)[name] = Compiled(self, Wrapping("numba", f"{{f}}.{name}"))
        elif name in _PROPERTIES:
            vars(self)[name] = Compiled(self, Wrapping("numba", f"(lambda f: lambda: f.{name})({{f}})"), "cpu")()
        else:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return vars(self)[name]

    @property
    def ufunc(self) -> "Ufunc":
        return self

    def disable_compile(self) -> None:
        """Signatures alone restrict the types."""


def _settings(decorator: str, options: dict[str, Any]) -> tuple[dict[str, Any], Device | None]:
    device = options.pop("device", None)
    settings: dict[str, Any] = {
        name: options.pop(name) for name in ("target", "identity", "boundscheck") if name in options
    }
    if "fastmath" in options:
        settings["fastmath"] = bool(options.pop("fastmath"))
    if settings.get("target", "cpu") not in ("cpu", "parallel", "cuda"):
        raise ValueError(f"Unsupported target: {settings['target']}")
    refuse_unknown(decorator, options, _HINTS)
    return settings, device


def vectorize(ftylist_or_function: Any = None, **options: Any) -> Any:
    """Makes a ufunc from a function of numbers."""
    declared = [] if is_function(ftylist_or_function) else spell_signatures(ftylist_or_function)
    settings, device = _settings("vectorize", options)
    wrapping = Wrapping("numba", call_text("vectorize", *([declared] if declared else []), **settings) + "({f})")

    def decorate(function: Callable[..., Any]) -> Ufunc:
        return Ufunc(getattr(function, "py_func", function), wrapping, device)

    return decorate(ftylist_or_function) if is_function(ftylist_or_function) else decorate


def guvectorize(
    ftylist: Signatures, signature: str | None = None, **options: Any
) -> Callable[[Callable[..., Any]], Ufunc]:
    """Makes a generalised ufunc from a function that fills its last arguments. The layout is like "(n),()->(n)"."""
    layout = ftylist if signature is None else signature
    if not isinstance(layout, str):
        raise TypeError("guvectorize() needs a layout, such as '(n),()->(n)'")
    declared = [] if signature is None else spell_signatures(ftylist)
    settings, device = _settings("guvectorize", options)
    text = call_text("guvectorize", *([declared] if declared else []), layout, **settings)

    def decorate(function: Callable[..., Any]) -> Ufunc:
        ufunc = Ufunc(getattr(function, "py_func", function), Wrapping("numba", text + "({f})"), device)
        ufunc.signature = layout.replace(" ", "")
        return ufunc

    return decorate


def stencil(func_or_mode: Any = "constant", **options: Any) -> Any:
    """Makes a function of whole arrays from one that indexes relative to an element."""
    mode = "constant" if callable(func_or_mode) else func_or_mode
    settings = {name: value.item() if isinstance(value, np.generic) else value for name, value in options.items()}
    if isinstance(settings.get("cval"), float) and not np.isfinite(settings["cval"]):
        settings["cval"] = _Text(f"float('{settings['cval']}')")
    wrapping = Wrapping("numba", call_text("stencil", mode, **settings) + "({f})")
    return Compiled(func_or_mode, wrapping) if callable(func_or_mode) else lambda function: Compiled(function, wrapping)


class _Text(str):
    __repr__ = str.__str__
