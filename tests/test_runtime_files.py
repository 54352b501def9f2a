"""The runtime's .npy files against NumPy's, and its promise to write a whole file or none."""

import ctypes
import os
import resource
from pathlib import Path

import numpy as np
import pytest
from npy_files import FORMATS, REFUSED, SHAPES, sample, saved, saved_as
from runtime_library import DTYPES, Array, Refused, Runtime, describe, scalar_size


@pytest.fixture(scope="module")
def runtime(build):
    return Runtime(build)


def load(runtime, path):
    array = Array()
    runtime.on_file("akc_npy_load", path, ctypes.byref(array))
    dtype, data = DTYPES[array.dtype], array.buffer.contents.contents_as_bytes()
    runtime.library.akc_rt_release(array.buffer)
    strides = [stride * scalar_size(dtype) for stride in array.strides[: array.rank]]
    return np.ndarray(array.shape[: array.rank], dtype, data, array.offset * scalar_size(dtype), strides)


def write(runtime, path, data):
    runtime.on_file("akc_write_file", path, data, ctypes.c_size_t(len(data)))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_load(runtime, tmp_path, dtype):
    for shape in [*SHAPES, (300, 200)]:
        want = sample(dtype, shape)
        for form in FORMATS:
            (tmp_path / "a.npy").write_bytes(saved_as(want, *form))
            got = load(runtime, tmp_path / "a.npy")
            np.testing.assert_array_equal(got, want, strict=True)
            assert got.flags.c_contiguous


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_save(runtime, tmp_path, dtype):
    cube = sample(dtype, (4, 5, 6))
    views = [cube[1:3], cube.T, cube[::-1, 1::2, 3], np.broadcast_to(cube[2, 1], (3, 6))]
    header_lengths = [(1,) * rank + (length,) for rank in range(10, 18) for length in (1, 10, 100)]
    for view in views + [sample(dtype, shape) for shape in SHAPES + header_lengths]:
        paths, why = ctypes.c_char_p(bytes(tmp_path / "a.npy")), ctypes.create_string_buffer(512)
        assert runtime.library.akc_npy_save_all(ctypes.byref(paths), ctypes.byref(describe(view)), 1, why)
        assert (tmp_path / "a.npy").read_bytes() == saved(view)


@pytest.mark.parametrize(("data", "reason"), REFUSED, ids=[reason for _, reason in REFUSED])
def test_refusals(runtime, tmp_path, data, reason):
    (tmp_path / "a.npy").write_bytes(data)
    with pytest.raises(Refused, match=f"a.npy': .*{reason}"):
        load(runtime, tmp_path / "a.npy")


def test_a_missing_file_is_named(runtime, tmp_path):
    with pytest.raises(Refused, match="cannot read .*none.npy': No such file"):
        load(runtime, tmp_path / "none.npy")
    with pytest.raises(Refused, match="cannot write .*none/a': No such file"):
        write(runtime, tmp_path / "none/a", b"new")


def test_a_failed_write_leaves_the_old_file(runtime, tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(Refused, match="File too large"):
            write(runtime, tmp_path / "a", bytes(2**21))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"a": b"old"}


def test_a_write_keeps_links_and_permissions(runtime, tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    write(runtime, tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "a").read_bytes() == b"new"
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_standard_output_is_written_directly(runtime, capfd):
    write(runtime, Path("/dev/stdout"), b"one ")
    write(runtime, Path("/dev/stdout"), b"two")
    assert capfd.readouterr().out == "one two"


def test_a_link_to_a_new_file_is_followed(runtime, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "first").symlink_to("folder/second")
    (tmp_path / "folder/second").symlink_to("a")
    write(runtime, tmp_path / "first", b"new")
    assert (tmp_path / "first").is_symlink()
    assert (tmp_path / "folder/a").read_bytes() == b"new"
    (tmp_path / "circle").symlink_to("circle")
    with pytest.raises(Refused, match="Too many levels of symbolic links"):
        write(runtime, tmp_path / "circle", b"new")


def test_what_cannot_be_replaced_is_written_directly(runtime, tmp_path):
    write(runtime, Path("/dev/null"), b"nothing")
    assert Path("/dev/null").is_char_device()
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(runtime, tmp_path / "pipe", b"through")
        assert reader.read() == b"through"
    with open(os.memfd_create("nameless"), "r+b", buffering=0) as nameless:
        nameless.write(b"what was there before")
        write(runtime, Path(f"/dev/fd/{nameless.fileno()}"), b"new")
        assert os.pread(nameless.fileno(), 100, 0) == b"new"
    with pytest.raises(Refused, match="Is a directory"):
        write(runtime, tmp_path, b"new")
