"""Tests of the simulator: kernels compiled by nvcc, single instructions against exact arithmetic, and strictness."""

import ctypes
import math
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from ptx_semantics import CASES, operand_rows, width
from ptxsim_binding import HEADER, HERE, POISON, Driver, DriverError

KERNELS = (HERE / "kernels.ptx").read_text()
NON_BLOCKING = 1
MY_WORD = "mad.wide.u32 %d0, %index, 4, %buffer0;"


@pytest.fixture(scope="module")
def library():
    if "PTXSIM_LIBRARY" in os.environ:
        return Path(os.environ["PTXSIM_LIBRARY"])
    root = HERE.parent.parent
    subprocess.run(["make", "-s", "-j2", "-f", HERE / "ptxsim.mk", "BUILD=build", "ptxsim"], cwd=root, check=True)
    return root / "build/ptxsim/libcuda.so.1"


@pytest.fixture(scope="module")
def boot(library, tmp_path_factory):
    """Loads a private copy of the library, so that it has its own settings and state."""

    def load(**settings):
        driver = Driver(shutil.copy(library, tmp_path_factory.mktemp("ptxsim")))
        with pytest.MonkeyPatch.context() as patch:
            for name in [name for name in os.environ if name.startswith("PTXSIM_")]:
                patch.delenv(name)
            for name, value in settings.items():
                patch.setenv(f"PTXSIM_{name}", str(value))
            driver.library.cuDriverGetVersion(None)
        return driver

    return load


@pytest.fixture
def gpu(boot):
    return boot().start()


@pytest.fixture
def nvcc(gpu):
    """Runs a kernel of kernels.cu by name."""
    module = gpu.load(KERNELS)
    return lambda name, *arguments, **options: gpu.run(gpu.function(module, name), *arguments, **options)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def fails_with(name):
    return pytest.raises(DriverError, match=f"^CUDA_ERROR_{name}$")


# ---- Kernels compiled by nvcc


def test_grid_stride_loop_with_partial_warps(nvcc, rng):
    x, y = rng.integers(-1000, 1000, (2, 1001)).astype(np.float64)
    expected = y + 2.5 * x
    nvcc("axpy", 3, 50, y, x, np.float32(2.5), np.int32(len(x)))
    assert np.array_equal(y, expected)


def test_three_dimensional_indices(nvcc):
    out = np.zeros((2, 3, 4, 3, 5, 7, 8), np.uint32)
    nvcc("coordinates", (4, 3, 2), (7, 5, 3), out)
    assert np.array_equal(np.moveaxis(out[..., [0, 1, 2, 4, 5, 6]], -1, 0), np.indices(out.shape[:-1]))
    assert (out[..., 7] == 32).all()


