"""A loop that reads one element too far. akc stops at the guilty line, on either device; Numba reads past the end.

akc examples/off_by_one.py
"""

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def daily_changes(prices):
    changes = np.empty(len(prices))
    for day in prange(len(prices)):
        changes[day] = prices[day + 1] - prices[day]
    return changes


print(daily_changes(np.array([10.0, 10.5, 9.75, 11.0])))
