"""Sample .npy files, written by NumPy: sound ones of every kind, and those that akc must refuse."""

import io
import pickle

import numpy as np
from runtime_library import DTYPES

__all__ = ("DTYPES", "FORMATS", "REFUSED", "SHAPES", "sample", "saved", "saved_as")

SHAPES = [(), (0,), (5,), (2, 0, 3), (2, 3, 4)]
FORMATS = [(1, "<", "C"), (2, ">", "C"), (3, "<", "F"), (1, ">", "F")]


def sample(dtype, shape):
    values = np.random.default_rng(0).integers(0, 100, shape) + np.zeros(shape, int)
    return np.array(values * (1 - 2j) if dtype.kind == "c" else values % 2 if dtype.kind == "b" else values, dtype)


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def saved_as(array, version, byte_order, order):
    file = io.BytesIO()
    np.lib.format.write_array(file, array.astype(array.dtype.newbyteorder(byte_order), order), (version, 0))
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
    (saved(np.zeros(4))[:3], "truncated"),
    (b"", "empty"),
    (b"1.5,2.5\n", "not a .npy file"),
    (pickle.dumps([1.5]), "a pickle"),
    (b"PK\x03\x04 and so on", ".npz"),
    (b"\x93NUMPY\x04\x00", "version, 4.0"),
    (with_header("{'descr': '<f8', 'shape': ()}"), "damaged"),
    (with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (-1,)}"), "damaged"),
    (with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}"), "too large"),
    (with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (0, 1152921504606846975)}"), "too large"),
]