def test_lanes_reconverge_after_a_divergent_loop(nvcc):
    def steps_from(n):
        return 0 if n == 1 else 1 + steps_from(3 * n + 1 if n % 2 else n // 2)

    steps, active = np.zeros((2, 256), np.uint32)
    nvcc("collatz", 2, 128, steps, active)
    assert steps.tolist() == [steps_from(n + 1) for n in range(256)]
    assert (active == 0xFFFFFFFF).all()


def test_nvidia_math_library(nvcc, rng):
    x = rng.normal(size=256) * 10.0 ** rng.choice([-300, -3, 0, 1, 5, 20, 300], 256)
    out = np.zeros((256, 3))
    nvcc("elementary", 4, 64, out, x)
    np.testing.assert_array_max_ulp(out[:, 0], np.array([math.sin(value) for value in x]), 2)
    np.testing.assert_array_max_ulp(out[:, 1], np.array([math.log(abs(value)) for value in x]), 1)
    np.testing.assert_allclose(out[:, 2], np.exp(np.fmod(x, 20).astype(np.float32).astype(np.float64)), rtol=3e-7)


def test_divergent_recursion_with_pointers_into_callers(nvcc):
    fibonacci = [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89]
    out = np.zeros((40, 2), np.int64)
    nvcc("recursion", 1, 40, out, np.int32(-3))
    assert out.tolist() == [[-3 * fibonacci[i % 12], min(0, 1 - i % 12)] for i in range(40)]


def test_local_arrays(nvcc, rng):
    rows = rng.integers(-30000, 30000, (70, 13), np.int16)
    expected = np.sort(rows)
    nvcc("sort_rows", 2, 35, rows, np.int32(13))
    assert np.array_equal(rows, expected)


def test_initialised_variables_and_a_structure_parameter(gpu):
    module, out, offsets = gpu.load(KERNELS), np.zeros(8), np.array([0.0, 10, 20, 30, 40])
    gpu.run(gpu.function(module, "tables"), 1, 8, out, np.int8(-2), np.void(offsets.tobytes()))
    assert np.array_equal(out, np.tile(np.array([0.5, -2, 3.25, 8]) * [3, 5, 7, 11] * -2 + offsets[1:], 2))
    size = np.zeros(1, np.uint64)
    assert gpu.download(gpu.get("cuModuleGetGlobal_v2", size, module, b"calls"), 1) == 8
    assert size == 4


def test_dynamic_shared_memory_and_a_barrier_in_a_loop(nvcc, rng):
    x, sums = rng.integers(-(2**31), 2**31, 1000, np.int32), np.zeros(4, np.int64)
    nvcc("block_sums", 4, 256, sums, x, np.int32(1000), shared=256 * 8)
    assert np.array_equal(sums, np.add.reduceat(x.astype(np.int64), [0, 256, 512, 768]))


@pytest.mark.parametrize("flags", [[0] * 70, [1] * 70, [0, 1, 1, 0, 1] * 14])
def test_barrier_reductions_leave_out_exited_threads(nvcc, flags):
    out = np.zeros((70, 3), np.int32)
    nvcc("block_votes", 1, 128, out, np.array(flags, np.int32), np.int32(70))
    assert (out == [sum(flags), all(flags), any(flags)]).all()


def test_shuffles_and_votes(nvcc, rng):
    x, lane, out = rng.integers(-1, 5, 32, np.int32), np.arange(32), np.zeros((10, 32), np.int32)
    nvcc("warp_functions", 1, 32, out, x)
    up = x[np.where(lane % 16 >= 3, lane - 3, lane)]
    expected = [
        up,
        x[np.where(lane % 8 + 5 < 8, lane + 5, lane)],
        x[lane ^ 9],
        x[lane // 16 * 16 + 3 * lane % 16],
        np.full(32, (x > 0) @ (1 << lane)),
        (x > 0).reshape(8, 4).all(1).repeat(4),
        (x > 2).reshape(8, 4).any(1).repeat(4),
        (x[:, None] == x) @ (1 << lane),
        np.full(32, x.min()),
        up[::-1],
    ]
    assert np.array_equal(out, np.array(expected).astype(np.int32))


def test_atomics_in_shared_and_global_memory(nvcc, rng):
    x, counts, total = rng.integers(0, 256, 2048, np.uint8), np.zeros(256, np.uint32), np.zeros(1)
    nvcc("histogram", 8, 256, counts, total, x)
    assert np.array_equal(counts, np.bincount(x, minlength=256))
    assert total == x.sum()


def test_a_spin_lock_within_a_warp_makes_progress(nvcc):
    lock, count = np.zeros((2, 1), np.int32)
    nvcc("locked_count", 2, 64, lock, count)
    assert count == 128


def test_a_warp_can_wait_for_another(nvcc):
    values = np.array([0] * 8 + [1], np.int32)
    nvcc("relay", 1, 256, values)
    assert values.tolist() == list(range(9, 0, -1))


def test_carries_of_128_bit_arithmetic(nvcc, rng):
    def numbers():
        return [[int.from_bytes(number.tobytes(), "little") for number in row] for row in x]

    x = rng.integers(0, 2**64, (32, 3, 2), np.uint64)
    expected = [[(a * b + c) % 2**128, (b - c) % 2**128, c] for a, b, c in numbers()]
    nvcc("wide_multiply_add", 1, 32, x)
    assert numbers() == expected


def test_printf(nvcc, capfd):
    nvcc("greet", 1, 2, np.float64(math.pi))
    assert capfd.readouterr().out == "".join(f"thread  {i}|8589934592  |3.142 z 100%\n" for i in range(2))


# ---- Single instructions


@pytest.fixture(scope="module")
def both_builds(boot):
    return [boot(PORTABLE=portable).start() for portable in (0, 1)]


def instruction_kernel(mnemonic, types):
    """Each thread has a row of words, the result and then the operands. Thread 3 must keep its result."""
    names = [
        f"%{'p' if bits == 1 else 'h' if bits <= 16 else 'r' if bits == 32 else 'd'}" for bits in map(width, types)
    ]
    names = [f"{name}{i}" for i, name in enumerate(names)]
    lines = [f"mad.wide.u32 %d7, %index, {8 * len(types)}, %buffer0; .reg .pred %runs; setp.ne.u32 %runs, %index, 3;"]
    for i, (name, bits) in enumerate(zip(names, map(width, types), strict=True)):
        load = f"ld.b32 %r7, [%d7+{8 * i}]; setp.ne.b32 {name}, %r7, 0;"
        lines.append(load if bits == 1 else f"ld.b{bits} {name}, [%d7+{8 * i}];")
    lines.append(f"@%runs {mnemonic} {', '.join(names)};")
    store = f"selp.b32 %r7, 1, 0, {names[0]}; st.b32 [%d7], %r7;"
    return "\n".join([*lines, store if types[0] == "pred" else f"st.b{width(types[0])} [%d7], {names[0]};"])


@pytest.mark.parametrize("opcode", sorted({case.opcode for case in CASES}))
def test_instruction(both_builds, opcode):
    for case in (case for case in CASES if case.opcode == opcode):
        rows = operand_rows(case.types[1:])
        expected = [1 if i == 3 else case.expected(*row) for i, row in enumerate(rows)]
        for gpu in both_builds:
            table = np.array([[1, *row] for row in rows], np.uint64)
            gpu.run(gpu.assemble(instruction_kernel(case.mnemonic, case.types)), 1, len(rows), table)
            for row, found, wanted in zip(rows, table[:, 0].tolist(), expected, strict=True):
                assert case.agrees(found, wanted), (
                    f"{case.mnemonic} of {list(map(hex, row))}: {found:#x} != {wanted:#x}"
                )


def words_from(gpu, body, threads=32, declarations=""):
    """Runs a body and returns each thread's %r7."""
    out = np.zeros(threads, np.uint32)
    gpu.run(gpu.assemble(f"{body} {MY_WORD} st.global.u32 [%d0], %r7;", declarations), 1, threads, out)
    return out.tolist()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("mov.b64 %d1, {5, %index}; mov.b64 {_, %h1, %h2, _}, %d1; mov.b32 %r7, {%h1, %h2};", lambda i: i << 16),
        ("lop3.b32 %r7, %index, 12, 6, 0xCA;", lambda i: (i & 12) | (~i & 6)),
        ("mov.u32 %r7, %lanemask_lt;", lambda i: (1 << i) - 1),
        ("mov.u32 %r7, %lanemask_ge;", lambda i: 2**32 - (1 << i)),
        ('mov.f32 %r7, -1.5e+0; /* a\ncomment */ .pragma "nounroll"; .loc 1 2 3\n', lambda i: 0xBFC00000),
        ("mov.b16 %h0, 0x180; cvt.s8.s16 %r7, %h0;", lambda i: 0xFFFFFF80),
        (
            "setp.lt.u32 %p0, %index, 8; setp.gt.and.u32 %p1|%p2, %index, 20, !%p0;"
            "selp.b32 %r7, 1, 0, %p1; @%p2 add.u32 %r7, %r7, 2;",
            lambda i: 1 if i > 20 else 2 if i >= 8 else 0,
        ),
        (
            "rem.u32 %r0, %index, 3; mov.b32 %r7, 0; list: .branchtargets C, A, B; brx.idx %r0, list;"
            "A: add.u32 %r7, %r7, 1; B: add.u32 %r7, %r7, 10; C:",
            lambda i: [0, 11, 10][i % 3],
        ),
        (
            "mov.b32 %r7, 0; { .reg .b32 %r7; mov.b32 %r7, 9; bra L; trap; L: }"
            "{ bra L; trap; L: add.u32 %r7, %r7, 1; }",
            lambda i: 1,
        ),
        (
            ".local .align 4 .b8 x[4]; cvta.local.u64 %d1, x; isspacep.local %p0, %d1; isspacep.global %p1, %d1;"
            "st.u32 [%d1], %index; @%p0 ld.local.u32 %r7, [x]; @%p1 trap;",
            lambda i: i,
        ),
        (
            "setp.lt.u32 %p0, %index, 16; @%p0 bra LOW; shfl.sync.bfly.b32 %r7, %index, 16, 31, -1; bra END;"
            "LOW: shfl.sync.bfly.b32 %r7, 99, 16, 31, -1; END:",
            lambda i: i + 16 if i < 16 else 99,
        ),
        (
            "mov.b32 %r7, %index; setp.lt.u32 %p0, %index, 9; @%p0 bra B;"
            "A: add.u32 %r7, %r7, 100; B: add.u32 %r7, %r7, 1; setp.lt.u32 %p1, %r7, 200; @%p1 bra A;",
            lambda i: i + 202 + (i < 9),
        ),
        ("add.cc.u32 %r0, %index, -16; madc.lo.u32 %r7, %index, 2, 5;", lambda i: 2 * i + 5 + (i >= 16)),
        ("shfl.sync.down.b32 %r0|%p0, %index, 4, 31, -1; selp.b32 %r7, %r0, 0, %p0;", lambda i: (i + 4) * (i < 28)),
        ("setp.lt.u32 %p0, %index, 4; vote.sync.uni.pred %p1, %p0, -1; selp.b32 %r7, 1, 2, %p1;", lambda i: 2),
        ("match.all.sync.b32 %r0|%p0, 7, -1; selp.b32 %r7, %r0, 0, %p0;", lambda i: 0xFFFFFFFF),
    ],
)
def test_snippet(gpu, body, expected):
    assert words_from(gpu, body) == [expected(i) for i in range(32)]


