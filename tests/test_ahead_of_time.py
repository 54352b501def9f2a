"""--emit=exe, obj, shared and header, and --cpu."""

import os
import re
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
AHEAD = HERE / "ahead"
STAR_CLUSTER = HERE / "programs/acceptance/numba/star_cluster.py"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]

SCRIPT = """
import sys
import numpy as np
from numba import cuda, get_num_threads, njit, prange

@njit(parallel=True)
def total(x):
    s = 0.0
    for i in prange(len(x)):
        s += x[i]
    return s

@cuda.jit
def double(x):
    x[cuda.grid(1)] *= 2

x = np.arange(64.0)
double[2, 32](x)
print(total(x), (np.ones((70, 70)) @ np.ones((70, 70))).sum())
if get_num_threads() == 3:
    sys.exit(42)
if get_num_threads() == 5:
    double[3, 32](x)
"""
ANSWER = "4032.0 343000.0\n"

# Exact ops whose instructions differ between the levels, and functions made of them.
BITS = """
import math
import numpy as np
from numba import njit, prange

@njit(parallel=True, fastmath=True)
def mix(x, out):
    s = 0.0
    for i in prange(len(x)):
        out[i] = x[i] * x[i] + math.floor(x[i]) + np.float16(x[i])
        s += math.sin(x[i]) * math.exp(x[i] / 8) + round(x[i])
    return s

x = np.linspace(-30, 30, 100_003)
out = np.empty_like(x)
print(mix(x, out), out.view(np.uint64).sum())
"""


def succeed(result):
    assert result.returncode == 0, result.stderr
    return result


def compile_c(*words):
    succeed(subprocess.run([str(word) for word in words], capture_output=True, text=True))


def on(device):
    return {"simulator": device == "sim", "env": {"AKC_DEVICE": "cpu" if device == "cpu" else "gpu"}}


@pytest.fixture(scope="module")
def program(akc, tmp_path_factory):
    """Its path has what a shell or a compiler's options would trip over."""
    folder = tmp_path_factory.mktemp("exe") / "a b,$(c)"
    folder.mkdir()
    (folder / "-script.py").write_text(SCRIPT)
    succeed(akc(folder / "-script.py", "--emit=exe", "-o", folder / "@run;me"))
    assert len(list(folder.iterdir())) == 2
    return folder / "@run;me"


def test_executable_runs_on_either_device(run, program, device):
    result = run([program], simulator=device == "sim", env={**on(device)["env"], "AKC_NUM_THREADS": 2})
    assert (result.returncode, result.stdout, result.stderr) == (0, ANSWER, "")


def test_executable_ends_as_the_command_does(akc, run, program, device):
    for threads, status in ((3, 42), (5, 1)):
        env = {**on(device)["env"], "AKC_NUM_THREADS": threads}
        ours = run([program], simulator=device == "sim", env=env)
        theirs = akc(program.with_name("-script.py"), device=device, env=env)
        assert (ours.returncode, ours.stdout) == (status, ANSWER)
        if device != "gpu":  # a real one chooses which failing thread to report
            assert ours.stderr == theirs.stderr
    assert re.search(r"-script.py:15:5: error: IndexError", ours.stderr)


@pytest.mark.parametrize(
    "env, status, message",
    [
        ({"AKC_DEVICE": "gup"}, 2, "unknown device 'gup' in AKC_DEVICE"),
        ({"AKC_NUM_THREADS": "0"}, 2, "AKC_NUM_THREADS must be a whole number from 1 up, not '0'"),
        ({"AKC_GPU_THRESHOLD": "soon"}, 2, "AKC_GPU_THRESHOLD must be a number"),
        ({"AKC_DEVICE": "gpu", "CUDA_VISIBLE_DEVICES": ""}, 3, "hint: run on the CPU with AKC_DEVICE=cpu"),
    ],
)
def test_executable_refuses_its_environment(run, program, env, status, message):
    result = run([program], env=env)
    assert (result.returncode, result.stdout) == (status, "") and message in result.stderr


