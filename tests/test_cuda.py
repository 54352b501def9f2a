"""numba.cuda: launches, and what happens inside a kernel.

Each .out file is what Numba 0.68 prints for the program beside it, with NUMBA_ENABLE_CUDASIM=1. That simulator has no
warps, so the other answers are worked out here, in Python.
"""

from itertools import product
from pathlib import Path
from types import SimpleNamespace

import pytest
from kernel_model import as_int32

KERNELS = Path(__file__).parent / "programs" / "kernels"
PROGRAMS = sorted(KERNELS.glob("cuda_*.py"))
TEMPLATE = """import numpy as np
from numba import cuda
a = np.zeros(4)
@cuda.jit
def kernel(a):
    {body}
{launch}
"""
BODY_LINE, LAUNCH_LINE = 6, 7


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_what_numba_prints(akc, device, program):
    result = akc(program, "--run", device=device)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == program.with_suffix(".out").read_text().splitlines()


@pytest.mark.parametrize(("name", "threads"), [("block_algorithms", 1), ("block_algorithms", 7), ("atomics", 2)])
def test_program_when_vectorised(akc, name, threads):
    program = KERNELS / f"cuda_{name}.py"
    result = akc(program, device="cpu", env={"AKC_VECTORISE": "always", "AKC_NUM_THREADS": threads})
    assert result.stdout == program.with_suffix(".out").read_text(), result.stderr


