"""The host's side of numba.cuda: copies, reductions, random streams and devices.

Each .out file is what Numba 0.68 prints with NUMBA_ENABLE_CUDASIM=1. Its simulator has only part of cuda.reduce and no
managed arrays, so functools.reduce and np.empty stood in for those.
"""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs" / "cuda_host").glob("*.py"))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program_prints_what_numba_prints(akc, device, program):
    result = akc(program, device=device)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == program.with_suffix(".out").read_text().splitlines()


def test_many_generators_are_each_a_jump_apart(akc):
    """The last of a million states is the first of a stream that starts there; a far start is as quick to reach."""
    source = """from numba.cuda.random import create_xoroshiro128p_states as create
last = create(10**6, 7).copy_to_host()[999_999]
assert last["s0"] != last["s1"] == create(1, 7, 999_999)[0]["s1"]
assert create(3, 7, 2**50)[2]["s0"] == create(1, 7, 2**50 + 2)[0]["s0"]
"""
    result = akc(stdin=source)
    assert result.returncode == 0, result.stderr


PRELUDE = """import numpy as np
from numba import cuda
@cuda.jit
def double(a):
    a[cuda.grid(1)] *= 2
a = np.arange(4)
"""


def test_the_device_describes_itself(akc):
    source = """d = cuda.get_current_device()
free, total = cuda.current_context().get_memory_info()
print(d.id, d.name.decode(), d.compute_capability, d.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, len(cuda.gpus), free <= total)
assert isinstance(cuda.to_device(a), cuda.cudadrv.devicearray.DeviceNDArray)
assert not isinstance(a, cuda.devicearray.DeviceNDArray)
try:
    cuda.select_device(0)
except cuda.CudaSupportError:
    print("no device")
print(cuda.detect(), f"{cuda.gpus[0].name}" == "" + d.name)
"""
    on_cpu = akc(stdin=PRELUDE + source, device="cpu").stdout.splitlines()
    on_gpu = akc(
        stdin=PRELUDE + source, device="sim", env={"PTXSIM_CC": "8.6", "PTXSIM_DEVICES": 2}
    ).stdout.splitlines()
    assert on_cpu[:2] == ["0 CPU (9, 0) 232448 1 True", "Found 1 CUDA devices"]
    assert on_gpu[:2] == ["0 PTX simulator (8, 6) 101376 2 True", "Found 2 CUDA devices"]
    assert on_cpu[-1] == on_gpu[-1] == "True True"


def test_arrays_follow_the_program_from_one_gpu_to_the_next(akc, tmp_path):
    source = """d = cuda.to_device(a)
for gpu in cuda.gpus:
    with gpu:
        double[1, 4](d)
        print(cuda.get_current_device().id, end=" ")
double[1, 4](d)
print(cuda.gpus.current.id, cuda.select_device(1).id, d.copy_to_host())
"""
    log = tmp_path / "log"
    result = akc(stdin=PRELUDE + source, device="sim", env={"PTXSIM_DEVICES": 2, "PTXSIM_LOG": log})
    assert result.stdout == "0 1 0 1 [ 0  8 16 24]\n"
    assert log.read_text().count("launch ") == 3


def test_an_explicit_copy_is_one_transfer(akc, tmp_path):
    source = "a = np.empty(5000)\na[7] = 1\nd = cuda.to_device(a)\nd.copy_to_host(a)\nprint(d.copy_to_host()[7])\n"
    log = tmp_path / "log"
    assert akc(stdin=PRELUDE + source, device="sim", env={"PTXSIM_LOG": log}).stdout == "1.0\n"
    copies = [line.split()[1] for line in log.read_text().splitlines() if line.startswith("copy") and "40000" in line]
    assert copies == ["HtoD", "DtoH", "DtoH"]


def test_mistakes_found_while_running(akc, device):
    mistakes = {
        "double[1, 4, 0, -1](a)": "ValueError -1 bytes of dynamic shared memory is invalid",
        "double.forall(4, sharedmem=232449)(a)": "ValueError 232449 bytes of dynamic shared memory is invalid",
        "double[1, 4, 256](a)": "TypeError 256 is not a stream",
        "cuda.select_device(99)": "IndexError there is no CUDA device 99",
        "cuda.event().elapsed_time(cuda.event())": "RuntimeError both events must be recorded",
        "cuda.event(False).elapsed_time(cuda.event())": "RuntimeError an event made with timing=False",
        "cuda.to_device(a).copy_to_host(np.zeros((2, 2), int))": "ValueError incompatible shape: (4,) vs. (2, 2)",
        "cuda.random.create_xoroshiro128p_states(1, 1, -1)": "ValueError subsequence_start must not be negative",
    }
    handler = "except Exception as error:\n    print(type(error).__name__, error)\n"
    result = akc(stdin=PRELUDE + "".join(f"try:\n    {line}\n{handler}" for line in mistakes), device=device)
    assert result.returncode == 0, result.stderr
    for line, start in zip(result.stdout.splitlines(), mistakes.values(), strict=True):
        assert line.startswith(start)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("double[1, 4, a](a)", "is not a stream"),
        ("cuda.reduce(max)(np.eye(2))", "cuda.reduce takes a 1-D array"),
        ("cuda.reduce(3)", "cuda.reduce needs a function"),
        ("cuda.random.xoroshiro128p_uniform_float32(a, 0)", "expected an array of xoroshiro128p states"),
    ],
)
def test_mistakes_found_while_compiling(akc, line, message):
    result = akc(stdin=PRELUDE + line)
    assert result.returncode == 1
    assert result.stderr.startswith("<stdin>:7:") and message in result.stderr
