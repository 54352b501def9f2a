"""Arrays in files. frontend/file_intrinsics.c foresees the type that a load gives."""

import io

import _akc
import _paths
from _akc import as_index, dtype_code, dtype_kind, float64, int64, kind_of, refuse, runtime, uint64, unrolled, view

from numpy._creation import asarray, zeros
from numpy._dtypes import dtype as as_dtype
from numpy._native import words_of

__all__ = ("genfromtxt", "load", "loadtxt", "save", "savetxt")


def load(file, mmap_mode=None, allow_pickle=False, fix_imports=True, encoding="ASCII"):
    if mmap_mode not in (None, "r", "c"):
        refuse(None, f"mmap_mode={mmap_mode!r} is not supported", "load the array, and np.save it when it has changed")
    path = _paths.fspath(file)
    dtype, rank, is_fortran = _akc.stored_type(path) or (float64, -1, False)
    extents = zeros(max(rank, 1), int64)
    elements = runtime("npy_load", path, extents, dtype_code(dtype), rank, is_fortran)
    if rank < 0:
        raise AssertionError("a load of no type has failed already")
    shape = tuple(int(extents[axis]) for axis in unrolled(rank))
    return view(elements, 0, shape[::-1], None, dtype).T if is_fortran else view(elements, 0, shape, None, dtype)


def save(file, arr, allow_pickle=True):
    runtime("npy_save", _paths.apply(_paths.NPY, file), *words_of(asarray(arr)))
    _akc.note_save()


def _table_path(fname):
    path = _paths.fspath(fname)
    if path.endswith((".gz", ".bz2", ".xz", ".lzma")):
        raise NotImplementedError(f"'{path}' names a compressed file, which is not supported")
    return path


def _columns(usecols):
    """How many there are, or -1 for all; and which."""
    if usecols is None:
        return (-1,)
    columns = (usecols,) if kind_of(usecols) == "number" else tuple(usecols)
    if kind_of(columns) != "tuple":
        refuse(TypeError, "the number of usecols must be known at compile time", "load all, and index the result")
    return (len(columns), *tuple(as_index(column) for column in columns))


def _marks(comments):
    marks = () if comments is None else (comments,) if kind_of(comments) == "str" else comments
    return "".join(tuple(mark + "\n" for mark in marks))


def _rank_of_table(path, layout, ndmin):
    """None if it cannot be foreseen."""
    if not _akc.is_constant(ndmin) or ndmin not in (0, 1, 2):
        refuse(ValueError, "ndmin must be the constant 0, 1 or 2")
    if ndmin == 2:
        return 2
    stored = _akc.stored_type(path, *layout[:5])
    return None if stored is None else max(stored[1], ndmin)


def loadtxt(
    fname,
    dtype=None,
    comments="#",
    delimiter=None,
    *,
    skiprows=0,
    usecols=None,
    unpack=False,
    ndmin=0,
    encoding=None,
    max_rows=None,
):
    if kind_of(fname) not in ("str", "Path"):
        return _parsed(fname, dtype, comments, delimiter, skiprows, usecols, unpack, ndmin, max_rows, None)
    path, dtype = _table_path(fname), as_dtype(dtype)
    if dtype_kind(dtype) == "c":
        refuse(None, "a table of complex numbers is not supported", "use a column for each part, or np.load")
    limits = as_index(skiprows), -1 if max_rows is None else as_index(max_rows)
    layout = ("" if delimiter is None else delimiter, _marks(comments), *limits, *_columns(usecols))
    rank, extents = _rank_of_table(path, layout, ndmin), zeros(2, int64)
    words = runtime("table_load", path, extents, dtype_code(dtype), *layout)
    rows, columns = int(extents[0]), int(extents[1])
    if rank is None or (ndmin < 2 and max(int(rows != 1) + int(columns != 1), ndmin) != rank):
        raise TypeError(
            f"'{path}' is a {rows} by {columns} table, which was not foreseen at compile time; pass ndmin=2"
        )
    wide = float64 if dtype_kind(dtype) == "f" else uint64 if dtype_kind(dtype) == "u" else int64
    table = asarray(view(words, 0, ((), (rows * columns,), (rows, columns))[rank], None, wide), dtype)
    return table.T if unpack else table


