"""The runtime as a shared library, called through ctypes as generated code would call it."""

import ctypes
import struct
from ctypes import POINTER, Structure, byref, c_bool, c_char, c_char_p, c_double, c_int, c_int32, c_int64, c_void_p

import numpy as np

DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]
NO_SITE = -1


class Object(Structure):
    _fields_ = [("references", c_int64), ("kind", c_int64), ("data", c_void_p), ("length", c_int64)]

    def contents_as_bytes(self):
        return ctypes.string_at(self.data, self.length)


class Array(Structure):
    _fields_ = [
        ("buffer", POINTER(Object)),
        ("dtype", c_int),
        ("rank", c_int),
        ("offset", c_int64),
        ("shape", c_int64 * 32),
        ("strides", c_int64 * 32),
    ]


class Options(Structure):
    _fields_ = [("threads", c_int), ("use_gpu", c_bool)]


class Outcome(Structure):
    _fields_ = [("status", c_int), ("message", c_char_p), ("traffic", c_int64 * 5)]


Entry = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p)


class Refused(Exception):
    """Holds "KIND: MESSAGE" for an error in a run, or the reason that a file function gave."""


def string(text):
    """An immortal string."""
    encoded = text.encode(errors="surrogatepass")
    storage = ctypes.create_string_buffer(encoded)
    result = Object(-1, 1, ctypes.addressof(storage), len(encoded))
    result.storage = storage
    return result


def words(*values):
    def word(value):
        if isinstance(value, Object):
            return ctypes.addressof(value)
        if isinstance(value, np.float32):
            return int(value.view(np.uint32))
        return struct.unpack("Q", struct.pack("d", value))[0] if isinstance(value, float) else value % 2**64

    result = (ctypes.c_uint64 * len(values))(*map(word, values))
    result.values = values
    return result


def scalar_size(dtype):
    return dtype.itemsize // (2 if dtype.kind == "c" else 1)


def describe(view):
    """A view as the runtime sees it: an immortal buffer over the memory of its base, an offset and strides."""
    base = view if view.base is None else view.base
    buffer = (c_int64 * 5)(-1, 0, base.ctypes.data, base.nbytes, 3)
    unit = scalar_size(view.dtype)
    array = Array(ctypes.cast(buffer, POINTER(Object)), DTYPES.index(view.dtype), view.ndim)
    array.offset = (view.ctypes.data - base.ctypes.data) // unit
    array.shape[: view.ndim] = view.shape
    array.strides[: view.ndim] = [stride // unit for stride in view.strides]
    return array


class Runtime:
    def __init__(self, build):
        self.library = ctypes.CDLL(str(build / "unit/libakcrt.so"))
        self.library.akc_run.restype = Outcome
        self.library.akc_npy_load.restype = self.library.akc_npy_save_all.restype = c_bool
        self.library.akc_write_file.restype = c_bool

    @staticmethod
    def argument(value):
        if isinstance(value, str):
            return byref(string(value))
        return c_int64(value) if isinstance(value, int) else c_double(value) if isinstance(value, float) else value

    def pure(self, name, result_type, *arguments):
        function = self.library[f"akc_rt_{name}"]
        function.restype = result_type
        return function(*map(self.argument, arguments))

    def fallible(self, name, result_type, *arguments):
        result = result_type()

        def entry(thread, _):
            return self.pure(name, c_int32, c_void_p(thread), NO_SITE, *arguments, byref(result))

        empty_program = (c_int64 * 5)()
        outcome = self.library.akc_run(empty_program, Entry(entry), None, Options())
        if outcome.status:
            raise Refused(outcome.message.decode().removeprefix("akc: error: ").removesuffix("\n"))
        return result

    def text(self, name, *arguments):
        result = self.fallible(name, POINTER(Object), *arguments)
        text = result.contents.contents_as_bytes().decode(errors="surrogatepass")
        self.library.akc_rt_release(result)
        return text

    def on_file(self, name, path, *arguments):
        reason = (c_char * 512)()
        if not getattr(self.library, name)(bytes(path), *arguments, reason):
            raise Refused(reason.value.decode())
