"""The built-in exception classes."""

from _akc import make, runtime


class BaseException:
    message: object

    def __new__(cls, *args):
        return make(cls, None if not args else args[0] if len(args) == 1 else args)

    def __str__(self):
        return "" if self.message is None else str(self.message)


class _Caught:
    """What `except ... as error` binds. Its class is known only at run time."""

    error: object

    def __str__(self):
        return runtime("error_message", self.error)

    def __repr__(self):
        return f"{self._kind()}({str(self)!r})"

    def _kind(self):
        return runtime("error_kind", self.error)

    @property
    def args(self):
        return (str(self),)


class Exception(BaseException):
    pass


class KeyboardInterrupt(BaseException):
    pass


class SystemExit(BaseException):
    pass


class ArithmeticError(Exception):
    pass


class FloatingPointError(ArithmeticError):
    pass


class OverflowError(ArithmeticError):
    pass


class ZeroDivisionError(ArithmeticError):
    pass


class AssertionError(Exception):
    pass


class AttributeError(Exception):
    pass


class ImportError(Exception):
    pass


class ModuleNotFoundError(ImportError):
    pass


class LookupError(Exception):
    pass


class IndexError(LookupError):
    pass


class KeyError(LookupError):
    pass


class MemoryError(Exception):
    pass


class NameError(Exception):
    pass


class UnboundLocalError(NameError):
    pass


class OSError(Exception):
    pass


class RuntimeError(Exception):
    pass


class NotImplementedError(RuntimeError):
    pass


class RecursionError(RuntimeError):
    pass


class StopIteration(Exception):
    pass


class TypeError(Exception):
    pass


class ValueError(Exception):
    pass
