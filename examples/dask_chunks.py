"""Runs a compiled function over a chunked array, on a Dask cluster of worker processes.

It needs the akc package and dask[array,distributed]: `python examples/dask_chunks.py`.
"""

import dask.array as da
import numpy as np
from akc import njit, prange
from dask.distributed import Client, LocalCluster

LIMIT = 200


@njit
def collatz_steps(n):
    steps = 0
    while n != 1 and steps < LIMIT:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


@njit(parallel=True)
def steps_of(starts):
    steps = np.empty_like(starts)
    for i in prange(len(starts)):
        steps[i] = collatz_steps(starts[i])
    return steps


if __name__ == "__main__":
    workers = {"n_workers": 2, "threads_per_worker": 1, "processes": True}
    with LocalCluster(host="127.0.0.1", dashboard_address="127.0.0.1:0", **workers) as cluster, Client(cluster):
        steps = da.arange(1, 20_001, chunks=2_500).map_blocks(steps_of, dtype=np.int64)
        print(int(steps.sum().compute()))
