"""The parts of os that find a script's data and settings, and make room for its results."""

import _paths
from _akc import is_constant, is_in_environment, kind_of, runtime
from _paths import fspath

__all__ = (
    "cpu_count",
    "curdir",
    "environ",
    "fspath",
    "getcwd",
    "getenv",
    "listdir",
    "makedirs",
    "mkdir",
    "pardir",
    "remove",
    "rmdir",
    "sep",
    "unlink",
)

sep = "/"
curdir = "."
pardir = ".."


class _Environment:
    _description = "os.environ"

    def __contains__(self, key):
        return runtime("environment_has", key + "")

    def __getitem__(self, key):
        if key not in self:
            raise KeyError(key)
        return runtime("environment_get", key)

    def __setitem__(self, key, value):
        runtime("environment_set", key + "", value + "")

    def setdefault(self, key, value):
        if key not in self:
            self[key] = value
        return self[key]

    def get(self, key, default=None):
        """A string and a number have no common type, so then the compiler's own environment decides."""
        if kind_of(default) != "number" or not is_constant(key):
            return self[key] if key in self else default
        if (key in self) != is_in_environment(key):
            raise RuntimeError(f"{key} was set or unset after compiling; give it a string as its default")
        return self[key] if is_in_environment(key) else default


environ = _Environment()


def getenv(key, default=None):
    return environ.get(key, default)


def cpu_count():
    """Those that akc uses."""
    return runtime("thread_limit")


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
