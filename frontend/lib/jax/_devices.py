"""Devices. `--device` says where array operations run, so what a script asks for is only a preference."""

from _akc import is_jax, kind_of, on_gpu, refuse, runtime
from _trees import tree_map
from numpy._creation import asarray

from jax._functions import tree_to_jax


class Device:
    _description = "JAX device"
    id = 0
    process_index = 0
    platform = property(lambda _: "gpu" if on_gpu() else "cpu")
    device_kind = property(lambda _: runtime("device_name", 0) if on_gpu() else "cpu")

    def __str__(self):
        return "cuda:0" if on_gpu() else "cpu:0"

    def __repr__(self):
        return "CudaDevice(id=0)" if on_gpu() else "CpuDevice(id=0)"


def devices(backend=None):
    if backend is not None and backend not in ("cpu", "gpu", "cuda", "tpu"):
        raise RuntimeError(f"Unknown backend {backend}")
    return [Device()]


def local_devices(process_index=None, backend=None):
    return devices(backend)


def device_count(backend=None):
    return len(devices(backend))


def default_backend():
    return Device().platform


class Scope:
    """A context manager that changes nothing."""

    _description = "JAX context"

    def __enter__(self):
        pass

    def __exit__(self):
        pass


def default_device(device):
    if kind_of(device) not in ("Device", "str", "none"):
        refuse(ValueError, "jax.default_device expects a Device, a platform's name or None", "pass jax.devices()[0]")
    return Scope()


def named_scope(name):
    return Scope()


def disable_jit(disable=True):
    return Scope()


def device_put(x, device=None, *, donate=False):
    return tree_to_jax(x)


def device_get(x):
    return tree_map(lambda leaf: asarray(leaf).copy() if is_jax(leaf) else leaf, x)


def block_until_ready(x):
    effects_barrier()
    return x


def effects_barrier():
    runtime("synchronize")
