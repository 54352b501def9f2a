"""CPython's syntax tree, in the notation of `--emit=ast`."""

import ast
import re
import sys
import warnings

HAS_PEP_701 = sys.version_info >= (3, 12)

SYMBOLS = {
    **{"Add": "+", "Sub": "-", "Mult": "*", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**", "MatMult": "@"},
    **{"LShift": "<<", "RShift": ">>", "BitAnd": "&", "BitOr": "|", "BitXor": "^", "And": "and", "Or": "or"},
    **{"Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Is": "is", "IsNot": "is not"},
    **{"In": "in", "NotIn": "not in", "USub": "-", "UAdd": "+", "Invert": "~", "Not": "not"},
}

# For each class: its heading, where {field} is filled in, then its children as "role:field" or "field".
LAYOUTS = {
    "Name": ["name {id}"],
    "Tuple": ["tuple", "elts"],
    "List": ["list", "elts"],
    "Set": ["set", "elts"],
    "ListComp": ["list-comprehension", "element:elt", "generators"],
    "SetComp": ["set-comprehension", "element:elt", "generators"],
    "DictComp": ["dict-comprehension", "key:key", "element:value", "generators"],
    "GeneratorExp": ["generator", "element:elt", "generators"],
    "UnaryOp": ["unary {op}", "operand"],
    "BinOp": ["binary {op}", "left", "right"],
    "Compare": ["compare {ops}", "left", "comparators"],
    "IfExp": ["conditional", "test:test", "then:body", "else:orelse"],
    "NamedExpr": ["named", "target:target", "value"],
    "Call": ["call", "callee:func", "args", "keywords"],
    "Attribute": ["attribute {attr}", "value"],
    "Subscript": ["subscript", "value", "index:slice"],
    "Slice": ["slice", "start:lower", "stop:upper", "step:step"],
    "Starred": ["starred", "value"],
    "Await": ["await", "value"],
    "Yield": ["yield", "value"],
    "YieldFrom": ["yield-from", "value"],
    "Expr": ["expression", "value"],
    "Assign": ["assign", "target:targets", "value"],
    "AugAssign": ["augmented-assign {op}", "target:target", "value"],
    "AnnAssign": ["annotated-assign", "target:target", "annotation:annotation", "value"],
    "Return": ["return", "value"],
    "Pass": ["pass"],
    "Break": ["break"],
    "Continue": ["continue"],
    "If": ["if", "test:test", "body", "else:orelse"],
    "While": ["while", "test:test", "body", "else:orelse"],
    "For": ["for", "target:target", "in:iter", "body", "else:orelse"],
    "AsyncFor": ["async for", "target:target", "in:iter", "body", "else:orelse"],
    "FunctionDef": ["def {name}{type_params}", "decorator:decorator_list", "args", "returns:returns", "body"],
    "AsyncFunctionDef": [
        "async def {name}{type_params}",
        "decorator:decorator_list",
        "args",
        "returns:returns",
        "body",
    ],
    "ClassDef": ["class {name}{type_params}", "decorator:decorator_list", "base:bases", "keywords", "body"],
    "Import": ["import", "names"],
    "Global": ["global {names}"],
    "Nonlocal": ["nonlocal {names}"],
    "Assert": ["assert", "test", "message:msg"],
    "Raise": ["raise", "exc", "from:cause"],
    "With": ["with", "items", "body"],
    "AsyncWith": ["async with", "items", "body"],
    "Delete": ["del", "targets"],
    "Match": ["match", "subject", "cases"],
    "TypeAlias": ["type {name}{type_params}", "value"],
    "MatchValue": ["match-value", "value"],
    "MatchSequence": ["match-sequence", "patterns"],
    "MatchStar": ["match-star {name}"],
    "MatchAs": ["match-as {name}", "pattern"],
    "MatchOr": ["match-or", "patterns"],
}
ANY_LINE = "    ?"


def symbol(op):
    return SYMBOLS[type(op).__name__]


def spell(node, field):
    value = getattr(node, field, None)
    if not value:
        return ""
    if field == "type_params":
        return "[" + ", ".join(param.name for param in value) + "]"
    if field == "ops":
        return ", ".join(map(symbol, value))
    if field == "op":
        return symbol(value)
    return " ".join(value) if isinstance(value, list) else getattr(value, "id", value)


def quote(value):
    def escape(match):
        code = ord(match[0])
        if match[0] in '"\\\n':
            return "\\" + match[0].replace("\n", "n")
        return f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"

    if isinstance(value, bytes):
        return '"' + re.sub('["\\\\\0-\x1f\x7f-\xff]', escape, value.decode("latin-1")) + '"'
    return '"' + re.sub('["\\\\\0-\x1f\x7f\ud800-\udfff]', escape, value) + '"'


def real(value):
    return next(text for digits in (15, 16, 17) if float(text := f"{value:.{digits}g}") == value)


def constant(value):
    match value:
        case bool():
            return f"bool {value}"
        case int():
            return f"int {value}" if value < 2**64 else "int (over 64 bits)"
        case float():
            return f"float {real(value)}"
        case complex():
            return f"imaginary {real(value.imag)}"
        case str():
            return f"string {quote(value)}"
        case bytes():
            return f"bytes {quote(value)}"
    return "None" if value is None else "..."


def parameters(args):
    def parameter(kind, arg, default=None):
        return row(arg.lineno, f"{kind} {arg.arg}", rows(arg.annotation, "annotation"), rows(default, "default"))

    positional = [("positional-only", arg) for arg in args.posonlyargs] + [("parameter", arg) for arg in args.args]
    defaults = [None] * (len(positional) - len(args.defaults)) + args.defaults
    return [
        *(parameter(kind, arg, default) for (kind, arg), default in zip(positional, defaults, strict=True)),
        *(parameter("var-positional", arg) for arg in [args.vararg] if arg),
        *(parameter("keyword-only", *pair) for pair in zip(args.kwonlyargs, args.kw_defaults, strict=True)),
        *(parameter("var-keyword", arg) for arg in [args.kwarg] if arg),
    ]


def row(line, heading, *children):
    return line, heading, [child for group in children for child in group]


def alias(name):
    return f" as {name}" if name else ""


def without_lines(children):
    return [(None, heading, without_lines(inner)) for _, heading, inner in children]


def fstring_parts(node):
    """CPython leaves empty and split texts in some versions, and knows no lines inside an f-string before 3.12."""
    parts = []
    for part in node.values:
        if isinstance(part, ast.Constant) and parts and isinstance(parts[-1], ast.Constant):
            parts[-1].value += part.value
        elif not isinstance(part, ast.Constant) or part.value:
            parts.append(part)
    return rows(parts) if HAS_PEP_701 else without_lines(rows(parts))


def logical(line, op, values):
    rest = rows(values[1]) if len(values) == 2 else [logical(None, op, values[1:])]
    return row(line, f"logical {op}", rows(values[0]), rest)


def handler(keyword, node):
    return row(node.lineno, keyword + alias(node.name), rows(node.type, "type"), rows(node.body))


def by_layout(node):
    heading, *children = LAYOUTS[type(node).__name__]
    heading = re.sub(r"\{(\w+)\}", lambda field: spell(node, field[1]), heading).rstrip()
    fields = (child.rpartition(":") for child in children)
    return row(node.lineno, heading, *(rows(getattr(node, field), role) for role, _, field in fields))


def one_row(node):
    match node:
        case ast.Constant():
            return row(node.lineno, constant(node.value))
        case ast.JoinedStr():
            return row(node.lineno, "f-string", fstring_parts(node))
        case ast.FormattedValue():
            conversion = f" !{chr(node.conversion)}" if node.conversion > 0 else ""
            return row(node.lineno, "formatted" + conversion, rows(node.value), rows(node.format_spec, "spec"))
        case ast.Dict():
            pairs = zip(node.keys, node.values, strict=True)
            return row(node.lineno, "dict", *(rows(k, "key") + rows(v, "value" if k else "**") for k, v in pairs))
        case ast.BoolOp():
            return logical(node.lineno, symbol(node.op), node.values)
        case ast.Lambda():
            return row(node.lineno, "lambda", rows(node.args), [row(node.body.lineno, "return", rows(node.body))])
        case ast.keyword():
            return row(node.lineno, f"keyword {node.arg or '**'}", rows(node.value))
        case ast.ImportFrom():
            return row(node.lineno, f"from {'.' * node.level}{node.module or ''}", rows(node.names))
        case ast.alias():
            return row(node.lineno, node.name + alias(node.asname))
        case ast.Try() | ast.TryStar():
            handlers = [handler("except*" if isinstance(node, ast.TryStar) else "except", h) for h in node.handlers]
            ending = rows(node.orelse, "else") + rows(node.finalbody, "finally")
            return row(node.lineno, "try", rows(node.body), handlers, ending)
        case ast.match_case():
            return row(node.pattern.lineno, "case", rows(node.pattern), rows(node.guard, "if"), rows(node.body))
        case ast.MatchSingleton():
            return row(node.lineno, "match-value", [row(node.lineno, constant(node.value))])
        case ast.MatchMapping():
            pairs = (rows(key, "key") + rows(part) for key, part in zip(node.keys, node.patterns, strict=True))
            return row(node.lineno, f"match-mapping {node.rest or ''}".rstrip(), *pairs)
        case ast.MatchClass():
            keywords = map(rows, node.kwd_patterns, node.kwd_attrs)
            return row(node.lineno, "match-class", rows(node.cls), rows(node.patterns), *keywords)
    return by_layout(node)


def rows(node, role=""):
    """Return the (line, heading, children) rows for a node, a list of nodes or None."""
    match node:
        case None:
            return []
        case list():
            return [each for item in node for each in rows(item, role)]
        case ast.arguments():
            return parameters(node)
        case ast.withitem():
            return rows(node.context_expr, "manager") + rows(node.optional_vars, "as")
        case ast.comprehension():
            keyword = "async for" if node.is_async else "for"
            return rows(node.target, keyword) + rows(node.iter, "in") + rows(node.ifs, "if")
    line, heading, children = one_row(node)
    return [(line, f"{role}: {heading}" if role else heading, children)]


def render(children, depth=0):
    for line, heading, inner in children:
        yield f"{ANY_LINE if line is None else line:>5}  {'  ' * depth}{heading}"
        yield from render(inner, depth + 1)


def assert_same_tree(dump, source):
    with warnings.catch_warnings(action="ignore"):
        expected = ["module", *render(rows(ast.parse(source).body))]
    actual = dump.rstrip("\n").split("\n")
    for number, (ours, theirs) in enumerate(zip(actual, expected, strict=False)):
        if theirs.startswith(ANY_LINE):
            ours = ANY_LINE + ours[len(ANY_LINE) :]
        assert ours == theirs, "after\n" + "\n".join(actual[max(0, number - 5) : number])
    assert len(actual) == len(expected)
