"""What to write in place of the parts of NumPy that akc does not have."""

import _akc

_ADVICE = (
    ("float float_", "NumPy has dropped this alias; write float or np.float64"),
    ("int", "NumPy has dropped this alias; write int or np.int64"),
    ("complex complex_", "NumPy has dropped this alias; write complex or np.complex128"),
    ("longdouble float128 clongdouble complex256", "use np.float64 or np.complex128"),
    ("str_ bytes_ char strings object_", "keep strings in a list, or their codes in an integer array"),
    ("void record recarray rec", "use np.zeros(n, dtype=[(name, type), ...]), whose fields are attributes too"),
    ("datetime64 timedelta64", "count days or seconds in an integer array"),
    ("ma", "keep a boolean mask beside the array, and use a[mask] or where="),
    ("matrix asmatrix bmat", "use 2-D arrays, with `@` for products and np.block for blocks"),
    ("emath", "convert the argument with .astype(complex), and use the plain function"),
    ("nditer nested_iters", "loop over a.flat, np.ndindex(a.shape) or np.ndenumerate(a)"),
    ("broadcast", "use np.broadcast_shapes or np.broadcast_arrays"),
    ("require", "use np.ascontiguousarray or np.asfortranarray"),
    ("fromstring", "use np.array([float(word) for word in text.split()])"),
    ("frompyfunc", "use np.vectorize"),
    ("apply_over_axes", "give the reduction a tuple of axes and keepdims=True"),
    ("histogramdd", "use np.bincount of np.ravel_multi_index of the bins that np.digitize finds"),
    ("format_float_positional format_float_scientific", 'use an f-string, such as f"{x:.3f}" or f"{x:.3e}"'),
    ("binary_repr base_repr", 'use an f-string, such as f"{n:08b}"'),
    ("savez savez_compressed", "use np.save, with a file for each array"),
    ("fromfile memmap", "keep the array in a .npy file, and use np.load and np.save"),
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
