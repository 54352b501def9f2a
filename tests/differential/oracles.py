"""What a sample should give. Each oracle takes samples, and returns for each its outputs or the exception raised."""

import ast
import contextlib
import importlib.util
import itertools
import signal
import tempfile
import warnings
from pathlib import Path

import numpy as np

from . import numba_model

MOST_CPU_SECONDS = 20
module_numbers = itertools.count()


@contextlib.contextmanager
def time_limit():
    """A shrunk program may have lost what ended its loop."""

    def expire(*_):
        raise TimeoutError("the oracle did not finish")

    previous = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def attempt(run, *arguments):
    try:
        with time_limit(), warnings.catch_warnings(action="ignore"):
            return run(*arguments)
    except Exception as error:
        return error


def one_at_a_time(run):
    return lambda samples: [attempt(run, sample) for sample in samples]


def fresh_arguments(sample):
    return [value.copy() if value.ndim else value[()] for value in sample.inputs]


def outputs_of(result, arguments):
    results = () if result is None else result if isinstance(result, tuple) else (result,)
    return [*map(np.asarray, results), *(argument for argument in arguments if np.ndim(argument))]


def entry_of(sample):
    scope = {"__name__": "sample"}
    exec(sample.source, scope)
    return scope[sample.entry]


@one_at_a_time
def as_written(sample):
    arguments = fresh_arguments(sample)
    return outputs_of(entry_of(sample)(*arguments), arguments)


@one_at_a_time
def modelled(sample):
    function, arguments = numba_model.load(sample.source)[sample.entry], fresh_arguments(sample)
    if sample.grid:
        return outputs_of(numba_model.launch(function, sample.grid, sample.block, arguments), arguments)
    return outputs_of(function(*arguments), arguments)


@one_at_a_time
def real_jax(sample):
    import jax

    jax.config.update("jax_enable_x64", False)
    function, arguments = entry_of(sample), fresh_arguments(sample)
    compiled = jax.jit(function).lower(*arguments).compile({"xla_backend_optimization_level": 0})
    outputs = outputs_of(compiled(*arguments), arguments)
    jax.clear_caches()
    return outputs


@one_at_a_time
def eager_jax(sample):
    """XLA has faults of its own, as in an update from an overlapping transpose."""
    import jax

    arguments = fresh_arguments(sample)
    with jax.disable_jit():
        return outputs_of(entry_of(sample)(*map(jax.numpy.asarray, arguments)), arguments)


def with_suffix(source, suffix):
    """Renames what the file defines, so that several files can be joined."""
    tree = ast.parse(source)
    defined = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    defined |= {node.targets[0].id for node in tree.body if isinstance(node, ast.Assign)}
    for node in ast.walk(tree):
        for field in ("id", "name", "arg"):
            if not isinstance(node, ast.keyword | ast.alias) and getattr(node, field, None) in defined:
                setattr(node, field, getattr(node, field) + suffix)
    return ast.unparse(tree) + "\n"


def import_text(source, folder):
    path = Path(folder) / f"samples_{next(module_numbers)}.py"
    path.write_text(source)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def launch_warp(wp, kernel, sample):
    arguments = []
    for value, parameter in zip(sample.inputs, kernel.adj.args, strict=True):
        if hasattr(parameter.type, "ndim"):
            arguments.append(wp.array(value, dtype=parameter.type.dtype, device="cpu"))
        else:
            arguments.append(parameter.type(*value.ravel().tolist()))
    wp.launch(kernel, dim=sample.grid, inputs=arguments, device="cpu")
    pairs = zip(arguments, sample.inputs, strict=True)
    return [argument.numpy() if hasattr(argument, "numpy") else value for argument, value in pairs if value.ndim]


def real_warp(samples):
    """Warp takes a second or more for each module, so the samples share one, unless it is refused."""
    import warp as wp

    with tempfile.TemporaryDirectory() as folder:
        wp.config.log_level, wp.config.enable_backward, wp.config.kernel_cache_dir = wp.LOG_ERROR, False, folder
        wp.config.optimization_level = 0
        try:
            module = import_text("".join(with_suffix(s.source, f"_{i}") for i, s in enumerate(samples)), folder)
            wp.load_module(module.__name__, device="cpu", block_dim=1)
        except Exception as error:
            half = len(samples) // 2
            return real_warp(samples[:half]) + real_warp(samples[half:]) if half else [error]
        return [attempt(launch_warp, wp, getattr(module, f"{s.entry}_{i}"), s) for i, s in enumerate(samples)]


# A later oracle is slower, and is asked only where akc disagrees with the one before.
ORACLES = {
    "numba": [modelled, as_written],
    "cuda": [modelled],
    "numpy": [as_written],
    "warp": [real_warp],
    "jax": [real_jax, eager_jax],
}
