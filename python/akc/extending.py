"""numba.extending."""

from typing import Any

from akc._left_out import missing as _missing


def register_jitable(function: Any = None, **options: Any) -> Any:
    """Compiled code can call any function that is in the subset."""
    return (lambda function: function) if function is None else function


def __getattr__(name: str) -> Any:
    raise _missing("numba.extending", name)
