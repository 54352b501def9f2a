"""The derivatives of the primitives behind Python's operators."""

from _akc import cast


def _float_divmod(x, y, parts):
    zero = cast(0, x)
    return zero, zero, cast(1, x), -parts[0]
