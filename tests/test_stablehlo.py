"""--emit=stablehlo. jaxlib compiles and runs the text, and the oracle is the function itself, under JAX or NumPy."""

import ast
import json
import os
import re
from pathlib import Path

import jax
import numpy as np
import pytest
from differential.samples import array_of
from stablehlo_running import TOLERANCES, assert_same_results, run_stablehlo

PROGRAMS = Path(__file__).parent / "programs/stablehlo"
KINDS = {"f": "float", "i": "int", "u": "uint", "c": "complex"}
FUNCTIONS = [
    pytest.param(path, node.name, ast.get_docstring(node), id=node.name)
    for path in sorted(PROGRAMS.glob("*.py"))
    for node in ast.parse(path.read_text()).body
    if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
]


def arguments_for(signature, seed=0):
    random, arguments = np.random.default_rng(seed), []
    for kind, bits, axes in re.findall(r"([fiuc])(\d+)(?:\[(.*?)\])?", signature):
        shape = tuple(int(length) for length in axes.split(",") if length)
        values = random.integers(0, 8, shape) if kind in "iu" else random.normal(size=shape)
        arguments.append(np.asarray(values * (1 + 0.5j) if kind == "c" else values, KINDS[kind] + bits)[()])
    return arguments


def text_of(akc, source, *flags):
    result = akc("--emit=stablehlo", *flags, stdin=source)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(("path", "name", "signature"), FUNCTIONS)
def test_text_gives_the_results_of_the_function(akc, path, name, signature):
    text, scope = text_of(akc, path.read_text(), f"--entry={name}", f"--sig={signature}"), {}
    exec(path.read_text(), scope)
    function = jax.jit(scope[name]) if "jax" in scope else scope[name]
    for seed in range(2):
        arguments = arguments_for(signature, seed)
        assert_same_results(run_stablehlo(text, arguments), jax.tree.leaves(function(*arguments)))


@pytest.mark.parametrize(
    ("name", "ops"),
    [
        ("add", {"add"}),
        ("general_product", {"dot_general"}),
        ("cond", {"if", "reduce", "compare", "sine"}),
        ("scan", {"while", "dot_general", "tanh"}),
    ],
)
def test_whole_arrays_stay_whole(akc, name, ops):
    path, _, signature = next(case.values for case in FUNCTIONS if case.id == name)
    text = text_of(akc, path.read_text(), f"--entry={name}", f"--sig={signature}")
    used = set(re.findall(r"stablehlo\.(\w+)", text))
    assert ops <= used and not used & {"while", "gather", "scatter"} - ops


@pytest.mark.parametrize("dialect", ["jax", "numpy"])
def test_generated_functions(akc, dialect):
    """Here the comparison is with akc's own run, which test_generated.py compares with the libraries."""
    seed, count = os.environ.get("AKC_SEED", 0), os.environ.get("AKC_PAIRS", 20)
    flags = [f"--dialect={dialect}", f"--seed={seed}", f"--count={count}"]
    flags += ["--category=reduction"] if dialect == "numpy" else []
    result = akc("pairs", "--emit=stablehlo", "--validate", *flags, timeout=None)
    assert result.returncode == 0, result.stderr
    for record in map(json.loads, result.stdout.splitlines()):
        results = run_stablehlo(record["ir"]["stablehlo"], [array_of(tensor) for tensor in record["inputs"]])
        tolerance = TOLERANCES[4] if "float32" in record["signature"] + record["source"] else None
        assert_same_results(results, [array_of(tensor) for tensor in record["outputs"]], tolerance)


def test_shapes_come_from_a_call(akc):
    source = """
import jax, jax.numpy as jnp
@jax.jit
def f(params, x):
    return jnp.tanh(x @ params["w"] + params["b"])
print(f({"w": jnp.ones((3, 2)), "b": jnp.zeros(2)}, jnp.ones((5, 3))))
"""
    b, w, x = arguments = arguments_for("f32[2], f32[3,2], f32[5,3]")
    assert_same_results(run_stablehlo(text_of(akc, source), arguments), [np.tanh(x @ w + b)])


def test_unknown_lengths_are_assumed_with_a_note(akc):
    result = akc("--emit=stablehlo", stdin="import jax.numpy as jnp\ndef f(x):\n    return jnp.sum(x)\n")
    assert "tensor<4xf32>" in result.stdout and "assuming a length of 4" in result.stderr


LOWERED = """
import jax, jax.numpy as jnp
from functools import partial
rate = 0.5
def f(params, x, n):
    return jax.grad(lambda p: jnp.sum(jnp.sin(x @ p["w"] + p["b"]) ** n) * rate)(params)
x = jax.random.normal(jax.random.PRNGKey(0), (5, 3))
params = {"w": jax.ShapeDtypeStruct((3, 2), jnp.float32), "b": 2.0}
text = jax.jit(f, static_argnames="n").lower(params, x, n=2).as_text()
print(text)
"""


def test_lowering_in_a_script(akc):
    result, scope = akc(stdin=LOWERED), {}
    assert result.returncode == 0, result.stderr
    exec(LOWERED, scope)
    arguments = arguments_for("f32, f32[3,2], f32[5,3]")
    assert_same_results(run_stablehlo(result.stdout, arguments), run_stablehlo(scope["text"], arguments))


def test_a_lowered_function_takes_the_arrays_around_it_last(akc):
    source = """
import jax, jax.numpy as jnp
w = jnp.ones((3, 2))
f = jax.jit(lambda x: x @ w)
print(f.lower(jnp.ones(3)).as_text())
assert f(jnp.ones(3)).sum() == 6
"""
    result = akc(stdin=source)
    assert result.returncode == 0, result.stderr
    x, w = arguments = arguments_for("f32[3], f32[3,2]")
    assert_same_results(run_stablehlo(result.stdout, arguments), [x @ w])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("print(x)", "cannot express printing"),
        ("x = x[x > 0]", "cannot express an array whose shape depends on"),
        ("x[0] = 1.0", "cannot express a function that changes its argument"),
        ("x = x + np.random.rand()", "cannot express a draw from a random stream"),
        ("assert x[0] > 0", "cannot express an error that depends on the values"),
        ("x = f(x[::-1]) if x[0] > 0 else x[::-1]", "cannot express recursion"),
        ("x = x + np.ones(3)", "ValueError: operands could not be broadcast"),
        ("x = x[7]", "IndexError"),
    ],
)
def test_what_cannot_be_expressed_is_a_located_error(akc, line, words):
    source = f"import numpy as np\ndef f(x):\n    {line}\n    return x\n"
    result = akc("--emit=stablehlo", "--sig=f64[4]", stdin=source, sanitize=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.match(rf"<stdin>:3:\d+: error: .*{words}", result.stderr), result.stderr


def test_every_axis_needs_a_length(akc):
    result = akc("--emit=stablehlo", "--sig=f32[:]", stdin="def f(x):\n    return x\n")
    assert result.returncode == 2 and "must give the length of each axis" in result.stderr
