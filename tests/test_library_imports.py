"""The library is evaluated lazily, so a name that one module wrongly expects of another would wait for a user."""

import ast
import functools
import re
from pathlib import Path

import pytest

FRONTEND = Path(__file__).parent.parent / "frontend"
LIBRARY = FRONTEND / "lib"
MODULES = {
    ".".join(path.relative_to(LIBRARY).with_suffix("").parts).removesuffix(".__init__"): ast.parse(path.read_text())
    for path in sorted(LIBRARY.rglob("*.py"))
}
WORDS_IN_C = {word for path in FRONTEND.rglob("*.c") for word in re.findall(r'"(\w+)"', path.read_text())}


@functools.cache
def names_of(module):
    if module == "_akc":
        return WORDS_IN_C | {"Bool", "Float", "Int"}  # these appear only in annotations, which are not evaluated
    names = {name.rpartition(".")[2] for name in MODULES if name.rpartition(".")[0] == module}
    for statement in MODULES[module].body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.add(statement.name)
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                names |= names_of(statement.module) if alias.name == "*" else {alias.asname or alias.name.split(".")[0]}
        else:
            names |= {node.id for node in ast.walk(statement) if isinstance(getattr(node, "ctx", None), ast.Store)}
    return names


def names_expected(tree):
    """Pairs of a module and a name, from imports and from attributes of imported modules."""
    modules = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            modules |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if f"{node.module}.{alias.name}" in MODULES:
                    modules[alias.asname or alias.name] = f"{node.module}.{alias.name}"
                elif alias.name != "*":
                    yield node.module, alias.name
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in modules:
            yield modules[node.value.id], node.attr


@pytest.mark.parametrize("module", MODULES)
def test_names_from_other_modules_exist(module):
    assert [f"{home}.{name}" for home, name in names_expected(MODULES[module]) if name not in names_of(home)] == []
