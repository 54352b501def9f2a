import numpy as np
from numba import cuda
from numba.cuda import libdevice


@cuda.jit
def apply(x, out):
    out[0] = libdevice.rsqrt(x[0])
    out[1] = libdevice.fast_expf(x[1])
    out[2] = libdevice.fmaxf(x[1], np.nan)
    out[3] = libdevice.fma(x[0], x[1], 1)
    out[4] = libdevice.floorf(-x[1])
    out[5] = libdevice.log(-x[0])


out = np.zeros(6)
apply[1, 1](np.array([4.0, 0.1]), out)
print(out.tolist())
