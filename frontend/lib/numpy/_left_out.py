"""What to write in place of the parts of NumPy that akc does not have."""

import _akc

_ADVICE = (
    ("longdouble float128 clongdouble", "use np.float64 or np.complex128"),
    ("sort", "use np.array(sorted(a))"),
    ("argsort lexsort", "use np.array(sorted(range(len(a)), key=lambda i: a[i]))"),
    ("median percentile quantile partition", "sort with sorted(a), and index the result"),
    ("unique", "sort with sorted(a), and keep each item that differs from the one before"),
    ("histogram bincount digitize", "count in a loop: counts[bin] += 1"),
    ("searchsorted interp", "find the position with a binary search in a while loop"),
    ("cov corrcoef", "subtract the means, and take the product with `@`"),
    ("linalg", "write a norm as np.sqrt(np.sum(a * a)), and a solver or a factorisation as loops"),
    ("fft", "write the butterflies as loops over a complex array"),
    ("einsum tensordot kron convolve", "write the loops out, or use `@`"),
    ("vectorize apply_along_axis", "call the function in a loop"),
    ("format_float_positional format_float_scientific", 'use an f-string, such as f"{x:.3f}" or f"{x:.3e}"'),
    ("load save loadtxt savetxt", "pass .npy files in and out with --entry, --arg and --out"),
)


def look_up(table, name):
    """The hint of the row whose names, separated by spaces, include this one. None if there is no such row."""
    for names, hint in table:
        if f" {name} " in f" {names} ":
            return hint


def advice(name):
    return look_up(_ADVICE, name)


def method(name, hint):
    """Stands in for an attribute of arrays."""
    return _akc.property(lambda _: _akc.refuse(None, f"ndarray.{name} is not supported", hint))
