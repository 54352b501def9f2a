"""The library's public names: their page, and the tests that cover them. The oracle is the real module."""

import ast
import importlib
import re
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

TESTS = Path(__file__).resolve().parent
TOOL = runpy.run_path(TESTS.parent / "tools" / "list_names.py")
NAMES = {module: TOOL["public_names"](module) for module in TOOL["public_modules"]()}


def test_the_page_is_up_to_date():
    assert (TESTS.parent / "docs" / "names.md").read_text() == TOOL["page"](), "run `make names`"


def test_the_compiler_finds_every_listed_name(akc):
    lines = [f"import {module}" for module in NAMES]
    lines += [
        f"({', '.join(f'{module}.{name}' for name in names)},)"
        for module, names in NAMES.items()
        if "cuda" not in module
    ]
    result = akc(stdin="\n".join(lines) + "\n")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("module", [module for module in NAMES if not module.startswith(("numba", "warp", "jax"))])
def test_the_real_module_has_every_listed_name(module):
    newer = {"fma"} if module == "math" else set()  # from Python 3.13
    assert set(NAMES[module]) - newer - set(dir(importlib.import_module(module))) == set()


def test_the_real_classes_have_every_listed_attribute():
    for title, place in TOOL["CLASSES"].items():
        assert set(TOOL["class_members"](*place)) - set(dir(eval(title, {"numpy": np}))) == set()


def test_no_two_modules_export_one_name():
    counts = Counter(name for module in TOOL["star_imports"]("numpy") for name in TOOL["listed_names"](module))
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_numpy_function_is_named_in_a_property_test():
    sources = [path.read_text() for path in TESTS.glob("test_*.py") if path.name != Path(__file__).name]
    words = set(
        re.findall(r"\w+", "\n".join(source for source in sources if "numpy_cases" in source or "savetxt" in source))
    )
    functions = {}
    for module in ("numpy", "numpy.linalg", "numpy.fft", "numpy.lib.stride_tricks"):
        for name in NAMES[module]:
            value = getattr(importlib.import_module(module), name)
            if callable(value) and not isinstance(value, type):
                functions.setdefault(id(value), []).append(name)
    assert [aliases for aliases in functions.values() if words.isdisjoint(aliases)] == []


def test_advice_is_only_for_names_that_numpy_has_and_akc_lacks():
    table = next(node.value for node in TOOL["body_of"]("numpy._left_out") if isinstance(node, ast.Assign))
    advised = {name for names, _ in ast.literal_eval(table) for name in names.split()}
    assert advised & set(NAMES["numpy"]) == set()
    assert advised - set(dir(np)) == {"complex", "complex_", "float", "float_", "int"}  # which NumPy once had
