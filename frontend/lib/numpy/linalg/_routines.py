"""What the functions of numpy.linalg share: their checks, and the way to the routines of runtime/dense.h."""

from _akc import dtype_kind, dtype_size, load, refuse, runtime

from numpy._creation import asarray
from numpy._native import inexact, words_of


class LinAlgError(ValueError):
    pass


def numbers(a):
    a = asarray(a)
    if dtype_kind(a) == "f" and dtype_size(a) < 4:
        refuse(TypeError, "array type float16 is unsupported in linalg", "convert it with .astype(np.float32)")
    return inexact(a)


def require_matrices(a):
    if a.ndim < 2:
        refuse(LinAlgError, f"{a.ndim}-dimensional array given. Array must be at least two-dimensional")
    return a


def require_square(a):
    if require_matrices(a).shape[-1] != a.shape[-2]:
        raise LinAlgError("Last 2 dimensions of the array must be square")
    return a


def matrices(a):
    return require_matrices(numbers(a))


def square_matrices(a):
    return require_square(numbers(a))


def run(routine, option, *arrays):
    """The arrays are the inputs and then the outputs, all with the same leading axes."""
    rank, words = arrays[0].ndim, ()
    for a in arrays:
        words += words_of(a if a.ndim == rank else a[(...,) + (None,) * (rank - a.ndim)])
    runtime("linalg", routine, float(option), len(arrays), *words)


def unwrapped(a):
    """A number, if the array has no axes."""
    return a if a.ndim else load(a, ())
