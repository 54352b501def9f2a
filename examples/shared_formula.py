"""One formula serves a loop on the host and a CUDA kernel. Under akc the kernel runs with or without a GPU.

akc examples/shared_formula.py --device=cpu
akc examples/shared_formula.py --emit=ptx
"""

import math

import numpy as np
from numba import cuda, njit


@njit
def damped_wave(t, decay):
    return math.exp(-decay * t) * math.cos(2.0 * math.pi * t)


@njit
def sample_in_loop(out, times, decay):
    for i in range(len(out)):
        out[i] = damped_wave(times[i], decay)


@cuda.jit
def sample_in_kernel(out, times, decay):
    i = cuda.grid(1)
    if i < len(out):
        out[i] = damped_wave(times[i], decay)


times = np.linspace(0.0, 4.0, 1001)

from_loop = np.empty_like(times)
sample_in_loop(from_loop, times, 0.5)

threads = 128
blocks = (len(times) + threads - 1) // threads
on_device = cuda.device_array_like(times)
sample_in_kernel[blocks, threads](on_device, cuda.to_device(times), 0.5)
from_kernel = on_device.copy_to_host()

for i in range(0, len(times), 250):
    print(f"t = {times[i]:.0f}: {from_kernel[i]:.6f}")
print("the loop and the kernel agree:", np.allclose(from_loop, from_kernel))