def test_lanes_reconverge_despite_a_cold_block_and_an_early_exit(gpu):
    body = """mov.b32 %r7, 0; setp.lt.u32 %p0, %index, 5; @%p0 bra COLD;
        JOIN: activemask.b32 %r7; bra END;
        COLD: setp.eq.u32 %p1, %index, 0; @%p1 exit; bra JOIN; END:"""
    assert words_from(gpu, body) == [0] + [0xFFFFFFFE] * 31


def test_an_address_packed_into_bytes(gpu):
    pointer = ", ".join(f"{0xFF << 8 * i:#x}(generic(x)+4)" for i in range(8))
    declarations = f".const .u32 x[] = {{3, 4}}; .global .align 8 .u8 p[8] = {{{pointer}}};"
    assert words_from(gpu, "ld.global.u64 %d1, [p]; ld.u32 %r7, [%d1];", 1, declarations) == [4]


@pytest.mark.parametrize(
    ("operation", "dtype", "old", "operands", "new"),
    [
        ("add.u64", np.uint64, 2**64 - 1, "2", 1),
        ("min.s32", np.int32, 5, "-1", -1),
        ("min.u32", np.uint32, 5, "-1", 5),
        ("max.s64", np.int64, -5, "-7", -5),
        ("acq_rel.gpu.and.b32", np.uint32, 12, "10", 8),
        ("relaxed.sys.or.b64", np.uint64, 12, "10", 14),
        ("cta.xor.b32", np.uint32, 12, "10", 6),
        ("inc.u32", np.uint32, 4, "5", 5),
        ("inc.u32", np.uint32, 5, "5", 0),
        ("dec.u32", np.uint32, 0, "5", 5),
        ("dec.u32", np.uint32, 3, "5", 2),
        ("exch.b64", np.int64, 3, "-9", -9),
        ("cas.b16", np.int16, -3, "-3, 8", 8),
        ("cas.b32", np.int32, 3, "4, 8", 3),
        ("add.f64", np.float64, 0.1, "0.2", 0.1 + 0.2),
        ("add.f32", np.float32, 1.5, "0.25", 1.75),
        ("add.f32", np.float32, 1e-40, "0f00000001", 0),
    ],
)
def test_atomic(gpu, operation, dtype, old, operands, new):
    cell = np.array([old, 0], dtype)
    register = {2: "%h0", 4: "%r0", 8: "%d0"}[cell.itemsize]
    store = f"st.b{8 * cell.itemsize} [%buffer0+{cell.itemsize}], {register};"
    gpu.run(gpu.assemble(f"atom.global.{operation} {register}, [%buffer0], {operands}; {store}"), 1, 1, cell)
    assert np.array_equal(cell, np.array([new, old], dtype))


