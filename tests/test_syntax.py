"""The lexer and the parser, against CPython's own `ast` and `compile`."""

import os
import re
import sysconfig
import textwrap
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cpython_tree import HAS_PEP_701, assert_same_tree

STDLIB = Path(sysconfig.get_path("stdlib"))


@pytest.fixture
def emit(akc, tmp_path):
    """Runs a stage on source text or bytes."""

    def run(source, stage="ast"):
        path = tmp_path / "input.py"
        path.write_bytes(source if isinstance(source, bytes) else source.encode())
        return akc(str(path), f"--emit={stage}")

    return run


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_refused(result, line, message):
    assert result.returncode == 1, result.stdout
    found = re.search(r"input\.py:(\d+):\d+: error: (\w+): ", result.stderr)
    assert found, result.stderr
    assert int(found[1]) == line, result.stderr
    assert message in result.stderr
    return found[2]


def brief(value):
    return ascii(value)[1:-1][:50]


# ---- The standard library


def stdlib_files():
    for folder, subfolders, names in os.walk(STDLIB):
        subfolders[:] = sorted(set(subfolders) - {"test", "tests", "idle_test", "site-packages", "dist-packages"})
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".py"))


@pytest.mark.parametrize("quarter", range(4))
def test_accepts_the_standard_library(akc, quarter):
    def complaint(path):
        result = akc(str(path), "--emit=ast")
        return result.returncode and f"{path}: {result.stderr}"

    paths = list(stdlib_files())[quarter::4]
    assert len(paths) > 100
    with ThreadPoolExecutor(2) as pool:
        assert not list(filter(None, pool.map(complaint, paths)))


@pytest.mark.parametrize(
    "module",
    ["argparse", "asyncio/tasks", "dataclasses", "encodings/cp437", "fractions", "statistics", "traceback", "typing"],
)
def test_standard_library_tree(akc, module):
    path = STDLIB / f"{module}.py"
    assert_same_tree(output(akc(str(path), "--emit=ast")), path.read_bytes())


# ---- Good programs

