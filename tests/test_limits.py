"""The limits of docs/limits.md, under a cap on memory and on CPU time.

A program just inside one gives what it should. One past it, or one that would never stop growing, is refused at a line.
"""

import re
import resource
import subprocess

import pytest

MOST_BYTES, MOST_CPU_SECONDS = 3 << 30, 30
NUMBA = "from numba import njit\nimport numpy as np\n"


@pytest.fixture
def capped(build, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))

    def run_capped(source):
        (tmp_path / "f.py").write_text(source + "\n")
        command = [build / "akc", "f.py", "--device=cpu", "--threads=2"]
        return subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True)

    return run_capped


def brackets(depth):
    return f"print({'(' * (depth - 1)}1{')' * (depth - 1)})"


def blocks(depth, header="if n:"):
    return "n = len(str(1))\n" + "".join(f"{' ' * i}{header}\n" for i in range(depth)) + " " * depth + "print(1)"


def call_chain(depth):
    links = "".join(f"def f{i}(x):\n    return f{i - 1}(x) + 1\n" for i in range(1, depth))
    return f"def f0(x):\n    return x\n{links}print(f{depth - 1}(1))"


def call_tree(depth, decorator="", parameter="x"):
    """Each function calls the one before it twice."""
    link = "{0}def f{1}({3}):\n    return f{2}({3}) + f{2}({3})\n"
    links = "".join(link.format(decorator, i, i - 1, parameter) for i in range(1, depth + 1))
    return f"{NUMBA}{decorator}def f0({parameter}):\n    return 1\n{links}"


def in_a_parallel_loop(depth):
    return call_tree(depth, "@njit\n").replace("return 1", "return x") + (
        "from numba import prange\n@njit(parallel=True)\ndef g(a):\n"
        f"    for i in prange(len(a)):\n        a[i] = f{depth}(a[i])\n    return a\nprint(g(np.ones(1))[0])"
    )


ROWS = [[i, -i % 7, 1] for i in range(10_000)]
INSIDE = {
    "brackets": (brackets(200), "1"),
    "blocks": (blocks(199), "1"),
    "loops": (blocks(40, "for i in range(n):"), "1"),
    "a long sum": (f"x = len(str(1))\nprint({' + '.join(['x'] * 1900)})", "1900"),
    "elif": (
        "x = int('900')\nif x == 0: print(0)\n" + "".join(f"elif x == {i}: print({i})\n" for i in range(1, 950)),
        "900",
    ),
    "calls": (call_chain(490), "490"),
    "rank": ("import numpy as np\nprint((np.ones((1,) * 32) + 1).sum())", "2.0"),
    "a long table": (f"import numpy as np\nprint(np.array({list(range(50_000))}).sum())", str(sum(range(50_000)))),
    "an array of many rows": (f"import numpy as np\nprint(np.array({ROWS}).sum())", str(sum(map(sum, ROWS)))),
    "a list of many rows": (f"t = {ROWS}\nt[7].append(1)\nprint(t[7], t[-1])", f"{[*ROWS[7], 1]} {ROWS[-1]}"),
    "a list of many pairs": (f"t = {[(i, i / 2) for i in range(10_000)]}\nprint(t[-1])", "(9999, 4999.5)"),
    "a list of many strings": (f"t = {[f'w{i}' for i in range(10_000)]}\nprint(t[-1])", "w9999"),
    "a long dict": (f"t = { ({f'w{i}': i for i in range(10_000)}) }\nprint(t['w' + str(int('7'))])", "7"),
    "a long line": (f"print(len('{'x' * 2_000_000}'))", "2000000"),
    "many lines": ("# nothing\n" * 1_000_000 + "print(1)", "1"),
    "a long tuple": ("print(sum((1,) * 4096))", "4096"),
    "a string that doubles": ("s = 'ab'\n" + "s += s\n" * 24 + "print(len(s))", str(2**25)),
    "a call tree that is never run": (call_tree(60, "@njit\n") + "print(f60(1) if int('0') else f3(1))", "8"),
    "a call tree in a parallel loop": (in_a_parallel_loop(60), str(2.0**60)),
    "recursion": ("def f(n):\n    return n and 1 + f(n - 1) % 100000\nprint(f(5000))", "5000"),
}

PAST = {
    "brackets": (brackets(201), "nested"),
    "blocks": (blocks(201), "indent"),
    "a long sum": (f"print({' + '.join(['1'] * 100_000)})", "nested"),
    "signs": (f"print({'-' * 100_000}1)", "nested"),
    "attributes": (f"x = 1{' .real' * 100_000}", "nested"),
    "lambdas": (f"f = {'lambda: ' * 100_000}1", "nested"),
    "calls": (call_chain(510), "more than 500 deep"),
    "rank": ("import numpy as np\nprint(np.ones((1,) * 33))", "32"),
    "a long tuple": ("print(sum((1,) * 10**9))", "at most 4096"),
    "a tuple that doubles": ("t = (1, 1)\n" + "t = (t, t)\n" * 60 + "print(t)", "items in all"),
    "a tuple that grows in a loop": ("t = ()\nwhile len(str(1)):\n    t = (t, 1)\nprint(t)", "one path|keeps changing"),
    "a list of itself": ("a = [1]\nwhile len(a):\n    a = [a]\nprint(a)", "list"),
    "a rank that grows": (NUMBA + "a = np.ones(1)\nwhile a.sum():\n    a = a[None]", "one path|keeps changing"),
    "arguments that grow": (
        "def f(t, n):\n    return f((t, t), n - 1) if n else 0\nprint(f(1, int('3')))",
        "without end",
    ),
    "a result that grows": ("def f(n):\n    return (f(n - 1), 1) if n else 0\nprint(f(int('3')))", "result|one path"),
    "a function that wraps itself": ("def f(g):\n    return f(lambda: g())\nf(print)", "without end|deep"),
    "a tree of generators": (
        "def g0():\n    yield 1\n"
        + "".join(f"def g{i}():\n    yield from g{i - 1}()\n    yield from g{i - 1}()\n" for i in range(1, 60))
        + "print(sum(g59()))",
        "too large",
    ),
    "a nest of unrolled loops": (blocks(40, "for i in (1, 'a'):"), "too large"),
    "a tower of derivatives": (
        "import jax\nf = jax.numpy.tanh\n" + "f = jax.grad(f)\n" * 60 + "print(f(1.0))",
        "items in all",
    ),
    "endless recursion": ("def f(n):\n    return 1 + f(n + 1) % 7 if n else 0\nprint(f(1))", "RecursionError"),
}


@pytest.mark.parametrize("name", INSIDE)
def test_inside_a_limit(capped, name):
    source, printed = INSIDE[name]
    result = capped(source)
    assert (result.returncode, result.stdout, result.stderr) == (0, printed + "\n", "")


@pytest.mark.parametrize("name", PAST)
def test_past_a_limit(capped, name):
    source, words = PAST[name]
    result = capped(source)
    assert (result.returncode, result.stdout) == (1, "") and len(result.stderr) < 4000, result.stderr
    assert re.match(rf"f\.py:\d+:\d+: error: .*({words})", result.stderr), result.stderr


def test_an_endless_source(build):
    cap = (MOST_BYTES, MOST_BYTES)
    result = subprocess.run(
        [build / "akc", "/dev/zero"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, cap),
        capture_output=True,
    )
    assert result.returncode == 1 and b"MiB" in result.stderr, result.stderr
