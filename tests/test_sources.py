"""Sources as people save them give what CPython prints for the clean one, or a message that names the form."""

import contextlib
import io
import json
import textwrap
import unicodedata
from pathlib import Path

import numpy as np
import pytest

CLEAN = '''\
def total(count, step=1):
    """Größe"""
    size = 0
    for i in range(count):
        size += i * \\
            step
    return size


text = """é
"""
print(total(5, step=2), len(text), text)
'''
INDENTED = CLEAN.replace('é\n"""', 'é\\n"""')
FORMS = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "latin-1": f"# -*- coding: latin-1 -*-\n{CLEAN}".encode("latin-1"),
    "cp1252": f"#!/usr/bin/env python\n# coding=cp1252\n{CLEAN}".replace("\n", "\r\n").encode("cp1252"),
    "tabs": CLEAN.replace("    ", "\t").encode(),
    "form feeds": CLEAN.replace("\n\n\n", "\n\f\n\f").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "indented": textwrap.indent(INDENTED, "    ").encode(),
    "fenced": f"```python\n{CLEAN}```\n".encode(),
    "names": CLEAN.replace("total", "总和").replace("size", "größe").encode(),
    "notebook export": f"# In[1]:\n\nget_ipython().run_line_magic('matplotlib', 'inline')\n{CLEAN}".encode(),
    "notebook cell": f"%%time\n!pip install \\\n  numba\n%load_ext autoreload\n{CLEAN}".encode(),
}


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def on(akc):
    def run_on(source, *args):
        Path("f.py").write_bytes(source if isinstance(source, bytes) else source.encode())
        return akc("f.py", *args)

    return run_on


def printed_by_cpython(source):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        exec(compile(source, "f.py", "exec"), {})
    return out.getvalue()


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("form", FORMS)
def test_a_script(on, form):
    result = on(FORMS[form])
    assert (output(result), result.stderr) == (printed_by_cpython(CLEAN), "")


def test_imported_files_in_a_folder_with_an_odd_name(akc):
    folder = Path("données 日本 {x} 100%")
    folder.mkdir()
    for number, source in enumerate(FORMS.values()):
        (folder / f"módulo{number}.py").write_bytes(source)
    (folder / "größe.py").write_text("".join(f"import módulo{number}\n" for number in range(len(FORMS))))
    assert output(akc(folder / "größe.py")) == printed_by_cpython(CLEAN) * len(FORMS)


@pytest.mark.parametrize("form", ["cp1252", "byte-order mark"])
def test_standard_input(run, build, form):
    Path("f.py").write_bytes(FORMS[form])
    assert output(run(["sh", "-c", 'cat f.py | "$0"', build / "akc"])) == printed_by_cpython(CLEAN)


def test_codings(akc):
    samples = {
        "é€": "cp1252 windows-1252 iso8859_15 latin9 utf8 utf-8-unix cp65001 u8",
        "é": "latin latin1 L1 iso-8859-1 iso8859-1 cp437 cp850 mac_roman macroman",
        "ł": "latin2 iso-8859-2 cp1250 mac_latin2",
        "ж": "koi8-r koi8_u cp1251 cp866 mac_cyrillic iso-8859-5",
        "表": "gbk gb2312 gb18030 cp936 big5 cp950 euc-jp euc_jp shift_jis cp932 iso2022_jp",
        "한": "euc-kr cp949",
        "ā": "iso-8859-10 iso-8859-13",
    }
    cases = [(text, coding) for text, codings in samples.items() for coding in codings.split()]
    for number, (text, coding) in enumerate(cases):
        source = f"# coding: {coding}\nprint('{coding} {text}\\\\')\n"
        Path(f"m{number}.py").write_bytes(source.encode(coding.removesuffix("-unix")))
    Path("f.py").write_text("".join(f"import m{number}\n" for number in range(len(cases))))
    assert output(akc("f.py")) == "".join(f"{coding} {text}\\\n" for text, coding in cases)


def test_names_are_normalised(on):
    source = (
        "import math\n"
        "def \ufb01t(\u00b5, e\u0301=2):\n    return \u03bc * \u00e9\n"
        "\U0001d465, \u03d5 = 3, 0.5\n"
        "print(fit(\u03bc=x, \u00e9=\u03c6), f'{\u03d5}', fit.__name__, \uff4dath.\uff50i)\n"
    )
    assert output(on(source)) == printed_by_cpython(source)
    assert output(on(source, "--entry=\ufb01t", "--arg=\U0001d465")) == "6\n"


