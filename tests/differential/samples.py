"""Samples, and what akc gives for them in each mode: a list of outputs, or an error's message.

The outputs are a function's results, then its array arguments as it left them.
"""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

BUILD = Path(os.environ.get("AKC_BUILD", Path(__file__).resolve().parents[2] / "build")).resolve()
AKC = os.environ.get("AKC", BUILD / "akc")
MODES = {
    "scalar": ("cpu", {"AKC_VECTORISE": "never"}),
    "vectorised": ("cpu", {"AKC_VECTORISE": "always"}),
    "simulator": ("gpu", {"LD_LIBRARY_PATH": str(BUILD / "ptxsim")}),
}
# BLAS adds in an order of its own, and the GPU's products in another.
PRODUCTS = ("@ ", "dot(", "matmul(", "einsum(", "inner(")

WRAPPER = """

def outputs_of_sample({names}):
    result = {entry}({names})
    results = () if result is None else result if isinstance(result, tuple) else (result,)
    return (*results, {arrays})
"""


@dataclass(frozen=True)
class Sample:
    dialect: str
    source: str
    entry: str
    inputs: list
    grid: tuple
    block: tuple
    depends_on_order: bool

    @property
    def may_round_differently(self):
        return self.depends_on_order or self.dialect != "warp" and any(word in self.source for word in PRODUCTS)


def array_of(tensor):
    return np.array(tensor["data"], tensor["dtype"]).reshape(tensor["shape"])


def sample_of(record):
    inputs = [array_of(tensor) for tensor in record["inputs"] or []]
    launch = tuple(record.get("grid", ())), tuple(record.get("block", ()))
    return Sample(record["dialect"], record["source"], record["entry"], inputs, *launch, "depends_on_order" in record)


def outputs_of(record):
    if "error" in record:
        return record["error"]
    results = [tensor for tensor in record["outputs"] if "name" not in tensor]
    latest = {t["name"]: t for t in record["inputs"] + record["outputs"] + record.get("changed", []) if "name" in t}
    return [array_of(tensor) for tensor in results + [tensor for tensor in latest.values() if tensor["shape"]]]


def run_akc(mode, *words, timeout=None):
    device, settings = MODES[mode]
    environment = {**os.environ, **settings, "AKC_VERIFY": "1", "AKC_CACHE_MB": "0"}
    command = [AKC, *words, f"--device={device}"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=timeout)


def records_in(mode, flags):
    result = run_akc(mode, "pairs", "--emit=tokens", "--validate", *flags)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    if result.returncode != any("error" in record for record in records):
        raise RuntimeError(f"akc pairs ended with status {result.returncode}:\n{result.stderr}")
    return records


def generate(*flags):
    """Each sample that `akc pairs` makes with these flags, with its runs by mode."""
    batches = [records_in(mode, flags) for mode in MODES]
    return [
        (sample_of(records[0]), dict(zip(MODES, map(outputs_of, records), strict=True)))
        for records in zip(*batches, strict=True)
    ]


def save(sample, folder):
    """Writes the sample and its inputs, and returns the arguments with which akc runs it."""
    source, entry = sample.source, sample.entry
    if not sample.grid:
        names = [f"argument_{i}" for i in range(len(sample.inputs))]
        arrays = "".join(f"{name}, " for name, value in zip(names, sample.inputs, strict=True) if value.ndim)
        entry = f"jax_module.jit({entry})" if sample.dialect == "jax" else entry
        source += "import jax as jax_module\n" if sample.dialect == "jax" else ""
        source, entry = source + WRAPPER.format(names=", ".join(names), entry=entry, arrays=arrays), "outputs_of_sample"
    (folder / "sample.py").write_text(source)
    words = [str(folder / "sample.py"), f"--entry={entry}"]
    for number, value in enumerate(sample.inputs):
        np.save(folder / f"input_{number}.npy", value)
        words.append(f"--arg={folder}/input_{number}.npy")
    launch = {"grid": sample.grid, "block": sample.block}
    return words + [f"--{name}={','.join(map(str, sizes))}" for name, sizes in launch.items() if sizes]


def run_alone(sample, folder, output_count):
    """The runs of a sample that `akc pairs` did not make."""
    words, paths = save(sample, folder), [folder / f"output_{number}.npy" for number in range(output_count)]
    runs = {}
    for mode in MODES:
        try:
            result = run_akc(mode, *words, *(f"--out={path}" for path in paths), timeout=20)
        except subprocess.TimeoutExpired:
            runs[mode] = "error: it did not finish"
            continue
        runs[mode] = result.stderr if result.returncode else [np.load(path) for path in paths]
    return runs
