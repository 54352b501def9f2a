"""Reductions, scans, sorts and counts of each row inside a prange loop, and of the whole array outside one."""
import numpy as np
from numba import njit, prange


@njit(parallel=True)
def summarise(blocks, table):
    results = np.zeros((len(blocks), 6))
    for i in prange(len(blocks)):
        block = blocks[i]
        results[i, 0] = block.sum(axis=0).max() + block.min(axis=1).argmax()
        results[i, 1] = np.cumsum(block, axis=1)[-1, 2] + np.cumprod(block[0, :3])[-1]
        results[i, 2] = np.searchsorted(table, block[1, 1]) + np.interp(block[0, 1], table, table[::-1])
        results[i, 3] = np.nanmean(block) + np.count_nonzero(block > 3, axis=0)[1]
        results[i, 4] = np.convolve(block[0], table[:3])[4]
    return results


@njit(parallel=True)
def rank(blocks):
    results = np.zeros((len(blocks), 6))
    for i in prange(len(blocks)):
        values = blocks[i].ravel()
        results[i, 0] = np.sort(values)[3] + np.argsort(values, kind="mergesort")[5]
        results[i, 1] = np.median(values) + np.percentile(values, 25)
        results[i, 2] = np.unique(values).size + np.partition(values, 7)[7]
        results[i, 3] = np.bincount(values.astype(np.int64))[2]
        results[i, 4] = np.histogram(values, 4)[0][1]
        blocks[i, 0].sort()
    return results


blocks = (np.arange(40 * 4 * 8) ** 2 % 23 % 9).reshape(40, 4, 8).astype(np.float64)
table = np.array([0.0, 2.0, 4.0, 8.0])
print(summarise(blocks, table).sum(axis=0).tolist())
print(rank(blocks).sum(axis=0).tolist(), blocks[7].tolist())
