"""JAX's public names."""

from numpy._left_out import look_up as _look_up

from jax._array import Array
from jax._config import config
from jax._custom import custom_jvp, custom_vjp
from jax._derivatives import grad, hessian, jacfwd, jacrev, jvp, linearize, value_and_grad, vjp
from jax._derivatives import jacrev as jacobian
from jax._devices import (
    Device,
    block_until_ready,
    default_backend,
    default_device,
    device_count,
    device_get,
    device_put,
    devices,
    disable_jit,
    effects_barrier,
    local_devices,
    named_scope,
)
from jax._devices import device_count as local_device_count
from jax._functions import ShapeDtypeStruct, checkpoint, eval_shape, jit, make_jaxpr, named_call, vmap
from jax._functions import checkpoint as remat

__all__ = (
    "Array",
    "Device",
    "ShapeDtypeStruct",
    "block_until_ready",
    "checkpoint",
    "config",
    "custom_jvp",
    "custom_vjp",
    "default_backend",
    "default_device",
    "device_count",
    "device_get",
    "device_put",
    "devices",
    "disable_jit",
    "effects_barrier",
    "eval_shape",
    "grad",
    "hessian",
    "jacfwd",
    "jacobian",
    "jacrev",
    "jit",
    "jvp",
    "linearize",
    "local_device_count",
    "local_devices",
    "make_jaxpr",
    "named_call",
    "named_scope",
    "remat",
    "value_and_grad",
    "vjp",
    "vmap",
    "__version__",
)

__version__ = "0.10.0"

_ADVICE = (
    ("pmap shard_map smap", "akc runs on one device, and uses all its cores: use jax.vmap"),
    (
        "sharding make_mesh set_mesh NamedSharding P distributed device_put_sharded device_put_replicated",
        "akc runs on one device: leave the sharding out",
    ),
    ("xla_computation", "JAX replaced it with jax.jit(f).lower(x).as_text(); in akc, print jax.make_jaxpr(f)(x)"),
    ("ir_extractor", "it is no part of JAX; print jax.make_jaxpr(f)(x), or use akc --emit"),
    ("tree_map tree_multimap", "JAX has removed it: use jax.tree.map"),
    ("tree_leaves", "JAX has removed it: use jax.tree.leaves"),
    ("tree_flatten", "JAX has removed it: use jax.tree.flatten"),
    ("tree_unflatten", "JAX has removed it: use jax.tree.unflatten"),
    ("tree_structure", "JAX has removed it: use jax.tree.structure"),
    ("partial", "JAX has removed it: use functools.partial"),
    ("pure_callback", "call the function directly"),
    ("custom_gradient", "use jax.custom_vjp"),
    ("linear_transpose", "use jax.vjp"),
    ("profiler", "use time.perf_counter(), or akc --report"),
    ("export stages core extend interpreters", "print jax.make_jaxpr(f)(x), or use akc --emit"),
    ("experimental image", "write what it does with jax.numpy and jax.lax"),
)


def _advice(name):
    return _look_up(_ADVICE, name)
