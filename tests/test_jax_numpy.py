"""JAX's arrays and the functions on them.

Each .out file in tests/programs/jax_numpy is what its program printed under JAX 0.10 on a CPU.
"""

from pathlib import Path

import numpy as np
import pytest
from gpu.answers import first_difference

FOLDER = Path(__file__).parent / "programs" / "jax_numpy"
PRELUDE = "import jax, jax.numpy as jnp, numpy as np\nx = jnp.arange(4.0)\n"


@pytest.mark.parametrize("answer", sorted(FOLDER.glob("*.out")), ids=lambda path: path.stem)
def test_prints_what_jax_does(akc, answer, device):
    result = akc(answer.with_suffix(".py"), device=device)
    assert result.returncode == 0, result.stderr
    assert first_difference(answer.read_text(), result.stdout, 2e-4) is None


def test_factoring_in_a_parallel_loop_agrees_with_numpy(akc):
    """The runtime's routines cannot run there, so this is the library's own code, which gradients use too."""
    matrices = np.sin(np.arange(75.0) ** 2).reshape(3, 5, 5)
    source = """
from numba import njit, prange
jax.config.update("jax_enable_x64", True)
@njit(parallel=True)
def study(stack, found):
    for i in prange(len(stack)):
        a = stack[i]
        found[i, 0] = jnp.linalg.det(a)
        found[i, 1] = jnp.linalg.inv(a)[1, 3]
        found[i, 2] = jnp.linalg.cholesky(jnp.matmul(a, a.T))[4, 2]
found = np.zeros((3, 3))
study(np.sin(np.arange(75.0) ** 2).reshape(3, 5, 5), found)
print(*found.ravel().tolist())
"""
    result = akc("--run", stdin=PRELUDE + source, device="cpu")
    wanted = [(np.linalg.det(a), np.linalg.inv(a)[1, 3], np.linalg.cholesky(a @ a.T)[4, 2]) for a in matrices]
    assert [float(word) for word in result.stdout.split()] == pytest.approx(np.ravel(wanted)), result.stderr


@pytest.mark.parametrize(
    ("source", "reports"),
    [
        ("a = jnp.zeros(99)\nfor i in range(99):\n    a = a.at[i].set(a[i - 1] + 1)\nprint(a)", ["in place"]),
        ("a = x\nwhile a[0] < 99:\n    a = a.at[:2].add(1)\nprint(a, x)", ["in place, after at most one copy"]),
        ("print(x.at[0].set(1), x)", []),
    ],
)
def test_an_update_copies_only_what_is_still_in_use(akc, source, reports):
    result = akc("--run", "--report", stdin=PRELUDE + source, device="cpu")
    assert [line.partition("update: ")[2] for line in result.stderr.splitlines() if "update: " in line] == reports


def test_a_carried_array_is_not_copied_at_each_step(akc):
    """With a copy at each step, this would move 16 terabytes and time out."""
    source = """
big = jnp.zeros(2_000_000, int)
print(jax.lax.fori_loop(1, len(big), lambda i, a: a.at[i].set(a[i - 1] + 1), big)[-1], big[-1])
print(jax.lax.scan(lambda a, i: (a.at[i].add(a[i - 1] + 2), None), big, jnp.arange(len(big)))[0][-1])
"""
    assert akc("--run", stdin=PRELUDE + source, device="cpu", timeout=60).stdout == "1999999 0\n4000000\n"


@pytest.mark.parametrize(
    ("statement", "message", "hint"),
    [
        ("x[0] = 1", "TypeError: JAX arrays are immutable", ".at[index].set(y)"),
        ("x[x > 1] += 1", "TypeError: JAX arrays are immutable", ".at[index].set(y)"),
        ("jnp.sum([1, 2])", "TypeError: this JAX function requires ndarray or scalar arguments", "jnp.array()"),
        ("x[[0, 1]]", "TypeError: Using a non-tuple sequence", "jnp.array(indices)"),
        ("x[0, 0]", "IndexError: Too many indices", ""),
        ("x[1.0]", "TypeError: Indexer must have integer or boolean type", ""),
        ("x & x", "TypeError: bitwise_and does not accept dtype float32", ".astype()"),
        ("x.at[:2].set(x)", "ValueError: Incompatible shapes for broadcasting", ""),
        ("x[:0][0]", "IndexError: index is out of bounds", ""),
        ("x[:0][jnp.arange(2)]", "IndexError: index is out of bounds", ""),
        ("jnp.bfloat16(1)", "jax.numpy.bfloat16 is not supported", "jnp.float16"),
        ("jax.scipy.special.zeta(x, 1)", "jax.scipy.special.zeta is not supported", "jax.numpy"),
        ("jax.config.update('jax_default_prng_impl', 'rbg')", "'jax_default_prng_impl' is not supported", "leave it"),
    ],
)
def test_a_mistake_is_a_located_error(akc, statement, message, hint):
    result = akc("--run", stdin=PRELUDE + statement)
    assert result.returncode == 1
    assert result.stderr.startswith("<stdin>:3:")
    assert message in result.stderr
    assert hint in result.stderr.partition("hint:")[2]
