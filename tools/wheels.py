"""The backend that pip builds akc with (PEP 517). `wheels.py BUILD FOLDER` packs what `make package` has built."""

import base64
import hashlib
import re
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from io import BytesIO
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TAG = "cp311-abi3-linux_x86_64"


def version() -> str:
    return str(re.findall(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[0])


def metadata() -> bytes:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {project['name']}",
        f"Version: {version()}",
        f"Summary: {project['description']}",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {requirement}" for requirement in project["dependencies"]),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", ""]).encode() + (ROOT / str(project["readme"])).read_bytes()


def contents(build: Path) -> dict[str, bytes]:
    name, package = f"akc-{version()}", ROOT / "python" / "akc"
    sources = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".pyi", ".typed"))
    return {
        **{f"akc/{path.relative_to(package)}": path.read_bytes() for path in sources},
        "akc/_native.abi3.so": (build / "python" / "akc" / "_native.abi3.so").read_bytes(),
        f"{name}.data/scripts/akc": b"#!python\n" + (ROOT / "python" / "command.py").read_bytes(),
        f"{name}.dist-info/licenses/NOTICES": (build / "NOTICES").read_bytes(),
        f"{name}.dist-info/METADATA": metadata(),
        f"{name}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: akc\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode(),
    }


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def pack(build: Path, folder: Path, level: int = 6) -> Path:
    files, record = contents(build), f"akc-{version()}.dist-info/RECORD"
    files[record] = ("".join(record_line(*file) for file in files.items()) + f"{record},,\n").encode()
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"akc-{version()}-{TAG}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.endswith(("scripts/akc", ".so")) else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED, level)
    return path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """It installs no system package: make names any that is missing."""
    with tempfile.TemporaryDirectory() as build:
        settings = [f"BUILD={build}", f"PYTHON_FOR_BUILD={sys.executable}"]
        subprocess.run(["make", "-C", ROOT, "package", *settings], check=True)
        return pack(Path(build), Path(wheel_directory)).name


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    folder = Path(metadata_directory) / f"akc-{version()}.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_bytes(metadata())
    return folder.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"akc-{version()}"
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    with tarfile.open(Path(sdist_directory) / f"{name}.tar.gz", "w:gz") as archive:
        for file in filter(None, tracked.split("\0")):
            archive.add(ROOT / file, f"{name}/{file}")
        entry = tarfile.TarInfo(f"{name}/PKG-INFO")
        entry.size = len(metadata())
        archive.addfile(entry, BytesIO(metadata()))
    return f"{name}.tar.gz"


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:])))
