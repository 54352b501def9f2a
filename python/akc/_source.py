"""A function's text, at its own line and column, and the outer names that it reads."""

import ast
import dis
import functools
import inspect
import linecache
import os
import sys
import time
import unicodedata
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType

from akc._errors import CompileError, compile_error

_STARTED = time.time()
_LOAD_GLOBAL, _STORE_GLOBAL = dis.opmap["LOAD_GLOBAL"], dis.opmap["STORE_GLOBAL"]


@dataclass(frozen=True)
class Definition:
    path: str
    text: str
    """It binds `name`. Blank lines put it where it was, and it has no decorators."""
    name: str
    defaults: tuple[tuple[str, int | str], ...]
    """Each variable that stands for a default, with its place in __defaults__ or its key in __kwdefaults__."""
    reads: tuple[str, ...]
    """The globals that it uses."""
    writes: tuple[str, ...]

    def error(self, kind: str, name: str, message: str, hint: str) -> CompileError:
        """An error at the first use of a name."""
        uses = [node for node in ast.walk(ast.parse(self.text)) if isinstance(node, ast.Name) and node.id == name]
        if not uses:
            return compile_error(kind, f"{self.path}: error: {kind}: {message}\nhint: {hint}")
        use = min(uses, key=lambda node: (node.lineno, node.col_offset))
        line = self.text.split("\n")[use.lineno - 1]
        column = len(line.encode()[: use.col_offset].decode())
        excerpt = f"{use.lineno:5} | {line}\n      | {_blanked(line[:column])}{'^'.ljust(len(_blanked(name)), '~')}"
        place = f"{self.path}:{use.lineno}:{column + 1}"
        return compile_error(kind, f"{place}: error: {kind}: {message}\n{excerpt}\nhint: {hint}")

    @functools.cached_property
    def attributes(self) -> list[tuple[str, ...]]:
        """Every `a.b.c` in it."""
        chains = (_chain(node) for node in ast.walk(ast.parse(self.text)) if isinstance(node, ast.Attribute))
        return [chain for chain in chains if chain]

    @property
    def annotation_names(self) -> list[str]:
        nodes = list(ast.walk(ast.parse(self.text)))
        annotations = (getattr(node, field, None) for node in nodes for field in ("annotation", "returns"))
        return [node.id for tree in annotations if tree for node in ast.walk(tree) if isinstance(node, ast.Name)]


def _blanked(text: str) -> str:
    """White space that is as wide on a terminal."""
    shown = (c for c in text if not unicodedata.combining(c))
    return "".join(c if c == "\t" else "  " if unicodedata.east_asian_width(c) in "WF" else " " for c in shown)


