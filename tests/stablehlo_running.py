"""Runs StableHLO text with jaxlib."""

import jax
import jax.extend
import numpy as np
from jax._src.lib import xla_client

TOLERANCES = {2: 2e-2, 4: 2e-4, 8: 1e-9}  # by the bytes of a float


def run_stablehlo(text, arguments):
    """Raises if jaxlib refuses the text, or the types of the arguments."""
    backend = jax.extend.backend.get_backend("cpu")
    options = xla_client.CompileOptions()
    options.executable_build_options.debug_options.xla_backend_optimization_level = 0
    executable = backend.compile_and_load(text, xla_client.DeviceList(tuple(backend.devices()[:1])), options)
    with jax.enable_x64():
        return [np.asarray(result) for result in executable.execute([jax.device_put(x) for x in arguments])]


def assert_same_results(results, expected, tolerance=None):
    """Floats may differ by a share of the largest, since XLA rounds and sums in its own way."""
    expected = [np.asarray(x) for x in expected]
    assert [(x.dtype, x.shape) for x in results] == [(x.dtype, x.shape) for x in expected]
    for position, (result, wanted) in enumerate(zip(results, expected, strict=True)):
        if wanted.dtype.kind not in "fc":
            np.testing.assert_array_equal(result, wanted, f"result {position}")
            continue
        share = tolerance or TOLERANCES[wanted.real.dtype.itemsize]
        scale = float(np.max(np.abs(wanted[np.isfinite(wanted)]), initial=1))
        np.testing.assert_allclose(result, wanted, share, share * scale, err_msg=f"result {position}")
