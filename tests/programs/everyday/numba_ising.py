"""The Ising model across its transition, with command-line options."""
import argparse
import logging
from dataclasses import dataclass, field

import numpy as np
from numba import njit, prange

logging.basicConfig(level=logging.WARNING)
log = logging.getLogger(__name__)


@dataclass
class Result:
    temperature: float
    magnetisation: float
    history: list = field(default_factory=list)


@njit(inline="always")
def uniform(state):
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) / 2.0**53


@njit(parallel=True)
def scan(temperatures, n, sweeps):
    out = np.empty((len(temperatures), sweeps))
    for k in prange(len(temperatures)):
        state = np.array([k + 1], dtype=np.uint64)
        spins = np.ones((n, n), np.int8)
        for sweep in range(sweeps):
            for i, j in np.ndindex(n, n):
                around = spins[i - 1, j] + spins[(i + 1) % n, j] + spins[i, j - 1] + spins[i, (j + 1) % n]
                if uniform(state) < np.exp(-2.0 * spins[i, j] * around / temperatures[k]):
                    spins[i, j] *= -1
            out[k, sweep] = abs(spins.sum()) / n**2
    return out


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=8, help="spins along a side")
    parser.add_argument("--sweeps", type=int, default=20)
    parser.add_argument("-v", "--verbose", action="store_true")
    args = parser.parse_args()
    log.info("running %d sweeps", args.sweeps)
    temperatures = np.linspace(1.5, 3.5, 5)
    results = [
        Result(float(t), float(m[10:].mean()), m.tolist())
        for t, m in zip(temperatures, scan(temperatures, args.size, args.sweeps))
    ]
    for r in results:
        print(f"T={r.temperature:.2f}  |m|={r.magnetisation:.4f}", r.history[-2:] if args.verbose else "")
    print("most ordered at", max(results, key=lambda r: r.magnetisation).temperature)


if __name__ == "__main__":
    main()
