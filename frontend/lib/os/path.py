"""Paths as strings."""

import _paths
from _akc import runtime
from _paths import apply, fspath

__all__ = (
    "abspath",
    "basename",
    "dirname",
    "exists",
    "expanduser",
    "getsize",
    "isabs",
    "isdir",
    "isfile",
    "join",
    "normpath",
    "realpath",
    "sep",
    "split",
    "splitext",
)

sep = "/"


def join(path, *paths):
    return _paths.joined(path, paths)


def dirname(p):
    return apply(_paths.FOLDER, p)


def basename(p):
    return apply(_paths.NAME, p)


def split(p):
    return dirname(p), basename(p)


def splitext(p):
    return apply(_paths.STEM, p), apply(_paths.EXTENSION, p)


def normpath(path):
    return apply(_paths.NORMAL, path)


def abspath(path):
    return normpath(apply(_paths.ABSOLUTE, path))


def realpath(filename):
    return apply(_paths.REAL, filename)


def expanduser(path):
    return apply(_paths.HOME, path)


def isabs(s):
    return fspath(s).startswith("/")


def exists(path):
    return _paths.kind_at(path) != 0


def isfile(path):
    return _paths.kind_at(path) == _paths.IS_REGULAR


def isdir(s):
    return _paths.kind_at(s) == _paths.IS_FOLDER


def getsize(filename):
    return runtime("file_size", fspath(filename))
