"""The GPU back end's code. The oracles are CPython with NumPy, ptxas, and nvcc's PTX for the same kernels."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
REGISTERS = Path(__file__).parent.parent / "bench/registers"
HEADER = "import numpy as np\nfrom numba import cuda, njit, prange\nn = int(np.arange(9).max()) * 5\n"

specification = importlib.util.spec_from_file_location("table", REGISTERS / "table.py")
table = importlib.util.module_from_spec(specification)
specification.loader.exec_module(table)


@pytest.fixture
def simulate(akc, tmp_path):
    """Runs a program on the simulator. Gives the result and the PTX that it loaded."""

    def run(source, *options, status=0, **settings):
        result = akc("-", *options, device="sim", stdin=source, env={"PTXSIM_DUMP": tmp_path, **settings}, timeout=30)
        assert result.returncode == status, result.stderr
        (dump,) = tmp_path.glob("module-*.ptx")
        ptx = dump.read_text()
        dump.unlink()
        return result, ptx

    return run


def entry(ptx, name):
    return re.search(rf"\.entry {name}\w*\(.*?^}}", ptx, re.DOTALL | re.MULTILINE)[0]


@pytest.mark.parametrize("arch", ["sm_75", "sm_90", "sm_120"])
def test_every_op_runs_and_assembles(simulate, ptxas, arch):
    capability = f"{arch[3:-1]}.{arch[-1]}"
    source = (PROGRAMS / "gpu_code/every_op.py").read_text()
    if arch != "sm_90":
        source = source.replace("0, 50000]", "0, 2000]")  # a block has less shared memory there
    result, ptx = simulate(source, PTXSIM_CC=capability)
    values = [0.1, 1e22, -0.0, float("nan")]
    assert result.stdout.splitlines() == [
        f"100%s {{}} {i} {x} {x / 3} {i > 1} {'odd' if i % 2 else 'even'} {x:6.2f} nnn" for i, x in enumerate(values)
    ]
    assert len(table.assemble(ptxas, ptx, arch)) == ptx.count(".entry")


def test_a_device_function_that_uses_its_block_assembles_on_its_own(akc, ptxas):
    source = """
@cuda.jit("float32(float32)", device=True)
def share(x):
    first, second = cuda.shared.array(32, np.float32), cuda.shared.array(32, np.float32)
    first[cuda.laneid] = second[cuda.laneid] = cuda.shfl_down_sync(-1, x, 1)
    cuda.syncthreads()
    return first[0] + second[1] + cuda.shared.array(0, np.float32)[0]
"""
    ptx = akc("-", "--emit=ptx", stdin=HEADER + source).stdout
    assert ".func" in ptx and "bar.sync" in ptx and ptx.count(".shared .align") == 3
    assert table.assemble(ptxas, ptx, "sm_75") == {}


def test_rewritten_arithmetic_and_nests_agree_with_python(simulate):
    path = PROGRAMS / "gpu_code/arithmetic.py"
    environment = {**os.environ, "PYTHONPATH": str(PROGRAMS / "stand_in")}
    expected = subprocess.run([sys.executable, path], env=environment, capture_output=True, text=True, check=True)
    result, _ = simulate(path.read_text(), "--report")
    assert result.stdout == expected.stdout
    lines = path.read_text().splitlines()
    spread = [int(line) for line in re.findall(r":(\d+): loop: spread", result.stderr)]
    owners = {next(line for line in lines[number::-1] if line.startswith("def"))[4:].split("(")[0] for number in spread}
    assert owners == {"blend", "triangle", "volume", "channels", "product", "windows"}


def test_a_nest_gets_a_thread_for_each_element_unless_it_is_aliased(simulate, tmp_path):
    source = """
@njit(parallel=True)
def shift(x, y):
    for i in prange(len(x)):
        for j in range(1, x.shape[1]):
            y[i, j] = x[i, j - 1]
x, y = np.zeros((n, 65)), np.zeros((n, 65))
shift(x, y)
shift(x, x)
"""
    simulate(HEADER + source, PTXSIM_LOG=tmp_path / "log")
    launches = re.findall(r"launch shift\w* grid=(\d+),1,1 block=(\d+)", (tmp_path / "log").read_text())
    assert [int(grid) * int(block) for grid, block in launches] == [40 * 64, 64]


def test_only_what_cannot_be_written_is_loaded_as_read_only(simulate):
    names = ["apart", "swapped", "aliased", "views", "chosen", "merged", "listed"]
    kernel = "@cuda.jit\ndef {}(x, y):\n    i = cuda.grid(1)\n    y[i] = x[i] + 1\n    y[i] += x[i]\n"
    source = """
a, b = np.zeros(n), np.zeros(n)
apart[1, 8](a, b)
for _ in range(n):
    swapped[1, 8](a, b)
    a, b = b, a
