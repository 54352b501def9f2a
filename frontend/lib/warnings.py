"""akc gives no warnings of its own at run time, and a program's own are never filtered."""

import sys


def warn(message, category=UserWarning, stacklevel=1):
    print(f"{category.__name__}: {message}", file=sys.stderr)


def filterwarnings(action, message="", category=None, module=""):
    pass


def simplefilter(action, category=None):
    pass


class catch_warnings:
    def __enter__(self):
        pass

    def __exit__(self):
        pass
