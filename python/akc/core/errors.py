"""Numba's names for errors, and for the warnings that programs silence. akc never gives those."""

from akc._errors import CompileError

NumbaError = TypingError = UnsupportedError = CompileError


class NumbaWarning(Warning):
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass


class NumbaDeprecationWarning(NumbaWarning):
    pass


class NumbaPendingDeprecationWarning(NumbaWarning):
    pass
