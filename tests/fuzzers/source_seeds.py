"""Cuts our own programs into small ones that start the source fuzzer: source_seeds.py FOLDER.

Each seed is one top-level statement with the earlier ones that define its names.
"""

import ast
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["tests/programs", "examples", "bench/programs", "bench/kernels"]
LONGEST = 1000
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def names_read(statement: ast.stmt) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def names_bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).split(".")[0] for alias in statement.names}
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def cuts(body: list[ast.stmt]) -> Iterator[str]:
    facts = [(ast.unparse(statement) + "\n", names_read(statement), names_bound(statement)) for statement in body]
    for last, statement in enumerate(body):
        text, wanted, _ = facts[last]
        for earlier, read, bound in reversed(facts[:last]):
            if bound & wanted:
                text, wanted = earlier + text, wanted - bound | read
        if isinstance(statement, ast.FunctionDef):
            if statement.decorator_list:
                yield "# emit\n" + text
        elif not isinstance(statement, ast.Assign | ast.Import | ast.ImportFrom):
            yield text


def main() -> None:
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")):
        try:
            seeds = [cut.encode() for cut in cuts(ast.parse(path.read_bytes()).body)]
        except (SyntaxError, ValueError):  # some are wrong on purpose
            seeds = [path.read_bytes()]
        for seed in seeds:
            if len(seed) <= LONGEST:
                (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
