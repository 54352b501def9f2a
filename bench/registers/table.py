"""Prints the registers and spills that ptxas gives each kernel, from akc and from nvcc. Needs no GPU.

kernels.ptx is `nvcc -ptx -arch=sm_75 kernels.cu`, so only --nvcc needs the CUDA compiler.
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
REPORT = re.compile(
    r"Compiling entry function '(\w+?)(?:_kernel)?'"
    r".*?(\d+) bytes stack frame, (\d+) bytes spill stores.*?Used (\d+) registers",
    re.DOTALL,
)


class Usage(NamedTuple):
    registers: int
    spilled_bytes: int
    stack_bytes: int


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def assemble(ptxas: str | Path, ptx: str, arch: str) -> dict[str, Usage]:
    """What each kernel of a module uses."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "kernels.ptx"
        source.write_text(ptx)
        report = output_of(ptxas, "-v", f"-arch={arch}", source, "-o", source.with_suffix(".cubin"))
    return {name: Usage(int(used), int(spill), int(stack)) for name, stack, spill, used in REPORT.findall(report)}


def compile_c(arch: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder) / "kernels.ptx"
        output_of("nvcc", "-ptx", f"-arch={arch}", HERE / "kernels.cu", "-o", ptx)
        return ptx.read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("--nvcc", action="store_true", help="compile kernels.cu, in place of reading kernels.ptx")
    options = parser.parse_args()
    akc = (os.environ.get("AKC", HERE.parent.parent / "build/akc"), HERE / "kernels.py", "--emit=ptx")
    from_c = compile_c(options.arch) if options.nvcc else (HERE / "kernels.ptx").read_text()
    theirs = assemble("ptxas", from_c, options.arch)
    unchecked = assemble("ptxas", output_of(*akc, f"--arch={options.arch}", "--unchecked"), options.arch)
    checked = assemble("ptxas", output_of(*akc, f"--arch={options.arch}"), options.arch)
    print("| Kernel | CUDA C | akc `--unchecked` | Ratio | akc with checks | Bytes spilled |")
    print("|---|---|---|---|---|---|")
    for name in sorted(theirs):
        c, fast, safe = theirs[name], unchecked[name], checked[name]
        print(
            f"| `{name}` | {c.registers} | {fast.registers} | {fast.registers / c.registers:.2f} | {safe.registers} "
            f"| {fast.spilled_bytes + safe.spilled_bytes} |"
        )


if __name__ == "__main__":
    main()
