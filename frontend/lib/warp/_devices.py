"""Devices, modules and settings. `--device` says where kernels run, so what a script asks for is only a preference."""

import time

from _akc import kind_of, make, on_gpu, refuse, runtime

__all__ = (
    "LOG_DEBUG",
    "LOG_ERROR",
    "LOG_INFO",
    "LOG_WARNING",
    "Device",
    "Module",
    "ScopedCapture",
    "ScopedDevice",
    "ScopedStream",
    "ScopedTimer",
    "Stream",
    "capture_launch",
    "clear_kernel_cache",
    "config",
    "force_load",
    "get_cuda_device_count",
    "get_cuda_devices",
    "get_device",
    "get_devices",
    "get_module",
    "get_preferred_device",
    "get_stream",
    "init",
    "is_cpu_available",
    "is_cuda_available",
    "load_module",
    "set_device",
    "set_module_options",
    "synchronize",
    "synchronize_device",
    "synchronize_stream",
)

VERSION = "1.17.0"
LOG_DEBUG = 10
LOG_INFO = 20
LOG_WARNING = 30
LOG_ERROR = 40


class Device:
    _description = "Warp device"
    is_cuda = property(lambda _: on_gpu())
    is_cpu = property(lambda _: not on_gpu())
    alias = property(lambda _: "cuda:0" if on_gpu() else "cpu")
    name = property(lambda _: runtime("device_name", 0) if on_gpu() else "CPU")
    ordinal = property(lambda _: 0 if on_gpu() else -1)

    def __operate__(symbol, left, right):
        if symbol in ("==", "!="):
            return (str(left) == str(right) or (on_gpu() and "cuda" in (str(left), str(right)))) == (symbol == "==")

    def __str__(self):
        return self.alias

    def __repr__(self):
        return f"'{self.alias}'"


def get_device(ident=None):
    if kind_of(ident) not in ("none", "str", "Device"):
        refuse(TypeError, 'a device is a string such as "cpu" or "cuda:0"')
    return Device()


def get_preferred_device():
    return Device()


def get_devices():
    return [Device()]


def get_cuda_devices():
    return [Device() for _ in range(get_cuda_device_count())]


def set_device(ident):
    get_device(ident)


def is_cpu_available():
    return True


def is_cuda_available():
    return on_gpu()


def get_cuda_device_count():
    return int(on_gpu())


def synchronize():
    runtime("synchronize")


def synchronize_device(device=None):
    synchronize()


def synchronize_stream(stream_or_device=None):
    synchronize()


def init():
    """There is nothing to start."""


def clear_kernel_cache():
    """akc's cache cannot go stale."""


def set_module_options(options, module=None):
    """The options choose among ways to compile, and akc has one."""


def load_module(module=None, device=None, recursive=False, block_dim=None):
    """Kernels are compiled with the program."""


def force_load(device=None, modules=None, block_dim=None):
    """Kernels are compiled with the program."""


class Module:
    name: str

    def __new__(cls, name=None, loader=None):
        if name is None:
            refuse(TypeError, "wp.Module() needs a name", "write wp.get_module(__name__)")
        return make(cls, name)

    def load(self, device=None, block_dim=None):
        """Kernels are compiled with the program."""

    @property
    def ptx(self):
        refuse(AttributeError, "a module has no .ptx", "run akc --emit=ptx on the file")


def get_module(name):
    if kind_of(name) != "str":
        refuse(TypeError, "wp.get_module takes a name", "write kernel.module")
    return Module(name)


class _Config:
    _description = "Warp configuration"
    version = VERSION
    mode = "release"
    quiet = verbose = verify_fp = verify_cuda = False
    enable_backward = True
    log_level = LOG_INFO
    max_unroll = 16

    def __setattr__(self, name, value):
        """No setting changes what a program computes here."""


config = _Config()


class Stream:
    """Launches run in the order of the program, which every arrangement of streams allows."""

    def __new__(cls, device=None, priority=0):
        return make(cls)

    def wait_stream(self, other_stream, event=None):
        """That order holds already."""


def get_stream(device=None):
    return Stream()


class ScopedStream:
    stream: Stream

    def __new__(cls, stream, sync_enter=True, sync_exit=False):
        return make(cls, stream)

    def __enter__(self):
        return self.stream

    def __exit__(self):
        pass


class ScopedDevice:
    def __new__(cls, device):
        get_device(device)
        return make(cls)

    def __enter__(self):
        return Device()

    def __exit__(self):
        pass


class ScopedTimer:
    name: str
    prints: bool
    clock: list  # the start, and the milliseconds taken

    def __new__(cls, name, active=True, print=True, detailed=False, *, use_nvtx=False, color=None, synchronize=False):
        clock = [0.0, 0.0]
        return make(cls, name, bool(active) and bool(print), clock)

    @property
    def elapsed(self):
        return self.clock[1]

    def __enter__(self):
        synchronize()
        self.clock[0] = time.perf_counter()
        return self

    def __exit__(self):
        synchronize()
        self.clock[1] = 1000 * (time.perf_counter() - self.clock[0])
        if self.prints:
            print(f"{self.name} took {self.elapsed:.2f} ms")


def ScopedCapture(*args, **options):
    """An error at run time, since scripts keep graphs under `if device.is_cuda`."""
    raise NotImplementedError("CUDA graphs are not supported; launch the kernels directly")


capture_launch = ScopedCapture