def test_timed_code_runs_and_the_rest_is_noted(on):
    result = on(
        "%time a = 2\n"
        "%timeit a + 1\n"
        "if a:\n    !wget data\n"
        "get_ipython().run_line_magic('time', 'b = a * 3')\n"
        "get_ipython().run_cell_magic('time', '', 'def f(x):\\n    return x + b\\nc = f(1)\\n')\n"
        "get_ipython().run_line_magic('timeit', 'f(2)')\n"
        "get_ipython().system('pip install numba')\n"
        "print(a, b, c, a\n      % b, a\n      != b)\n"
    )
    assert output(result) == "2 6 7 2 True\n"
    assert [line.split(" ")[0] for line in result.stderr.splitlines()] == ["f.py:2:1:", "f.py:4:5:", "f.py:7:1:"]


def test_an_error_in_a_timed_cell_names_the_cell(on):
    result = on("\nget_ipython().run_cell_magic('time', '', 'a = 1\\nb = c\\n')\n")
    assert result.stderr.startswith("<cell at f.py:2>:2:5: error: NameError")


def npy_bytes():
    np.save(file := io.BytesIO(), np.ones(2))
    return file.getvalue()


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (CLEAN.encode("utf-16"), 1, "UTF-16"),
        (CLEAN.encode("utf-32"), 1, "UTF-32"),
        (json.dumps({"cells": [], "metadata": {}, "nbformat": 4}, indent=1), 1, "Jupyter notebook"),
        (npy_bytes(), 1, ".npy file"),
        ("{\\rtf1\\ansi a = 1}", 1, "rich-text"),
        ("a = 1\nprint(\u201cb\u201d)\n", 2, "smart quote"),
        ("if 1:\n\u00a0\u00a0a = 1\n", 2, "non-breaking space"),
        ("a = 1\nb\u200b = 2\n", 2, "zero-width space"),
        ("a = 1\n\u00adb = 2\n", 2, "invisible character"),
        ("a = 1\n\ufeffb = 2\n", 2, "byte-order mark"),
        ("a = 1\r\n\x1a", 2, "end-of-file mark"),
        ("a = 1 \u2264 2\n", 1, "write '<='"),
        ("\n>>> a = 1\n", 2, "interactive prompt"),
        ("In [1]: a = 1\n", 1, "IPython's prompt"),
        ("a = 1\n%run other.py\n", 2, "notebook command"),
        ("Here is the code:\n\n```python\na = 1\n```\n", 1, "Markdown"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_form_that_is_refused_is_named(on, source, line, words):
    result = on(source)
    assert result.returncode == 1
    assert result.stderr.startswith(f"f.py:{line}:") and words in result.stderr


def on_screen(line):
    """A character for each column. The second of a wide one is a NUL."""
    cells = []
    for c in line:
        if c == "\t":
            cells += " " * (8 - len(cells) % 8)
        elif not unicodedata.combining(c):
            cells += c + "\0" * (unicodedata.east_asian_width(c) in "WF")
    return "".join(cells)


@pytest.mark.parametrize(
    ("source", "marked"),
    [
        ("if 1:\n\ta =\t'x',\tmissing\n", "missing"),
        ("a = '日本語🙂', 变量\n", "变\0量\0"),
        ("a = 'e\u0301e\u0301', x\u0304y\n", "xy"),
        ("a = '\x1b[2J\u202e',\fmissing\n", "missing"),
        ("a = [1]\nprint('表', a[\t3 ], 0)\n", "a[  3 ]"),
        ("\n" * 100_000 + "a = missing\n", "missing"),
    ],
    ids=["tabs", "wide", "combining", "controls", "at run time", "long line number"],
)
def test_carets_line_up(on, source, marked):
    shown, carets = on(source).stderr.split("\n")[1:3]
    assert shown.replace("\t", " ").isprintable()
    shown, carets = on_screen(shown), on_screen(carets)
    assert shown[carets.index("^") : len(carets)] == marked