GOOD = {
    "empty": "",
    "only comments": "# one\n\n   # two",
    "precedence": """
        a | b ^ c & d << e + f * -g ** -h ** i @ j // k % l >> m - ~n / +o
        a ** -b * c; -a ** b; a - b - c; (a - b) - c; a - (b - c)
        not a == b and c or not not d and e or f
        (a and b) and c; a and (b or c) and d
        a < b <= c > d >= e == f != g is h is not i in j not in k; (a < b) < c
        a if b else c if d else lambda: e if f else g
        """,
    "lines": """
        x = (
            a
            + b
        ) * \\
            (
              c
        ).d(
            e,
            f=g,
        )[
            h
        ]
        y = '''
        ''' 'z\\
        '; w
        """,
    "numbers": """
        0, 00, 0_0, 1_000, 0xDead_beef, 0X_f, 0o17, 0O7, 0b1_01, 0B1, 0xe, 0x1e3
        9223372036854775808, 18446744073709551615, 18446744073709551616, 0x1_0000_0000_0000_0000
        1., .5, 1e3, 1E-3, 1.e+3, 1_0.0_1e1_0, 09.5, 00e0, 0.1, 0.30000000000000004, 1..real, 1 .real
        1j, 09J, 1.5e3j, .5j, 1e999, 1e-999, 5e-324, 1.7976931348623157e308, 1e99999999999999999999, 0e99999999999
        2.2250738585072011e-308, 0.000000000000000000000000000001e30, 9007199254740993.0
        1if 2else 3, [0x1for x in y], 1or 2, 1.and 2, 1in x
        """,
    "strings": r"""
        '', "", '''''', '"', "'", '''a'b''c''', u'x', U"y", 'é€😀', '#'
        '\a\b\f\n\r\t\v\\\'\"', '\0\7\77\101\1011\777\8', '\x41\xe9\u20ac\U0001F600\ud800', '\q\ '
        '\N{DEGREE SIGN}\N{greek small letter pi}\N{GREEK CAPITAL LETTER OMEGA}\N{GREEK SMALL LETTER FINAL SIGMA}'
        r'\n\'\\', R"\N{x}", b'\xff\377\u1234\N{x}\n', br'\x', Rb'\'', B'a' b"b"
        'a' "b" '''c''' r'\d' ''
        r'a\
        b'
        """,
    "f-strings": r"""
        f'', f'a', F'{a}', f'{a}{b}', f'{{{a}}}}}', f'{a!r}{b!s:>{c}.{d}f}{e!a}', f'{a:}', f'{a:{b}}'
        f'{a=}', f'{ a + b = }', f'{a=:5}', f'{a=!s}', f'{a==b}', f'{a!=b}', f'{a:=5}', f'{(a:=5)}', f'{a<=b}'
        'a' f'b{c}d' 'e' f'{f}' '' f'', f'{a,}', f'{a, *b}', f'{ {a: b}[c] }', f'{(lambda x: 1)(2)}', f'{a[1:2]}'
        f'\t{a}\x41\\{b}', rf'\t\{a}\N{b}', f'\N{DEGREE SIGN}{a}', f'\{a}', f'\'"', f"{'a'}{f'{b}'}", f'{a:\x3e5}#'
        f'''{
        a
        }'x''{b:
        }'''
        """,
    "displays": """
        (), (a), (a,), (a, b), (a, *b,), (a := 1, b), [], [a], [*a, b,], {a}, {*a, b := 1}
        {}, {a: b}, {a: b, **c, d: lambda: e,}, {**a | b}
        [a for a in b], {a for a, *b in c if d if e for f, in g or h}, {a: b for (a, b) in c}, (a for a.b[0] in c)
        [a if b else c for d in e if not f], [y := x for x in z], [[a for a in b] for b in c]
        """,
    "subscripts": """
        a[b], a[b,], a[:], a[::], a[b:], a[:b], a[::b], a[b:c:d], a[b:c, ..., None], a[*b], a[*b, c:], a[b := 1]
        a[(b, c)], a[lambda: b:c], a[*b or c]
        """,
    "calls": """
        f(), f(a,), f(a, *b, c, d=1, *e, **f, g=2, **h), f(a for a in b), f((a for a in b), c), f(a := 1, b)
        f(*a or b, **c if d else e), f(a=lambda b=1: 2), f(a=f(a=1), b=2), print >> f, 1
        """,
    "assignments": """
        a = b = c, = [d, *e] = (f.g, h[0], (*i, j)) = () = 1, *k
        (a) = *b,
        a += 1; a -= 1; a *= 1; a /= 1; a //= 1; a %= 1; a **= 1; a @= 1; a <<= 1; a >>= 1; a &= 1; a |= 1; a ^= 1, 2;
        a: int; a.b: int = 1, 2; (c): int; a[0]: b
        del a, (b, [c.d]), e[0],
        del (a), ()
        """,
    "imports": """
        import a, b . c as d, e.\\
            f
        from a.b import c as d, e
        from . import (a, b as c,)
        from ....a import *
        from .. . import b
        """,
    "definitions": """
        @a.b
        @c(d)[0] or (e := f)
        def f(a, b=1, /, c: int = 2, *d: *e, f, g=3, h, **i: j,) -> k:
            global x, y
            def g(*, a): nonlocal b; return a, *b
            x = yield; x += yield a, b; x: int = yield from c; (yield); return
        lambda: 0, lambda a, /, b=1, *c, d, **e,: 0, lambda *, a: (yield)
        @a
        class A: pass
        class B(): x = 1
        class C(a, *b, c=1, **d,):
            pass
        """,
    "control flow": """
        if a: b
        elif c := d:
            e; f
        elif g:
            if h: i
        else:
            if j: k
        while a:
            for b, *c in *d, e:
                continue
            else:
                break
        else: pass
        for a.b in c: assert a; assert b, c
        try: raise
        finally: raise a from b
        try: a
        except (b, c) as d: raise e
        except f: pass
        except: pass
        else: g
        finally: h
        try: a
        except* b as c:
            while d: break
        except *e: pass
        """,
    "async": """
        async def f():
            async for a in b: await c ** -await d.e
            async with a as b, c: pass
            async with (a as b, c): pass
            return [await a async for a in b]
        (await a async for a in b)
        """,
    "with": """
        def f():
            with a, b as c, d as (e, *f), g as h.i: pass
            with (a): pass
            with (a, b): pass
            with (a,): pass
            with (
                a as b,
                c,
            ): pass
            with (a, b) as c: pass
            with (a) as b, (c): pass
            with (a).b, (c, d): pass
            with ((a, b)): pass
            with (): pass
            with (yield): pass
            with (a := b): pass
            with (a, b := c): pass
            with (*a, b): pass
            with (a for a in b): pass
            with (a * b, f(*c), [d for d in e], f'{g}'): pass
            with (lambda a, *b: 0, c): pass
        """,
    "match": """
        match a, *b:
            case 1 | -2 | 3.0 | 1 + 2j | -1 - 2j | 'a' 'b' | b'c' | None | True | a.b.c: pass
            case [] | (): pass
            case [a, *b] | (a, *b,) if c := d: pass
            case a, *_: pass
            case *a,: pass
            case ((a,) as b) | [a, b] as c: pass
            case {} | {1: _, a.b: [], None: _,}: pass
            case {'a': b, **c}: pass
            case {**c,}: pass
            case A() | a.B(_, 1, c=2, d=E(),): pass
            case x if x: pass
            case (_):
                match (case):
                    case match:
                        case = 1
        match -a:
            case case: pass
        """,
    "soft keywords as names": """
        match = case = type = _ = 1
        match(a); match[a]: int; match[a:b] = c; match * a; match - a; match.a
        match (a)
        case (a)
        type(a); type[a] = b; type.a = type
        if match: type = lambda match: match
        match: int = 1
        """,
    "names": "é = π2 = _á = 变量 = a·b = ifé = fé = rb = br2 = 1\n",
    "tabs": "if a:\n\tif b:\n\t\tc\n\t  # odd\n\n\telse:\n\t d\n",
    "form feeds": "\f\nif a:\n  \f    b\n    c\n\fd = \f1\n",
    "continued indentation": "if a:\n    \\\n  b\n\\\n    c\n\\\n\nd\n",
    "no final newline": "if a:\n    b",
    "final comment": "if a:\n    b\n  # c",
    "crlf": b"if a:\r\n    b = '''\r\n''' + \\\r\n c\r\nd\r\n",
    "cr": b"if a:\r    b\rc",
    "byte-order mark": b"\xef\xbb\xbf# coding: utf-8\na = '\xc3\xa9'\n",
    "latin-1": b"#!/bin/sh\n# -*- coding: Latin_1 -*-\n\xe9 = '\xff'\n",
    "cp1252": b"# vim: set fileencoding=cp1252 :\na = '\x80'\n",
    "shift-jis": "# coding: shift_jis\na = '表\\n~'\n".encode("shift_jis"),
    "late coding line": "a = 'é'\n# coding: latin-1\n".encode(),
}


