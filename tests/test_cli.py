"""The command as its user meets it: options, streams, files, devices and exit statuses.

test_entry.py covers --entry and how --emit chooses functions and their types.
"""

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
SNIPPETS = TESTS / "programs" / "snippets"
STAGES = ["tokens", "ast", "ssa", "opt", "llvm", "asm", "llvm-gpu", "ptx"]
NO_GPU = {"PTXSIM_DEVICES": 0}

DOUBLING = """\
import numpy as np
from numba import njit, prange

@njit(parallel=True)
def double(values):
    for i in prange(len(values)):
        values[i] *= 2

a = np.ones(1000)
double(a)
print(a[0], a[-1])
"""


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("double.py").write_text(DOUBLING)


@pytest.fixture
def program(build):
    """The compiler's path, for the tests that need to set up its streams themselves."""
    return os.environ.get("AKC") or str(build / "akc")


@pytest.fixture
def on_simulator(akc, build):
    """Runs akc with the simulator as its driver, but with no --device."""
    return lambda *args, **env: akc(*args, env={"LD_LIBRARY_PATH": build / "ptxsim", **env})


def outcome(result):
    return result.returncode, result.stdout, result.stderr


# ---- Information


def test_version(akc):
    assert re.fullmatch(r"akc \d+\.\d+\.\d+ \(LLVM \d+\.\d+\.\d+\)\n", akc("--version").stdout)


@pytest.mark.parametrize("flag", ["--help", "-h"])
def test_help_and_the_reference_list_the_same_options(akc, flag):
    result = akc(flag)
    assert (result.returncode, result.stderr) == (0, "")
    reference = (TESTS.parent / "docs" / "command-line.md").read_text()
    listed = set(re.findall(r"^  (-[-a-z]+)", result.stdout, re.M))
    assert listed == set(re.findall(r"^\| `(-[-a-z]+)", reference, re.M))
    assert {"--emit", "-o"} <= listed


def test_devices(on_simulator):
    lines = on_simulator("--devices", PTXSIM_DEVICES=2, PTXSIM_CC="8.6", AKC_NUM_THREADS=3).stdout.splitlines()
    assert re.fullmatch(r"cpu: \S.*, 3 threads", lines[0])
    assert lines[1:] == [f"gpu {i}: PTX simulator, sm_86, 8.0 GiB, CUDA 13.0" for i in range(2)]


def test_devices_says_why_there_is_no_gpu(on_simulator):
    result = on_simulator("--devices", **NO_GPU)
    assert result.returncode == 0
    assert "gpu: none: the driver finds no device" in result.stdout


# ---- Running a script


@pytest.mark.parametrize(
    "words",
    [
        "double.py",
        "double.py --run",
        "--device cpu --threads 2 double.py",
        "--device=auto double.py --threads=1 --no-cache",
        "--fast-math --unchecked -- double.py",
    ],
)
def test_ways_to_run(akc, words):
    assert outcome(akc(*words.split())) == (0, "2.0 2.0\n", "")


@pytest.mark.parametrize("words", [[], ["-"]])
def test_standard_input(akc, words):
    assert outcome(akc(*words, stdin="print(6 * 7)")) == (0, "42\n", "")
    assert akc(*words, stdin="print(x)").stderr.startswith("<stdin>:1:7: error: NameError")


def test_a_file_may_be_named_like_an_option_or_a_command(akc):
    for name in ("--time", "pairs"):
        Path(name).write_text("print(1)")
        assert outcome(akc("--", name)) == (0, "1\n", "")


@pytest.mark.parametrize(
    "source, status, stdout, stderr",
    [
        ("", 0, "", ""),
        ("print(1)\nx = (", 1, "", "<stdin>:2:5: error: SyntaxError"),
        ("print(1)\nprint(undefined)", 1, "", "<stdin>:2:7: error: NameError"),
        ("print(1)\nraise ValueError('no')", 1, "1\n", "<stdin>:2:1: error: ValueError: no\n"),
        ("import sys\nprint(1)\nsys.exit(9)", 9, "1\n", ""),
        ("def f(n):\n    return f(n + 1) * 3 % 7 if n >= 0 else 0\nprint(f(0))", 1, "", "RecursionError"),
    ],
)
def test_exit_status(akc, source, status, stdout, stderr):
    result = akc(stdin=source)
    assert (result.returncode, result.stdout) == (status, stdout)
    assert stderr in result.stderr if stderr else result.stderr == ""


def test_threads(akc):
    source = "import numba\nprint(numba.get_num_threads())"
    assert akc(stdin=source, env={"AKC_NUM_THREADS": 3}).stdout == "3\n"
    assert akc("--threads=5", stdin=source, env={"AKC_NUM_THREADS": 3}).stdout == "5\n"