def _number_or(filling, word):
    if filling is None:
        return float(word)
    try:
        return float(word)
    except ValueError:
        return float(filling)


def _parsed(source, dtype, comments, delimiter, skipped, usecols, unpack, ndmin, max_rows, filling):
    """Nothing foresees its rank, so it is a matrix unless one column is asked for."""
    numbers, rows, width, position = [], 0, 0, 0
    for line in io.lines_of(source):
        text, position = (line if comments is None else line.partition(comments)[0]), position + 1
        if position <= skipped or rows == max_rows or not text.strip():
            continue
        words = text.split(delimiter)
        words = words if usecols is None else [words[column] for column in _columns(usecols)[1:]]
        if rows and len(words) != width:
            raise ValueError(f"the number of columns changed from {width} to {len(words)} at line {position}")
        numbers.extend([_number_or(filling, word) for word in words])
        rows, width = rows + 1, len(words)
    table = asarray(numbers, as_dtype(dtype))
    if ndmin == 1 or (ndmin == 0 and _columns(usecols)[0] == 1):
        if rows > 1 and width > 1:
            raise TypeError(f"this is a {rows} by {width} table, and not one row or one column; pass ndmin=2")
        return table
    if ndmin == 0 and (rows == 1 or width == 1):
        raise TypeError(f"this is a {rows} by {width} table; pass ndmin=1 for a vector, or ndmin=2 for a matrix")
    return table.reshape(rows, width).T if unpack else table.reshape(rows, width)


def genfromtxt(
    fname,
    dtype=float,
    comments="#",
    delimiter=None,
    skip_header=0,
    *,
    filling_values=None,
    usecols=None,
    unpack=False,
    max_rows=None,
    encoding=None,
    ndmin=0,
):
    if dtype is None or kind_of(as_dtype(dtype)) != "dtype":
        refuse(None, "a table whose columns have types of their own is not supported", "load floats, with usecols=")
    filling = (_akc.NAN if dtype_kind(as_dtype(dtype)) == "f" else -1) if filling_values is None else filling_values
    return _parsed(fname, dtype, comments, delimiter, skip_header, usecols, unpack, ndmin, max_rows, filling)


def _row_text(row, fmt, delimiter):
    if kind_of(fmt) != "str":
        if len(fmt) != len(row):
            raise AttributeError(f"fmt has wrong shape.  {fmt}")
        return delimiter.join(tuple(fmt[i] % row[i] for i in unrolled(len(fmt))))
    fields = len(_akc.words(" ".join(tuple(c for c in _akc.characters(fmt) if c == "%"))))
    if fields == 1:
        return delimiter.join([fmt % x for x in row])
    if fields != len(row):
        raise ValueError(f"fmt has wrong number of % formats:  {fmt}")
    return fmt % tuple(row[i] for i in unrolled(fields))


def _remark(text, comments, newline):
    return comments + text.replace("\n", "\n" + comments) + newline if text else ""


def savetxt(fname, X, fmt="%.18e", delimiter=" ", newline="\n", header="", footer="", comments="# ", encoding=None):
    table = asarray(X)
    if table.ndim not in (1, 2):
        refuse(ValueError, f"Expected 1D or 2D array, got {table.ndim}D array instead")
    if dtype_kind(table) == "c":
        refuse(None, "a table of complex numbers is not supported", "use a column for each part, or np.save")
    table = table if table.ndim == 2 else table[:, None]
    rows = "".join([_row_text(table[i], fmt, delimiter) + newline for i in range(len(table))])
    text = _remark(header, comments, newline) + rows + _remark(footer, comments, newline)
    if _akc.has_member(fname, "write"):
        fname.write(text)
    else:
        runtime("table_save", _table_path(fname), text, *table.shape)
        _akc.note_save()
