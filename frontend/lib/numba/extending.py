"""numba.extending."""

from numba._left_out import advice as _advice


def register_jitable(function=None, *, inline="never", fastmath=False):
    """Any function can be called from compiled code, and takes its caller's rules."""
    return (lambda function: function) if function is None else function