# ---- Stricter than hardware


def test_fresh_global_memory_is_poisoned_and_costs_nothing_until_touched(gpu):
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    before = resident_bytes()
    address = gpu.allocate(1 << 30)
    gpu.cuMemsetD8_v2(address + (1 << 29), 1, 4)
    assert gpu.download(address + (1 << 29) - 4, 3).tolist() == [POISON, 0x01010101, POISON]
    gpu.launch(gpu.assemble("ld.f64 %d0, [%buffer0+0x100000]; st.f64 [%buffer0], %d0;"), 1, 1, address)
    assert np.isnan(gpu.download(address, 1, np.float64))
    assert resident_bytes() - before < 1 << 28


@pytest.mark.parametrize("space", ["shared", "local"])
def test_each_block_starts_with_poisoned_memory(gpu, space):
    body = f".{space} .u32 x; ld.{space}.u32 %r7, [x]; st.{space}.u32 [x], 0; {MY_WORD} st.u32 [%d0], %r7;"
    out = np.zeros(3, np.uint32)
    gpu.run(gpu.assemble(body), 3, 1, out)
    assert (out == POISON).all()


def test_a_shuffle_from_an_exited_lane_is_poisoned(gpu):
    body = "setp.ge.u32 %p0, %index, 2; @%p0 exit; shfl.sync.down.b32 %r7, %index, 1, 31, -1;"
    assert words_from(gpu, body)[:2] == [1, POISON]


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("ld.global.u32 %r0, [%buffer0+100];", "ILLEGAL_ADDRESS", "global read of 4 bytes"),
        ("ld.global.u64 %d0, [%buffer0+96];", "ILLEGAL_ADDRESS", "out of bounds"),
        ("st.u8 [%buffer0+-1], 0;", "ILLEGAL_ADDRESS", "generic write of 1 bytes"),
        (f"{MY_WORD} red.add.u32 [%d0], 1;", "ILLEGAL_ADDRESS", "thread (25, 0, 0)"),
        ("ld.global.u32 %r0, [%buffer0+2];", "MISALIGNED_ADDRESS", "misaligned"),
        ("ld.global.v2.u32 {%r0, %r1}, [%buffer0+4];", "MISALIGNED_ADDRESS", "8 bytes"),
        (".shared .u32 a[2], b[2]; st.shared.u32 [a+8], 0;", "ILLEGAL_ADDRESS", "shared write"),
        (".shared .u32 a; mov.u64 %d0, a; ld.u32 %r0, [%d0];", "ILLEGAL_ADDRESS", "generic read"),
        (".shared .u32 a; cvta.shared.u64 %d0, a; ld.global.u32 %r0, [%d0];", "ILLEGAL_ADDRESS", "global read"),
        (".local .u32 a; ld.local.u32 %r0, [a+4];", "ILLEGAL_ADDRESS", "local read"),
        (".local .u32 a; cvta.local.u64 %d0, a; red.add.u32 [%d0], 1;", "INVALID_ADDRESS_SPACE", "local memory"),
        (".const .u32 a; cvta.const.u64 %d0, a; st.u32 [%d0], 1;", "ILLEGAL_ADDRESS", "read-only"),
        ("ld.param.u32 %r0, [buffer0+8];", "ILLEGAL_ADDRESS", "param read"),
        ("trap;", "LAUNCH_FAILED", "trap"),
        ("list: .branchtargets A; brx.idx %index, list; A:", "INVALID_PC", "no target number 1"),
        ("bar.warp.sync 0xFFFF;", "ILLEGAL_INSTRUCTION", "member mask"),
        ("setp.eq.u32 %p0, %index, 0; @%p0 bar.sync 0; @!%p0 bar.warp.sync -1;", "LAUNCH_FAILED", "deadlock"),
        ("setp.eq.u32 %p0, %index, 0; @%p0 bar.sync 0; @!%p0 bar.sync 0;", "LAUNCH_FAILED", "divergent"),
    ],
)
def test_a_fault_is_located_deferred_and_sticky(gpu, capfd, body, error, message):
    gpu.launch(gpu.assemble(body), 1, 32, gpu.allocate(100))
    with fails_with(error):
        gpu.cuCtxSynchronize()
    complaint = capfd.readouterr().err
    assert complaint.startswith("ptxsim: test, line 5, block (0, 0, 0)")
    assert message in complaint
    with fails_with(error):
        gpu.allocate(1)
    gpu.cuDevicePrimaryCtxRelease_v2(0)
    gpu.start().allocate(1)


