"""Matrix products under --compare and --device=auto, on the simulator with a stand-in for cuBLAS."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

PRELUDE = "import numpy as np\nfrom numba import cuda\na = np.sin(np.arange(4900.0)).reshape(70, 70)\n"
PRODUCT = "print(f'{(a @ a)[3, 5]:.9f}')\n"


@pytest.fixture(scope="module")
def with_cublas(akc, build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cublas")
    sources = [Path(__file__).parent / "stand_ins" / "cublas.c", build / "ptxsim" / "libcuda.so.1"]
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", "-o", folder / "libcublas.so.13", *sources], check=True)

    def run(source, *flags, **variables):
        result = akc(
            *flags, stdin=PRELUDE + source, env={"LD_LIBRARY_PATH": f"{folder}:{build / 'ptxsim'}", **variables}
        )
        assert result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def element():
    a = np.sin(np.arange(4900.0)).reshape(70, 70)
    return f"{(a @ a)[3, 5]:.9f}\n"


def test_blas_is_compared_with_cublas_within_a_tolerance(with_cublas, element):
    result = with_cublas(PRODUCT, "--compare")
    (row,) = [line for line in result.stderr.splitlines() if "matrix product" in line]
    assert result.stdout == element and "Dgemm" in result.stderr
    assert row.startswith("<stdin>:4 ") and row.endswith("(BLAS: tolerance 1.5e-08)") and "MISMATCH" not in row


def test_a_product_follows_its_operands(with_cublas, element):
    """The second launch is the first that AKC_PLACE=mixed gives to the GPU."""
    result = with_cublas(PRODUCT + "a *= 1.0 + len(a) // 99\n" + PRODUCT, AKC_PLACE="mixed")
    assert (result.stdout, result.stderr.count("Dgemm")) == (element * 2, 1)


def test_another_gpu_gets_its_own_handle(with_cublas, element):
    result = with_cublas(PRODUCT + "cuda.select_device(1)\n" + PRODUCT, "--device=gpu", PTXSIM_DEVICES=2)
    assert (result.stdout, result.stderr.count("cublas create")) == (element * 2, 2)