def test_unchecked_drops_index_checks(akc):
    source = "import numpy as np\nhalf = np.arange(8)[:4]\nprint(half[5])"
    assert "IndexError" in akc(stdin=source).stderr
    assert outcome(akc("--unchecked", stdin=source)) == (0, "5\n", "")


def test_fast_math_contracts(akc):
    source = "def f(a, b, c):\n    return a * b + c"
    assert "fma." not in akc("--emit=ptx", stdin=source).stdout
    assert "fma." in akc("--emit=ptx", "--fast-math", stdin=source).stdout


def test_compiling_does_not_depend_on_the_size_of_the_stack(run, program):
    chain = "".join(f"def f{i}(x):\n    return f{i + 1}(x) + 1\n" for i in range(100))
    source = chain + "def f100(x):\n    return x\nprint(f0(0))"
    assert run(["sh", "-c", 'ulimit -s 128 && exec "$0"', program], stdin=source).stdout == "100\n"


# ---- Devices


def test_runs_on_each_device(akc, device):
    assert outcome(akc("double.py", device=device)) == (0, "2.0 2.0\n", "")


@pytest.mark.parametrize(
    "words, env, reason",
    [
        (["--device=gpu"], NO_GPU, "the driver finds no device"),
        ([], {"AKC_DEVICE": "gpu", **NO_GPU}, "the driver finds no device"),
        (["--device=gpu"], {"PTXSIM_FAIL": "cuInit:34"}, "stub library"),
        (["--device=gpu", "--arch=sm_90"], {"PTXSIM_CC": "7.5"}, "up to sm_75, not sm_90"),
    ],
)
def test_a_missing_gpu_is_never_replaced_by_the_cpu(on_simulator, words, env, reason):
    Path("hello.py").write_text("print('hello')")
    result = on_simulator("hello.py", *words, **env)
    assert (result.returncode, result.stdout) == (3, "")
    assert reason in result.stderr and "--device=cpu" in result.stderr


@pytest.mark.parametrize("words, device", [([], ""), ([], "auto"), (["--device=cpu"], "gpu"), (["--emit=llvm"], "gpu")])
def test_the_driver_is_started_only_at_need(on_simulator, words, device):
    marker = {"LD_DEBUG": "files", "AKC_DEVICE": device}
    result = on_simulator("double.py", *words, **marker)
    assert result.returncode == 0 and "libcuda" not in result.stderr
    assert "libcuda" in on_simulator("--devices", **marker).stderr


@pytest.mark.parametrize(
    "words, env, target",
    [([], NO_GPU, "sm_75"), ([], {"PTXSIM_CC": "8.6"}, "sm_86"), (["--arch", "sm_80"], {}, "sm_80")],
)
def test_architecture(on_simulator, words, env, target):
    assert re.search(rf"^\.target {target}\b", on_simulator("double.py", "--emit=ptx", *words, **env).stdout, re.M)


def test_a_run_is_compiled_for_the_gpu_that_is_present(akc, tmp_path):
    assert akc("double.py", device="sim", env={"PTXSIM_CC": "8.0", "PTXSIM_DUMP": tmp_path}).returncode == 0
    (module,) = tmp_path.glob("*.ptx")
    assert ".target sm_80" in module.read_text()


# ---- Stages


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_is_deterministic_and_has_the_users_names(akc, stage):
    first, second = (akc("double.py", f"--emit={stage}") for _ in range(2))
    assert (first.returncode, first.stderr) == (0, "")
    assert "double" in first.stdout and first.stdout == second.stdout


def test_several_stages_in_any_order(akc):
    stages = ["ptx", "ssa", "asm", "opt", "ssa", "tokens"]
    path = SNIPPETS / "bare_kernel.py"
    alone = [akc(path, f"--emit={stage}") for stage in stages]
    together = akc(path, "--emit=" + ",".join(stages))
    assert together.stdout == "\n".join(f"==> {s} <==\n{r.stdout}" for s, r in zip(stages, alone, strict=True))
    assert together.stderr == alone[0].stderr


