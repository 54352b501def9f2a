"""A model of the order of sums that runtime/abi.h lays down."""

import functools
import operator

LANES = 32
SHORT_ARRAY = 64


def pairwise(values):
    while len(values) > 1:
        values = [functools.reduce(operator.add, values[i : i + 2]) for i in range(0, len(values), 2)]
    return values[0]


def tree_sum(elements, block_size):
    blocks = [elements[start : start + block_size] for start in range(0, len(elements), block_size)]
    lanes = [
        [functools.reduce(operator.add, block[lane::LANES]) for lane in range(min(LANES, len(block)))]
        for block in blocks
    ]
    return pairwise([pairwise(totals) for totals in lanes]) if blocks else 0.0


def array_sum(array):
    if 0 < array.size <= SHORT_ARRAY:
        return functools.reduce(operator.add, array.flat)
    return tree_sum(array.reshape(-1), 1024)


def loop_sum(terms):
    block_size = LANES
    while block_size < 2048 and block_size * 512 <= len(terms):
        block_size *= 2
    return tree_sum(terms, block_size)