def test_an_unaligned_barrier_may_be_met_in_two_places(gpu):
    body = """.shared .u32 x; setp.eq.u32 %p0, %index, 40; @%p0 bra WRITER; barrier.sync 1; bra END;
        WRITER: st.shared.u32 [x], 7; barrier.sync 1; END: ld.shared.u32 %r7, [x];"""
    assert words_from(gpu, body, 96) == [7] * 96


def test_a_counted_barrier_leaves_other_warps_alone(gpu):
    body = "setp.lt.u32 %p0, %index, 64; mov.b32 %r7, 0; @%p0 bar.red.popc.u32 %r7, 2, 64, %p0; bar.sync 0;"
    assert words_from(gpu, body, 96) == [64] * 64 + [0] * 32


def test_endless_recursion_is_a_fault(gpu):
    with fails_with("ILLEGAL_ADDRESS"):
        words_from(gpu, "call f;", declarations=".func f() { call f; }")


def test_host_freed_and_foreign_pointers_are_not_device_pointers(boot):
    gpu, host = boot(DEVICES=2), np.zeros(4, np.uint32)
    foreign = gpu.start(1).allocate(16)

    def freed():
        address = gpu.allocate(16)
        gpu.cuMemFree_v2(address)
        gpu.allocate(16)
        return address

    for make_address in (lambda: host.ctypes.data, freed, lambda: foreign):
        kernel, address = gpu.start().assemble("st.u32 [%buffer0], 1;"), make_address()
        with fails_with("INVALID_VALUE"):
            gpu.download(address, 1)
        with fails_with("ILLEGAL_ADDRESS"):
            gpu.run(kernel, 1, 1, address)
        gpu.cuDevicePrimaryCtxRelease_v2(0)
    assert foreign >= 1 << 57


def test_a_missing_barrier_shows(nvcc):
    right, racy = np.arange(256, dtype=np.int32), np.arange(256, dtype=np.int32)
    nvcc("reverse", 1, 256, right, np.True_)
    nvcc("reverse", 1, 256, racy, np.False_)
    assert np.array_equal(right, np.arange(256)[::-1])
    assert (racy == POISON).sum() == 128