@pytest.mark.parametrize("arch", ["sm_75", "sm_90", "sm_120"])
@pytest.mark.parametrize(
    "name, symbol, types_are_assumed",
    [
        ("bare_kernel", r"\.entry sample", True),
        ("bare_scalar", r"\.func .*blend", True),
        ("busy_host", r"\.entry box_blur", False),  # its launch gives the types
    ],
)
def test_ptxas_accepts_the_snippets(akc, ptxas, name, symbol, types_are_assumed, arch):
    result = akc(SNIPPETS / f"{name}.py", "--emit=ptx", f"--arch={arch}", "-o", "out.ptx")
    assert (result.returncode, result.stdout) == (0, "")
    assert re.fullmatch(r".*note: assuming .*--sig.*\n" if types_are_assumed else "", result.stderr)
    assert re.search(symbol, Path("out.ptx").read_text())
    subprocess.run([ptxas, f"-arch={arch}", "out.ptx", "-o", "out.cubin"], check=True)


def test_output_file(akc):
    expected = akc("double.py", "--emit=ast,ssa").stdout
    assert outcome(akc("double.py", "--emit=ast,ssa", "-o", "out.txt")) == (0, "", "")
    assert Path("out.txt").read_text() == expected == akc("double.py", "--emit=ast,ssa", "-o", "-").stdout


def test_an_error_leaves_the_output_file_as_it_was(akc):
    Path("out.txt").write_text("old")
    assert akc("--emit=ast,ssa", "-o", "out.txt", stdin="def f():\n    return undefined").returncode == 1
    assert Path("out.txt").read_text() == "old"
    assert sorted(os.listdir()) == ["double.py", "out.txt"]


def test_an_output_file_that_cannot_be_written(akc):
    message = "akc: error: cannot write 'missing/out': No such file or directory\n"
    assert outcome(akc("double.py", "--emit=ast", "-o", "missing/out")) == (1, "", message)


def headings(text):
    return re.findall(r"^==> after (\w+) <==$", text, re.M)


def test_print_after(akc):
    one = akc("double.py", "--print-after=fuse")
    assert (one.stdout, headings(one.stderr)) == ("2.0 2.0\n", ["fuse"])
    assert "func @" in one.stderr
    every = headings(akc("double.py", "--print-after", "all").stderr)
    assert every[:2] == ["specialise", "inline"] and "fuse" in every
    refusal = akc("double.py", "--print-after=nothing")
    assert refusal.returncode == 2 and all(name in refusal.stderr for name in every)


def test_time(akc):
    result = akc("double.py", "--time", "--no-cache")
    assert result.stdout == "2.0 2.0\n"
    rows = [re.fullmatch(r"(.*?) +(\d+\.\d{3}) ms", line) for line in result.stderr.splitlines()]
    times = {row[1]: float(row[2]) for row in rows}
    assert {"read", "specialise", "inline", "x86"} < times.keys()
    assert times.pop("run") > 0
    assert times.pop("compile (total)") == pytest.approx(sum(times.values()), abs=0.02)


def test_report_is_in_the_order_of_the_source(akc):
    loop = "@njit(parallel=True)\ndef f{0}(a):\n    for i in prange(len(a)):\n        a[i] += {0}\n"
    source = "import numpy as np\nfrom numba import njit, prange\n" + "".join(map(loop.format, range(3)))
    result = akc("--report", stdin=source + "a = np.zeros(99)\nf2(a)\nf0(a)\nf1(a)\nprint(a[0])")
    assert result.stdout == "3.0\n"
    lines = [int(re.match(r"<stdin>:(\d+): ", line)[1]) for line in result.stderr.splitlines()]
    assert lines == sorted(lines) and {5, 9, 13} <= set(lines)


def test_report_counts_gpu_traffic(akc):
    report = akc("double.py", "--report", device="sim").stderr
    assert re.search(r"^double.py:6: .*GPU", report, re.M)
    assert re.search(
        r"^gpu: \d+ launch(es)?, \d+ uploads? \(\d+ bytes\), [1-9]\d* downloads? \(\d+ bytes\)\n\Z", report, re.M
    )


# ---- Wrong usage