aliased[1, 8](a, b)
aliased[1, 8](a, a)
views[1, 8](a[:8], a[:9])
chosen[1, 8](a, a if n > 3 else b)
listed[1, 8](a, [a, b][n % 2])
for _ in range(n):
    merged[1, 8](a, b)
    b = a
"""
    _, ptx = simulate(HEADER + "".join(map(kernel.format, names)) + source)
    assert [name for name in names if "ld.global.nc" in entry(ptx, name)] == ["apart", "swapped"]


def test_an_array_loop_has_no_division_and_no_generic_access(simulate):
    _, ptx = simulate(
        HEADER + "a = np.ones((n, n, 3))\nprint((a[1:, 1:] * a[0, :-1]).sum(), (a[::2, 1:] + 1)[2, 3, 0])"
    )
    assert "ld.global.nc" in ptx and "shfl.sync" in ptx
    assert not re.search(r"\b(div|rem)\.[su]64|\b(ld|st)\.[bfsu]\d", ptx)


def test_small_sizes_need_no_wide_counting(simulate):
    source = """
@cuda.jit
def fill(x):
    for i in range(cuda.grid(1), len(x), cuda.gridsize(1)):
        x[i] = i % 7
fill[4, 32](np.zeros(1000, np.int32))
fill[2, 64](np.zeros(3000, np.int32))
"""
    _, ptx = simulate(HEADER + source)
    assert not re.search(r"setp\.\w+\.[sub]64|mul\.(lo|hi)\.[su]64|atom", entry(ptx, "fill"))


def test_a_local_array_with_constant_indices_is_in_registers(simulate, ptxas):
    source = """
@cuda.jit
def reverse(x):
    own = cuda.local.array((2, 12), np.float64)
    for k in range(24):
        own[k // 12, k % 12] = x[k]
    for k in range(24):
        x[23 - k] = own[k // 12, k % 12]
x = np.arange(24.0)
reverse[1, 1](x)
assert np.all(x == np.arange(24.0)[::-1])
"""
    _, ptx = simulate(HEADER + source)
    assert table.assemble(ptxas, ptx, "sm_90")["reverse"].stack_bytes == 0


WAITS = {
    "a barrier": "x[t + 100 * (t == 3)] = 1\n    cuda.syncthreads()\n    x[t] = cuda.shfl_down_sync(-1, x[t], 1)",
    "a lock": "while cuda.atomic.cas(x, 0, 0, 1):\n        pass\n    x[103] = 1\n    cuda.atomic.exch(x, 0, 0)",
    "a flag": "while x[0] == 0:\n        cuda.syncthreads()\n        if t == 3:\n            x[0] = x[103] + 1\n"
    "        cuda.syncthreads()",
}


@pytest.mark.parametrize("name", WAITS)
def test_a_failing_thread_hangs_nobody(simulate, name):
    source = f"@cuda.jit\ndef k(x):\n    t = cuda.threadIdx.x\n    {WAITS[name]}\nk[2, 40](np.zeros(n, np.int32))"
    result, _ = simulate(HEADER + source, status=1)
    assert "IndexError: index 103 is out of bounds" in result.stderr


def test_prints_come_in_the_order_of_blocks_phases_and_threads(simulate):
    source = """
@cuda.jit
def k():
    for phase in range(3):
        print(cuda.blockIdx.x, phase, cuda.threadIdx.x)
        cuda.syncthreads() if phase else cuda.syncwarp()
k[3, 70]()
"""
    result, _ = simulate(HEADER + source)
    assert result.stdout.splitlines() == [f"{b} {phase} {t}" for b in range(3) for phase in range(3) for t in range(70)]


def test_what_a_kernel_printed_comes_before_its_error(simulate):
    source = "@cuda.jit\ndef k(x):\n    print('at', n)\n    x[n] = 1\nprint('first')\nk[1, 1](np.zeros(3))"
    result, _ = simulate(HEADER + source, status=1)
    assert result.stdout == "first\nat 40\n"
    assert "IndexError" in result.stderr


def test_registers_are_close_to_those_of_cuda_c(akc, ptxas):
    # Nothing in nvcc's PTX is new, and an older ptxas would refuse the version.
    from_c = table.assemble(
        ptxas, re.sub(r"\.version .*", ".version 7.8", (REGISTERS / "kernels.ptx").read_text()), "sm_90"
    )
    unchecked, checked = (
        table.assemble(ptxas, akc(REGISTERS / "kernels.py", "--emit=ptx", "--arch=sm_90", *options).stdout, "sm_90")
        for options in (["--unchecked"], [])
    )
    assert len(from_c) == 6
    for name, usage in from_c.items():
        assert unchecked[name].registers <= 1.25 * usage.registers, name
        assert unchecked[name].spilled_bytes == checked[name].spilled_bytes == 0, name
