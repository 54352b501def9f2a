"""python -m akc SCRIPT.py ARGS: runs a Numba script under CPython, with akc in Numba's place."""

import os
import sys
import traceback
from pathlib import Path
from types import ModuleType, TracebackType

import akc

_USAGE = """usage: python -m akc [--device=cpu|gpu|auto] SCRIPT.py [ARGS]

Runs a script with akc in Numba's place. The akc command compiles whole files."""
_PACKAGE = Path(__file__).resolve().parent


def _fail(message: str) -> int:
    print(f"akc: error: {message}\n{_USAGE}", file=sys.stderr)
    return 2


def _users_frames(trace: TracebackType | None) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(trace) if not frame.filename.startswith(f"{_PACKAGE}{os.sep}")]


def _run(path: str, source: bytes) -> int:
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = path
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(script))
    except Exception as error:
        if not isinstance(error, akc.CompileError | akc.DeviceError):
            sys.excepthook(type(error), error.with_traceback(_after_first(error)), error.__traceback__)
            return 1
        calls = "".join(traceback.format_list(_users_frames(error.__traceback__)))
        print(f"Traceback (most recent call last):\n{calls}{error}", file=sys.stderr)
        return 3 if isinstance(error, akc.DeviceError) else 1
    return 0


def _after_first(error: Exception) -> TracebackType | None:
    return error.__traceback__ and error.__traceback__.tb_next


def main(words: list[str]) -> int:
    if words[:1] in (["--help"], ["-h"], ["--version"]):
        print(f"akc {akc.__version__}" if words[0] == "--version" else _USAGE)
        return 0
    if words[:1] == ["--device"]:
        words = ["=".join(words[:2]), *words[2:]]
    if words and words[0].removeprefix("--device=") in ("cpu", "gpu", "auto") and words[0].startswith("-"):
        os.environ["AKC_DEVICE"] = words.pop(0).removeprefix("--device=")
    if not words or words[0].startswith("-"):
        return _fail(f"unknown option '{words[0]}'" if words else "there is no script")
    try:
        source = Path(words[0]).read_bytes()
    except OSError as error:
        return _fail(f"cannot read '{words[0]}': {error.strerror}")
    sys.argv = words
    # As `python SCRIPT.py` has it, the script's folder takes the place of the current one.
    sys.path[: 0 if sys.flags.safe_path else 1] = [str(Path(words[0]).resolve().parent), str(_PACKAGE / "_as_numba")]
    return _run(os.path.abspath(words[0]), source)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
