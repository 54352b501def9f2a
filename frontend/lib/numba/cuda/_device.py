"""The devices. When no GPU is in use, the CPU is the only one, and answers as a GPU with the same limits would."""

import _akc
from _akc import as_index, named_tuple, runtime

from numba.cuda import _launch
from numba.cuda._streams import SynchronisedAtExit, synchronize

__all__ = (
    "CudaSupportError",
    "close",
    "current_context",
    "defer_cleanup",
    "detect",
    "get_current_device",
    "gpus",
    "is_available",
    "list_devices",
    "profile_start",
    "profile_stop",
    "profiling",
    "select_device",
)


def _attribute(number, on_cpu):
    """The number is that of CU_DEVICE_ATTRIBUTE_ with the property's name."""
    return _akc.property(lambda device: runtime("device_attribute", device.id, number, on_cpu))


class CudaSupportError(ImportError):
    """Never raised, since there is always a device."""


class Device:
    id: int

    WARP_SIZE = 32
    MAX_THREADS_PER_BLOCK = _launch.MOST_THREADS
    MAX_BLOCK_DIM_X = _launch.LARGEST_BLOCK[0]
    MAX_BLOCK_DIM_Y = _launch.LARGEST_BLOCK[1]
    MAX_BLOCK_DIM_Z = _launch.LARGEST_BLOCK[2]
    MAX_GRID_DIM_X = _launch.LARGEST_GRID[0]
    MAX_GRID_DIM_Y = _launch.LARGEST_GRID[1]
    MAX_GRID_DIM_Z = _launch.LARGEST_GRID[2]
    MAX_SHARED_MEMORY_PER_BLOCK = 49152
    TOTAL_CONSTANT_MEMORY = 65536
    MAX_REGISTERS_PER_BLOCK = _attribute(12, 65536)
    CLOCK_RATE = _attribute(13, 1000000)
    MULTIPROCESSOR_COUNT = _attribute(16, 16)  # not the CPU's threads, or grids and their sums would depend on those
    KERNEL_EXEC_TIMEOUT = _attribute(17, 0)
    INTEGRATED = _attribute(18, 1)
    CAN_MAP_HOST_MEMORY = _attribute(19, 1)
    COMPUTE_MODE = _attribute(20, 0)
    CONCURRENT_KERNELS = _attribute(31, 0)
    PCI_BUS_ID = _attribute(33, 0)
    PCI_DEVICE_ID = _attribute(34, 0)
    MEMORY_CLOCK_RATE = _attribute(36, 1000000)
    GLOBAL_MEMORY_BUS_WIDTH = _attribute(37, 64)
    L2_CACHE_SIZE = _attribute(38, 1048576)
    MAX_THREADS_PER_MULTI_PROCESSOR = _attribute(39, 2048)
    MAX_THREADS_PER_MULTIPROCESSOR = MAX_THREADS_PER_MULTI_PROCESSOR
    ASYNC_ENGINE_COUNT = _attribute(40, 0)
    UNIFIED_ADDRESSING = _attribute(41, 1)
    COMPUTE_CAPABILITY_MAJOR = _attribute(75, 9)
    COMPUTE_CAPABILITY_MINOR = _attribute(76, 0)
    MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = _attribute(81, 233472)
    MAX_REGISTERS_PER_MULTIPROCESSOR = _attribute(82, 65536)
    MANAGED_MEMORY = _attribute(83, 1)
    SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO = _attribute(87, 2)
    MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = _attribute(97, _launch.MOST_SHARED_BYTES)
    MAX_BLOCKS_PER_MULTIPROCESSOR = _attribute(106, 32)
    COOPERATIVE_LAUNCH = 0

    @property
    def name(self):
        return runtime("device_name", self.id)

    @property
    def compute_capability(self):
        return self.COMPUTE_CAPABILITY_MAJOR, self.COMPUTE_CAPABILITY_MINOR

    def reset(self):
        synchronize()

    def __repr__(self):
        return f"<CUDA device {self.id} '{self.name}'>"

    __str__ = __repr__


class _ManagedDevice(Device):
    """As a context manager, it is the current device for a while."""

    previous: int

    def __enter__(self):
        select_device(self.id)

    def __exit__(self):
        select_device(self.previous)

    def __repr__(self):
        return f"<Managed Device {self.id}>"

    __str__ = __repr__


class _DeviceList:
    def __len__(self):
        return runtime("device_count")

    def _item(self, position):
        return _ManagedDevice(position, runtime("device_current"))

    def __getitem__(self, devnum):
        return self._item(runtime("device_find", devnum))

    def __iter__(self):
        for position in range(len(self)):
            yield self._item(position)

    def __str__(self):
        return ", ".join([str(device) for device in self])

    @property
    def current(self):
        return self._item(runtime("device_current"))


gpus = _DeviceList()


def list_devices():
    return gpus


def get_current_device():
    return Device(runtime("device_current"))


def select_device(device_id):
    runtime("device_select", runtime("device_find", as_index(device_id)))
    return get_current_device()


def is_available():
    """Kernels always run, on the CPU if need be."""
    return True


def detect():
    print(f"Found {len(gpus)} CUDA devices")
    for device in gpus:
        major, minor = device.compute_capability
        print(f"id {device.id}    {device.name:>20} {'[SUPPORTED]':>40}")
        print(f"{'Compute Capability':>40}: {major}.{minor}")
    print(f"Summary:\n\t{len(gpus)}/{len(gpus)} devices are supported")
    return True


def close():
    """Arrays stay usable, since each is freed with its last reference."""
    synchronize()


def defer_cleanup():
    return SynchronisedAtExit(None)


profiling = defer_cleanup
profile_start = synchronize
profile_stop = synchronize


class _Deallocations:
    def clear(self):
        """Freed memory is pooled, and goes back to the driver when that runs short."""


class _Context:
    device: Device

    deallocations = _Deallocations()

    def get_memory_info(self):
        return named_tuple((runtime("device_memory", False), runtime("device_memory", True)), "MemoryInfo free total")

    def synchronize(self):
        runtime("synchronize")

    reset = synchronize

    def defer_cleanup(self):
        return SynchronisedAtExit(None)


def current_context(devnum=None):
    return _Context(get_current_device() if devnum is None else select_device(devnum))
