"""A thin ctypes binding to the simulator, for its own tests."""

import ctypes
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
POISON = 0x7FFBADAD


class DriverError(Exception):
    """A failed call. Its text is the name of the result."""


def as_argument(value):
    """Integers go as whole 64-bit words, which suits pointers, sizes and narrower parameters alike."""
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_uint64(value) if isinstance(value, int) else value


class Driver:
    """One loaded copy of the library. `driver.cuName(...)` calls a function and raises if it fails."""

    def __init__(self, library):
        self.library = ctypes.CDLL(str(library))

    def __getattr__(self, name):
        function = getattr(self.library, name)

        def call(*arguments):
            if result := function(*map(as_argument, arguments)):
                text = ctypes.c_char_p()
                self.library.cuGetErrorName(result, ctypes.byref(text))
                raise DriverError(text.value.decode())

        return call

    def get(self, name, *arguments, dtype=np.uint64):
        """Calls a function whose first parameter receives its answer."""
        answer = np.zeros(1, dtype)
        getattr(self, name)(answer, *arguments)
        return answer.item()

    def start(self, device=0):
        self.cuInit(0)
        self.context = self.get("cuDevicePrimaryCtxRetain", device)
        self.cuCtxSetCurrent(self.context)
        return self

    def allocate(self, size):
        return self.get("cuMemAlloc_v2", size)

    def upload(self, array):
        address = self.allocate(array.nbytes)
        self.cuMemcpyHtoD_v2(address, array, array.nbytes)
        return address

    def download(self, address, count, dtype=np.uint32):
        array = np.zeros(count, dtype)
        self.cuMemcpyDtoH_v2(array, address, array.nbytes)
        return array

    def load(self, text):
        return self.get("cuModuleLoadData", text.encode())

    def function(self, module, name):
        return self.get("cuModuleGetFunction", module, name.encode())

    def assemble(self, body, declarations="", buffers=1):
        """A kernel whose body finds its buffers in %buffer0 and on, and its thread's index in %index."""
        parameters = ", ".join(f".param .u64 buffer{i}" for i in range(buffers))
        loads = "".join(f"ld.param.u64 %buffer{i}, [buffer{i}];" for i in range(buffers))
        registers = ".reg .pred %p<4>; .reg .b16 %h<8>; .reg .b32 %r<8>, %index; .reg .b64 %d<8>, %buffer<8>;"
        index = "mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %index, %r0, %r1, %r2;"
        text = f"{HEADER}{declarations} .entry test({parameters}) {{ {registers} {loads} {index}\n{body}\n}}"
        return self.function(self.load(text), "test")

    def launch(self, kernel, grid, block, *arguments, shared=0, stream=0):
        """An argument is a NumPy scalar, or an integer that holds a device address."""
        values = [np.array(np.uint64(value) if isinstance(value, int) else value) for value in arguments]
        pointers = np.array([value.ctypes.data for value in values], np.uint64)
        shape = [size for sizes in (grid, block) for size in (np.atleast_1d(sizes).tolist() + [1, 1])[:3]]
        self.cuLaunchKernel(kernel, *shape, shared, stream, pointers, None)

    def run(self, kernel, grid, block, *arguments, shared=0):
        """Launches and waits. Arrays are copied to the device and back."""
        arrays = {i: value for i, value in enumerate(arguments) if isinstance(value, np.ndarray)}
        addresses = {i: self.upload(array) for i, array in arrays.items()}
        self.launch(kernel, grid, block, *(addresses.get(i, value) for i, value in enumerate(arguments)), shared=shared)
        self.cuCtxSynchronize()
        for i, array in arrays.items():
            self.cuMemcpyDtoH_v2(array, addresses[i], array.nbytes)
            self.cuMemFree_v2(addresses[i])
