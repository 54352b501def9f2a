"""Derivatives and batching."""

from collections.abc import Callable, Sequence
from typing import Any

from akc._compiled import Compiled, Device, library_function
from akc._linker import Wrapping


def _transformed(name: str, function: Callable[..., Any], device: Device | None, **options: object) -> Compiled:
    given = ", ".join(f"{key}={value!r}" for key, value in options.items())
    return Compiled(function, Wrapping("akc", f"{{m}}.{name}({{f}}, {given})"), device)


def _positions(argnums: int | Sequence[int]) -> int | tuple[int, ...]:
    return argnums if isinstance(argnums, int) else tuple(int(each) for each in argnums)


def grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    has_aux: bool = False,
    *,
    device: Device | None = None,
) -> Compiled:
    """The gradient of a function that returns a number, with respect to the arguments at `argnums`."""
    return _transformed("grad", function, device, argnums=_positions(argnums), has_aux=bool(has_aux))


def value_and_grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    has_aux: bool = False,
    *,
    device: Device | None = None,
) -> Compiled:
    """As grad, but it gives the function's value first."""
    return _transformed("value_and_grad", function, device, argnums=_positions(argnums), has_aux=bool(has_aux))


def vmap(
    function: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0, *, device: Device | None = None
) -> Compiled:
    """Applies a function to each slice of its arguments along an axis, or None for one that is shared."""
    return _transformed("vmap", function, device, in_axes=in_axes, out_axes=out_axes)


def jvp(function: Callable[..., Any], primals: Sequence[Any], tangents: Sequence[Any]) -> Any:
    """A function's value at the primals, and its derivative along the tangents."""
    return library_function("akc", "{m}.jvp")(function, tuple(primals), tuple(tangents))
