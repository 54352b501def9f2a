"""Test programs on the GPU: against their recorded answers and the CPU, and under NVIDIA's compute-sanitizer."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gpu.answers import fault_in
from gpu.host import Check, Failed, Host, Skipped

QUICK = ("numba/write_once", "corners/loop_prange_reductions", "errors/loop_write_past_end_kernel")
# In the last two, a thread must stop before it touches the memory that it was about to misuse.
SANITIZED = (
    "numba/write_once",
    "numba/edge_detection",
    "corners/loop_prange_reductions",
    "errors/loop_write_past_end_kernel",
    "errors/loop_write_past_end_prange",
)
# Programs whose threads cooperate also go through the tools for shared memory and barriers.
COOPERATIVE = ("cuda/*.py", "corners/block_*.py")
COOPERATIVE_TOOLS = ("memcheck", "racecheck", "synccheck")
SANITIZER_STATUS = 99


def acceptance_program(host: Host, name: str) -> Path:
    return host.bundle / "programs" / "acceptance" / f"{name}.py"


def chosen_programs(host: Host) -> list[Path]:
    if host.is_quick:
        return [acceptance_program(host, name) for name in QUICK]
    folder = host.bundle / "programs"
    with_answers = {answer.with_suffix(".py") for answer in folder.rglob("*.out")}
    return sorted(with_answers | set(folder.glob("acceptance/*/*.py")))


def check_answer(host: Host, program: Path) -> None:
    if fault := fault_in(program, host.akc(program, "--device=gpu")):
        raise Failed(fault)


def check_comparison(host: Host, program: Path) -> None:
    run = host.akc(program, "--compare")
    if mismatches := re.findall(r"^.*MISMATCH.*(?:\n {4}.*)?", run.stderr, re.M):
        raise Failed("\n".join(mismatches))
    if fault := fault_in(program, run):
        raise Failed(fault)


def check_placement(host: Host, program: Path) -> None:
    run = host.run("env", "AKC_PLACE=mixed", host.bundle / "akc", program, "--device=auto")
    if fault := fault_in(program, run):
        raise Failed(fault)
    if ": warning: " in run.stderr:
        raise Failed(run.stderr.strip())


def check_memory(host: Host, tool: str, program: Path) -> None:
    sanitizer = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    if host.is_simulator:
        raise Skipped("compute-sanitizer needs a real GPU")
    if not sanitizer:
        raise Skipped("compute-sanitizer is not installed")
    log = host.scratch / "sanitizer.log"
    options = ("--tool", tool, "--error-exitcode", str(SANITIZER_STATUS), "--log-file", log)
    log.write_text("")
    run = host.run(sanitizer, *options, host.bundle / "akc", program, "--device=gpu")
    findings = log.read_text(errors="replace")
    if "Device not supported" in findings:
        raise Skipped("compute-sanitizer does not support this device")
    if run.returncode == SANITIZER_STATUS or not re.search(r"SUMMARY: 0 (errors|hazards)", findings):
        raise Failed(findings.strip() or run.stderr.strip())
    if fault := fault_in(program, run):
        raise Failed(fault)


def answer_checks(host: Host) -> Iterator[Check]:
    for program in chosen_programs(host):
        name = program.relative_to(host.bundle / "programs").with_suffix("")
        yield f"answer {name}", partial(check_answer, host, program)


def comparison_checks(host: Host) -> Iterator[Check]:
    folder = host.bundle / "programs" / "acceptance"
    programs = [answer.with_suffix(".py") for answer in sorted(folder.glob("*/*.out"))]
    for program in [acceptance_program(host, QUICK[0])] if host.is_quick else programs:
        name = program.relative_to(folder).with_suffix("")
        yield f"compare {name}", partial(check_comparison, host, program)
        if host.is_quick or program.parent.name in ("cuda", "numpy"):
            yield f"placement {name}", partial(check_placement, host, program)


def memory_checks(host: Host) -> Iterator[Check]:
    for name in SANITIZED[:1] if host.is_quick else SANITIZED:
        yield f"memcheck {name}", partial(check_memory, host, "memcheck", acceptance_program(host, name))
    folder = host.bundle / "programs" / "acceptance"
    for pattern in () if host.is_quick else COOPERATIVE:
        for program in sorted(folder.glob(pattern)):
            cooperates = re.search(r"cuda\.(shared|sync[tw]|\w+_sync)", program.read_text(encoding="utf-8"))
            for tool in COOPERATIVE_TOOLS if cooperates else COOPERATIVE_TOOLS[:1]:
                yield f"{tool} {program.parent.name}/{program.stem}", partial(check_memory, host, tool, program)
