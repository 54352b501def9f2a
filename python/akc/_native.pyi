from collections.abc import Callable
from typing import Any

version: str

class Plan:
    def __init__(
        self,
        sources: tuple[tuple[str, str, str | None], ...],
        guards: tuple[tuple[object, ...], ...],
        inputs: tuple[tuple[object, str], ...],
        device: int,
        flags: int,
        freezes_lists: bool,
        /,
    ) -> None: ...

class Caller:
    def __call__(self, /, *args: Any, **keywords: Any) -> Any: ...
    def _request(self, how: str | tuple[int, ...], /, *args: Any, **keywords: Any) -> Any: ...
    def _forget(self) -> None: ...

def connect(
    adapt: Callable[[Any], object],
    device_array: Callable[[Any], object],
    typed_list: Callable[[Any], object],
    write: Callable[[int, bytes], None],
    stops_at_once: Callable[[], bool],
    main_thread: int | None,
    /,
) -> None: ...
def thread_count(new: int = ..., /) -> int: ...
def with_vectorcall(base: type[Caller], /) -> Any: ...
def command(*words: bytes) -> int: ...