def _chain(node: ast.expr) -> tuple[str, ...]:
    if isinstance(node, ast.Name):
        return (node.id,)
    start = _chain(node.value) if isinstance(node, ast.Attribute) else ()
    return (*start, node.attr) if start and isinstance(node, ast.Attribute) else ()


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _globals_of(outermost: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that it reads and those that it writes. The dis module would take longer than compiling does."""
    reads: dict[str, None] = {}
    writes: dict[str, None] = {}
    for code in _nested(outermost):
        high = 0
        for operation, low in zip(code.co_code[::2], code.co_code[1::2], strict=True):
            if operation == _LOAD_GLOBAL:
                reads[code.co_names[(high | low) >> 1]] = None
            elif operation == _STORE_GLOBAL:
                writes[code.co_names[high | low]] = None
            high = (high | low) << 8 if operation == dis.EXTENDED_ARG else 0
    return tuple(reads), tuple(writes)


# ---- Finding the lines


def _missing(code: CodeType, why: str) -> CompileError:
    place = f"{code.co_filename}:{code.co_firstlineno}"
    return compile_error("OSError", f"{place}: error: OSError: akc compiles '{code.co_name}' from its source, {why}")


def _compiles_to(lines: list[str], code: CodeType) -> bool:
    try:
        return code in _nested(compile("".join(lines), code.co_filename, "exec", dont_inherit=True))
    except SyntaxError:
        return False


def _has_been_edited(path: str) -> bool:
    try:
        return os.stat(path).st_mtime > _STARTED
    except OSError:
        return False


def _typed_lines(code: CodeType) -> list[str]:
    """Those of `python -c`, or of the prompt from Python 3.13 on."""
    if code.co_filename == "<string>" and "-c" in sys.orig_argv[:-1]:
        lines = sys.orig_argv[sys.orig_argv.index("-c") + 1].splitlines(keepends=True)
        return lines if _compiles_to(lines, code) else []
    registered: list[str] = getattr(linecache, "_getlines_from_code", lambda _: [])(code)
    return registered


def _lines_of(function: FunctionType) -> list[str]:
    code = function.__code__
    is_edited = _has_been_edited(code.co_filename)
    if is_edited and _compiles_to(older := linecache.getlines(code.co_filename), code):
        return older
    linecache.checkcache(code.co_filename)
    lines = _typed_lines(code) or linecache.getlines(code.co_filename, function.__globals__)
    if not lines:
        raise _missing(code, "which is not available\nhint: define it in a file or a notebook")
    if is_edited and not _compiles_to(lines, code):
        raise _missing(code, "which has changed since it was imported\nhint: reload the module")
    return lines


def remember_file(function: FunctionType) -> None:
    """Reads its file now, in case that is edited before the first call."""
    linecache.checkcache(function.__code__.co_filename)
    linecache.getlines(function.__code__.co_filename, function.__globals__)


# ---- Cutting the function out


def _find_def(lines: list[str], code: CodeType) -> tuple[ast.FunctionDef, list[str]]:
    """Gives the tree, and the lines up to its end with all others blank."""
    first = code.co_firstlineno - 1
    block = inspect.getblock(lines[first:]) if first < len(lines) else []
    is_indented = bool(block) and block[0][:1].isspace()
    text = "\n" * (first - is_indented) + "if 1:\n" * is_indented + "".join(block)
    try:
        statement = ast.parse(text).body[0]
    except (SyntaxError, IndexError):
        raise _missing(code, "which cannot be found there") from None
    tree = statement.body[0] if isinstance(statement, ast.If) else statement
    if not isinstance(tree, ast.FunctionDef) or tree.name != code.co_name:
        raise _missing(code, "and there is no such plain `def` there")
    kept = text.split("\n")
    kept[first : tree.lineno - 1] = [""] * (tree.lineno - 1 - first)
    return tree, kept


def _span(node: ast.expr) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)


def _find_lambda(lines: list[str], code: CodeType) -> tuple[ast.Lambda, list[str]]:
    """Of those on its line, it is the innermost whose body holds all its instructions."""
    places = [
        ((line, column), (last, end))
        for line, last, column, end in code.co_positions()
        if line is not None and last is not None and column is not None and end
    ]
    found = [
        node
        for node in ast.walk(ast.parse("".join(lines)))
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
    ]
    if len(found) > 1:
        found = [node for node in found if places and all(_is_within(place, _span(node.body)) for place in places)]
    if not found:
        raise _missing(code, "which cannot be found there")
    (first, start), (last, end) = _span(found[-1])
    own = [line.rstrip("\r\n").encode() for line in lines[first - 1 : last]]
    own[-1] = own[-1][:end]
    own[0] = b" " * start + own[0][start:]
    return found[-1], [""] * (first - 1) + [line.decode() for line in own]


def _is_within(inner: tuple[tuple[int, int], ...], outer: tuple[tuple[int, int], ...]) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _name_defaults(tree: ast.arguments, lines: list[str]) -> tuple[tuple[str, int | str], ...]:
    """A default was evaluated long ago, so a variable takes the place of any but a plain constant."""
    given: list[tuple[int | str, ast.expr | None]] = list(enumerate(tree.defaults))
    given += [(parameter.arg, node) for parameter, node in zip(tree.kwonlyargs, tree.kw_defaults, strict=True)]
    named = []
    for key, node in reversed(given):
        if node is None or isinstance(node, ast.Constant):
            continue
        (first, start), (last, end) = _span(node)
        name = f"_default_{key}"
        before, after = lines[first - 1].encode()[:start].decode(), lines[last - 1].encode()[end:].decode()
        lines[first - 1 : last] = (before + name + "\n" * (last - first) + after).split("\n")
        named.append((name, key))
    return tuple(named)


def _define(function: FunctionType) -> Definition:
    code = function.__code__
    is_lambda = code.co_name == "<lambda>"
    tree, lines = (_find_lambda if is_lambda else _find_def)(_lines_of(function), code)
    defaults = _name_defaults(tree.args, lines)
    if is_lambda:
        opening = max(tree.lineno - 2, 0)
        lines[opening] = "_f=(" + lines[opening].removeprefix("    ")
        lines.append(")")
    name = "_f" if is_lambda else code.co_name
    return Definition(code.co_filename, "\n".join(lines) + "\n", name, defaults, *_globals_of(code))


known: weakref.WeakKeyDictionary[FunctionType, tuple[CodeType, Definition]] = weakref.WeakKeyDictionary()


def definition_of(function: FunctionType) -> Definition:
    if function not in known or known[function][0] is not function.__code__:
        known[function] = function.__code__, _define(function)
    return known[function][1]
