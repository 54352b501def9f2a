"""cuda.jit and cuda.reduce."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from akc._compiled import Compiled, call_text
from akc._jit import Dispatcher, is_function, refuse_unknown
from akc._library import Named
from akc._linker import Wrapping
from akc._typeof import spell_signatures
from akc.cuda._streams import stream as Stream

_HINTS = frozenset("cache debug forceinline inline launch_bounds lineinfo lto max_registers opt".split())
_FOR_ALL_THREADS = 256


class InKernel(Named):
    def __call__(self, *args: object, **keywords: object) -> NoReturn:
        raise NotImplementedError(f"{'.'.join(self._akc_name)} can be used only in a kernel")


def _dimensions(size: Any, name: str) -> tuple[int, ...]:
    sizes = tuple(size) if isinstance(size, tuple | list) else (size,)
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"{name} must be a sequence of 1, 2 or 3 integers")
    return (*map(operator.index, sizes), 1, 1)[:3]


class Launch:
    def __init__(self, kernel: Compiled, configuration: tuple[int, ...]) -> None:
        self.kernel = kernel
        self.configuration = configuration

    def __call__(self, *args: Any) -> None:
        self.kernel._request(self.configuration, *args)


class Kernel(Dispatcher[..., Any]):
    def __getitem__(self, configuration: tuple[Any, ...]) -> Launch:
        if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
            raise ValueError("a launch needs at least the grid and the block: kernel[blocks, threads]")
        grid, block, stream, shared_bytes = (*configuration, 0, 0)[:4]
        if stream is not None and not isinstance(stream, Stream) and stream != 0:
            raise TypeError(f"{stream!r} is not a stream: write kernel[blocks, threads, stream or 0, shared bytes]")
        sizes = (*_dimensions(grid, "griddim"), *_dimensions(block, "blockdim"), operator.index(shared_bytes))
        return Launch(self, sizes)

    def forall(self, ntasks: int, tpb: int = 0, stream: Any = 0, sharedmem: int = 0) -> Callable[..., None]:
        if ntasks < 0:
            raise ValueError(f"Can't create ForAll with negative task count: {ntasks}")
        threads = tpb or _FOR_ALL_THREADS
        return self[(ntasks + threads - 1) // threads, threads, stream, sharedmem] if ntasks else lambda *args: None

    def inspect_llvm(self, signature: object = None) -> Any:
        return self._inspect("llvm-gpu", signature)

    def inspect_asm(self, signature: object = None) -> Any:
        """The PTX."""
        return self._inspect("ptx", signature)


def jit(func_or_sig: Any = None, device: bool = False, **options: Any) -> Any:
    """Makes a kernel, or with device=True a function for kernels to call."""
    if isinstance(device, str):
        raise TypeError("`device` of cuda.jit is True for a device function; AKC_DEVICE chooses where kernels run")
    declared = [] if is_function(func_or_sig) else spell_signatures(func_or_sig)
    settings = {"device": bool(device), "fastmath": bool(options.pop("fastmath", False))}
    settings |= {"boundscheck": options.pop("boundscheck", None)}
    refuse_unknown("cuda.jit", options, _HINTS)
    wrapping = Wrapping("numba.cuda", call_text("jit", *([declared] if declared else []), **settings) + "({f})")

    def decorate(function: Callable[..., Any]) -> Kernel:
        return Kernel(getattr(function, "py_func", function), wrapping, None, declared)

    return decorate(func_or_sig) if is_function(func_or_sig) else decorate


class Reduce(Compiled):
    """Folds a 1-D array with a function of two numbers."""

    def __init__(self, functor: Callable[[Any, Any], Any]) -> None:
        super().__init__(functor, Wrapping("numba.cuda", "{m}.reduce({f})"))


reduce = Reduce
