"""JAX's transformations, control flow, trees and random numbers; akc.vmap; and --emit for all of those.

Each .out file in tests/programs/jax_transformations is what its program printed under JAX 0.10 on a CPU.
"""

import re
from pathlib import Path

import numpy as np
import pytest
from gpu.answers import first_difference

FOLDER = Path(__file__).parent / "programs" / "jax_transformations"
PRELUDE = "import akc, jax, jax.numpy as jnp, numpy as np; from jax import lax; x = jnp.ones((4, 3))\n"


@pytest.mark.parametrize("answer", sorted(FOLDER.glob("*.out")), ids=lambda path: path.stem)
def test_prints_what_jax_does(akc, answer, device):
    result = akc(answer.with_suffix(".py"), device=device)
    assert result.returncode == 0, result.stderr
    assert first_difference(answer.read_text(), result.stdout, 0 if answer.stem == "streams" else 2e-4) is None


def test_vmap_of_numpy_code(akc, device):
    source = """
def row_function(row, weights):
    total = 0.0
    for value in row:
        if value > 0:
            total += value
    return total, np.tanh(weights @ row)
def loss(layers, rows):
    return akc.vmap(lambda row: np.sum(layers[1] * (layers[0] @ row)))(rows).sum()
rows, weights = np.sin(np.arange(12.0)).reshape(4, 3), np.cos(np.arange(6.0)).reshape(2, 3)
totals, images = akc.vmap(row_function, (0, None), (0, 1))(rows, weights)
layers = []
layers.append(weights)
layers.append(np.ones(2))
print(*totals.tolist(), *images.ravel().tolist(), *akc.grad(loss)(layers, rows)[1].tolist())
"""
    rows, weights = np.sin(np.arange(12.0)).reshape(4, 3), np.cos(np.arange(6.0)).reshape(2, 3)
    wanted = [*np.maximum(rows, 0).sum(1), *np.tanh(weights @ rows.T).ravel(), *(weights @ rows.sum(0))]
    result = akc(stdin=PRELUDE + source, device=device)
    assert [float(word) for word in result.stdout.split()] == pytest.approx(wanted), result.stderr


@pytest.mark.parametrize(
    ("function", "plan", "products"),
    [
        ("lambda a: jnp.tanh(a @ w).sum()", "array operations on the whole batch", ["2d"]),
        ("lambda a: w.T @ a", "array operations on the whole batch", ["2d"]),
        ("lambda a: lax.fori_loop(0, 99, lambda i, s: s * a[0], 1.0)", "a parallel loop over the examples", []),
    ],
)
def test_how_a_batch_is_run(akc, function, plan, products):
    source = f"w = jnp.ones((3, 50))\nprint(jax.vmap({function})(x))"
    result = akc("--report", "--print-after=batches", stdin=PRELUDE + source, device="cpu")
    text = result.stdout + result.stderr
    assert f"vmap: {plan}" in text
    assert re.findall(r"tensor<(\dd) f32> = dot", text) == products


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("jax.grad(jnp.sin)(1)", "TypeError: grad requires real- or complex-valued inputs"),
        ("jax.grad(jnp.sin)(x)", "TypeError: Gradient only defined for scalar-output functions"),
        ("jax.grad(jnp.sin)(1j)", "TypeError: grad requires real-valued outputs"),
        ("jax.jvp(jnp.sin, (x,), (x[:2],))", "ValueError: a tangent has shape (2, 3)"),
        ("jax.vmap(jnp.add)(x, x[:2])", "ValueError: vmap got inconsistent sizes"),
        ("jax.vmap(jnp.add)(x, 1.0)", "ValueError: vmap was requested to map its argument along axis 0"),
        ("jax.vmap(jnp.arange)(jnp.arange(3))", "ValueError: the mapped function gives results of different shapes"),
        ("jax.jit(lambda s: s)('text')", "TypeError: a str is not a valid JAX type"),
        ("lax.scan(lambda c, a: (c + a[0], c), jnp.int32(0), x)", "TypeError: scan body function carry input and"),
        ("lax.fori_loop(0, 2, lambda i, a: a[1:], x)", "the shape (4, 3) goes in and (3, 3) comes out"),
        ("lax.select(x > 0, x, 0.0)", "TypeError: select cases must have the same shapes"),
        ("lax.dynamic_slice(x, (0, 0), (5, 1))", "TypeError: slice sizes must be between"),
        ("jax.random.normal(0)", "TypeError: expected a single PRNG key"),
        (
            "f = jax.custom_vjp(jnp.sin); f.defvjp(lambda a: (a, a), lambda a, g: (g,)); jax.jacfwd(f)(x)",
            "forward mode",
        ),
        ("jax.pmap(jnp.sin)", "use jax.vmap"),
        ("jax.tree_map(jnp.sin, x)", "use jax.tree.map"),
    ],
)
def test_errors(akc, source, words):
    result = akc(stdin=PRELUDE + source, device="cpu")
    assert result.returncode == 1
    assert result.stderr.startswith("<stdin>:2:")
    assert words in result.stderr


def test_make_jaxpr_prints_the_array_stage(akc):
    result = akc(stdin=PRELUDE + "print(jax.make_jaxpr(lambda a: jnp.sin(a) @ a.T)(x))", device="cpu")
    assert "call @sin" in result.stdout
    assert "tensor<2d f32> = dot 4, 4" in result.stdout


DERIVED = """
import jax, jax.numpy as jnp
from functools import partial
def f(x):
    return jnp.sin(x) * x
@partial(jax.jit, static_argnums=1)
def totals(layer, axis):
    return layer["w"].sum(axis)
df = jax.jit(jax.vmap(jax.grad(f)))
totals({"w": jnp.ones((2, 2))}, 1)
"""


def test_emit_of_transformed_functions(akc):
    result = akc("--emit=opt", stdin=DERIVED)
    assert re.findall(r"^func @(df|totals)\(%(\w+)", result.stdout, re.M) == [("totals", "layer"), ("df", "x")]
    assert "f32 = call @cos" in result.stdout
    assert "assuming f(x: f32)" in result.stderr
    assert ".entry df_line4_kernel" in akc("--emit=ptx", "--entry=df", "--sig=f32[::1]", stdin=DERIVED).stdout


def test_entry_runs_a_transformed_function(akc):
    result = akc("--entry=df", "--arg=np.arange(3.0)", stdin=DERIVED, device="cpu")
    x = np.arange(3.0)
    assert [float(word) for word in result.stdout.strip("[]\n").split()] == pytest.approx(np.sin(x) + x * np.cos(x))
