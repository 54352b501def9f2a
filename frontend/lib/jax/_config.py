"""jax.config. Only the width of the types means anything to akc."""

from _akc import is_constant, is_x64, make, refuse, set_x64

# These choose a device, a cache or a level of checking, and change no result of a program that runs.
_HARMLESS = (
    " jax_platform_name jax_platforms jax_default_device jax_default_matmul_precision jax_disable_jit jax_debug_nans "
    " jax_debug_infs jax_log_compiles jax_numpy_rank_promotion jax_numpy_dtype_promotion jax_traceback_filtering "
    " jax_compilation_cache_dir jax_enable_compilation_cache jax_persistent_cache_min_compile_time_secs "
    " jax_persistent_cache_min_entry_size_bytes jax_check_tracer_leaks jax_enable_checks jax_num_cpu_devices "
)


class _Config:
    _description = "JAX configuration"

    def update(self, name, val):
        if not is_constant(name) or (name == "jax_enable_x64" and not is_constant(val)):
            refuse(TypeError, "an option of JAX must be known at compile time", "write its name and value in the call")
        if name == "jax_enable_x64":
            set_x64(val)
        elif f" {name} " not in _HARMLESS:
            refuse(None, f"the JAX option '{name}' is not supported", "leave it out")

    def read(self, name):
        if name != "jax_enable_x64":
            refuse(None, f"reading the JAX option '{name}' is not supported")
        return is_x64()

    @property
    def jax_enable_x64(self):
        return is_x64()

    x64_enabled = jax_enable_x64


config = make(_Config)
