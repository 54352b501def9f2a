"""Programs of nine shapes, each at any number of lines."""

from collections.abc import Callable, Iterator

HEAD = "import numpy as np\nfrom numba import njit, prange\nx = np.linspace(0.0, 1.0, 500_000)\n"

Shape = Callable[[int], Iterator[str]]


def many_functions(lines: int) -> Iterator[str]:
    for k in range(lines // 8):
        yield f"""@njit
def f{k}(a):
    total = 0.0
    for i in range({k}, len(a), 1000):
        if a[i] > 0.5:
            total += a[i] * {k}
    return total"""
    for k in range(lines // 8):
        yield f"print(f{k}(x))"


def long_function(lines: int) -> Iterator[str]:
    yield "@njit\ndef f(a, n):\n    v0 = 0.0"
    for k in range(1, lines // 7):
        yield f"""    v{k} = v{k - 1} * 0.5 + a[n + {k}]
    if v{k} > 1.0:
        v{k} -= a[{k}]
    else:
        a[{k}] = v{k}
    for i in range(n):
        v{k} += a[i] / {k}"""
    yield f"    return v{k}\nprint(f(x, int(x.sum()) // 1000))"


def early_returns(lines: int) -> Iterator[str]:
    yield "@njit\ndef f(a, n):\n    v = 0.0\n    for i in range(n):"
    for k in range(lines // 5):
        yield f"""        v = v * 0.5 + a[i + {k}]
        if v > 1000.0:
            return v, {k}
        if v < a[{k}]:
            continue"""
    yield "    return v, -1\nprint(f(x, int(x.sum()) // 1000))"


def long_script(lines: int) -> Iterator[str]:
    yield "g0 = float(x[7])"
    for k in range(1, lines // 8):
        yield f"""g{k} = g{k - 1} * 0.5 + {k}
def scaled{k}(v):
    return v * g{k}
if g{k} > x[{k}]:
    g{k} -= 1
for i in range(20):
    g{k} += scaled{k}(1e-3)
print("step", g{k})"""


def lists_and_handlers(lines: int) -> Iterator[str]:
    for k in range(lines // 10):
        yield f"""def parts{k}(n):
    return [i * {k} for i in range(n)]
found{k} = []
for v in parts{k}(5):
    try:
        last = found{k}[-1] / v
    except (IndexError, ZeroDivisionError):
        last = 0
    found{k}.append(last + 0.5)
print(f"{{len(found{k})}} values, ending in {{found{k}[-1]:.3f}}")"""


def array_statements(lines: int) -> Iterator[str]:
    yield "a0 = x[:100].copy()"
    for k in range(1, lines // 4):
        yield f"""a{k} = np.sqrt(a{k - 1} * a{k - 1} + {k})
a{k}[1:] -= 0.5 * a{k - 1}[:-1]
a{k} /= a{k}.max()
print(a{k}[3])"""


def parallel_loops(lines: int) -> Iterator[str]:
    yield "@njit(parallel=True)\ndef f(a, b):\n    total = 0.0"
    for k in range(lines // 5):
        yield f"""    for i in prange(len(a)):
        t = a[i] * 0.5 + {k}
        b[i] = t if t > b[i] else -t
        total += t
    a, b = b, a"""
    yield "    return total\nprint(f(x[:200], np.zeros(200)))"


def call_chain(lines: int) -> Iterator[str]:
    yield "@njit\ndef f0(a, v):\n    return v"
    for k in range(1, lines // 24):
        yield f"@njit\ndef f{k}(a, v):"
        for i in range(7):
            yield f"    v = v * 0.5 + a[{k + i}]\n    if v > 1.0:\n        a[{k}] = v"
        yield f"    return f{k - 1}(a, v) + 1.0"
    yield f"print(f{k}(x, 1.0))"


def differentiated(lines: int) -> Iterator[str]:
    yield "import jax\nimport jax.numpy as jnp\ndef f(p):\n    v0 = p[0]"
    for k in range(1, lines // 3):
        yield f"""    s{k} = jnp.sin(v{k - 1}) * p[{k % 8}]
    t{k} = jnp.where(s{k} > 0.1, s{k}, 0.5 * s{k})
    v{k} = t{k} + v{k - 1} * 0.5"""
    yield f"    return v{k}\nprint(jax.grad(f)(jnp.asarray(x[1:9]) + 1.0))"


SHAPES: list[Shape] = [
    many_functions,
    long_function,
    early_returns,
    long_script,
    lists_and_handlers,
    array_statements,
    parallel_loops,
    call_chain,
    differentiated,
]


def program(shape: Shape, lines: int) -> str:
    return HEAD + "\n".join(shape(lines)) + "\n"
