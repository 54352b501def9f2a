"""The parts of sys that numeric scripts use."""

from _akc import kind_of, runtime, script_path, write

argv = (script_path(),)
maxsize = 9223372036854775807


class _Stream:
    descriptor: int

    def write(self, text):
        write(self.descriptor, text + "")

    def flush(self):
        runtime("flush")


class _FloatInfo:
    epsilon = 2.220446049250313e-16
    max = 1.7976931348623157e308
    min = 2.2250738585072014e-308


stdout = _Stream(1)
stderr = _Stream(2)
float_info = _FloatInfo()


def exit(status=None):
    if status is None or kind_of(status) == "number":
        runtime("exit", 0 if status is None else int(status))
    print(status, file=stderr)
    runtime("exit", 1)


def setrecursionlimit(limit):
    """Only the size of the stack limits recursion."""