def test_device_option_sets_the_default(akc, run, tmp_path):
    source = "import numpy as np\nprint(np.arange(5000.0).sum())"
    for device in ("cpu", "gpu"):
        succeed(akc("--emit=exe", f"--device={device}", "-o", tmp_path / device, stdin=source))
        assert (b".entry" in (tmp_path / device).read_bytes()) == (device == "gpu")
        assert run([tmp_path / device], env={"AKC_DEVICE": "cpu"}).stdout == "12497500.0\n"
    assert run([tmp_path / "gpu"], simulator=True).stdout == "12497500.0\n"
    assert run([tmp_path / "gpu"], env={"CUDA_VISIBLE_DEVICES": ""}).returncode == 3
    result = run([tmp_path / "cpu"], **on("sim"))
    assert result.returncode == 3 and "compiled with --device=cpu" in result.stderr


def test_star_cluster_is_small_and_stands_alone(akc, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    succeed(akc(STAR_CLUSTER, "--emit=exe"))
    output = tmp_path / "star_cluster"
    assert output.stat().st_size < 2_000_000
    needed = set(re.findall(r"NEEDED.*\[(\w+)", run(["readelf", "-d", output]).stdout))
    assert needed <= {"libc", "libm", "libdl", "libpthread", "ld"}
    assert (
        succeed(run([output])).stdout.splitlines()[:4] == STAR_CLUSTER.with_suffix(".out").read_text().splitlines()[:4]
    )


def test_every_cpu_level_gives_the_same_bits(akc, run, tmp_path):
    expected = succeed(akc(stdin=BITS, device="cpu")).stdout
    for level in ("x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"):
        succeed(akc("--emit=exe", "--device=cpu", f"--cpu={level}", "-o", tmp_path / level, stdin=BITS))
        # The second run has the C library do without FMA too.
        for env in ({}, {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2"}):
            result = run([tmp_path / level], env=env)
            assert result.stdout == expected or (level != "x86-64" and "which this CPU lacks" in result.stderr)
    result = run([tmp_path / "x86-64-v3"], env={"AKC_WITHOUT_F16C": 1})
    assert (result.returncode, result.stdout) == (3, "")
    assert re.search(r"needs .*f16c.*, which this CPU lacks\nhint: compile it with --cpu=x86-64", result.stderr)


@pytest.mark.parametrize("level, widest", [("x86-64", "xmm"), ("x86-64-v3", "ymm"), ("x86-64-v4", "zmm")])
def test_cpu_level_chooses_the_registers(akc, level, widest):
    source = "def scale(x):\n    for i in range(len(x)):\n        x[i] *= 3"
    text = succeed(akc("--emit=asm", f"--cpu={level}", "--sig=f64[::1]", stdin=source)).stdout
    assert max(re.findall(r"%([xyz]mm)", text)) == widest


# ---- Functions for C


@pytest.fixture(scope="module")
def exported(akc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    notes = succeed(akc(AHEAD / "kernels.py", "--emit=obj,header", "-o", folder / "kernels.o")).stderr
    assert "leaving out 'label': C cannot take a str as a result" in notes
    assert "exporting 'exp' as exp_, since C already has the name exp" in notes
    other = (AHEAD / "kernels.py", "--entry=total", "--prefix=other_")
    succeed(akc(*other, "--emit=obj,header", "-o", folder / "other.o"))
    succeed(akc(*other, "--emit=shared", "-o", folder / "libother.so"))
    succeed(akc("--save-runtime", folder / "libakcrt.a"))
    return folder


@pytest.fixture(scope="module")
def caller(exported):
    """Two objects in a C program, which is checked for leaks."""
    inputs = [AHEAD / "caller.c", exported / "kernels.o", exported / "other.o", exported / "libakcrt.a"]
    compile_c("cc", "-std=c99", *STRICT, "-fsanitize=leak", "-I", exported, *inputs, "-lm", "-o", exported / "caller")
    return exported / "caller"


def test_objects_from_c(run, caller, device):
    assert succeed(run([caller], **on(device))).stdout == "done\n"


def test_object_and_shared_library_from_cxx(run, exported, build):
    inputs = [exported / "kernels.o", build / "libakcrt.a", f"-L{exported}", "-lother", f"-Wl,-rpath,{exported}"]
    source = ["-x", "c++", AHEAD / "caller.c", "-x", "none"]
    compile_c("c++", *STRICT, "-I", exported, *source, *inputs, "-o", exported / "cxx")
    assert succeed(run([exported / "cxx"])).stdout == "done\n"


DIALECTS = """
import jax.numpy as jnp
import numpy as np
import warp as wp

KEPT = [np.zeros(1)]

@wp.kernel
def project(points: wp.array(dtype=wp.vec3), axis: wp.vec3, out: wp.array(dtype=float)):
    out[wp.tid()] = wp.dot(points[wp.tid()], axis)

def predict(model, x):
    return {"y": model[0] * x + model[1]}

def keep(x: "f64[::1]"):
    KEPT.append(x)
    return KEPT[1].sum()

predict((jnp.float32(1), jnp.float32(1)), jnp.ones(2))
"""
DIALECTS_CALLER = """
#include <stdio.h>
#include "project.h"
#include "predict.h"
#include "keep.h"
int main(void) {
    float points[] = {1, 2, 3, 4, 5, 6}, out[2];
    akc_f32_1d x = {out, {2}}, y;
    if (project(&(akc_launch){{2}}, &(akc_f32_2d){points, {2, 3}}, 1, 10, 100, &x, NULL)) return 1;
    if (project(&(akc_launch){{2}}, &(akc_f32_2d){points, {3, 2}}, 1, 10, 100, &x, NULL) != 4) return 2;
    if (predict(2, 1, &x, &y, NULL)) return 3;
    double kept[] = {1, 2}, sum;
    for (int i = 0; i < 2; i++, kept[0] = 100)
        if (keep(&(akc_f64_1d){kept, {2}}, &sum, NULL)) return 4;
    printf("%g %g %g %g", out[1], y.data[0], y.data[1], sum);
}
"""


def test_warp_jax_and_a_global_list(akc, run, build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ("project", "predict", "keep")
    for name in names:
        succeed(akc("--emit=obj,header", f"--entry={name}", "-o", f"{name}.o", stdin=DIALECTS))
    Path("main.c").write_text(DIALECTS_CALLER)
    compile_c("cc", "-Werror", "main.c", *(f"{name}.o" for name in names), build / "libakcrt.a", "-lm")
    for device in ("cpu", "sim"):
        assert succeed(run([tmp_path / "a.out"], **on(device))).stdout == "654 643 1309 3"


def test_only_the_functions_are_visible(run, exported):
    for words in (["-D", exported / "libother.so"], ["-g", exported / "other.o"]):
        assert run(["nm", "--defined-only", "--format=just-symbols", *words]).stdout.split() == ["other_total"]
    assert "[libother.so]" in run(["readelf", "-d", exported / "libother.so"]).stdout


def test_header_alone_is_the_same(akc, exported):
    text = succeed(akc(AHEAD / "kernels.py", "--emit=header")).stdout
    assert text == (exported / "kernels.h").read_text()
    assert "int total(const akc_f64_1d *x, double *result, char **error);" in text


@pytest.mark.parametrize(
    "source, message",
    [
        ("print(1)", "<stdin> has no function to export"),
        ("def f(x):\n    return str(x)", "<stdin>:1:5: error: TypeError: C cannot take a str as a result"),
        ("def f(x):\n    return x[0]\nf([1, 2])", "C cannot pass a list"),
    ],
)
def test_what_cannot_be_exported(akc, source, message):
    result = akc("--emit=header", stdin=source)
    assert (result.returncode, result.stdout) == (1, "") and message in result.stderr


# ---- Linking


@pytest.mark.parametrize(
    "env, message",
    [
        ({"PATH": "/nonexistent", "CC": ""}, "linking needs a C compiler, and PATH has no cc, gcc or clang"),
        ({"CC": "no-such-compiler"}, "cannot run 'no-such-compiler', the C compiler that CC names"),
        ({"CC": "cc -lno-such-library"}, "could not link the program:\n"),
        ({"CC": "true"}, "'true' could not link the program\n"),
    ],
)
def test_failed_link_leaves_the_old_output(akc, tmp_path, env, message):
    (tmp_path / "out").write_text("old")
    result = akc("--emit=exe", "-o", tmp_path / "out", stdin="print(1)", env={**env, "TMPDIR": tmp_path})
    assert result.returncode == 1 and message in result.stderr
    assert os.listdir(tmp_path) == ["out"] and (tmp_path / "out").read_text() == "old"


def test_compiler_whose_path_has_a_space(akc, run, tmp_path):
    compiler = tmp_path / "my cc"
    compiler.write_text(f'#!/bin/sh\nexec {shutil.which("cc")} "$@"\n')
    compiler.chmod(stat.S_IRWXU)
    (tmp_path / "out").write_text("old")
    succeed(akc("--emit=exe", "-o", tmp_path / "out", stdin="print(1)", env={"CC": compiler}))
    assert run([tmp_path / "out"]).stdout == "1\n"
