"""The states and the numbers of xoroshiro128+ streams."""
import numpy as np
from numba import cuda
from numba.cuda import random
from numba.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32, xoroshiro128p_uniform_float64


@cuda.jit
def draw(states, single, double, normal):
    i = cuda.grid(1)
    if i < states.shape[0]:
        single[i] = xoroshiro128p_uniform_float32(states, i)
        double[i] = xoroshiro128p_uniform_float64(states, i)
        normal[i, 0] = random.xoroshiro128p_normal_float32(states, i)
        normal[i, 1] = random.xoroshiro128p_normal_float64(states, i)


for seed, start in [(1, 0), (2**62 + 12345, 3), (0, 37)]:
    states = create_xoroshiro128p_states(5, seed=seed, subsequence_start=start)
    first = states.copy_to_host()
    print(len(states), states.size, states.shape, first["s0"].tolist(), first[4]["s1"])
    single, double, normal = np.zeros(5, np.float32), np.zeros(5), np.zeros((5, 2))
    draw[1, 8](states, single, double, normal)
    draw[1, 8](states[3:], single, double, normal)
    print(single.tolist(), double.tolist())
    print(*[f"{x:.4f}" for x in normal.ravel()])
    random.init_xoroshiro128p_states(states, seed, start + 1)
    print(states.copy_to_host()[0]["s0"] == first[1]["s0"])
