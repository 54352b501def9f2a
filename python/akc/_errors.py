"""akc's exceptions, and the Python exception for each failure that the library reports."""

import builtins
import functools
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from akc import config

_COMPILE_ERROR, _USAGE_ERROR, _DEVICE_ERROR, _RAISED, _OUT_OF_MEMORY = 1, 2, 3, 4, 5
_EXPLICIT = re.compile(r"[^\n]*\n *\d+ \| [^\n]*\b(raise|assert)\b")


class CompileError(Exception):
    """A function is wrong, or is outside the subset. It is also the class that Python would raise, if there is one."""

    def __reduce__(self) -> tuple[Any, ...]:
        return compile_error, (type(self).__name__, str(self))


class DeviceError(RuntimeError):
    """The GPU was asked for, and cannot be used."""


CompileError.__module__ = DeviceError.__module__ = "akc"


def _builtin(kind: str) -> type[BaseException] | None:
    found = np.linalg.LinAlgError if kind == "LinAlgError" else getattr(builtins, kind, None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None


@functools.cache
def _compile_error_class(kind: str) -> type[CompileError]:
    base = _builtin(kind)
    members = {"__module__": "akc", "__str__": Exception.__str__}
    return type(kind, (CompileError, base), members) if base else CompileError


def compile_error(kind: str, report: str) -> CompileError:
    return _compile_error_class(kind)(report)


def _instance(cls: type[BaseException], text: str) -> BaseException:
    """A program's own class may want other arguments, which compiled code does not keep."""
    arguments = (text,) if text else ()
    try:
        return cls(*arguments)
    except TypeError:
        return cls.__new__(cls, *arguments)


def _raised(cls: type[BaseException], message: str, report: str) -> BaseException:
    """What a program wrote in a `raise` stays its message, and the place becomes a note."""
    if config.LOCATED_MESSAGES and not _EXPLICIT.match(report) and cls is not KeyError:
        return _instance(cls, report)
    error = _instance(cls, message)
    error.add_note(report)
    return error


def exception_for(facts: tuple[int, int, bytes, bytes, bytes], classes: Mapping[str, type]) -> BaseException:
    """The facts are the fields of an akc_error. The classes are the program's own, by name."""
    status, exit_status = facts[:2]
    kind, message, report = (text.decode(errors="replace") for text in facts[2:])
    report = report.rstrip("\n").removeprefix("akc: error: ")
    if status == _COMPILE_ERROR:
        return compile_error(kind, report.removeprefix(f"{kind}: "))
    if status == _USAGE_ERROR:
        return ValueError(report)
    if status == _DEVICE_ERROR:
        return DeviceError(re.sub(r"hint: run on the CPU.*", 'hint: use device="cpu", or set AKC_DEVICE=cpu', report))
    if status == _OUT_OF_MEMORY:
        return MemoryError()
    if status != _RAISED:
        return SystemError(report)
    if kind == "SystemExit":
        return SystemExit(message if report else exit_status)
    if kind == "KeyboardInterrupt":
        return KeyboardInterrupt()
    return _raised(classes.get(kind) or _builtin(kind) or RuntimeError, message, report.removeprefix(f"{kind}: "))
