"""Judges a run of a test program.

NAME.out holds the expected output. Text must match apart from white space, integers exactly, and other numbers within
1e-9 or the program's own `# tolerance:` line. A program without NAME.out must exit with status 1 and name, on standard
error, the line that ends in `# error` and the exception given there.
"""

import re
from itertools import zip_longest
from pathlib import Path
from subprocess import CompletedProcess

TOKEN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z_]+|\S")
INTEGER = re.compile(r"[-+]?\d+")
DEFAULT_TOLERANCE = 1e-9


def tolerance_of(program: Path) -> float:
    stated = re.search(r"^# tolerance: (\S+)", program.read_text(encoding="utf-8"), re.M)
    return float(stated[1]) if stated else DEFAULT_TOLERANCE


def rounding_allowance(number: str) -> float:
    """A number printed to many decimals may round either way in its last."""
    decimals = 0 if "e" in number.lower() else len(number.partition(".")[2])
    return 1.5 * 10.0**-decimals if decimals >= 6 else 0.0


def same_token(want: str, got: str, tolerance: float) -> bool:
    if want == got:
        return True
    try:
        expected, actual = float(want), float(got)
    except ValueError:
        return False
    wants_integer, got_integer = bool(INTEGER.fullmatch(want)), bool(INTEGER.fullmatch(got))
    if expected == actual and wants_integer != got_integer:
        return False  # 3 for 3.0 shows a wrong type
    if wants_integer and got_integer and tolerance == DEFAULT_TOLERANCE:
        return int(want) == int(got)
    return abs(expected - actual) <= max(tolerance * max(1.0, abs(expected)), rounding_allowance(want))


def first_difference(want: str, got: str, tolerance: float = DEFAULT_TOLERANCE) -> str | None:
    lines = zip_longest(want.splitlines(), got.splitlines(), fillvalue="")
    for number, (expected, actual) in enumerate(lines, 1):
        tokens = zip_longest(TOKEN.findall(expected), TOKEN.findall(actual), fillvalue="")
        if not all(same_token(a, b, tolerance) for a, b in tokens):
            return f"line {number}: expected {expected!r}, got {actual!r}"
    return None


def describe_exit(run: CompletedProcess[str]) -> str:
    return f"exit status {run.returncode}: {run.stderr.strip()}"


def wrong_error(program: Path, run: CompletedProcess[str]) -> str | None:
    source = program.read_text(encoding="utf-8")
    mark = re.search(r"# error(?:: (\w+))?$", source, re.M)
    if mark is None:
        return "the program has neither a .out file nor an `# error` line"
    line = source.count("\n", 0, mark.start()) + 1
    place, exception = f"{program.name}:{line}", mark[1] or ""
    if run.returncode == 1 and re.search(re.escape(place) + r"\b", run.stderr) and exception in run.stderr:
        return None
    return f"expected exit status 1 and {place} {exception}, got {describe_exit(run)}"


def fault_in(program: Path, run: CompletedProcess[str]) -> str | None:
    """Returns what is wrong with the run, or None."""
    answer = program.with_suffix(".out")
    if not answer.exists():
        return wrong_error(program, run)
    if run.returncode != 0:
        return describe_exit(run)
    return first_difference(answer.read_text(encoding="utf-8"), run.stdout, tolerance_of(program))
