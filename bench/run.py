"""Measures akc against its peers, prints tables, and writes results.json and charts.

A time is reported only if the answers agree. It is the median over the rounds, with half their range. A ratio above 1
means that akc is ahead. This interpreter must have the peers, which `make bench` installs.
"""

import argparse
import importlib
import importlib.metadata
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness.running import BENCH, Bench, BenchmarkError, execute

# Each section is a function of the same name, in this module of the harness. The last three load the peers into this
# process, which would then count in the peak memory of those that it starts.
SECTIONS = {
    "ceilings": "ceilings",
    "programs": "races",
    "varied": "races",
    "textbook": "races",
    "blocks": "races",
    "kernels": "gpu",
    "sweep": "sweep",
    "latency": "latency",
    "gradients": "gradients",
    "scaling": "scaling",
    "in_process": "in_process",
    "pairs": "pairs",
}
# The sections from which single programs can be picked.
PROGRAMS = {
    section: f"{section}/*.py" for section in ("programs", "varied", "textbook", "blocks", "kernels", "sweep")
} | {
    "gradients": "gradients/pendulum*.py",
    "latency": "../tests/programs/acceptance/numba/*.py",
}
PEERS = ("numpy", "numba", "numba-cuda", "jax", "warp-lang")


def default_compiler() -> Path:
    """In the GPU bundle, akc lies beside this folder."""
    bundled = BENCH.parent / "akc"
    return Path(os.environ.get("AKC") or (bundled if bundled.is_file() else BENCH.parent / "build" / "akc"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"a program, or a section: {', '.join(SECTIONS)}")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each contestant (default: 3)")
    parser.add_argument("--out", type=Path, default=Path("build/bench"), help="the folder for results and charts")
    parser.add_argument("--draw", action="store_true", help="only draw the charts, from the results in that folder")
    options = parser.parse_args()
    known = {*SECTIONS, *(name for section in PROGRAMS for name in programs_of(section))}
    if unknown := set(options.names) - known:
        parser.error(f"no such program or section: {', '.join(sorted(unknown))}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def programs_of(section: str) -> frozenset[str]:
    paths = BENCH.glob(PROGRAMS[section]) if section in PROGRAMS else ()
    return frozenset(path.stem for path in paths if not path.stem.endswith("_prange"))


def describe_machine(bench: Bench) -> dict[str, Any]:
    installed = {package.name.lower(): package.version for package in importlib.metadata.distributions()}
    return {
        "cpu": bench.cpu,
        "gpu": bench.gpu,
        "akc": execute([bench.compiler, "--version"]).output.strip(),
        "peers": {peer: installed[peer] for peer in PEERS if peer in installed},
        "rounds": bench.rounds,
    }


def save(results: dict[str, Any], path: Path) -> None:
    """An interrupted run leaves the tables that it finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".tmp")
    unfinished.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    unfinished.replace(path)


def measure(bench: Bench, names: set[str], path: Path) -> None:
    bench.find_devices()
    results: dict[str, Any] = {"machine": describe_machine(bench), "tables": {}}
    print(f"CPU: {bench.cpu}\nGPU: {bench.gpu or 'none'}\n{results['machine']['akc']}\n", flush=True)
    for section, module in SECTIONS.items():
        is_whole = not names or section in names
        bench.names = frozenset() if is_whole else programs_of(section) & names
        if not is_whole and not bench.names:
            continue
        for table in getattr(importlib.import_module(f"harness.{module}"), section)(bench):
            print(table.as_markdown(), end="\n\n", flush=True)
            results["tables"][table.name] = table.as_json()
            save(results, path)


def draw(path: Path) -> None:
    try:
        from harness.charts import draw_charts
    except ModuleNotFoundError as missing:
        print(f"bench: no charts, since {missing.name} is not installed", file=sys.stderr)
        return
    draw_charts(json.loads(path.read_text(encoding="utf-8")), path.parent)


def main() -> None:
    options = parse_arguments()
    path = options.out / "results.json"
    try:
        if not options.draw:
            with tempfile.TemporaryDirectory() as scratch:
                bench = Bench(default_compiler().resolve(), Path(scratch), options.rounds, frozenset())
                measure(bench, set(options.names), path)
        draw(path)
    except (BenchmarkError, OSError, json.JSONDecodeError) as error:
        sys.exit(f"bench: {error}")
    print(f"The results are in {options.out}")


if __name__ == "__main__":
    main()
