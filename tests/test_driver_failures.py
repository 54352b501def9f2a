"""What a user sees when the driver or the card falls short, with the fault injected in the simulator."""

import re

import pytest

PRELUDE = """import numpy as np
from numba import cuda

@cuda.jit
def fill(a):
    a[cuda.grid(1)] = 1

@cuda.jit
def through_shared(a, last):
    words = cuda.shared.array(0, np.int32)
    words[last] = 7
    a[0] = words[last]

a = np.zeros(1 << 16)
"""
LAUNCH = "fill[2, 1024](a)\nprint(a.sum())\n"
AT_LAUNCH = f"<stdin>:{PRELUDE.count(chr(10)) + 1}:1: error: "
UNUSABLE = "akc: error: the GPU cannot be used: "


@pytest.fixture
def simulate(akc):
    def run(source, **settings):
        return akc(stdin=PRELUDE + source, device="sim", env={f"PTXSIM_{k}": v for k, v in settings.items()})

    return run


@pytest.mark.parametrize(
    ("settings", "status", "start", "cause"),
    [
        ({"FAIL": "cuInit:34"}, 3, UNUSABLE, "the toolkit's stub library"),
        ({"DEVICES": 0}, 3, UNUSABLE, "the driver finds no device"),
        ({"FAIL": "cuInit:803"}, 3, UNUSABLE, "are of different versions"),
        ({"FAIL": "cuDevicePrimaryCtxRetain:2"}, 3, UNUSABLE, "the GPU is out of memory"),
        ({"CC": "6.1"}, 3, UNUSABLE, "too old: its compute capability is 6.1"),
        (
            {"DRIVER_VERSION": 11020},
            3,
            UNUSABLE,
            r"too old .* the code is PTX 7\.8, and the driver is that of CUDA 11\.2",
        ),
        ({"MEMORY": "256K"}, 1, AT_LAUNCH + "MemoryError", "512. KiB for an array: the GPU is out of memory"),
        ({"FAIL": "cuLaunchKernel:719"}, 1, AT_LAUNCH + "RuntimeError", "unspecified launch failure"),
        ({"FAIL": "cuCtxSynchronize:702"}, 1, AT_LAUNCH + "RuntimeError", "a kernel ran too long"),
        ({"FAIL": "cuCtxSynchronize:214"}, 3, AT_LAUNCH, "uncorrectable ECC error"),
    ],
    ids=str,
)
def test_a_failure_names_its_cause(simulate, settings, status, start, cause):
    result = simulate(LAUNCH, **settings)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.startswith(start) and re.search(cause, result.stderr), result.stderr


def test_a_driver_that_does_not_load(akc, tmp_path):
    (tmp_path / "libcuda.so.1").write_text("not a library")
    result = akc(stdin="print(1)", device="gpu", env={"LD_LIBRARY_PATH": tmp_path})
    assert result.returncode == 3
    assert result.stderr.startswith(UNUSABLE + "no NVIDIA driver is installed") and "libcuda.so.1" in result.stderr


def test_a_card_newer_than_llvm_runs_older_code(simulate):
    result = simulate(LAUNCH, CC="30.0")
    assert (result.returncode, result.stdout) == (0, "2048.0\n")
    assert re.fullmatch(r"akc: note: .*\(sm_300\) is newer than LLVM \S+ knows, .* sm_\d+\n", result.stderr)


def test_a_kernel_with_many_registers_still_takes_a_full_block(simulate):
    result = simulate("fill[2, 32](a)\n" + LAUNCH, REGISTERS=200)
    assert (result.returncode, result.stdout, result.stderr) == (0, "2048.0\n", "")


def test_shared_memory_up_to_the_limit_of_the_card(simulate):
    source = "for size in 1000, 90000, 60000, 101376, 101380:\n"
    result = simulate(source + "    through_shared[1, 1, 0, size](a, size // 4 - 1)\n    print(a[0])\n", CC="8.6")
    assert (result.returncode, result.stdout) == (1, "7.0\n" * 4)
    assert "a block needs 101380 bytes, and this GPU's limit is 101376" in result.stderr


def test_idle_arrays_make_room(simulate):
    source = """arrays = [np.zeros(70000) for _ in range(5)]
for _ in range(2):
    for n, b in enumerate(arrays):
        b += n
        c = b.copy()
print([b[-1].item() for b in arrays], c[0])
"""
    result = simulate(source, MEMORY="1200K")
    assert result.stdout == "[0.0, 2.0, 4.0, 6.0, 8.0] 8.0\n", result.stderr
