"""The warnings that programs silence. akc never gives them."""


class NumbaWarning(Exception):
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass


class NumbaDeprecationWarning(NumbaWarning):
    pass
