"""`make fuzz`: runs batches until the time or the count is reached, and saves each failure with its smallest form."""

import argparse
import itertools
import secrets
import shlex
import sys
import time
from collections import Counter

from .oracles import ORACLES
from .samples import AKC, BUILD, save
from .search import judge_batch, smallest_failing

BATCH = 100


def parse_options():
    parser = argparse.ArgumentParser(prog="make fuzz FUZZ_FLAGS=", description=__doc__)
    parser.add_argument("dialects", nargs="*", metavar="DIALECT", help=f"of {', '.join(ORACLES)}; the default is all")
    parser.add_argument("--minutes", type=float, help="the default is 5, or no limit with --count")
    parser.add_argument("--count", type=int, help="samples of each dialect")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), help="of the first batch")
    parser.add_argument("--category")
    parser.add_argument("--size")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--shrink", type=float, default=60, metavar="SECONDS", help="the time for each failure")
    options = parser.parse_args()
    if unknown := set(options.dialects) - set(ORACLES):
        parser.error(f"no dialect is called {unknown.pop()}")
    options.minutes = options.minutes or (float("inf") if options.count else 5)
    return options


def batches(options):
    """Each is a dialect, a seed and a count."""
    deadline = time.monotonic() + 60 * options.minutes
    for number in itertools.count():
        count = min(BATCH, options.count - number * BATCH) if options.count else BATCH
        for dialect in options.dialects or ORACLES:
            if count <= 0 or time.monotonic() > deadline:
                return
            yield dialect, options.seed + number, count


def keep(name, sample, verdict, seconds):
    folder = BUILD / "differential" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "original.py").write_text(sample.source)
    print(f"{name}: {verdict.kind}\n    {verdict.detail.strip().splitlines()[0]}", flush=True)
    if verdict.is_failure and seconds:
        sample = smallest_failing(sample, verdict, seconds)
    (folder / "verdict.txt").write_text(f"{verdict.kind}\n{verdict.detail}\n")
    (folder / "command.txt").write_text(shlex.join([str(AKC), *save(sample, folder)]) + "\n")


def main():
    options, counts, failures = parse_options(), Counter(), Counter()
    steering = [f"--{name}={value}" for name in ("category", "size", "jobs") if (value := getattr(options, name))]
    print(f"seeds from {options.seed}; failures go to {BUILD / 'differential'}", flush=True)
    try:
        for dialect, seed, count in batches(options):
            judged = judge_batch(dialect, f"--seed={seed}", f"--count={count}", *steering)
            for index, (sample, verdict) in enumerate(judged):
                counts[dialect, "agree" if not verdict else "fail" if verdict.is_failure else "are unstable"] += 1
                if verdict:
                    failures[verdict.kind] += verdict.is_failure
                    keep(f"{dialect}-{seed}-{index}", sample, verdict, options.shrink)
    except KeyboardInterrupt:
        print("interrupted")
    for (dialect, outcome), count in sorted(counts.items()):
        print(f"{dialect}: {count} {outcome}")
    return int(failures.total() > 0)


sys.exit(main())