def test_the_seed_decides_the_order_of_warps_and_blocks(boot):
    def order(seed):
        gpu, out = boot(SEED=seed).start(), np.zeros((12, 8), np.uint32)
        gpu.run(gpu.function(gpu.load(KERNELS), "arrival_order"), 12, 256, out, np.zeros(1, np.uint32))
        return out

    first = order(1)
    assert sorted(first.flat) == list(range(96))
    assert (np.diff(first.astype(int)) < 0).any()
    assert (np.diff(first[:, 0].astype(int)) < 0).any()
    assert np.array_equal(first, order(1))
    assert not np.array_equal(first, order(2))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("frobnicate.b32 %r0, %r1;", "unknown instruction 'frobnicate.b32'"),
        ("add.rn.odd.f32 %r0, %r1, %r2;", "unknown instruction 'add.rn.odd.f32'"),
        ("fma.f32 %r0, %r1, %r2, %r3;", "unknown instruction 'fma.f32'"),
        ("cvt.s32.f32 %r0, %r1;", "unknown instruction 'cvt.s32.f32'"),
        ("add.u32 %r0, %r1;", "'add.u32' takes 3 operands"),
        ("add.u32 %r0, %r1, %d0;", "'%d0' is a .b64 register, where a .u32 is needed"),
        ("add.f32 %r0, %r1, 1;", "an integer literal cannot be a .f32"),
        ("mov.b32 %r8, 0;", "'%r8' is not a declared register"),
        ("bra nowhere;", "'nowhere' is not a declared label"),
        ("call missing;", "unresolved external function 'missing'"),
        (".shared .b8 big[49153];", "'big' needs too much shared memory"),
        ("// \N{GREEK SMALL LETTER PI}", "a character is not ASCII"),
    ],
)
def test_bad_ptx_is_refused_with_its_line(gpu, capfd, body, message):
    with fails_with("INVALID_PTX"):
        gpu.assemble(body, ".extern .func missing();")
    assert capfd.readouterr().err == f"ptxsim: line 5: {message}\n"


def test_truncated_ptx_is_refused_without_leaking_device_memory(gpu):
    free = gpu.get("cuMemGetInfo_v2", None)
    for end in range(0, len(KERNELS), 397):
        with fails_with("INVALID_PTX"):
            gpu.load(KERNELS[:end] + "\n{")
    assert gpu.get("cuMemGetInfo_v2", None) == free


def test_the_error_log_takes_the_message(gpu, capfd):
    log = ctypes.create_string_buffer(24)
    options, values = np.array([5, 6], np.int32), np.array([ctypes.addressof(log), len(log)], np.uint64)
    with fails_with("INVALID_PTX"):
        gpu.get("cuModuleLoadDataEx", f"{HEADER}.entry k() {{ odd; }}".encode(), 2, options, values)
    assert (log.value, values[1], capfd.readouterr().err) == (b"line 4: unknown instruc", 23, "")


# ---- Deferred work


def test_work_waits_for_its_own_stream(gpu):
    first, second = (gpu.get("cuStreamCreate", NON_BLOCKING) for _ in range(2))
    address, host = gpu.upload(np.zeros(1, np.uint32)), np.zeros(1, np.uint32)
    gpu.launch(gpu.assemble("red.add.u32 [%buffer0], 1;"), 1, 5, address, stream=first)
    gpu.cuMemcpyDtoHAsync_v2(host, address, 4, first)
    gpu.cuStreamSynchronize(second)
    assert (gpu.download(address, 1), host) == (0, 0)
    gpu.cuStreamSynchronize(first)
    assert host == 5


def test_an_asynchronous_upload_reads_its_source_late(gpu):
    address, host = gpu.allocate(4), np.ones(1, np.uint32)
    gpu.cuMemcpyHtoDAsync_v2(address, host, 4, 0)
    host[0] = 2
    assert gpu.download(address, 1) == 2


def test_the_default_stream_and_blocking_streams_keep_their_order(gpu):
    stream, a, b = gpu.get("cuStreamCreate", 0), gpu.allocate(1), gpu.allocate(1)
    gpu.cuMemsetD8_v2(a, 1, 1)
    gpu.cuMemcpyDtoDAsync_v2(b, a, 1, stream)
    gpu.cuMemsetD8Async(a, 2, 1, 0)
    gpu.cuStreamDestroy_v2(stream)
    assert [gpu.download(address, 1, np.uint8) for address in (a, b)] == [2, 1]
    with fails_with("INVALID_HANDLE"):
        gpu.cuStreamSynchronize(stream)


def test_an_event_orders_only_the_work_before_it(gpu):
    producer, consumer = (gpu.get("cuStreamCreate", NON_BLOCKING) for _ in range(2))
    event, address, host = gpu.get("cuEventCreate", 0), gpu.allocate(1), np.zeros(1, np.uint8)
    gpu.cuMemsetD8Async(address, 1, 1, producer)
    gpu.cuEventRecord(event, producer)
    gpu.cuMemsetD8Async(address, 2, 1, producer)
    gpu.cuStreamWaitEvent(consumer, event, 0)
    gpu.cuMemcpyDtoHAsync_v2(host, address, 1, consumer)
    with fails_with("NOT_READY"):
        gpu.cuStreamQuery(consumer)
    gpu.cuStreamQuery(consumer)
    assert host == 1


