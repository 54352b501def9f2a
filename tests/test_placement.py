"""--device=auto, on the simulator. What went where is read from the simulator's log, and answers come from NumPy.

The programs run on one thread and their regions have known costs, so the choices do not depend on any clock.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from gpu.answers import fault_in

PROGRAMS = Path(__file__).parent / "programs"
MIXED = [*sorted(PROGRAMS.glob("cuda_host/*.py")), PROGRAMS / "acceptance" / "numba" / "link_graph.py"]
LENGTH = 1 << 15
ARRAY_BYTES = 8 * LENGTH
PRELUDE = f"""import numpy as np
from numba import cuda, njit, prange

@njit(parallel=True)
def step(a):
    for i in prange(len(a)):
        a[i] = a[i] * 0.5 + 1.0

@cuda.jit
def heavy(a, rounds):
    i = cuda.grid(1)
    if a[i] < 0:
        for _ in range(rounds):
            a[i] = a[i] * 0.5 - 1.0
    a[i] += 1

a = np.arange({LENGTH}) * 1.0
"""
FIRST_LINE = PRELUDE.count("\n") + 1
# Nothing says that its branch is never taken, so it promises minutes of work.
HEAVY = f"heavy[{LENGTH // 256}, 256](a, 10**7)\n"
TOTAL = "print(sum([x for x in a]))\n"
START_SOON = {"AKC_GPU_THRESHOLD": "0.0005"}


def stepped(times):
    a = np.arange(LENGTH) * 1.0
    for _ in range(times):
        a = a * 0.5 + 1.0
    return a


@dataclass
class Outcome:
    stdout: str
    stderr: str
    log: str

    def launches(self, name=""):
        return len(re.findall(rf"^launch {name}", self.log, re.M))

    def array_copies(self, way):
        return self.log.count(f"copy {way} bytes={ARRAY_BYTES}\n")


@pytest.fixture
def automatic(akc, build, tmp_path):
    def run(source, *flags, status=0, **variables):
        log = tmp_path / "log"
        log.write_text("")
        env = {"LD_LIBRARY_PATH": build / "ptxsim", "PTXSIM_LOG": log, **variables}
        result = akc("--threads=1", *flags, stdin=PRELUDE + source, env=env)
        assert result.returncode == status, result.stderr
        return Outcome(result.stdout, result.stderr, log.read_text())

    return run


def test_a_small_script_gets_no_kernels(automatic):
    outcome = automatic("step(a)\ncuda.select_device(0)\nprint(cuda.is_available(), a[2])\n", "--report", "--time")
    assert (outcome.stdout, outcome.log) == ("True 2.0\n", "")
    assert "the GPU is left out" in outcome.stderr and "map_to_grid" not in outcome.stderr


def test_a_script_that_turns_out_small_generates_no_ptx(automatic):
    outcome = automatic("while a[-1] > 3:\n    step(a)\n", "--report", "--time")
    assert outcome.log == ""
    assert "parallel loop: 15 launches on the CPU, 0 on the GPU" in outcome.stderr
    assert not re.search(r"^ptx ", outcome.stderr, re.M)


def test_one_heavy_launch_goes_to_the_gpu_at_once(automatic):
    outcome = automatic("heavy[128, 256](a, 3)\nb = np.zeros(1 << 17)\nheavy[512, 256](b, 10**7)\nprint(b.sum())\n")
    assert (outcome.stdout, outcome.stderr) == (f"{2.0**17}\n", "")
    assert re.findall(r"launch heavy\w* grid=(\d+)", outcome.log) == ["512"]


def test_a_loop_that_one_thread_runs_does_not_count_for_all(automatic):
    source = (
        "@cuda.jit\ndef lone(a, n):\n    if cuda.grid(1) == 0:\n        for i in range(n):\n            a[0] += 1\n"
    )
    outcome = automatic(source + "lone[4096, 256](a, 10**5)\nprint(a[0])\n")
    assert (outcome.stdout, outcome.log) == ("100000.0\n", "")


def test_many_small_launches_add_up(automatic):
    outcome = automatic("for _ in range(100):\n    step(a)\n" + TOTAL, **START_SOON)
    assert float(outcome.stdout) == sum(stepped(100).tolist())
    assert 50 < outcome.launches("step") < 100
    assert (outcome.array_copies("HtoD"), outcome.array_copies("DtoH")) == (1, 1)


def test_a_chain_of_temporaries_stays_on_the_gpu(automatic):
    outcome = automatic("for _ in range(100):\n    a = a * 0.5 + 1.0\n" + TOTAL, **START_SOON)
    assert float(outcome.stdout) == sum(stepped(100).tolist())
    assert outcome.launches() > 50
    assert outcome.array_copies("HtoD") <= 2 and outcome.array_copies("DtoH") == 1


def test_an_array_that_the_host_rewrites_does_not_bounce(automatic):
    loop = "for _ in range(300):\n    step(a)\n    for i in range(1, len(a)):\n        a[i] = max(a[i], a[i - 1])\n"
    outcome = automatic(loop + TOTAL, **START_SOON)
    assert float(outcome.stdout) == sum(stepped(300).tolist())
    assert 0 < outcome.array_copies("HtoD") < 10


def test_single_elements_do_not_move_the_array(automatic):
    outcome = automatic("for n in range(100):\n    step(a)\n    a[0] = a[1] + n\nprint(a[0])\n", **START_SOON)
    assert float(outcome.stdout) == stepped(100)[1] + 99
    assert outcome.launches() > 50
    assert (outcome.array_copies("HtoD"), outcome.array_copies("DtoH")) == (1, 0)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"PTXSIM_DEVICES": 0}, None),
        ({"PTXSIM_FAIL": "cuInit:34"}, None),
        ({"PTXSIM_FAIL": "cuInit:803"}, "libcuda and the kernel's driver are of different versions"),
        ({"PTXSIM_FAIL": "cuDevicePrimaryCtxRetain:46"}, "the GPU is busy"),
        ({"PTXSIM_CC": "6.1"}, "PTX simulator is too old"),
        ({"PTXSIM_DRIVER_VERSION": 11000}, "the driver is too old"),
        ({"PTXSIM_MEMORY": "200K"}, "the GPU is out of memory"),
        ({"PTXSIM_FAIL": "cuLaunchKernel:2"}, "the GPU is out of memory"),
        ({"PTXSIM_FAIL": "cuLaunchKernel:701"}, "registers a thread"),
    ],
    ids=str,
)
def test_the_cpu_takes_over_with_at_most_one_warning(automatic, variables, cause):
    outcome = automatic(HEAVY + HEAVY + TOTAL, **variables)
    assert float(outcome.stdout) == sum(range(2, LENGTH + 2))
    if cause is None:
        assert outcome.stderr == ""
    else:
        assert outcome.stderr.startswith(f"<stdin>:{FIRST_LINE}:1: warning: ") and cause in outcome.stderr
        assert outcome.stderr.count("warning") == 1


@pytest.mark.parametrize("more", ["b = a.copy()", "b = a + 0.0"])
def test_results_survive_running_out_of_memory(automatic, more):
    outcome = automatic(f"{HEAVY}{more}\n{HEAVY}print(a[7], b[7])\n", PTXSIM_MEMORY="400K")
    assert (outcome.stdout, outcome.launches("heavy")) == ("9.0 8.0\n", 1)
    assert outcome.stderr.count("warning: going on without the GPU") == 1


def test_an_error_on_the_gpu_is_still_the_programs(automatic):
    outcome = automatic(HEAVY.replace("(a,", "(a[1:],"), status=1)
    assert outcome.launches("heavy") == 1
    assert "IndexError: index 32767 is out of bounds" in outcome.stderr and "warning" not in outcome.stderr


@pytest.mark.parametrize("program", MIXED, ids=lambda path: path.stem)
def test_answers_hold_wherever_each_launch_runs(akc, build, program):
    env = {"LD_LIBRARY_PATH": build / "ptxsim", "AKC_PLACE": "mixed"}
    result = akc(program, "--report", env=env)
    assert fault_in(program, result) is None
    assert re.search(r"[1-9]\d* launch\w* on the CPU", result.stderr) and re.search(r"^gpu: [1-9]", result.stderr, re.M)
