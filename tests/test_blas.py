"""Large products and factorisations: how they reach OpenBLAS and cuBLAS, and what happens without them.

The oracles are NumPy, cublas_api.h, and the logs of the stand-in libraries in stand_ins/.
"""

import contextlib
import io
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

TESTS = Path(__file__).parent

# Whole numbers, so that sums are exact in any order.
HELPERS = """
import numpy as np

def matrix(rows, columns, dtype=np.float64):
    whole = (np.arange(rows * columns) ** 2 % 1009 % 7 - 3).reshape(rows, columns)
    return whole.astype(dtype) if np.dtype(dtype).kind != "c" else (whole + 1j * whole[::-1]).astype(dtype)

def show(c):
    weights = np.arange(c.size).reshape(c.shape) % 101
    print(c.shape, c.dtype, (c.real * weights).sum(), np.sum(c.imag * weights), np.isnan(c).sum())
"""


def numpy_prints(source):
    output = io.StringIO()
    with contextlib.redirect_stdout(output), np.errstate(all="ignore"):
        exec(source, {})
    return output.getvalue()


def assert_matches_numpy(akc, source, **options):
    result = akc("-", stdin=HELPERS + source, **options)
    assert result.returncode == 0, result.stderr
    assert result.stdout == numpy_prints(HELPERS + source)
    return result