def test_elapsed_time_needs_finished_events(gpu):
    start, end = (gpu.get("cuEventCreate", 0) for _ in range(2))
    with fails_with("INVALID_HANDLE"):
        gpu.get("cuEventElapsedTime", start, end)
    gpu.cuEventRecord(start, 0)
    gpu.cuMemsetD8_v2(gpu.allocate(1 << 20), 0, 1 << 20)
    gpu.cuEventRecord(end, 0)
    with fails_with("NOT_READY"):
        gpu.get("cuEventElapsedTime", start, end)
    gpu.cuEventSynchronize(end)
    assert gpu.get("cuEventElapsedTime_v2", start, end, dtype=np.float32) > 0


def test_more_launches_than_the_queue_holds(gpu):
    kernel, address = gpu.assemble("red.add.u32 [%buffer0], 1;"), gpu.upload(np.zeros(1, np.uint32))
    for _ in range(1100):
        gpu.launch(kernel, 1, 1, address)
    assert gpu.download(address, 1) == 1100


# ---- The driver's rules


def test_calls_need_initialisation_and_a_context_on_their_thread(boot):
    gpu = boot()
    with fails_with("NOT_INITIALIZED"):
        gpu.get("cuDeviceGetCount")
    gpu.start()
    with ThreadPoolExecutor(1) as other:
        with fails_with("INVALID_CONTEXT"):
            other.submit(gpu.allocate, 1).result()
        other.submit(gpu.cuCtxPushCurrent_v2, gpu.context).result()
        other.submit(gpu.allocate, 1).result()
        assert other.submit(gpu.get, "cuCtxPopCurrent_v2").result() == gpu.context
        assert other.submit(gpu.get, "cuCtxGetCurrent").result() == 0
    gpu.cuDevicePrimaryCtxRelease_v2(0)
    with fails_with("CONTEXT_IS_DESTROYED"):
        gpu.allocate(1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_driver_does_not_survive_a_fork(gpu):
    child = os.fork()
    if child == 0:
        os._exit(gpu.library.cuCtxSynchronize())
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3


@pytest.mark.parametrize(
    ("grid", "block", "shared"),
    [(0, 1, 0), (1, 0, 0), (2**31, 1, 0), ((1, 65536), 1, 0), (1, (33, 32), 0), (1, (1, 1, 65), 0), (1, 1, 49153)],
)
def test_launch_limits(gpu, grid, block, shared):
    kernel = gpu.assemble("")
    with fails_with("INVALID_VALUE"):
        gpu.launch(kernel, grid, block, 0, shared=shared)
    gpu.run(kernel, (1, 65535), 1, 0, shared=49152)


def test_launch_bounds_and_occupancy(gpu):
    kernel, block = gpu.function(gpu.load(KERNELS), "block_sums"), np.zeros(1, np.int32)
    assert gpu.get("cuFuncGetAttribute", 0, kernel) == 256
    processors = gpu.get("cuDeviceGetAttribute", 16, 0)
    assert gpu.get("cuOccupancyMaxPotentialBlockSize", block, kernel, None, 0, 0) == 2048 // 256 * processors
    assert block == 256
    assert gpu.get("cuOccupancyMaxActiveBlocksPerMultiprocessor", kernel, 64, 48 << 10) == 4
    with fails_with("INVALID_VALUE"):
        gpu.launch(kernel, 1, 257, 0, 0, 0)


def test_large_shared_memory_needs_opting_in(gpu):
    kernel = gpu.assemble("st.shared.u32 [tile+99996], 0;", ".extern .shared .align 16 .b8 tile[];")
    with fails_with("INVALID_VALUE"):
        gpu.cuFuncSetAttribute(kernel, 8, gpu.get("cuDeviceGetAttribute", 97, 0) + 1)
    gpu.cuFuncSetAttribute(kernel, 8, 100000)
    gpu.run(kernel, 1, 1, 0, shared=100000)
    with fails_with("ILLEGAL_ADDRESS"):
        gpu.run(kernel, 1, 1, 0, shared=99999)


def test_parameters_in_one_buffer(gpu):
    kernel, address = gpu.assemble("st.u32 [%buffer0], 6;"), gpu.allocate(4)
    buffer, size = np.array([address], np.uint64), np.array([8], np.uint64)
    extra = np.array([1, buffer.ctypes.data, 2, size.ctypes.data, 0], np.uint64)
    gpu.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, None, extra)
    assert gpu.download(address, 1) == 6


