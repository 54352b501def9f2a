"""Checks that compile time and memory grow linearly with a program, and that a long-lived process stays flat.

    PYTHONPATH=build/python python bench/scaling.py [SHAPE or "process"]...

Each shape of program is compiled and run at 1,000 and 10,000 lines, without the cache. The time is the process's CPU
time, at its best over a few rounds, and the memory is its peak. AKC names the compiler.
"""

import argparse
import contextlib
import gc
import linecache
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SMALL, LARGE, MOST_GROWTH = 1_000, 10_000, 12
CALLS, COMPILATIONS, MOST_DRIFT_MB = 100_000, 2_000, 2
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


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def program(shape: Shape, lines: int) -> str:
    return HEAD + "\n".join(shape(lines)) + "\n"


def measure(path: Path) -> Cost:
    command = [os.environ.get("AKC", str(ROOT / "build/akc")), str(path), "--no-cache", "--device=cpu", "--threads=1"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{path.name} failed")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def grows_linearly(shape: Shape, rounds: int, folder: Path) -> bool:
    costs = []
    for lines in (SMALL, LARGE):
        path = folder / f"{shape.__name__}_{lines}.py"
        path.write_text(program(shape, lines))
        costs.append(min(measure(path) for _ in range(rounds)))
    small, large = costs
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    print(
        f"{shape.__name__:20}{small.seconds:7.2f} s{large.seconds:7.2f} s{time:6.1f}x"
        f"{small.megabytes:8.0f} MB{large.megabytes:6.0f} MB{memory:6.1f}x",
        flush=True,
    )
    return max(time, memory) <= MOST_GROWTH


def resident_megabytes() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def stays_flat(name: str, count: int, step: Callable[[int], object]) -> bool:
    """A tenth as many steps come first, to fill the pools and free lists."""
    for k in range(count // 10):
        step(count + k)
    before = resident_megabytes()
    for k in range(count):
        step(k)
    after = resident_megabytes()
    print(f"{count:,} {name}: {before:.1f} MB before, {after:.1f} MB after", flush=True)
    return after - before <= MOST_DRIFT_MB


def process_stays_flat(folder: Path) -> bool:
    os.environ["AKC_CACHE_MB"] = "0"
    import akc
    import numpy as np

    def compiled(k: int) -> Callable[..., object]:
        """Every function is a different one, and is dropped after its use."""
        path = folder / "generated.py"
        path.write_text(
            f"def f(a, n):\n    parts = [a[i:] * {k} for i in range(n)]\n    return parts[n - 1], f'{{a.sum()}}'\n"
        )
        linecache.clearcache()
        names: dict[str, Callable[..., object]] = {}
        exec(compile(path.read_text(), path, "exec"), names)
        function: Callable[..., object] = akc.jit(names["f"], device="cpu")
        return function

    array, function = np.arange(100.0), compiled(0)

    def call(k: int) -> None:
        with contextlib.suppress(IndexError):  # one call in four fails
            function(array, k % 4)

    calls_are_flat = stays_flat("calls", CALLS, call)
    return stays_flat("compilations", COMPILATIONS, lambda k: compiled(k)(array, 2)) and calls_are_flat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [*(shape.__name__ for shape in SHAPES), "process"]
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(names)}; by default all")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"there is no {unknown.pop()}")
    chosen = options.names or names
    print(f"{'lines':20}{SMALL:9,}{LARGE:9,}{'':7}{SMALL:11,}{LARGE:9,}")
    with tempfile.TemporaryDirectory() as folder:
        held = [grows_linearly(shape, options.rounds, Path(folder)) for shape in SHAPES if shape.__name__ in chosen]
        if "process" in chosen:
            held.append(process_stays_flat(Path(folder)))
    if not all(held):
        sys.exit(f"growth is over {MOST_GROWTH}x, or a process has gained over {MOST_DRIFT_MB} MB")


if __name__ == "__main__":
    main()