def calls_in(result, library):
    return re.findall(rf"^{library} (.*)", result.stderr, re.M)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory, build):
    """For each name, an environment in which that library is found first. "nothing" hides OpenBLAS."""

    def make(file_name, *words):
        folder = tmp_path_factory.mktemp("library")
        command = ["cc", "-O1", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", folder / file_name, *words]
        subprocess.run(command, check=True)
        return {"LD_LIBRARY_PATH": f"{folder}:{build / 'ptxsim'}"}

    return {
        "openblas": make("libopenblas.so.0", TESTS / "stand_ins/openblas.c"),
        "cublas": make("libcublas.so.13", TESTS / "stand_ins/cublas.c", build / "ptxsim/libcuda.so.1"),
        "nothing": make("libopenblas.so.0", "-xc", "/dev/null"),
    }


# ---- The CPU

LAYOUTS = """
def laid_out(a, how):
    if how == 0:
        return a
    if how == 1:
        return a.T.copy().T
    wide = np.zeros((2 * a.shape[0], 2 * a.shape[1]), a.dtype)
    part = wide[::2, : a.shape[1]] if how == 2 else wide[::-2, ::2]
    part[...] = a
    return part

def multiply(dtype):
    # Tiles, cuts of the shared axis, and vectors on either side.
    for n, k, m in [(150, 140, 133), (5, 45001, 7), (1, 700, 101), (700, 101, 1), (1, 35000, 2), (9000, 2, 1)]:
        for how in range(4):
            a, b = laid_out(matrix(n, k, dtype), how), laid_out(matrix(k, m, dtype), (how + n) % 4)
            show(a @ b)
            if n < 200:
                show(a @ a.T)
    show(matrix(240, 70, dtype).reshape(2, 3, 40, 70) @ matrix(70, 50, dtype))
    show(matrix(240, 70, dtype).reshape(3, 1, 80, 70) @ matrix(140, 50, dtype).reshape(2, 70, 50))

multiply(np.float32)
multiply(np.float64)
multiply(np.complex64)
multiply(np.complex128)
for n, k, m in [(70, 80, 90), (3, 60000, 3), (200, 200, 1)]:
    a, b = matrix(n, k), matrix(k, m)
    a[1, 2], b[3, 0] = np.nan, np.inf
    for alpha in [0.0, np.inf, np.nan, -0.5, 2.0**900]:
        for c in [alpha * a @ b, a @ (alpha * b), alpha * (a @ b)]:
            show(np.where(np.isinf(c), np.sign(c), c))
"""


def test_large_products(akc):
    assert_matches_numpy(akc, LAYOUTS, device="cpu")


def test_large_products_without_openblas(akc, stand_ins):
    assert_matches_numpy(akc, LAYOUTS, device="cpu", env=stand_ins["nothing"])


def test_bits_do_not_depend_on_the_threads(akc):
    source = """
import numpy as np
a = np.sin(np.arange(120000.0)).reshape(300, 400)
for c in [a @ a[::-1].T, a.T @ a, a.reshape(4, -1) @ a.reshape(-1, 4), (a[0] @ a.T)[None], (a[:, 0] @ a)[None],
          np.fft.fft2(a).real, np.fft.rfft(a.ravel()).imag[None],
          np.linalg.inv(a.reshape(75, 40, 40) + np.eye(40))[:, 0]]:
    print(np.bitwise_xor.reduce(c.copy().view(np.int64).ravel()))
"""
    alone, shared = (akc("-", f"--threads={count}", stdin=source, device="cpu") for count in (1, 5))
    assert len(alone.stdout.split()) == 8, alone.stderr
    assert alone.stdout == shared.stdout


def test_operands_are_passed_to_openblas_as_they_lie(akc, stand_ins, monkeypatch):
    source = """
import numpy as np
m = np.arange(60000.0).reshape(200, 300) + 1
a, b = m[:140:2, 10:90], m[100:190, :80].T
for c in [a @ b, 3 * a @ (b * 0.5), 0.25 * (b.T @ a.T), a.T @ a]:
    print(c.shape, c.sum() > 0)
print((m[:, :100] @ m[:100, 7]).sum() > 0, (m[0, :200] @ m[:, 1:101]).sum() > 0)
"""
    monkeypatch.delenv("OPENBLAS_CORETYPE", raising=False)
    result = akc("-", stdin=source, device="cpu", env=stand_ins["openblas"])
    calls = calls_in(result, "openblas")
    assert calls[0] == "load cpus=1"
    assert [call for call in calls[1:] if not call.startswith("core")] == [
        "dgemm TN m=90 n=70 k=80 alpha=1 a=30001 lda=300 b=11 ldb=600",
        "dgemm TN m=90 n=70 k=80 alpha=1.5 a=30001 lda=300 b=11 ldb=600",
        "dgemm TN m=70 n=90 k=80 alpha=0.25 a=11 lda=600 b=30001 ldb=300",
        "dsyrk UN n=80 k=70",
        "dgemv T m=100 n=200 alpha=1 a=1 lda=300 x=8 step=300",
        "dgemv N m=100 n=200 alpha=1 a=2 lda=300 x=1 step=1",
    ]
    flags = Path("/proc/cpuinfo").read_text().split()
    best = ["core SkylakeX"] if "avx512vl" in flags else ["core Haswell"] if "avx2" in flags else []
    assert [call for call in calls if call.startswith("core")] == best


def test_a_scaled_product_is_one_call_and_no_loop(akc):
    source = "def f(a, b, x):\n    return x * (2 * a.T @ b[::2])\n"
    text = akc("-", "--emit=opt", "--sig=f64[:,::1], f64[:,::1], f64", stdin=source, device="cpu").stdout
    assert len(re.findall(r"= runtime product\b", text)) == 1
    assert not re.search(r"\b(alloc|parallel|for|buffer_clone)\b", text)


def test_einsum_reaches_the_product(akc):
    source = "import numpy as np\ndef f(a, b):\n    return np.einsum('bki,bjk->bij', a, b)\n"
    text = akc("-", "--emit=opt", "--sig=f32[:,:,::1], f32[:,:,::1]", stdin=source, device="cpu").stdout
    assert len(re.findall(r"= runtime product\b", text)) == 1
    assert not re.search(r"\b(alloc|parallel|for|buffer_clone)\b", text)


def eliminations(order):
    return f"""
def eliminate(a):
    x, root = np.linalg.solve(a, a[:, 0] + 2 * a[:, 1]), np.linalg.cholesky(a @ a.conj().T)
    print(np.round(x.real[:3], 9) + 0, np.allclose(np.linalg.inv(a) @ a, np.eye(len(a))))
    print(np.allclose(root @ root.conj().T, a @ a.conj().T), f"{{np.linalg.slogdet(a)[1]:.7f}}")

eliminate(matrix({order}, {order}) + {order} * np.eye({order})[::-1])
eliminate(matrix({order}, {order}, np.complex128) + {order} * np.eye({order})[::-1])
"""


def test_small_work_loads_no_library(akc, stand_ins):
    source = "show(matrix(64, 64) @ matrix(64, 64))\nshow(matrix(128, 128) @ matrix(128, 1))" + eliminations(24)
    assert assert_matches_numpy(akc, source, device="cpu", env=stand_ins["openblas"]).stderr == ""


def test_a_large_factorisation_with_threads(akc):
    assert_matches_numpy(akc, eliminations(310), device="cpu", env={"AKC_NUM_THREADS": 2})


def test_without_lapack(akc, stand_ins):
    source = HELPERS + eliminations(70)
    result = akc("-", stdin=source + "np.linalg.svd(np.eye(2))\n", device="cpu", env=stand_ins["nothing"])
    assert result.stdout == numpy_prints(source)
    assert result.returncode == 1
    assert re.match(rf"<stdin>:{source.count(chr(10)) + 1}:1: error: RuntimeError: .*libopenblas0", result.stderr)


# ---- The GPU

ON_GPU = """
def multiply(dtype):
    a, b = matrix(70, 80, dtype), matrix(90, 80, dtype)
    show((a @ b.T) @ b[:, :60])

multiply(np.float32)
multiply(np.complex64)
multiply(np.complex128)
a, b = matrix(140, 80), matrix(80, 90)
show(0.5 * (a[::2] @ b))
show(a.reshape(2, 70, 1, 80) @ b)
show(a.reshape(2, 70, 80).mT @ b[:70])
show(matrix(200, 100).T @ matrix(200, 2)[:, 1])
# cuBLAS takes none of these.
show(a[:70, ::-1] @ b)
show(a[:4] @ b)
for alpha in [0.0]:
    show(alpha * np.where(a == 3, np.inf, a)[:70] @ b)
"""


def test_cublas(akc, stand_ins):
    result = assert_matches_numpy(akc, ON_GPU, device="sim", env=stand_ins["cublas"])
    pair = ["gemm TN m=90 n=70 k=80 alpha=1 count=1", "gemm NN m=60 n=70 k=90 alpha=1 count=1"]
    assert calls_in(result, "cublas") == [
        "create",
        *(letter + call for letter in "SCZ" for call in pair),
        "Dgemm NN m=90 n=70 k=80 alpha=0.5 count=1",
        "Dgemm NN m=90 n=140 k=80 alpha=1 count=1",
        "Dgemm NT m=90 n=80 k=70 alpha=1 count=2",
        "Dgemm NT m=1 n=100 k=200 alpha=1 count=1",
    ]


def test_a_kernel_serves_if_cublas_does_not_start(akc, stand_ins):
    result = assert_matches_numpy(akc, ON_GPU, device="sim", env={**stand_ins["cublas"], "STAND_IN_FAILS": "create"})
    assert calls_in(result, "cublas") == ["create"]


def test_a_failure_of_cublas_is_located(akc, stand_ins):
    source = "import numpy as np\na = np.ones((70, 70))\nprint(a @ a)\n"
    result = akc("-", stdin=source, device="sim", env={**stand_ins["cublas"], "STAND_IN_FAILS": "gemm"})
    assert result.returncode == 1
    assert "<stdin>:3:7: error: RuntimeError: cuBLAS failed" in result.stderr


CHAIN = """
import numpy as np
x = w = np.full((SIZE, SIZE), 1 / SIZE, np.float32)
for step in range(12):
    x = np.maximum(x @ w.T, 0)
print(f"{x.sum():.1f}")
"""


@pytest.mark.parametrize("size", [20, 70])
def test_products_stay_on_the_device(akc, stand_ins, size):
    result = akc("-", "--report", stdin=CHAIN.replace("SIZE", str(size)), device="sim", env=stand_ins["cublas"])
    assert result.stdout == f"{size}.0\n"
    uploaded, downloaded = map(int, re.findall(r"loads? \((\d+) bytes", result.stderr))
    assert uploaded + downloaded < 4 * size * size


@pytest.mark.parametrize(("threshold", "uses_gpu"), [("0", True), ("", False)])
def test_automatic_placement(akc, stand_ins, threshold, uses_gpu):
    env = {**stand_ins["cublas"], "AKC_GPU_THRESHOLD": threshold, "AKC_NUM_THREADS": 1}
    result = akc("-", stdin=CHAIN.replace("SIZE", "128"), device="auto", env=env)
    assert result.stdout == "128.0\n"
    assert bool(calls_in(result, "cublas")) == uses_gpu


CUBLAS_CHECKS = """
#include <cublas_v2.h>
#define SAME(a, b) __builtin_types_compatible_p(a, b)
#define TYPE(name, definition) _Static_assert(SAME(name, definition), #name);
#define CONSTANT(name, value) _Static_assert(name == value, #name);
#define FUNCTION(name, parameters) _Static_assert(SAME(__typeof__(&name), cublasStatus_t (*) parameters), #name);
"""


def test_declarations_of_cublas(cuda_header):
    """With the toolkit they are compared with its header; the wheels that stand in for it have no cuBLAS."""
    definitions = (TESTS.parent / "runtime/cublas.def").read_text()
    if not (cuda_header.parent / "cublas_v2.h").exists():
        pytest.xfail("no cublas_v2.h")
    command = ["cc", "-fsyntax-only", "-I", cuda_header.parent, "-x", "c", "-"]
    for text, is_right in [(definitions, True), (definitions.replace("long long, int))", "int, int))"), False)]:
        result = subprocess.run(command, input=CUBLAS_CHECKS + text, capture_output=True, text=True)
        assert (result.returncode == 0) == is_right, result.stderr
