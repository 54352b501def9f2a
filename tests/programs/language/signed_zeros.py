"""A choice between two zeros is no minimum or maximum."""
import numpy as np
from numba import njit, prange


@njit(parallel=True)
def choices(x, out):
    for i in prange(len(x)):
        v, whole = x[i], float(i % 2)
        out[i, 0] = v if v < 0 else 0.0
        out[i, 1] = v if v > 0 else -0.0
        out[i, 2] = 0.0 if v < 0 else v
        out[i, 3] = min(0.0, v)
        out[i, 4] = max(v, 0.0)
        out[i, 5] = v if v < whole else whole
        out[i, 6] = v if v <= 0 else 0.0
        out[i, 7] = -v if v > 0 else 0.0


for dtype in (np.float32, np.float64):
    x = np.array([-0.0, 1.0, 0.0, -1.0, np.nan, -0.0] * 4, dtype)
    out = np.zeros((len(x), 8), dtype)
    choices(x, out)
    print(out.tolist(), np.where(x < 0, x, 0).tolist(), np.where(x > 0, 0, x).tolist())
