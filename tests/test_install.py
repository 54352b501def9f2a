"""`make install`, and C programs that are built against the installation."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PREFIX = "/opt/a kc"
PUBLIC = set(re.findall(r"^[a-z].*\b(akc_\w+)\(", (ROOT / "api/akc.h").read_text(), re.M))


def output_of(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(build, tmp_path_factory):
    """It is staged, as a distribution would do it. Nothing is built again, since other tests are using the build."""
    stage = tmp_path_factory.mktemp("stage")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    settings = [f"BUILD={os.path.relpath(build, ROOT)}", f"PREFIX={PREFIX}", f"DESTDIR={stage}"]
    output_of("make", "--old-file=all", "install", *settings, cwd=ROOT, env=environment)
    assert os.listdir(stage) == ["opt"]
    return Path(f"{stage}{PREFIX}")


@pytest.fixture(scope="module")
def pkg_config(installed, tmp_path_factory):
    moved = tmp_path_factory.mktemp("moved") / "prefix"
    moved.symlink_to(installed)

    def ask(*words):
        environment = os.environ | {"PKG_CONFIG_PATH": str(installed / "lib/pkgconfig")}
        return shlex.split(output_of("pkg-config", f"--define-variable=prefix={moved}", *words, "akc", env=environment))

    return ask


def check_example(result):
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("30\nsquares.py:7:18: error: IndexError: index 4 is out of bounds")


def test_what_is_installed(installed, pkg_config):
    files = {str(path.relative_to(installed)) for path in installed.rglob("*") if not path.is_dir()}
    libraries = {f"lib/{name}" for name in ("libakc.so", "libakc.so.0", "libakc.a", "libakcrt.a", "pkgconfig/akc.pc")}
    assert files == {"bin/akc", "include/akc.h", "share/doc/akc/NOTICES", *libraries}
    assert "prefix=/opt/a\\ kc\n" in (installed / "lib/pkgconfig/akc.pc").read_text()
    assert output_of(installed / "bin/akc", "--version").split()[1:2] == pkg_config("--modversion")
    notices = (installed / "share/doc/akc/NOTICES").read_text()
    assert all(name in notices for name in ("LLVM", "zlib", "Zstandard", "xxHash", "utf8proc", "libstdc++", "Bison"))


def test_the_libraries_show_only_the_header(installed):
    assert len(PUBLIC) >= 10
    for words in (["-D", installed / "lib/libakc.so"], ["-g", installed / "lib/libakc.a"]):
        assert set(output_of("nm", "--defined-only", "--format=just-symbols", *words).split()) == PUBLIC
    facts = output_of("readelf", "-d", installed / "lib/libakc.so")
    assert "soname: [libakc.so.0]" in facts and not re.search(r"NEEDED.*(LLVM|stdc\+\+|python)", facts)


def test_example_with_the_shared_library(run, installed, pkg_config, tmp_path, device):
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", *pkg_config("--cflags", "--libs")]
    output_of("cc", ROOT / "examples/embed.c", *flags, f"-Wl,-rpath,{installed}/lib", "-o", tmp_path / "embed")
    env = {"AKC_DEVICE": "cpu" if device == "cpu" else "gpu"}
    check_example(run([tmp_path / "embed"], simulator=device == "sim", env=env))


def test_example_with_the_static_library(run, pkg_config, tmp_path):
    flags = ["-l:libakc.a" if flag == "-lakc" else flag for flag in pkg_config("--cflags", "--libs", "--static")]
    flags += [f"-fuse-ld={name}" for name in ("gold", "lld") if shutil.which(f"ld.{name}")]  # they are faster
    output_of("cc", ROOT / "examples/embed.c", *flags, "-s", "-o", tmp_path / "embed")
    check_example(run([tmp_path / "embed"]))


def test_a_generated_header_goes_with_the_library(run, installed, pkg_config, tmp_path):
    (tmp_path / "first.py").write_text("def first(x):\n    return x[0]\n")
    (tmp_path / "main.cc").write_text(
        '#include <akc.h>\n#include <cstdio>\n#include "first.h"\n'
        "int main() {\n"
        "    double x[] = {7}, y;\n"
        "    akc_f64_1d array = {x, {1}};\n"
        "    if (first(&array, &y, nullptr) != AKC_OK) return 1;\n"
        "    array.shape[0] = 0;\n"
        '    std::printf("%g %d %s", y, first(&array, &y, nullptr) == AKC_RAISED, akc_version());\n'
        "}\n"
    )
    output_of(installed / "bin/akc", "first.py", "--emit=obj,header", cwd=tmp_path)
    flags = [*pkg_config("--cflags", "--libs"), *pkg_config("--variable=runtime"), f"-Wl,-rpath,{installed}/lib"]
    output_of("c++", "-Wall", "-Werror", "-pedantic", "main.cc", "first.o", *flags, cwd=tmp_path)
    assert run([tmp_path / "a.out"]).stdout.split() == ["7", "1", *pkg_config("--modversion")]