def test_memory_rules(boot):
    gpu = boot(MEMORY="1M").start()
    address = gpu.allocate(1000)
    assert gpu.get("cuMemGetInfo_v2", None) == gpu.get("cuDeviceTotalMem_v2", 0) - 1000 == (1 << 20) - 1000
    with fails_with("OUT_OF_MEMORY"):
        gpu.allocate(1 << 20)
    for mistake in (
        lambda: gpu.allocate(0),
        lambda: gpu.download(address + 4, 250),
        lambda: gpu.cuMemFree_v2(address + 8),
        lambda: gpu.cuMemcpyDtoD_v2(address + 4, address, 8),
        lambda: gpu.cuMemcpyHtoD_v2(address, address, 8),
    ):
        with fails_with("INVALID_VALUE"):
            mistake()
    gpu.cuMemcpyHtoD_v2(0, None, 0)
    gpu.cuMemFree_v2(address)
    gpu.allocate(1 << 20)


def test_handles_die_with_their_module(gpu):
    module = gpu.load(KERNELS)
    kernel = gpu.function(module, "greet")
    with fails_with("NOT_FOUND"):
        gpu.function(module, "absent")
    gpu.cuModuleUnload(module)
    with fails_with("INVALID_HANDLE"):
        gpu.launch(kernel, 1, 1, 0)


@pytest.mark.parametrize(
    ("version", "target", "error"),
    [
        ("8.6", "sm_86", "UNSUPPORTED_PTX_VERSION"),
        ("8.5", "sm_89", "INVALID_PTX"),
        ("7.0", "sm_86", "INVALID_PTX"),
        ("8.5", "sm_79", "INVALID_PTX"),
    ],
)
def test_version_and_target_must_suit_the_machine(boot, version, target, error):
    gpu = boot(CC="8.6", DRIVER_VERSION=12060).start()
    gpu.load(".version 8.5 .target sm_86 .address_size 64")
    with fails_with(error):
        gpu.load(f".version {version} .target {target} .address_size 64")


def test_the_device_describes_itself(boot):
    gpu, name = boot(CC="12.0", DEVICES=3).start(2), ctypes.create_string_buffer(64)
    gpu.cuDeviceGetName(name, len(name), 2)
    assert name.value == b"PTX simulator"
    assert [gpu.get("cuDeviceGetAttribute", attribute, 2) for attribute in (75, 76)] == [12, 0]
    assert (gpu.get("cuDeviceGetCount"), gpu.get("cuCtxGetDevice")) == (3, 2)
    with fails_with("INVALID_DEVICE"):
        gpu.get("cuDeviceGet", 3)
    with fails_with("NO_DEVICE"):
        boot(DEVICES=0).start()


def test_only_the_driver_api_is_exported(library):
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    declared = re.findall(r"^CUresult (\w+)", (HERE / "driver.h").read_text(), re.MULTILINE)
    assert sorted(re.findall(r" [A-Z] ([a-zA-Z]\w+)", symbols)) == sorted(declared)


def test_names_and_numbers_agree_with_nvidias_header():
    header = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include/cuda.h")
    if not header.exists():
        pytest.skip("the CUDA toolkit is not installed")
    theirs = set(re.findall(r"(?:CU_DEVICE_ATTRIBUTE_|\b)(\w+?)\s*= (\d+)", header.read_text()))
    tables = (HERE / "results.def").read_text() + (HERE / "attributes.def").read_text()
    ours = set(re.findall(r"^[A-Z]+\((\w+), (\d+)", tables, re.MULTILINE))
    assert len(ours) > 60
    assert ours <= theirs


# ---- Test aids


def test_fault_injection(boot):
    with fails_with("STUB_LIBRARY"):
        boot(FAIL="cuInit:34").start()
    gpu = boot(FAIL="cuMemAlloc:2:2,cuCtxSynchronize:700").start()
    gpu.allocate(1)
    with fails_with("OUT_OF_MEMORY"):
        gpu.allocate(1)
    gpu.allocate(1)
    for call in (gpu.cuCtxSynchronize, lambda: gpu.allocate(1)):
        with fails_with("ILLEGAL_ADDRESS"):
            call()


@pytest.mark.parametrize(("name", "value"), [("FAIL", "cuInit"), ("CC", "90"), ("MEMORY", "1X"), ("DEVICES", "17")])
def test_a_malformed_setting_is_not_ignored(boot, capfd, name, value):
    with fails_with("UNKNOWN"):
        boot(**{name: value}).start()
    assert f"PTXSIM_{name}={value}" in capfd.readouterr().err


def test_log_and_dump(boot, tmp_path):
    gpu = boot(LOG=tmp_path / "log", DUMP=tmp_path / "modules").start()
    gpu.run(gpu.function(gpu.load(KERNELS), "reverse"), 2, 8, np.zeros(16, np.int32), np.True_)
    assert (tmp_path / "log").read_text().splitlines() == [
        "init",
        f"module bytes={len(KERNELS)}",
        "alloc bytes=64",
        "copy HtoD bytes=64",
        "launch reverse grid=2,1,1 block=8,1,1 shared=0",
        "copy DtoH bytes=64",
        "free bytes=64",
    ]
    assert [path.read_text() for path in (tmp_path / "modules").iterdir()] == [KERNELS]
