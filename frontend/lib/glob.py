"""Files by a pattern. They come in order, which Python does not promise."""

import _paths

__all__ = ("escape", "glob", "iglob")


def glob(pathname, *, include_hidden=False):
    return _paths.find(_paths.fspath(pathname), bool(include_hidden))


def escape(pathname):
    return _paths.apply(_paths.ESCAPED, pathname)


iglob = glob
