"""Logging to a stream, with one level and one format for all loggers."""

import sys
import time

from _akc import kind_of, program_state, refuse

__all__ = (
    "CRITICAL",
    "DEBUG",
    "ERROR",
    "INFO",
    "NOTSET",
    "WARNING",
    "Logger",
    "basicConfig",
    "critical",
    "debug",
    "error",
    "getLogger",
    "info",
    "warning",
)

NOTSET = 0
DEBUG = 10
INFO = 20
WARNING = 30
ERROR = 40
CRITICAL = 50
_NAMES = ("NOTSET", "DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
_DAYS_IN_400_YEARS = 146097


def _settings():
    """The level, the format, the stream, and whether basicConfig has been called."""
    return (WARNING, "%(message)s", sys.stderr, False) if program_state() is None else program_state()


def _number(level):
    return 10 * _NAMES.index(level) if kind_of(level) == "str" else level


def basicConfig(*, level=None, format="%(levelname)s:%(name)s:%(message)s", stream=None):
    old, _, _, is_set = _settings()
    if not is_set:
        program_state(
            (old if level is None else _number(level), format, sys.stderr if stream is None else stream, True)
        )


def _now():
    """In UTC. Years are counted from March, so that a leap day is the last."""
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    era, day = divmod(seconds // 86400 + 719468, _DAYS_IN_400_YEARS)
    year = (day - day // 1460 + day // 36524 - day // 146096) // 365
    day -= 365 * year + year // 4 - year // 100
    month = (5 * day + 2) // 153
    date = f"{400 * era + year + (month >= 10)}-{(month + 2) % 12 + 1:02}-{day - (153 * month + 2) // 5 + 1:02}"
    return f"{date} {seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{milliseconds:03}"


def _filled(format, name, level, message):
    pieces = format.split("%(")
    text = pieces[0]
    for piece in pieces[1:]:
        key, _, rest = piece.partition(")")
        width, _, rest = rest.partition("s")
        if key not in ("name", "levelname", "message", "asctime"):
            raise NotImplementedError(f"the field '{key}' of a log record is not supported")
        value = name if key == "name" else message if key == "message" else _NAMES[level // 10]
        value = _now() if key == "asctime" else value
        text += value.ljust(-int(width)) if width.startswith("-") else value.rjust(int(width or "0"))
        text += rest
    return text


def _at_level(level):
    def log(logger, message, *args):
        least, format, stream, _ = _settings()
        if level >= least:
            stream.write(_filled(format, logger.name, level, message % args if args else str(message)) + "\n")

    return log


class Logger:
    name: str

    debug = _at_level(DEBUG)
    info = _at_level(INFO)
    warning = _at_level(WARNING)
    error = _at_level(ERROR)
    critical = _at_level(CRITICAL)

    def setLevel(self, level):
        if self.name in ("numba", "jax", "warp", "matplotlib"):
            return  # which are not running
        program_state((_number(level), *_settings()[1:]))

    def __getattr__(self, name):
        refuse(None, f"Logger.{name} is not supported", "set logging up with logging.basicConfig")


def getLogger(name=None):
    return Logger("root" if name is None else name)


def _of_root(method):
    def log(message, *args):
        basicConfig()
        method(getLogger(), message, *args)

    return log


debug = _of_root(Logger.debug)
info = _of_root(Logger.info)
warning = _of_root(Logger.warning)
error = _of_root(Logger.error)
critical = _of_root(Logger.critical)