@pytest.mark.parametrize("name", GOOD)
def test_tree_matches_cpython(emit, name):
    source = GOOD[name]
    if isinstance(source, str) and source.startswith("\n"):
        source = textwrap.dedent(source)
    assert_same_tree(output(emit(source)), source)


def in_one_line(dump):
    """Drop the margin, and show each node's depth as dots."""
    lines = (line[7:] for line in dump.splitlines()[1:])
    return " ".join(re.sub("^ +", lambda indent: "." * (len(indent[0]) // 2), line) for line in lines)


NEW_IN_3_12 = {
    "type X = int": "type X .name int",
    "if a: type type[T: int, *Ts, **P,] = T": "if .test: name a .type type[T, Ts, P] ..name T",
    "def f[T](a: T): pass": "def f[T] .parameter a ..annotation: name T .pass",
    "class A[T: (b, c), U](B): pass": "class A[T, U] .base: name B .pass",
    'f"{a["b"]}"': 'expression .f-string ..formatted ...subscript ....name a ....index: string "b"',
    'f"{f"{f"{a}"}"}"': "expression .f-string ..formatted ...f-string ....formatted .....f-string ......formatted"
    " .......name a",
    r"f'{'\n'}'": r'expression .f-string ..formatted ...string "\n"',
    "f'{a # }' comment\n}b'": 'expression .f-string ..formatted ...name a ..string "b"',
    "f'{a:{b:{c}}}'": "expression .f-string ..formatted ...name a ...spec: f-string ....formatted .....name b"
    " .....spec: f-string ......formatted .......name c",
    "f'{a!r }'": "expression .f-string ..formatted !r ...name a",
}


@pytest.mark.parametrize("source", NEW_IN_3_12, ids=brief)
def test_syntax_new_in_3_12(emit, source):
    dump = output(emit(source))
    assert in_one_line(dump) == NEW_IN_3_12[source]
    if HAS_PEP_701:
        assert_same_tree(dump, source)


def test_uniformly_indented_snippet(emit):
    source = "# margin\ndef f(a):\n    return a\n\nf(1)\n"
    assert output(emit(textwrap.indent(source, "\t  "))) == output(emit(source))


def test_unknown_character_name_stays_as_written(emit):
    assert in_one_line(output(emit(r"'a\N{SNOWMAN}b'"))) == r'expression .string "a\\N{SNOWMAN}b"'


def test_tokens(emit):
    source = "if é:  # note\n    match += f'a{b!r:>2}', 'c'\nmatch 1.5:\n"
    assert output(emit(source, "tokens")).splitlines() == [
        *["1:1 keyword if", "1:4 name é", "1:5 operator :", "1:14 newline"],
        *["2:5 indent", "2:5 name match", "2:11 operator +=", "2:14 fstring-start f'", '2:16 fstring-text "a"'],
        *["2:17 operator {", "2:18 name b", "2:19 operator !", "2:20 name r", "2:21 operator :"],
        *['2:22 fstring-text ">2"', "2:24 operator }", "2:25 fstring-end '", "2:26 operator ,"],
        *["2:28 string \"'c'\"", "2:31 newline"],
        *["3:1 dedent", "3:1 keyword match", "3:7 number 1.5", "3:10 operator :", "3:11 newline", "3:11 end"],
    ]


# ---- Bad programs

# Each is the source, the line of its mistake, and part of the message or its hint.
BAD = [
    ("a = 1\nb = 2 * (c + d[0]\nprint(b)\n", 2, "'(' was never closed"),
    ("a = [1,\n  2)\n", 2, "')' does not match opening parenthesis '[' on line 1"),
    ("a = 1\nb = 2)\n", 2, "unmatched ')'"),
    ("a = 1\nb = 'c\nd = 'e'\n", 2, "unterminated string literal"),
    ("a = '''b\n\nc\n", 1, "unterminated triple-quoted string literal"),
    ("a = 'b\\", 1, "unterminated string literal"),
    ("a = 1 + \\ \n  2\n", 1, "unexpected character after line continuation"),
    ("a = 1 + \\\n", 1, "unexpected end of file"),
    ("a = 012\n", 1, "leading zeros"),
    ("a = 2x\n", 1, "invalid decimal literal"),
    ("a = 1__0\n", 1, "invalid decimal literal"),
    ("a = 0b12\n", 1, "invalid binary literal"),
    ("a = 0x\n", 1, "invalid hexadecimal literal"),
    ("a = 'C:\\Users'\n", 1, "truncated \\UXXXXXXXX escape"),
    ("a = '\\U00110000'\n", 1, "illegal Unicode character"),
    ("a = '\\N'\n", 1, "malformed \\N"),
    ("a = b'é'\n", 1, "bytes can only contain ASCII"),
    ("a = b'a' 'b'\n", 1, "cannot mix bytes"),
    ("a = f'{b'\n", 1, "f-string: expecting '}'"),
    ("a = f'{b:c'\n", 1, "f-string: expecting '}'"),
    ("a = f'b\n", 1, "unterminated f-string"),
    ("a = f'b}'\n", 1, "single '}'"),
    ("a = f'{}'\n", 1, "valid expression required"),
    ("a = f'{b!x}'\n", 1, "invalid conversion character"),
    ("a = f'{b! r}'\n", 1, "right after the exclamation mark"),
    ("a = f'{lambda b: 1}'\n", 1, "lambda expressions are not allowed"),
    ("a = 1\nprint(“b”)\n", 2, "smart quote"),
    ("if a:\n\u00a0\u00a0b\n", 2, "non-breaking space"),
    ("a = b€\n", 1, "invalid character '€' (U+20AC)"),
    ("a = b ? c : d\n", 1, "a if condition else b"),
    ("\n>>> a = 1\n", 2, "interactive prompt"),
    ("a = 1\n%run other.py\n", 2, "notebook command"),
    ("if a:\nb\n", 2, "expected an indented block after 'if' statement on line 1"),
    ("async def f():\n", 1, "expected an indented block after function definition on line 1"),
    ("a\n  b\n", 2, "unexpected indent"),
    ("\n  a\nb\n", 2, "unexpected indent"),
    ("if a:\n    b\n  c\n", 3, "unindent does not match"),
    ("if a:\n\tb\n        c\n", 3, "inconsistent use of tabs"),
    ("if a:\n    if b:\n\tc\n", 3, "inconsistent use of tabs"),
    ("if a\n    b\n", 1, "expected ':'"),
    ("for a in b\n    c\n", 1, "expected ':'"),
    ("def f()\n    a\n", 1, "expected ':'"),
    ("with (a as b)\n    c\n", 1, "expected ':'"),
    ("match a\n    case b: c\n", 1, "expected ':'"),
    ("def f:\n    a\n", 1, "expected '('"),
    ("if a: b\nelse if c: d\n", 2, "write 'elif'"),
    ("a\nelse: b\n", 2, "'else' does not continue"),
    ("if a = 1: b\n", 1, "Maybe you meant '=='"),
    ("if a && b: c\n", 1, "write 'and'"),
    ("a++\n", 1, "write '+= 1'"),
    ("a = b +\nc\n", 1, "finish the expression"),
    ("a = b if c\n", 1, "expected 'else'"),
    ("a = [1,\n  2\n  3]\n", 2, "forgot a comma"),
    ("print 'a'\n", 1, "Missing parentheses in call to 'print'"),
    ("lambda = 1\n", 1, "'lambda' is a keyword"),
    ("def f(a, in): pass\n", 1, "'in' is a keyword"),
    ("@a\nb = 1\n", 2, "after the decorator"),
    ("try: a\nb\n", 2, "expected 'except' or 'finally'"),
    ("try: a\nexcept b, c as d: e\n", 2, "must be parenthesized"),
    ("try: a\nexcept: b\nexcept c: d\n", 2, "must be last"),
    ("try: a\nexcept b: c\nexcept* d: e\n", 3, "both 'except' and 'except*'"),
    ("try: a\nexcept*: b\n", 2, "one or more exception types"),
    ("from a import b,\n", 1, "trailing comma"),
    ("a = 1\nf(a) = 1\n", 2, "cannot assign to function call"),
    ("(a,\n 1) = b\n", 2, "cannot assign to literal"),
    ("a = b + c = d\n", 1, "cannot assign to expression"),
    ("True = 1\n", 1, "cannot assign to True"),
    ("for f() in a: b\n", 1, "cannot assign to function call"),
    ("[a for 1 in b]\n", 1, "cannot assign to literal"),
    ("with a as None: b\n", 1, "cannot assign to None"),
    ("del a, f()\n", 1, "cannot delete function call"),
    ("del *a, b\n", 1, "cannot delete starred"),
    ("a, b += 1\n", 1, "illegal expression for augmented assignment"),
    ("a, b: int\n", 1, "only single target"),
    ("f(): int\n", 1, "illegal target for annotation"),
    ("(a.b := 1)\n", 1, "assignment expressions with attribute"),
    ("((a) := 1)\n", 1, "name in parentheses"),
    ("a := 1\n", 1, "invalid syntax"),
    ("*a, *b = c\n", 1, "multiple starred expressions"),
    ("*a = b\n", 1, "must be in a list or tuple"),
    ("for *a in b: c\n", 1, "must be in a list or tuple"),
    ("a = *b\n", 1, "cannot use starred expression here"),
    ("f((*a))\n", 1, "cannot use starred expression here"),
    ("[*a + 1 for a in b]\n", 1, "unpacking cannot be used in comprehension"),
    ("if a:\n    break\n", 2, "'break' outside loop"),
    ("for a in b: c\nelse: continue\n", 2, "'continue' outside loop"),
    ("while a:\n    def f(): break\n", 2, "'break' outside loop"),
    ("def f():\n    class A: return\n", 2, "'return' outside function"),
    ("def f(a=(yield)): pass\n", 1, "'yield' outside function"),
    ("def f():\n    [(yield) for a in b]\n", 2, "'yield' inside comprehension"),
    ("async def f():\n    yield from a\n", 2, "inside async function"),
    ("async def f():\n    lambda: await a\n", 2, "'await' outside async function"),
    ("def f():\n    async for a in b: c\n", 2, "'async for' outside async function"),
    ("def f():\n    async with a: b\n", 2, "'async with' outside async function"),
    ("def f():\n    [a async for a in b]\n", 2, "asynchronous comprehension"),
    ("[a for a in (b := c)]\n", 1, "comprehension iterable"),
    ("while a:\n    try: b\n    except* c: break\n", 3, "except* block"),
    ("nonlocal a\n", 1, "module level"),
    ("def f():\n    from a import *\n", 2, "only allowed at module level"),
    ("def f(a,\n      a): pass\n", 2, "duplicate argument 'a'"),
    ("lambda a, *a: 0\n", 1, "duplicate argument 'a'"),
    ("def f(a=1, /, b): pass\n", 1, "without a default follows"),
    ("def f(*): pass\n", 1, "must follow bare *"),
    ("def f(*a, *b): pass\n", 1, "may appear only once"),
    ("def f(**a, b): pass\n", 1, "cannot follow var-keyword"),
    ("def f(*a=1): pass\n", 1, "cannot have default value"),
    ("def f(/): pass\n", 1, "must precede /"),
    ("def f(a, /, b, /): pass\n", 1, "may appear only once"),
    ("def f(*, a, /): pass\n", 1, "must be ahead of *"),
    ("def f[T, T](): pass\n", 1, "duplicate type parameter"),
    ("f(a=1, b)\n", 1, "positional argument follows keyword argument"),
    ("f(**a, *b)\n", 1, "follows keyword argument unpacking"),
    ("f(a=1,\n  b=g(a=2),\n  a=3)\n", 3, "keyword argument repeated: a"),
    ("f(a.b=1)\n", 1, "cannot contain assignment"),
    ("f(a for a in b, c)\n", 1, "must be parenthesized"),
    ("f(c, a for a in b)\n", 1, "must be parenthesized"),
    ("match a:\n    b\n", 2, "expected 'case'"),
    ("match a:\n    case b: pass\n    case 1: pass\n", 2, "name capture 'b'"),
    ("match a:\n    case _ | 1: pass\n", 2, "wildcard makes"),
    ("match a:\n    case b, b: pass\n", 2, "multiple assignments to name 'b'"),
    ("match a:\n    case [b] | [c]: pass\n", 2, "bind different names"),
    ("match a:\n    case *b, *c: pass\n", 2, "multiple starred names"),
    ("match a:\n    case B(c=1, 2): pass\n", 2, "positional patterns follow"),
    ("match a:\n    case B(c=1, c=2): pass\n", 2, "attribute name repeated"),
    ("match a:\n    case 1 + 2: pass\n", 2, "imaginary number required"),
    ("match a:\n    case f'b': pass\n", 2, "only match literals"),
    ("match a:\n    case 1 as _: pass\n", 2, "cannot use '_'"),
]


@pytest.mark.parametrize(("source", "line", "message"), BAD, ids=[brief(case[0]) for case in BAD])
def test_bad_program(emit, source, line, message):
    with pytest.raises(SyntaxError) as refusal, warnings.catch_warnings(action="ignore"):
        compile(source, "input.py", "exec")
    assert refusal.value.lineno == line
    assert assert_refused(emit(source), line, message) == refusal.type.__name__


BAD_BYTES = [
    ("a = 1\n".encode("utf-16"), 1, "UTF-16"),
    ("a = 1\n".encode("utf-16-be"), 1, "UTF-16"),
    (b"a = 1\r\nb = '\0'\n", 2, "null bytes"),
    (b"a = 1\n\nb = '\xe9'\n", 3, "cannot decode byte 0xe9"),
    (b"a = '\xed\xa0\x80'\n", 1, "invalid UTF-8"),
    (b"a = '\xc0\xaf'\n", 1, "invalid UTF-8"),
    (b"a = \xe2\x82", 1, "invalid UTF-8"),
    (b"\n# coding: klingon\n", 2, "unknown encoding: klingon"),
    (b"# coding: ascii\na = '\xe9'\n", 2, "'ascii' codec can't decode byte 0xe9"),
    (b"\xef\xbb\xbf# coding: latin-1\n", 1, "byte-order mark"),
]


@pytest.mark.parametrize(("source", "line", "message"), BAD_BYTES, ids=[brief(case[0]) for case in BAD_BYTES])
def test_bad_encoding(emit, source, line, message):
    with pytest.raises((SyntaxError, ValueError)):
        compile(source, "input.py", "exec")
    assert assert_refused(emit(source), line, message) == "SyntaxError"


@pytest.mark.parametrize(
    ("source", "column", "marked"),
    [
        ("é = 2 * (a + b", 9, "("),
        ("x, (a + b) * c.d = 1", 4, "(a + b) * c.d"),
        ("x, ((a + b)) = 1", 6, "a + b"),
        ("del x, f(a for a in b)", 8, "f(a for a in b)"),
        ("(a, b) += 1", 1, "(a, b)"),
        ("f(a=1, a=(2))", 8, "a=(2)"),
    ],
)
def test_error_marks_the_exact_text(emit, source, column, marked):
    heading, shown, carets = emit(source).stderr.splitlines()[:3]
    assert f"input.py:1:{column}: " in heading
    assert shown[carets.index("^") : len(carets)] == marked


# ---- Limits

NESTED = {
    "brackets": (lambda n: "(" * n + "a" + ")" * n, 200),
    "f-strings": (lambda n: "f'{" * n + "a" + "}'" * n, 100),
    "blocks": (lambda n: "".join(" " * i + "if a:\n" for i in range(n)) + " " * n + "b", 200),
    "sums": (lambda n: "a" + "+a" * n, 1990),
    "powers": (lambda n: "a" + "**a" * n, 1990),
    "signs": (lambda n: "-" * n + "a", 1990),
    "conjunctions": (lambda n: "a" + " and a" * n, 1990),
    "conditionals": (lambda n: "a if b else " * n + "c", 1990),
    "attributes": (lambda n: "a" + ".b" * n, 1990),
    "lambdas": (lambda n: "lambda: " * n + "a", 990),
    "elifs": (lambda n: "if a: b\n" + "elif a: b\n" * n, 1990),
}


@pytest.mark.parametrize("name", NESTED)
def test_depth_is_bounded(emit, name):
    make, allowed = NESTED[name]
    output(emit(make(allowed)))
    for depth in (allowed + 20, allowed * 20):
        result = emit(make(depth))
        assert result.returncode == 1
        assert re.search(r"input\.py:\d+:\d+: error: \w+Error: too .* \(the limit is \d+", result.stderr)


def test_width_is_not_bounded(emit):
    count = 20_000
    names = [f"a{i}" for i in range(count)]
    source = f"def f({', '.join(names)}): g({'=1, '.join(names)}=1)\n" + "'ab' " * count
    dump = output(emit(source))
    assert dump.count(" parameter ") == dump.count(" keyword ") == count
    assert f'"{"ab" * count}"' in dump
