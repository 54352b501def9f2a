"""Makes a failing source smaller, one edit of its syntax tree at a time."""

import ast
import copy
import time


def statement_edits(statement):
    """What may stand in its place, the smallest first."""
    yield []
    for field in ("body", "orelse"):
        if not isinstance(statement, ast.FunctionDef) and getattr(statement, field, None):
            yield getattr(statement, field)


def expression_edits(expression):
    if isinstance(expression, ast.Constant | ast.Name | ast.Attribute | ast.Slice):
        return
    is_call = isinstance(expression, ast.Call)
    parts = expression.args if is_call else ast.iter_child_nodes(expression)
    yield from (part for part in parts if isinstance(part, ast.expr))
    if is_call and isinstance(expression.func, ast.Attribute):
        yield expression.func.value
    if not isinstance(expression, ast.Tuple):
        yield ast.Constant(1)


def edits_of(tree):
    """Each is a node, one of its fields, and a new value for it. Statements come before expressions."""
    fields = [(node, name, value) for node in ast.walk(tree) for name, value in ast.iter_fields(node)]
    for kind, edits in ((ast.stmt, statement_edits), (ast.expr, lambda part: ([e] for e in expression_edits(part)))):
        for node, name, value in fields:
            if name in ("decorator_list", "annotation", "targets", "target"):
                continue
            if isinstance(value, kind):
                yield from ((node, name, new) for (new,) in edits(value))
            for i, item in reversed(list(enumerate(value if isinstance(value, list) else []))):
                if isinstance(item, kind):
                    yield from ((node, name, [*value[:i], *new, *value[i + 1 :]]) for new in edits(item))


def smaller_sources(source):
    tree = ast.parse(source)
    for node, name, new in edits_of(tree):
        old = getattr(node, name)
        setattr(node, name, copy.copy(new))
        text = ast.unparse(tree) + "\n"
        setattr(node, name, old)
        try:
            compile(text, "<shrunk>", "exec")
        except SyntaxError:
            continue
        yield text


def shrink(source, still_fails, seconds):
    """Goes on from where the last edit worked, until a whole round finds nothing or the time is up."""
    deadline, start = time.monotonic() + seconds, 0
    while True:
        candidates = list(enumerate(smaller_sources(source)))
        for position, candidate in candidates[start:] + candidates[:start]:
            if time.monotonic() > deadline:
                return source
            if still_fails(candidate):
                source, start = candidate, position
                break
        else:
            return source
