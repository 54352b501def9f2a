"""Faults of the machine: no memory, no stack, nowhere to write, and Ctrl-C. None may be a signal or a crash.

tests/library/ has LLVM's fatal errors, and the interrupts that are checked for leaks.
"""

import os
import platform
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROGRAMS = ROOT / "tests" / "programs" / "faults"
KIB, MIB = 2**10, 2**20
INTERRUPTED = 130


def start(command, limits=(), **options):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for kind, amount in dict(limits).items():
            resource.setrlimit(kind, (amount, amount))

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.Popen(command, preexec_fn=prepare, text=True, **streams)


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    return process.returncode, stdout, stderr


@pytest.fixture
def script(build, tmp_path):
    """Gives the command that runs a source on the CPU."""

    def command(source):
        (tmp_path / "script.py").write_text(source)
        return [build / "akc", tmp_path / "script.py", "--device=cpu", "--threads=3"]

    return command


# ---- Memory


def check_sizes(result):
    names = re.findall(r'^refused\("(\w+)"', (PROGRAMS / "sizes.py").read_text(), re.M)
    assert result.stdout.splitlines() == [*(f"{name} refused 4" for name in names), "8.0"]
    assert [line for line in result.stderr.splitlines() if "AddressSanitizer failed to allocate" not in line] == []


def test_impossible_sizes(akc, device):
    check_sizes(akc(PROGRAMS / "sizes.py", device=device))


def test_impossible_sizes_leak_nothing(akc):
    check_sizes(akc(PROGRAMS / "sizes.py", "--threads=3", device="cpu", sanitize=True))


@pytest.mark.parametrize(
    "line",
    [
        "while True: kept.append(np.empty(1 << 20))",
        "while True: kept.append(np.empty(10_000))",
        "while True: text += text",
        "while True: rows.append((len(rows),) * 60)",
        "hoard(kept)",
    ],
)
def test_memory_runs_out(script, line):
    source = f"""import numba, numpy as np
@numba.njit(parallel=True)
def hoard(kept):
    for i in numba.prange(1 << 20): kept.append(np.empty(1 << 17))
kept, rows, text = [], [], "x"
try:
    {line}
finally:
    print(len(kept) + len(rows) + len(text) > 9)
"""
    status, stdout, stderr = finish(start(script(source), {resource.RLIMIT_AS: 200 * MIB}))
    assert (status, stdout) == (1, "True\n") and re.match(r".*script.py:[47]:\d+: error: MemoryError", stderr)


PARALLEL_SUM = """import numba
@numba.njit(parallel=True)
def total(n):
    found = 0
    for i in numba.prange(n): found += i % 7
    return found
print(total(7_000_000))
"""


def test_any_limit_on_the_address_space(script):
    """As the limit rises, the loader fails, then the compiler, LLVM and the stacks, and last the pool's threads."""
    statuses = []
    for limit in range(32 * MIB, 512 * MIB, MIB):
        status, stdout, stderr = finish(start([*script(PARALLEL_SUM), "--no-cache"], {resource.RLIMIT_AS: limit}))
        if status == 1 or statuses:
            statuses.append(status)
            assert (status, stdout) == (0, "21000000\n") or (status == 1 and "MemoryError" in stderr), (limit, stderr)
        if statuses.count(0) == 4:
            break
    assert set(statuses) == {0, 1}


# ---- The stack


@pytest.mark.parametrize(
    "limits",
    [{}, {resource.RLIMIT_STACK: 64 * KIB}, {resource.RLIMIT_AS: 4096 * MIB}],
    ids=["usual", "small", "limited_space"],
)
def test_the_stack_runs_out(build, limits):
    command = [build / "akc", PROGRAMS / "stacks.py", "--device=cpu", "--threads=3"]
    outcome = finish(start(command, limits, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}))
    assert outcome == (0, "5000\nRecursionError\n320032\nRecursionError\n112 113\n", "")


# ---- Output

TALKER = """import numba
@numba.njit(parallel=True)
def talk():
    for i in numba.prange(3):
        while True: print(i)
talk()
"""


@pytest.fixture(scope="module")
def talker(akc, tmp_path_factory):
    """A program that prints for ever, on all its threads."""
    path = tmp_path_factory.mktemp("talker") / "talker"
    assert akc("--emit=exe", "-o", path, device="cpu", stdin=TALKER).returncode == 0
    return path


@pytest.fixture(params=["command", "executable"])
def talking(request, script):
    return script(TALKER) if request.param == "command" else [request.getfixturevalue("talker")]


def test_a_closed_pipe(talking):
    process = start(talking)
    process.stdout.close()
    status, _, stderr = finish(process)
    assert status == 1 and ":5:21: error: BrokenPipeError" in stderr


@pytest.mark.parametrize(("is_device", "words"), [(True, "No space left on device"), (False, "File too large")])
def test_a_full_disk(talking, tmp_path, is_device, words):
    with open("/dev/full" if is_device else tmp_path / "output", "w") as output:
        status, _, stderr = finish(start(talking, {resource.RLIMIT_FSIZE: 100 * KIB}, stdout=output))
    assert status == 1 and ":5:21: error: OSError" in stderr and words in stderr


