"""The Python package. It runs in processes of its own, since a process keeps the CUDA driver that it first finds."""

import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from gpu.answers import fault_in

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "package"
PROGRAMS = [
    path
    for group in ("numba", "cuda", "numpy")
    for path in sorted(ROOT.glob(f"tests/programs/acceptance/{group}/*.py"))
]


@pytest.fixture(scope="session")
def python(run, build):
    def run_python(*args, device="cpu"):
        environment = {
            "PYTHONPATH": f"{build / 'python'}:{CASES}",
            "AKC_DEVICE": "cpu" if device == "cpu" else "gpu",
            "OPENBLAS_NUM_THREADS": 1,
        }
        return run([sys.executable, *args], simulator=device == "sim", env=environment)

    return run_python


def run_cases(python, *names, device):
    files = [CASES / f"cases_{name}.py" for name in names]
    result = python("-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider", *files, device=device)
    assert result.returncode == 0, result.stdout + result.stderr


def test_calls_and_kernels(python, device):
    run_cases(python, "calls", "cuda", device=device)


def test_threads_forks_signals_and_notebooks(python):
    run_cases(python, "process", device="cpu")


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_unmodified_scripts(python, program):
    assert fault_in(program, python("-m", "akc", program)) is None


@pytest.mark.parametrize("name", ["knn_streams", "latency_histogram"])
def test_unmodified_scripts_on_the_simulator(python, name):
    program = ROOT / "tests/programs/acceptance/cuda" / f"{name}.py"
    assert fault_in(program, python("-m", "akc", program, device="sim")) is None


def test_a_script_gets_its_arguments_and_a_clear_error(python, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys, numba\nprint(sys.argv[1:])\n@numba.njit\ndef f():\n    return 1 + None\nf()\n")
    result = python("-m", "akc", script, "--size", "3")
    assert (result.returncode, result.stdout) == (1, "['--size', '3']\n")
    assert f"{script}:5:12: error:" in result.stderr and "line 6, in <module>" in result.stderr


def test_a_missing_gpu_is_an_error(python):
    code = "import akc\ntry: akc.jit(lambda: 1, device='gpu')()\nexcept akc.DeviceError as error: print(error)"
    result = python("-c", f"import os; os.environ['CUDA_VISIBLE_DEVICES'] = ''\n{code}")
    assert "the GPU cannot be used" in result.stdout and 'device="cpu"' in result.stdout, result.stderr


def test_dask_cluster(python):
    def steps(n):
        count = 0
        while n != 1 and count < 200:
            n, count = 3 * n + 1 if n % 2 else n // 2, count + 1
        return count

    result = python(ROOT / "examples" / "dask_chunks.py")
    assert result.stdout == f"{sum(map(steps, range(1, 20_001)))}\n", result.stderr


def test_the_package_knows_the_library():
    listed = re.search(r"PACKAGES = frozenset\((.*?)\.split", (ROOT / "python/akc/_library.py").read_text(), re.S)[1]
    modules = {path.stem for path in (ROOT / "frontend/lib").iterdir() if path.name[0].islower()}
    assert set(re.findall(r"\w+", listed)) == modules


def test_the_wheel(run, build, tmp_path):
    """NumPy comes from this environment, so that the test needs no network."""
    wheel = Path(run([sys.executable, ROOT / "tools/wheels.py", build, tmp_path, 1]).stdout.strip())
    with zipfile.ZipFile(wheel) as archive:
        assert [entry.filename for entry in archive.infolist() if entry.file_size > 1 << 20] == ["akc/_native.abi3.so"]
        assert b"LLVM" in archive.read(next(name for name in archive.namelist() if name.endswith("NOTICES")))
    home = tmp_path / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    install = ["--python", home / "bin/python", "install", "--no-index", "--no-deps", "--no-compile", wheel]
    subprocess.run([sys.executable, "-m", "pip", "-q", *install], check=True)
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "numpy.pth").write_text(sysconfig.get_path("purelib"))

    linking = run(["readelf", "--dynamic", "--dyn-syms", "--wide", packages / "akc/_native.abi3.so"]).stdout
    assert not re.search(r"llvm|libstdc|libzstd", linking, re.I) and "PyInit__native" in linking

    example = tmp_path / "slopes.py"
    example.write_text(re.search(r"```python\n(# slopes.py.*?)```", (ROOT / "README.md").read_text(), re.S)[1])
    assert run([home / "bin/python", example]).stdout == "5.0 [-2. -2.  4.]\n"
    assert ".entry" in run([home / "bin/akc", example, "--emit=ptx"]).stdout
