"""Runs a timed program in CPython, and then prints `first`: the seconds of its first call, with the compilation."""

import argparse
import ast
import importlib
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

REWRITTEN = "for_numba"


def functions_in(tree: ast.Module) -> dict[str, ast.FunctionDef]:
    return {statement.name: statement for statement in tree.body if isinstance(statement, ast.FunctionDef)}


def decorate_for_numba(tree: ast.Module, program: Path) -> None:
    """Puts @njit on each function. Those that Numba would refuse are replaced from a folder beside the program."""
    rewritten = program.parent / REWRITTEN / program.name
    replacements = functions_in(ast.parse(rewritten.read_text(encoding="utf-8"))) if rewritten.exists() else {}
    for name, function in functions_in(tree).items():
        function.body = replacements.get(name, function).body
        function.decorator_list.append(ast.Name("njit", ast.Load()))
    ast.fix_missing_locations(tree)


def mend_numpy_for_numba_cuda() -> None:
    """numba-cuda 0.30 registers a function that NumPy 2.5 has dropped."""
    numpy = importlib.import_module("numpy")
    vars(numpy).setdefault("row_stack", lambda arrays: numpy.vstack(arrays))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--njit", choices=("serial", "parallel"), help="compile a plain NumPy program with Numba")
    options = parser.parse_args()
    mend_numpy_for_numba_cuda()
    sys.path[0] = str(options.program.parent)
    tree = ast.parse(options.program.read_text(encoding="utf-8"))
    names = sys.modules["__main__"].__dict__ | {"__file__": str(options.program)}
    if options.njit:
        numba: Any = importlib.import_module("numba")
        names |= {"njit": numba.njit(parallel=options.njit == "parallel"), "prange": numba.prange}
        decorate_for_numba(tree, options.program)

    readings: list[float] = []
    clock = time.perf_counter

    def noting_clock() -> float:
        now = clock()
        if sys._getframe(1).f_globals is names:
            readings.append(now)
        return now

    time.perf_counter = noting_clock
    with tempfile.TemporaryDirectory() as empty:
        os.environ["WARP_CACHE_PATH"] = empty  # or Warp would find its kernels compiled
        exec(compile(tree, options.program, "exec"), names)
    print(f"first {readings[1] - readings[0]:.6f}")


if __name__ == "__main__":
    main()
