"""The parts of os that find a script's data and make room for its results."""

import _paths
from _akc import runtime
from _paths import fspath

__all__ = ("curdir", "fspath", "getcwd", "listdir", "makedirs", "mkdir", "pardir", "remove", "rmdir", "sep", "unlink")

sep = "/"
curdir = "."
pardir = ".."


def getcwd():
    return _paths.apply(_paths.REAL, ".")


def listdir(path="."):
    return [_paths.apply(_paths.NAME, found) for found in _paths.contents(fspath(path))]


def mkdir(path, mode=0o777):
    runtime("folder_new", fspath(path), mode, False, False)


def makedirs(name, mode=0o777, exist_ok=False):
    runtime("folder_new", fspath(name), mode, True, bool(exist_ok))


def remove(path):
    runtime("file_remove", fspath(path), False)


def rmdir(path):
    runtime("file_remove", fspath(path), True)


unlink = remove
