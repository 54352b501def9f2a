"""The disk cache: when it is used, that it is never stale, and that nothing on the disk can break a run."""

import os
import re
import resource
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

PROGRAM = """\
import numpy as np
from numba import njit, prange
from helper import weight

COUNT = 1000

@njit(parallel=True)
def total(a):
    s = 0
    for i in prange(len(a)):
        s += weight(a[i])
    return s

a = np.arange(COUNT)
print(total(a))
print(a[total(a) // 10000])
"""
HELPER = "from numba import njit\n\n@njit\ndef weight(x):\n    return 2 * x\n"
MEGABYTE = 1 << 20


def answer(count=1000, factor=2):
    total = factor * sum(range(count))
    return f"{total}\n{total // 10000}\n"


def cached_steps(result):
    return re.findall(r"^(\w+) \(cached\)", result.stderr, re.M)


class Project:
    def __init__(self, akc, folder):
        self.akc, self.folder = akc, folder
        self.cache, self.main = folder / "caches" / "akc", folder / "main.py"
        self.main.write_text(PROGRAM)
        (folder / "helper.py").write_text(HELPER)

    def run(self, *flags, device="cpu", expected=None, **env):
        result = self.akc(self.main, "--time", *flags, device=device, env={"AKC_CACHE_DIR": self.cache, **env})
        assert (result.returncode, result.stdout) == (0, expected or answer()), result.stderr
        assert all(line.endswith(" ms") for line in result.stderr.splitlines()), result.stderr
        return result

    def misses(self, *flags, **options):
        return "cached" not in self.run(*flags, **options).stderr

    def hits(self, *flags, **options):
        return "x86" in cached_steps(self.run(*flags, **options))

    def entries(self):
        return sorted(path for path in self.cache.iterdir() if re.fullmatch("[0-9a-f]{40}", path.name))


@pytest.fixture
def project(akc, tmp_path):
    return Project(akc, tmp_path)


def test_a_second_run_finds_machine_code_and_ptx(project, device):
    assert project.misses(device=device)
    assert cached_steps(project.run(device=device)) == (["x86"] if device == "cpu" else ["ptx", "x86"])


def test_it_can_be_turned_off(project):
    assert project.misses("--no-cache")
    assert project.misses(AKC_CACHE_MB=0)
    assert not project.cache.parent.exists()
    assert project.misses()
    assert project.misses("--no-cache")


def test_the_default_folder(project, tmp_path):
    project.run(AKC_CACHE_DIR="", XDG_CACHE_HOME=tmp_path / "xdg", HOME=tmp_path / "home")
    assert list((tmp_path / "xdg/akc").iterdir())
    assert not (tmp_path / "home").exists()
    project.run(AKC_CACHE_DIR="", XDG_CACHE_HOME="relative", HOME=tmp_path / "home")
    assert list((tmp_path / "home/.cache/akc").iterdir())


def test_an_edit_is_seen_even_with_the_same_size_and_time(project, device):
    project.run(device=device)
    helper = project.folder / "helper.py"
    before = helper.stat()
    helper.write_text(HELPER.replace("2 * x", "3 * x"))
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    project.run(device=device, expected=answer(factor=3))
    project.main.write_text(PROGRAM.replace("= 1000", "= 2000"))
    project.run(device=device, expected=answer(2000, 3))


def test_an_error_from_cached_code_shows_the_current_lines(project, akc):
    failing = PROGRAM.replace("// 10000]", "+ 1]")
    project.main.write_text(failing)
    akc(project.main, device="cpu", env={"AKC_CACHE_DIR": project.cache})
    project.main.write_text(failing.replace("print(a[", "\n\nprint( a[").rstrip() + "  # moved\n")
    result = akc(project.main, "--time", device="cpu", env={"AKC_CACHE_DIR": project.cache})
    assert cached_steps(result) == ["x86"]
    assert result.stderr.startswith(f"{project.main}:18:8: error: IndexError")
    assert "# moved" in result.stderr


def test_settings_that_change_the_code_have_their_own_entries(project):
    project.run(device="sim")
    assert "ptx" not in cached_steps(project.run("--arch=sm_70", device="sim"))
    project.run()
    assert not project.hits("--unchecked")
    assert project.hits("--threads=1")


def test_another_build_has_its_own_entries(project, build, run):
    """The other build is a copy with a different digest from the linker."""
    image = bytearray((build / "akc").read_bytes())
    image[image.index(b"\3\0\0\0GNU\0") + 8] ^= 1
    other = project.folder / "akc"
    other.write_bytes(image)
    other.chmod(0o700)
    project.run()
    result = run([other, project.main, "--time", "--device=cpu"], env={"AKC_CACHE_DIR": project.cache})
    other.unlink()
    assert result.stdout == answer()
    assert "cached" not in result.stderr


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 8] ^= 1
    path.write_bytes(data)


