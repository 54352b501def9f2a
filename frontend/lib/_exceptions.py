"""The built-in exception classes."""

from _akc import make, runtime


class BaseException:
    message: object
    args: tuple
    _name: str

    def __new__(cls, *args):
        return make(cls, None if not args else args[0] if len(args) == 1 else args, args, cls.__name__)

    def __str__(self):
        return str(self.message) if self.args else ""

    def __repr__(self):
        return f"{self._name}({', '.join(tuple(repr(arg) for arg in self.args))})"


class _Caught:
    """What `except ... as error` binds. Its class is known only at run time."""

    error: object
    _description = "caught exception"

    @property
    def __class__(self):
        return _ClassOfCaught(self)

    def __str__(self):
        return runtime("error_message", self.error)

    def __repr__(self):
        message = str(self)
        return f"{self._kind()}({message if not message or self._kind() == 'KeyError' else repr(message)})"

    def _kind(self):
        return runtime("error_kind", self.error)

    @property
    def args(self):
        return (str(self),)


class _ClassOfCaught:
    caught: object

    @property
    def __name__(self):
        return self.caught._kind()

    def _is(self, other):
        return other is not None and self.__name__ == other.__name__

    def __repr__(self):
        return f"<class '{self.__name__}'>"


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
    def __str__(self):
        return repr(self.message) if self.args else ""


class MemoryError(Exception):
    pass


class NameError(Exception):
    pass


class UnboundLocalError(NameError):
    pass


class OSError(Exception):
    pass


class BrokenPipeError(OSError):
    pass


class FileExistsError(OSError):
    pass


class FileNotFoundError(OSError):
    pass


class IsADirectoryError(OSError):
    pass


class NotADirectoryError(OSError):
    pass


class PermissionError(OSError):
    pass


class EOFError(Exception):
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


class Warning(Exception):
    pass


class DeprecationWarning(Warning):
    pass


class RuntimeWarning(Warning):
    pass


class UserWarning(Warning):
    pass