@pytest.mark.parametrize("bins", [5, 9000])
def test_histograms_of_any_size(akc, device, bins):
    """On the CPU, a chunk counts in its own copy of a small array, unless that array has two names."""
    program = f"""
import numpy as np
from numba import cuda
@cuda.jit
def count(counts, also, weights, highest, x):
    i = cuda.grid(1)
    if i < len(x):
        cuda.atomic.add(counts, x[i], 1)
        cuda.atomic.add(also, x[i] // 2, 2)
        cuda.atomic.add(weights, x[i], 0.25 * (i % 3))
        cuda.atomic.max(highest, x[i], -i)
x = np.arange(20000) ** 2 % {bins}
counts, weights, highest = np.ones({bins}, np.int64), np.full({bins}, -0.0), np.full({bins}, -20000)
for also in (np.zeros_like(counts), counts):
    count[79, 256](counts, also, weights, highest, x)
for results in (counts, (4 * weights).astype(np.int64), highest, np.signbit(weights).sum(keepdims=True)):
    for value in results:
        print(value, end=' ')
"""
    counts, weights, highest = [1] * bins, [0] * bins, [-20000] * bins
    for i in range(20000):
        place = i * i % bins
        counts[place] += 2
        counts[place // 2] += 2
        weights[place] += 2 * (i % 3)
        highest[place] = max(highest[place], -i)
    result = akc(stdin=program, device=device, env={"AKC_VECTORISE": "always", "AKC_NUM_THREADS": 3})
    assert rows_printed(result) == [[*counts, *weights, *highest, highest.count(-20000)]]


def rows_printed(result):
    assert result.returncode == 0, result.stderr
    return [[int(word) for word in line.split()] for line in result.stdout.splitlines()]


def bit_counts(numbers, width):
    texts = [f"{number % 2**width:0{width}b}" for number in numbers]
    return [
        *(text.count("1") for text in texts),
        *(len(text) - len(text.lstrip("0")) for text in texts),
        *(text[::-1].find("1") + 1 for text in texts),
        *(int(text[::-1], 2) for text in texts),
    ]


def test_bits_and_lanes(akc, device):
    numbers, threads = [0, 1, 96, -1, -(2**31), 123456789], range(40)

    def mask(thread, test):
        return as_int32(sum(1 << other % 32 for other in threads if other // 32 == thread // 32 and test(other)))

    assert rows_printed(akc(KERNELS / "blocks_lanes.py", device=device)) == [
        bit_counts(numbers, 32),
        bit_counts(numbers, 64),
        *[[3 * (t ^ 1) for t in threads]] * 4,
        [t % 32 for t in threads],
        [2 ** (t % 32) - 1 for t in threads],
        [mask(t, lambda other: other % 3 == 1) for t in threads],
        [t < 32 for t in threads],
        [mask(t, lambda other, t=t: other // 16 == t // 16) for t in threads],
        [0 if t < 32 else 1255 for t in threads],
        [t // 16 * 16 for t in threads],
        [1] * 40,
        [3 + 20 + 500, 2 + 10 + 500, 1 + 500],
    ]


def test_laneid_can_be_imported_by_name(akc, device):
    program = """
import numpy as np
from numba.cuda import jit, laneid, threadIdx
@jit
def lanes(out):
    out[threadIdx.x] = laneid
out = np.zeros(40, np.int64)
lanes.specialize(out)[1, 40](out)
print(*out)
"""
    assert rows_printed(akc(stdin=program, device=device)) == [[t % 32 for t in range(40)]]


def test_threads_can_wait_for_each_other(akc, device):
    result = akc(KERNELS / "blocks_waiting.py", device=device, timeout=20)
    assert rows_printed(result) == [[sum(range(120))], [5, 6, 7], [3, 2, 1, 0, 13, 12, 11, 10]]


def test_vector_division_is_exact(akc, tmp_path):
    starts, divisors = [-(2**31), -1, 0, 2**31 - 1], [1, 7, 2**31 + 1, 2**50, 2**50 + 1, -3]
    program = tmp_path / "division.py"
    program.write_text(f"""import numpy as np
from numba import cuda
@cuda.jit
def divide(start, divisor, out):
    x = np.int32(start) * 65535 + cuda.threadIdx.x
    out[0, cuda.threadIdx.x], out[1, cuda.threadIdx.x] = x // divisor, x % divisor
out = np.zeros((2, 16), np.int64)
for start in {starts}:
    for divisor in {divisors}:
        divide[1, 16](start, divisor, out)
        print(*out.ravel())
""")
    rows = [[start * 65535 + t for t in range(16)] for start in starts]
    want = [[x // d for x in row] + [x % d for x in row] for row in rows for d in divisors]
    assert rows_printed(akc(program, device="cpu", env={"AKC_VECTORISE": "always"})) == want


def test_guards_select_the_right_threads(akc):
    sides = ["x - 3 {} n", "n {} x + 8 * block", "x {} np.int32(n)", "y {} n and x {} 5", "x {} n or y {} 1"]
    tests = [side.replace("{}", relation) for side in sides for relation in ("<", "<=", "==", "!=", ">", ">=")]
    limits, threads = [-(2**63), -1, 0, 4, 11, 2**63 - 1], list(product(range(2), range(3), range(8)))
    lines, want = ["import numpy as np", "from numba import cuda"], []
    for test in tests:
        lines.append(f"""
@cuda.jit
def kernel(n, hits):
    block, y, x = cuda.blockIdx.x, cuda.threadIdx.y, cuda.threadIdx.x
    if {test}:
        hits[block, y, x] += 1
    cuda.syncthreads()
    if {test}:
        return
    hits[block, y, x] += 2
for n in {limits}:
    hits = np.zeros((2, 3, 8), int)
    kernel[2, (8, 3)](n, hits)
    print(*hits.ravel())""")
        scope = {"np": SimpleNamespace(int32=as_int32)}
        holds = eval(f"lambda n, block, y, x: {test}", scope)
        want += [[1 if holds(n, *thread) else 2 for thread in threads] for n in limits]
    assert rows_printed(akc("-", stdin="\n".join(lines), device="cpu")) == want


def test_lanes_are_compared_with_any_limit(akc):
    tests = ["x - 3 < n", "n < x - 3", "x <= n", "n <= x", "x + 5 == n", "n != x"]
    limits = [-(2**63), -4, -1, 0, 5, 15, 16, 31, 2**32 + 3, 2**63 - 1]
    body = "; ".join(f"a[{i}, x] = one if {test} else -one" for i, test in enumerate(tests))
    source = TEMPLATE.replace("kernel(a)", "kernel(a, n)").format(
        body=f"x = cuda.threadIdx.x; {body}",
        launch=f"one, a = np.float32(1), np.zeros((6, 32), np.float32)\nfor n in {limits}:\n"
        "    kernel[1, 32](a, n)\n    print(*(a > 0).ravel().astype(int))",
    )
    want = [[eval(test, {"x": x, "n": n}) for test in tests for x in range(32)] for n in limits]
    result = akc("-", "--report", stdin=source, device="cpu", env={"AKC_VECTORISE": "always"})
    assert "kernel on the CPU: vectorised" in result.stderr
    assert rows_printed(result) == want


@pytest.mark.parametrize("stage", ["asm", "ptx"])
def test_a_device_function_compiles_on_its_own(akc, stage):
    source = """from numba import cuda, int32
@cuda.jit(device=True)
def exchange(n):
    s = cuda.shared.array(n, int32)
    s[0] = cuda.shfl_sync(-1, n, 1) + cuda.ballot_sync(-1, n > 0)
    cuda.syncthreads()
    return s[0]
"""
    result = akc("-", f"--emit={stage}", "--sig=i64", stdin=source)
    assert result.returncode == 0, result.stderr
    assert "py_exchange" in result.stdout


def test_a_kernel_prints_in_the_order_of_its_threads_on_the_cpu(akc):
    source = TEMPLATE.format(body='print("from", cuda.grid(1), 0.5)', launch="kernel[40, 3](a)")
    result = akc("-", stdin=source, device="cpu", env={"AKC_NUM_THREADS": 7})
    assert result.stdout.splitlines() == [f"from {i} 0.5" for i in range(120)]


@pytest.mark.parametrize("name", ["tiled_product", "block_reduction"])
def test_block_benchmarks_are_vectorised_without_checks(akc, name):
    program = Path(__file__).parent.parent / "bench" / "blocks" / f"{name}.py"
    source = program.read_text().replace("n = 1000", "n = 20").replace("30_000_000", "300")
    lines = akc("-", "--report", stdin=source, device="cpu").stderr.splitlines()
    phases = [line for line in lines if "kernel on the CPU" in line and "shorter than a vector" not in line]
    assert len(phases) >= 2
    assert all(": vectorised" in line and line.endswith("checks left: 0") for line in phases), phases


@pytest.fixture
def error_at(akc, tmp_path):
    """Runs a kernel that must fail at a given line, and returns the error."""

    def run(line, *, body="a[0] = 1", launch="kernel[1, 4](a)", device=None):
        program = tmp_path / "mistake.py"
        program.write_text(TEMPLATE.format(body=body, launch=launch))
        result = akc(program, "--run", device=device)
        assert result.returncode == 1
        assert result.stderr.startswith(f"{program}:{line}:"), result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        ("kernel(a)", "without a launch configuration"),
        ("kernel[4](a)", "needs at least the grid and the block"),
        ("kernel[0, 4](a)", "a grid of (0, 1, 1) blocks is invalid"),
        ("kernel[(1, 65536), 4](a)", "a grid of (1, 65536, 1) blocks is invalid"),
        ("kernel[1, (1, 1, 65)](a)", "a block of (1, 1, 65) threads is invalid"),
        ("kernel[1, (33, 32)](a)", "a block of (33, 32, 1) threads is invalid"),
        ("kernel[1, (1, 1, 1, 1)](a)", "blockdim must be a sequence of 1, 2 or 3 integers"),
        ("kernel[len(a) / 2, 2](a)", "use // to divide integers"),
        ("kernel[1, 4]()", "missing required argument 'a'"),
        ("kernel[1, 4]([1.0])", "a kernel cannot take a list"),
        ("kernel.forall(-1)(a)", "negative task count"),
        ("cuda.jit(device=True)(lambda a: 0)[1, 4](a)", "is not a kernel"),
        ("cuda.to_device(a).copy_to_host(np.zeros(4, int))", "incompatible dtype: float64 vs. int64"),
        ("cuda.device_array(4, strides=(16,))", "choosing the strides of a new array is not supported"),
    ],
)
def test_mistake_on_the_host(error_at, launch, message):
    assert message in error_at(LAUNCH_LINE, launch=launch)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("cuda.grid(4)", "the constant 1, 2 or 3"),
        ("cuda.atomic.add(a, (0, 0), 1)", "needs an index for each axis"),
        ("cuda.atomic.add(a[0], 0, 1)", "cannot update a float64"),
        ("cuda.atomic.add(a, 0, 1j)", "needs a real number"),
        ("cuda.atomic.xor(a, 0, 1)", "32-bit or 64-bit integers"),
        ("cuda.local.array(len(a), np.float32)", "must be known at compile time"),
        ("cuda.shared.array(cuda.threadIdx.x, int)[0] = 1", "must be known before the launch"),
        ("cuda.shared.array((300, 300), np.float32)", "this array needs 360000 bytes"),
        ("cuda.shared.array(20000, int)[0] = cuda.shared.array(20000, int)[0]", "a block needs 320000 bytes"),
        ("cuda.shared.array(len(a) * 9000, int)[0] = 1", "0 static and 288000 dynamic bytes"),
        ("cuda.local.array((2, -1), int)", "negative dimensions"),
        ("cuda.shfl_sync(-1, 1j, 0)", "cannot exchange a"),
        ("cuda.popc(a[0])", "needs an integer"),
        ("b = np.zeros(cuda.grid(1) + 1); b[0] = 1; cuda.syncthreads(); a[0] = b[0]", "use cuda.local.array"),
        ("cuda.cg.this_grid().sync()", "second launch"),
    ],
)
def test_mistake_in_a_kernel(error_at, body, message):
    assert message in error_at(BODY_LINE, body=body)


@pytest.mark.parametrize(
    ("body", "message", "thread"),
    [
        ("cuda.grid(1) < 2 and cuda.syncthreads_count(1); a[0] = 1", "only some threads of the block reach", 2),
        ("a[0] = sum(cuda.syncthreads_or(1) for _ in range(3 - cuda.grid(1)))", "only some threads of the block", 3),
        ("cuda.syncwarp(0b1011)", "does not name the lane that runs it", 2),
        ("cuda.grid(1) != 1 and cuda.any_sync(-1, 1); cuda.syncthreads()", "names a thread that has skipped it", 1),
    ],
)
def test_what_would_hang_a_gpu_is_an_error_on_the_cpu(error_at, body, message, thread):
    error = error_at(BODY_LINE, body=body, device="cpu")
    assert message in error
    assert f"thread ({thread}, 0, 0)" in error


def test_the_thread_at_fault_is_named_when_lanes_follow_y(error_at):
    body = "x, y = cuda.grid(2); a[x, y + (x == 2)] = 1"
    error = error_at(BODY_LINE, body=body, launch="kernel[1, (4, 8)](np.zeros((4, 8)))", device="cpu")
    assert "thread (2, 7, 0)" in error


@pytest.mark.parametrize(
    "body",
    [
        "cuda.atomic.add(a, cuda.grid(1) + 1, 1)",
        "a[:9][cuda.grid(1) + 1] = 1",
        "cuda.shared.array(4, int)[cuda.grid(1) + 1] = 1; cuda.syncthreads()",
        "b = cuda.local.array(4, int); cuda.syncthreads(); b[cuda.grid(1) + 1] = 1",
    ],
)
def test_index_is_checked_on_every_device(error_at, device, body):
    assert "IndexError: index 4 is out of bounds for axis 0 with size 4" in error_at(
        BODY_LINE, body=body, device=device
    )