def replace_with_pipe(path):
    path.unlink()
    os.mkfifo(path, 0o600)


def replace_with_link(path):
    path.symlink_to(path.rename(path.with_suffix(".moved")))


SPOILERS = {
    "damaged": flip_a_bit,
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "empty": lambda path: os.truncate(path, 0),
    "huge": lambda path: os.truncate(path, 1 << 36),
    "pipe": replace_with_pipe,
    "link": replace_with_link,
    "writable by the group": lambda path: path.chmod(0o620),
    "writable by all": lambda path: path.chmod(0o602),
}
if os.geteuid() == 0:
    SPOILERS["another user's"] = lambda path: os.chown(path, 12345, -1)


def test_a_bad_entry_is_ignored_and_replaced(project):
    project.run()
    for name, spoil in SPOILERS.items():
        for entry in project.entries():
            spoil(entry)
        assert project.misses(), name
        assert project.hits(), name


def test_an_entry_under_another_key_is_ignored(project):
    project.run()
    ours = project.entries()
    project.main.write_text("print(5)\n")
    project.run(expected="5\n")
    (foreign,) = set(project.entries()) - set(ours)
    for entry in ours:
        entry.write_bytes(foreign.read_bytes())
    project.main.write_text(PROGRAM)
    assert project.misses()


def test_it_is_private(project):
    old_mask = os.umask(0)
    try:
        project.run()
    finally:
        os.umask(old_mask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (project.cache, project.cache.parent)} == {0o700}
    assert {stat.S_IMODE(path.stat().st_mode) for path in project.cache.iterdir()} == {0o600}


def test_a_folder_that_others_can_write_is_neither_read_nor_written(project):
    project.run()
    before = project.entries()
    for mode in (0o770, 0o1707):
        project.cache.chmod(mode)
        assert project.misses()
        assert project.misses("--unchecked")
    if os.geteuid() == 0:
        project.cache.chmod(0o700)
        os.chown(project.cache, 12345, -1)
        assert project.misses()
    assert project.entries() == before


def test_a_disk_that_takes_nothing_goes_unmentioned(project, build):
    assert project.misses(AKC_CACHE_DIR=project.main / "under a file")
    assert project.misses(AKC_CACHE_DIR="x" * 5000)
    result = subprocess.run(
        [build / "akc", project.main, "--device=cpu"],
        env={"AKC_CACHE_DIR": str(project.cache)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, answer(), "")
    assert not project.entries()
    project.run()
    project.cache.chmod(0o500)
    assert project.hits()
    project.run("--unchecked")
    project.cache.chmod(0o700)


def test_concurrent_runs_leave_whole_entries(project):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: project.run(), range(8)))
    assert project.hits()
    assert {path.name for path in set(project.cache.iterdir()) - set(project.entries())} == {"akc-usage"}


def test_the_drafts_of_a_killed_writer_do_no_harm(project):
    project.run()
    for entry in project.entries():
        os.truncate(entry.rename(entry.with_name(entry.name + ".1f.2e")), 100)
    assert project.misses()
    assert project.hits()


def test_the_least_recently_used_go_when_it_is_full(project):
    project.run()
    used = project.entries()
    for entry in used:
        os.utime(entry, (1, 1))
    unused = [project.cache / (f"{age:040x}" + ".1f.2e" * (age == 0)) for age in range(16)]
    bystander = project.cache / "notes.txt"
    for age, path in enumerate([bystander, *unused]):
        path.write_bytes(bytes(MEGABYTE // 16))
        os.utime(path, (100 + age, 100 + age))

    # The folder is not listed until the count of blocks says that it is full.
    project.run("--unchecked", AKC_CACHE_MB=1)
    assert all(path.exists() for path in unused)
    assert project.hits(AKC_CACHE_MB=1)
    os.truncate(project.cache / "akc-usage", MEGABYTE // 4096)
    project.main.write_text("print(5)\n")
    project.run(expected="5\n", AKC_CACHE_MB=1)

    kept = [path.exists() for path in unused]
    assert kept == sorted(kept)
    assert 8 <= sum(kept) < 12
    assert all(path.exists() for path in [bystander, *used])
    assert (project.cache / "akc-usage").stat().st_size == sum(p.stat().st_size // 4096 + 1 for p in project.entries())
