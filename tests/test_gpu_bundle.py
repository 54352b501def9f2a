"""The bundle works away from the checkout, and gpu-check notices what it is there to notice."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gpu.bit_checks import OF_ONE, OF_TWO

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="module")
def archive(build, tmp_path_factory):
    """Packed with the fastest compression, which gives the largest file."""
    path = tmp_path_factory.mktemp("archive") / "gpu-bundle.tar.xz"
    command = [ROOT / "tools" / "pack-gpu-bundle", build / "akc", path]
    subprocess.run(command, env=os.environ | {"XZ_OPT": "-0"}, check=True)
    return path


@pytest.fixture(scope="module")
def unpacked(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    subprocess.run(["tar", "-xJf", archive, "-C", folder], check=True)
    return folder


@pytest.fixture
def bundle(unpacked, tmp_path):
    """A copy to spoil."""
    return shutil.copytree(unpacked, tmp_path / "bundle")


@pytest.fixture
def gpu_check(run, bundle, tmp_path):
    """Runs the quick checks on the simulator. Returns the exit status, the printed lines and the report."""

    def run_gpu_check(**variables):
        path = os.pathsep.join([str(bundle), str(Path(sys.executable).parent), os.environ["PATH"]])
        result = run([bundle / "gpu-check", "--quick"], simulator=True, env={"OUT": tmp_path, "PATH": path} | variables)
        assert result.stderr == ""
        return result.returncode, result.stdout.splitlines(), json.loads((tmp_path / "gpu-check.json").read_text())

    return run_gpu_check


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def wrap_akc(bundle, text):
    """Puts a shell script in akc's place, in which $akc is the real one."""
    (bundle / "akc").rename(bundle / "real-akc")
    write_script(bundle / "akc", f'akc="{bundle}/real-akc"\n{text}')


def failures(report):
    return {check["name"] for check in report["checks"] if check["verdict"] == "failed"}


def test_the_archive_is_small(archive):
    assert archive.stat().st_size < 30e6


def test_the_simulator_passes_and_is_not_timed(gpu_check):
    status, lines, report = gpu_check()
    assert status == 0, lines
    assert lines[0].startswith("GPU: PTX simulator")
    assert lines[-1] == "14 passed, 0 failed, 2 skipped"
    assert (report["passed"], report["simulator"]) == (14, True)
    assert not any(line.endswith(" ms") for line in lines)
    assert not any(check["seconds"] for check in report["checks"])


def test_planted_faults_are_found(gpu_check, bundle):
    answer = bundle / "programs" / "acceptance" / "numba" / "write_once.out"
    answer.write_text(answer.read_text().replace("True", "False"))
    # On the GPU only, the sine's last result loses its last bit, and the benchmark's checksum gains a digit.
    wrap_akc(
        bundle,
        r"""
        case "$*" in
        *math.sin*--device=gpu*)
            "$akc" "$@" || exit
            for word; do case $word in --out=*) saved=${word#--out=} ;; esac; done
            python3 -c "import numpy as n; a = n.load('$saved'); a[-1] = n.nextafter(a[-1], 2); n.save('$saved', a)" ;;
        *--device=gpu*small_launches*) "$akc" "$@" | sed 's/checksum /checksum 1/' ;;
        *) exec "$akc" "$@" ;;
        esac""",
    )
    status, lines, report = gpu_check()
    assert (status, lines[-1]) == (1, "8 passed, 6 failed, 2 skipped")
    assert failures(report) == {
        "answer acceptance/numba/write_once",
        "compare numba/write_once",
        "placement numba/write_once",
        "same bits math.sin float32",
        "same bits math.sin float64",
        "benchmark small_launches",
    }


@pytest.mark.parametrize("errors", [0, 1])
def test_any_other_device_is_timed_and_sanitized(gpu_check, bundle, errors):
    wrap_akc(bundle, '[ "$1" = --devices ] || exec "$akc" "$@"\n"$akc" --devices | sed "s/PTX simulator/Mock/"')
    write_script(
        bundle / "compute-sanitizer",
        f"""
        while [ "$1" != --log-file ]; do shift; done
        echo "========= ERROR SUMMARY: {errors} errors" >"$2"
        shift 2
        exec "$@" """,
    )
    status, _, report = gpu_check()
    checks = {check["name"]: check for check in report["checks"]}
    assert checks["benchmark small_launches"]["seconds"].keys() == {"cpu", "gpu", "auto"}
    assert checks["memcheck numba/write_once"]["verdict"] == ("failed" if errors else "passed")
    assert status == errors


def test_no_gpu_is_a_failure(gpu_check):
    status, lines, report = gpu_check(PTXSIM_DEVICES=0)
    assert status == 3
    assert lines[0].startswith("no usable GPU")
    assert (lines[-1], report["gpu"]) == ("0 passed, 1 failed, 0 skipped", None)


def test_every_elementary_function_is_compared():
    module = ast.parse((ROOT / "frontend" / "lib" / "_elementary" / "__init__.py").read_text())
    exported = {alias.name for node in module.body if isinstance(node, ast.ImportFrom) for alias in node.names}
    assert "exp" in exported
    assert exported <= {name.removeprefix("math.") for name in OF_ONE + OF_TWO}
