"""Prints docs/names.md, the page of supported names, from the library's source. `make names` runs it."""

import ast
import functools
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parent.parent / "frontend" / "lib"
PACKAGES = ("numpy", "math", "cmath", "numba", "warp", "jax")
CLASSES = {
    "numpy.ndarray": ("numpy._ndarray", "Array"),
    "numpy.ufunc": ("numpy._ufunc", "ufunc"),
    "numpy.random.Generator": ("numpy.random._generator", "Generator"),
}

# The rows of the table for `numpy`, by the modules that hold their names.
TOPICS = {
    "Types and constants": "numpy _dtypes _limits _scalar_types",
    "Creation": "_creation _spacing _grids",
    "Shapes and views": "_shapes _strides _views",
    "Joining and repeating": "_joining _repeating",
    "Selecting": "_masks _selecting _positions _bits",
    "Ufuncs": "_ufuncs _ufunc",
    "Other functions of elements": "_elementwise _broadcasting _functional",
    "Reductions and scans": "_reductions _scans",
    "Statistics": "_statistics _quantiles _counting",
    "Sorting, searching and sets": "_sorting _searching _sets",
    "Samples and polynomials": "_calculus _signals _polynomials _fitting",
    "Products": "_products _einsum",
    "Printing and files": "_printing _files",
}

INTRODUCTION = """\
# Supported names

`make names` writes this page from the library's source. [arrays.md](arrays.md) and [numba.md](numba.md) say where akc
differs from the originals, and [language.md](language.md) covers Python's built-ins and its other modules. Using a name
or a keyword that akc lacks is a compile error."""


def module_name(path: Path) -> str:
    return ".".join(path.relative_to(LIBRARY).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in LIBRARY.rglob("*.py")}


@functools.cache
def body_of(module: str) -> list[ast.stmt]:
    return ast.parse(MODULES[module].read_text()).body


def listed_names(module: str) -> list[str] | None:
    for statement in body_of(module):
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "__all__":
            return list(ast.literal_eval(statement.value))
    return None


def only_refuses(statement: ast.stmt) -> bool:
    """Such a definition is there to say what to write in its place."""
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.value).startswith("_left_out.method(")
    if not isinstance(statement, ast.FunctionDef) or len(statement.body) > 1:
        return False
    return ast.unparse(statement.body[0]).removeprefix("_akc.").startswith("refuse(")


def bound_names(body: list[ast.stmt]) -> Iterator[str]:
    for statement in body:
        if only_refuses(statement):
            continue
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign):
            yield from (ast.unparse(target) for target in statement.targets)
        elif isinstance(statement, ast.AnnAssign) and statement.value:
            yield ast.unparse(statement.target)
        elif isinstance(statement, ast.ImportFrom):
            yield from (alias.asname or alias.name for alias in statement.names if is_visible(statement, alias.name))


def is_visible(statement: ast.ImportFrom, name: str) -> bool:
    """Of what `_akc` has, users can see the types and constants."""
    is_type = name.rstrip("0123456789_") in ("bool", "int", "uint", "float", "complex")
    return name != "*" and (statement.module != "_akc" or is_type or name.isupper())


def star_imports(module: str) -> list[str]:
    imports = (statement for statement in body_of(module) if isinstance(statement, ast.ImportFrom))
    return [str(statement.module) for statement in imports if statement.names[0].name == "*"]


def public_names(module: str) -> dict[str, str]:
    """Each name, with the module that lists it."""
    listed = listed_names(module)
    names = dict.fromkeys(bound_names(body_of(module)) if listed is None else listed, module)
    for other in star_imports(module) if listed is None else ():
        names = public_names(other) | names
    return {name: home for name, home in names.items() if name[0] != "_" and f"{module}.{name}" not in MODULES}


def class_members(module: str, name: str) -> list[str]:
    """Its fields are left out, as the library's own."""
    for statement in body_of(module):
        if isinstance(statement, ast.ImportFrom) and any(alias.name == name for alias in statement.names):
            return class_members(str(statement.module), name)
        if isinstance(statement, ast.ClassDef) and statement.name == name:
            inherited = [member for base in statement.bases for member in class_members(module, ast.unparse(base))]
            return inherited + [member for member in bound_names(statement.body) if member[0] != "_"]
    raise LookupError(f"{module} has no class {name}")


def public_modules() -> list[str]:
    names = [name for name in MODULES if name.split(".")[0] in PACKAGES and "._" not in name and public_names(name)]
    return sorted(names, key=lambda name: (PACKAGES.index(name.split(".")[0]), name))


def spelled(names: Iterable[str]) -> str:
    return " ".join(f"`{name}`" for name in sorted(set(names), key=lambda name: (name.lower(), name)))


def topic_table() -> str:
    topic_of = {home: topic for topic, homes in TOPICS.items() for home in homes.split()}
    rows: dict[str, list[str]] = {topic: [] for topic in TOPICS}
    names = public_names("numpy")
    assignments = (statement for statement in body_of("numpy") if isinstance(statement, ast.Assign))
    aliases = {ast.unparse(target): ast.unparse(one.value) for one in assignments for target in one.targets}
    for name, home in names.items():
        home = names.get(aliases.get(name, name), home)
        rows.setdefault(topic_of.get(home.removeprefix("numpy."), "Others"), []).append(name)
    return "\n".join(["| Topic | Names |", "|---|---|", *(f"| {row} | {spelled(rows[row])} |" for row in rows)])


def page() -> str:
    sections = [INTRODUCTION, "## numpy", topic_table()]
    listings = {title: class_members(*place) for title, place in CLASSES.items()}
    listings |= {module: list(public_names(module)) for module in public_modules() if module != "numpy"}
    for title, names in listings.items():
        sections += [f"## {title}", textwrap.fill(spelled(names), 120)]
    return "\n\n".join(sections) + "\n"


if __name__ == "__main__":
    print(page(), end="")