def test_the_last_lines_cannot_be_written(script):
    with open("/dev/full", "w") as full:
        status, _, stderr = finish(start(script("print(1)"), stdout=full))
        assert status == 1 and "No space left on device" in stderr
        assert finish(start(script("print(1)"), stdout=full, stderr=full))[0] == 1


# ---- Ctrl-C


def interrupt(process):
    process.send_signal(signal.SIGINT)
    status, stdout, stderr = finish(process)
    assert (status, stderr) == (INTERRUPTED, "akc: error: KeyboardInterrupt\n")
    return stdout


@pytest.mark.parametrize("wait", ["while True: pass", "time.sleep(1000)"])
def test_ctrl_c_keeps_what_was_printed(script, wait):
    """Standard error is not buffered, so its line says that the program has started."""
    source = f"import sys, time\nprint('ready', file=sys.stderr)\nprint('so far')\n{wait}\n"
    process = start(script(source))
    assert process.stderr.readline() == "ready\n"
    stat = Path(f"/proc/{process.pid}/stat")
    first = stat.read_text().split()
    while (now := stat.read_text().split())[2] != "S" and int(now[13]) < int(first[13]) + 2:
        os.sched_yield()  # until it sleeps, or has had two more ticks of the CPU
    assert interrupt(process) == "so far\n"


def test_ctrl_c_among_prints(talking):
    process = start(talking)
    os.read(process.stdout.fileno(), 1)
    assert re.fullmatch(r"\n([012]\n)*", interrupt(process))


def test_ctrl_c_when_nobody_reads(script):
    reader, writer = os.pipe()
    process = start(script("print('x' * 1_000_000)"), stdout=writer)
    os.read(reader, 1)
    interrupt(process)
    os.close(reader)
    os.close(writer)


def test_ctrl_c_before_the_run(build, tmp_path):
    os.mkfifo(tmp_path / "slow.py")
    process = start([build / "akc", tmp_path / "slow.py"])
    with open(tmp_path / "slow.py", "w"):  # returns once the compiler is reading
        interrupt(process)


def test_ctrl_c_while_linking_leaves_no_files(script, tmp_path):
    linker, scratch = tmp_path / "linker", tmp_path / "scratch"
    linker.write_text('#!/bin/sh\nkill -INT "$PPID"\n')
    linker.chmod(0o755)
    scratch.mkdir()
    command = [*script("print(1)")[:2], "--emit=exe", "-o", scratch / "program"]
    status, _, _ = finish(start(command, env={**os.environ, "CC": str(linker), "TMPDIR": str(scratch)}))
    assert status == INTERRUPTED and not list(scratch.iterdir())


# ---- In another program's process


def test_the_package(run, build):
    environment = {
        "PYTHONPATH": build / "python",
        "AKC_DEVICE": "cpu",
        "AKC_CACHE_MB": 0,
        "OPENBLAS_NUM_THREADS": 1,
        "MALLOC_ARENA_MAX": 1,  # a thread's arena is address space that is already had
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,
    }
    command = [sys.executable, "-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider"]
    result = run([*command, ROOT / "tests/package/cases_faults.py"], env=environment)
    assert result.returncode == 0, result.stdout + result.stderr


# ---- Threads


def test_a_warp_may_hold_a_lock_across_warp_operations(akc, device):
    result = akc(ROOT / "tests/programs/kernels/warp_locks.py", device=device, timeout=60)
    turns, added = 3 * 4 * 3, [lane ^ 1 for lane in range(4)]
    totals, seen = [turns * x for x in added], [sum(range(turns)) * x for x in added]
    assert [int(word) for word in re.findall(r"\d+", result.stdout)] == totals + seen + [x + 2 * 3 for x in totals]


THREADED = "buffer cpu_launch error interrupt launch list object output pages pieces pool run spares stack thread tree"


def test_the_pool_under_thread_sanitizer(run, build, tmp_path):
    """Only the files that threads share are built again. Older sanitisers need the address space laid out plainly."""
    sources = [ROOT / "runtime" / f"{name}.c" for name in THREADED.split()]
    sources += [ROOT / "tests/unit" / name for name in ("harness.c", "test_parallel.c")]
    flags = ["-std=c11", "-D_GNU_SOURCE", "-Og", "-g1", "-fsanitize=thread", "-I", ROOT, "-I", build / "gen"]
    program = tmp_path / "test_parallel"
    subprocess.run(["cc", *flags, *sources, build / "libakcrt.a", "-lcmocka", "-lm", "-o", program], check=True)
    plainly = ["setarch", platform.machine(), "-R"]
    prefix = plainly if subprocess.run([*plainly, "true"], capture_output=True).returncode == 0 else []
    result = run([*prefix, program], env={"TSAN_OPTIONS": "halt_on_error=1:die_after_fork=0"})
    assert result.returncode == 0, result.stdout + result.stderr