@pytest.mark.parametrize(
    "words, message",
    [
        ("--emti=ptx", "unknown option '--emti'\nhint: did you mean '--emit'?"),
        ("-emit=ptx", "did you mean '--emit'?"),
        ("-x", "unknown option '-x'\nhint: akc --help"),
        ("--emit", "--emit needs a value"),
        ("--entry --time", "--entry needs a value"),
        ("--device=", "--device needs a value"),
        ("--time=yes", "--time takes no value"),
        ("--device=cuda", "unknown device 'cuda' in --device\nhint: the choices are auto, cpu and gpu"),
        ("--emit=ssa,pxt", "did you mean 'ptx'?"),
        ("--emit=ssa,", "unknown stage ''"),
        ("--print-after=inlin", "did you mean 'inline'?"),
        ("--emit=ptx --arch=90", "unknown architecture '90'"),
        ("--emit=ptx --arch=sm_11", "sm_75, sm_80"),
        ("--threads=0", "--threads must be a whole number from 1 up, not '0'"),
        ("--threads=2x", "not '2x'"),
        ("other.py", "expected one file, but got 'double.py' and 'other.py'"),
        ("--emit=ptx --run", "--run cannot be used with --emit"),
        ("--emit=ptx --entry=double --arg=1", "give the arguments' types with --sig"),
        ("--emit=ptx --out=x.ptx", "use -o"),
        ("-o out", "-o needs --emit"),
        ("--sig=f32", "--sig needs --emit"),
        ("--arg=1", "--arg needs --entry"),
        ("--out=r.npy", "--out needs --entry"),
        ("--entry=double --arg=1 --grid=1", "--grid needs --block"),
        ("--entry=double --block=1", "--block needs --grid"),
        ("--compare --device=cpu", "--compare needs both devices"),
        ("--compare --emit=ptx", "--compare cannot be used with --emit"),
        ("--rtol=1e-6", "--rtol needs --compare"),
        ("--compare --atol=-1", "--atol must be a number that is not negative, not '-1'"),
        ("--emit=obj,shared", "cannot make both obj and shared"),
        ("--emit=header,ptx", "cannot make both header and ptx"),
        ("--emit=exe --entry=double", "--emit=exe compiles the whole script, so it takes no --entry"),
        ("--emit=exe --threads=2", "set AKC_NUM_THREADS when it runs"),
        ("--emit=exe -o double.py", "the output 'double.py' would replace the source"),
        ("--emit=asm -o double.py", "the output 'double.py' would replace the source"),
        ("--emit=asm --cpu=x86-64-v5", "unknown CPU 'x86-64-v5'"),
        ("--cpu=x86-64", "--cpu needs --emit"),
    ],
)
def test_wrong_options(akc, words, message):
    result = akc("double.py", *words.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("akc: error: ") and message in result.stderr


@pytest.mark.parametrize(
    "words, env, message",
    [
        (["missing.py"], {}, "cannot read 'missing.py': No such file or directory"),
        (["."], {}, "cannot read '.': Is a directory"),
        (["double.py"], {"AKC_DEVICE": "gup"}, "unknown device 'gup' in AKC_DEVICE"),
        (["double.py"], {"AKC_NUM_THREADS": "many"}, "AKC_NUM_THREADS must be a whole number"),
    ],
)
def test_wrong_files_and_settings(akc, words, env, message):
    result = akc(*words, env=env)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


# ---- Streams and signals


def error_on_terminal(program, **env):
    Path("bad.py").write_text("value = 1\nprint(valeu)")
    master, terminal = pty.openpty()
    with os.fdopen(master, "rb", buffering=0) as screen:
        subprocess.run([program, "bad.py"], stderr=terminal, env={"TERM": "xterm", **env})
        os.close(terminal)
        shown = b""
        while not shown.endswith(b"?\r\n"):
            shown += screen.read(4096)
        return shown.decode().replace("\r\n", "\n")


def test_colour_is_for_terminals(akc, program):
    coloured = error_on_terminal(program)
    plain = akc("bad.py").stderr
    assert "\x1b[1;31merror:" in coloured and "\x1b" not in plain
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain
    assert error_on_terminal(program, NO_COLOR="1") == error_on_terminal(program, TERM="dumb") == plain


@pytest.mark.parametrize("words, status, stderr", [(["--emit=ast"], 0, ""), ([], 1, "BrokenPipeError")])
def test_a_closed_pipe_is_no_signal(program, words, status, stderr):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([program, "double.py", *words], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert result.returncode == status
    assert stderr in result.stderr if stderr else result.stderr == ""


def test_a_full_disk_is_an_error(program):
    with open("/dev/full", "w") as full:
        result = subprocess.run([program, "double.py", "--emit=ast"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "No space left on device" in result.stderr


def test_a_crash_of_the_program_is_no_signal(program):
    source = "import numpy as np\na = np.zeros(1)\na[1 << 55] = 1\nprint(a)"
    result = subprocess.run([program, "--unchecked"], input=source, capture_output=True, text=True)
    assert result.returncode == 70 and "the compiled program crashed with SIG" in result.stderr


def test_a_crash_of_the_compiler_is_no_signal(program):
    os.mkfifo("slow.py")
    with subprocess.Popen([program, "slow.py"], stderr=subprocess.PIPE, text=True) as process:
        with open("slow.py", "w"):  # returns once the compiler is reading
            process.send_signal(signal.SIGSEGV)
            assert process.wait(timeout=60) == 70
        assert "the compiler crashed with SIGSEGV" in process.stderr.read()
