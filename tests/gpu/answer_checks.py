"""Test programs on the GPU: against their recorded answers, and under NVIDIA's memory checker."""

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


def check_memory(host: Host, program: Path) -> None:
    sanitizer = shutil.which("compute-sanitizer") or shutil.which("/usr/local/cuda/bin/compute-sanitizer")
    if host.is_simulator:
        raise Skipped("compute-sanitizer needs a real GPU")
    if not sanitizer:
        raise Skipped("compute-sanitizer is not installed")
    log = host.scratch / "sanitizer.log"
    options = ("--tool", "memcheck", "--error-exitcode", str(SANITIZER_STATUS), "--log-file", log)
    log.write_text("")
    run = host.run(sanitizer, *options, host.bundle / "akc", program, "--device=gpu")
    findings = log.read_text(errors="replace")
    if "Device not supported" in findings:
        raise Skipped("compute-sanitizer does not support this device")
    if run.returncode == SANITIZER_STATUS or "ERROR SUMMARY: 0 errors" not in findings:
        raise Failed(findings.strip() or run.stderr.strip())
    if fault := fault_in(program, run):
        raise Failed(fault)


def answer_checks(host: Host) -> Iterator[Check]:
    for program in chosen_programs(host):
        name = program.relative_to(host.bundle / "programs").with_suffix("")
        yield f"answer {name}", partial(check_answer, host, program)


def memory_checks(host: Host) -> Iterator[Check]:
    for name in SANITIZED[:1] if host.is_quick else SANITIZED:
        yield f"memcheck {name}", partial(check_memory, host, acceptance_program(host, name))
