"""What os, glob and pathlib share. Paths that are constants stay constants, so that a load can see its file."""

from _akc import describe, has_member, kind_of, path_function, refuse, runtime

# As in runtime/paths.h.
JOIN = 0
FOLDER = 1
NAME = 2
STEM = 3
EXTENSION = 4
NORMAL = 5
TIDY = 6
PARENT = 7
NPY = 8
ESCAPED = 9
ABSOLUTE = 10
HOME = 11
REAL = 12

# What file_kind gives.
IS_REGULAR = 1
IS_FOLDER = 2


def fspath(path):
    if has_member(path, "__fspath__"):
        return path.__fspath__()
    if kind_of(path) != "str":
        refuse(TypeError, f"expected a str or a Path, not {describe(path)}", "name the file by its path")
    return path


def apply(function, path, other=""):
    return path_function(function, fspath(path), fspath(other))


def joined(path, others):
    for other in others:
        path = apply(JOIN, path, other)
    return fspath(path)


def kind_at(path):
    return runtime("file_kind", fspath(path))


def find(pattern, with_hidden):
    """The paths that match, in order."""
    listing, paths, start = runtime("find_files", pattern, with_hidden), [], 0
    while (end := listing.find(chr(0), start)) >= 0:
        paths.append(runtime("string_slice", listing, start, end - start, 1))
        start = end + 1
    return paths


def contents(folder):
    if kind_at(folder) != IS_FOLDER:
        runtime("file_size", apply(JOIN, folder, ".") if folder else folder)  # which raises the system's error
    return find(apply(JOIN, apply(ESCAPED, folder), "*"), True)
