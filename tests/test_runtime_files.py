"""The runtime's .npy files against NumPy's, and its promise to write a whole file or none."""

import ctypes
import io
import resource
from pathlib import Path

import numpy as np
import pytest
from runtime_library import DTYPES, Array, Refused, Runtime, describe, scalar_size

SHAPES = [(), (0,), (5,), (2, 0, 3), (2, 3, 4), (300, 200)]


@pytest.fixture(scope="module")
def runtime(build):
    return Runtime(build)


def sample(dtype, shape):
    values = np.random.default_rng(0).integers(0, 100, shape) + np.zeros(shape, int)
    return np.array(values * (1 - 2j) if dtype.kind == "c" else values % 2 if dtype.kind == "b" else values, dtype)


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
    for shape in SHAPES:
        want = sample(dtype, shape)
        for version, byte_order, order in [(1, "<", "C"), (2, ">", "C"), (3, "<", "F"), (1, ">", "F")]:
            with open(tmp_path / "a.npy", "wb") as file:
                np.lib.format.write_array(file, want.astype(dtype.newbyteorder(byte_order), order), (version, 0))
            got = load(runtime, tmp_path / "a.npy")
            np.testing.assert_array_equal(got, want, strict=True)
            assert got.flags.c_contiguous


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_save(runtime, tmp_path, dtype):
    cube = sample(dtype, (4, 5, 6))
    views = [cube[1:3], cube.T, cube[::-1, 1::2, 3], np.broadcast_to(cube[2, 1], (3, 6))]
    for view in views + [sample(dtype, shape) for shape in SHAPES]:
        runtime.on_file("akc_npy_save", tmp_path / "a.npy", ctypes.byref(describe(view)))
        np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), view, strict=True)


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def with_header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


REFUSED = [
    (saved(np.array([None])), "dtype, object"),
    (saved(np.zeros(2, np.longdouble)), "dtype, longdouble"),
    (saved(np.array(["text"])), "dtype, str"),
    (saved(np.zeros(2, "M8[ns]")), "dtype, datetime64"),
    (saved(np.zeros(2, "f4,i4")), "structured"),
    (saved(np.zeros((1,) * 33)), "more than 32 dimensions"),
    (saved(np.zeros(4))[:-1], "truncated: its shape needs 32 bytes, and it has 31"),
    (saved(np.zeros(4))[:40], "truncated"),
    (b"", "not a .npy file"),
    (b"PK\x03\x04 and so on", ".npz"),
    (b"\x93NUMPY\x04\x00", "version, 4.0"),
    (with_header("{'descr': '<f8', 'shape': ()}"), "damaged"),
    (with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (-1,)}"), "damaged"),
    (with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}"), "too large"),
]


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
