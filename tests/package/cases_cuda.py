"""akc.cuda. test_package.py runs these in a process of their own on each device."""

import os

import akc
import numpy as np
import pytest
from akc import cuda, float32, njit, prange
from akc.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float64

ON_GPU = os.environ["AKC_DEVICE"] == "gpu"
TILE = 4


@cuda.jit
def reverse_tiles(a):
    tile = cuda.shared.array(TILE, float32)
    i = cuda.grid(1)
    tile[cuda.threadIdx.x] = a[i]
    cuda.syncthreads()
    a[i] = tile[TILE - 1 - cuda.threadIdx.x]


def test_kernels_take_host_and_device_arrays():
    host = np.arange(8, dtype=np.float32)
    stream, start, end = cuda.stream(), cuda.event(), cuda.event()
    device = cuda.to_device(host, stream)
    start.record(stream)
    reverse_tiles[2, TILE, stream](device[::-1])
    end.record(stream)
    reverse_tiles.forall(8, TILE)(host)
    assert device.copy_to_host().tolist() == host.tolist() == [3, 2, 1, 0, 7, 6, 5, 4]
    assert start.elapsed_time(end) > 0 and ".entry" in reverse_tiles.inspect_asm(reverse_tiles.signatures[0])
    with pytest.raises(IndexError, match=r"cases_cuda.py:\d+.*block \(2, 0, 0\)"):
        reverse_tiles[3, TILE](device)
    with pytest.raises(ValueError, match="without a launch configuration"):
        reverse_tiles(host)


def test_device_arrays_follow_numpy():
    host = np.arange(12.0).reshape(3, 4)
    device = cuda.to_device(host)
    for array in (host, device):
        array[1:, ::2] = 7
        array[0] = array[2, ::-1]
        array.T[1, 1] = -1
    assert np.array_equal(device, host) and device[1, 1] == -1 and np.array_equal(device.reshape(6, 2)[4], [7, 9])
    assert np.array_equal(device.T.copy_to_host(), host.T) and cuda.device_array((0, 2)).copy_to_host().shape == (0, 2)
    with pytest.raises(ValueError):
        device.T.reshape(12)
    with pytest.raises(TypeError):
        device[[0, 1]]


def test_host_code_and_results_with_device_arrays():
    @njit
    def touch(a):
        for i in range(len(a)):
            a[i] += i
        return a[1:]

    device = cuda.to_device(np.ones(4))
    touch(device)[0] = 9
    assert device.copy_to_host().tolist() == [1, 9, 3, 4] and cuda.reduce(lambda x, y: x + y)(device) == 17
    doubled = akc.vectorize(["float64(float64)"], target="cuda")(lambda x: 2 * x)(device)
    assert cuda.is_cuda_array(doubled) and doubled.copy_to_host().tolist() == [2, 18, 6, 8]


def test_random_states_advance():
    @cuda.jit
    def draw(states, out):
        if cuda.grid(1) < states.size:
            out[cuda.grid(1)] = xoroshiro128p_uniform_float64(states, cuda.grid(1))

    states, first, second = create_xoroshiro128p_states(3, seed=1), np.zeros(3), np.zeros(3)
    draw[1, 8](states, first), draw[1, 8](states, second)
    assert len({*first, *second}) == 6 and cuda.get_current_device().WARP_SIZE == 32


def test_protocols():
    device = cuda.to_device(np.arange(8, dtype=np.float32))
    if not ON_GPU:
        assert np.from_dlpack(device).tolist() == list(range(8)) and not hasattr(device, "__cuda_array_interface__")
        return
    by_interface = type("Foreign", (), {"__cuda_array_interface__": device[:4].__cuda_array_interface__})()
    rest = device[4:]
    by_dlpack = type("Foreign", (), {name: getattr(rest, name) for name in ("__dlpack__", "__dlpack_device__")})()
    reverse_tiles[1, TILE](by_interface), reverse_tiles[1, TILE](by_dlpack)
    assert device.copy_to_host().tolist() == [3, 2, 1, 0, 7, 6, 5, 4] and device.__dlpack_device__() == (2, 0)
    by_interface.__cuda_array_interface__["data"] = (by_interface.__cuda_array_interface__["data"][0], True)
    with pytest.raises(ValueError, match="read-only"):
        reverse_tiles[1, TILE](by_interface)


def test_compare():
    @njit(parallel=True)
    def energy(x):
        total = 0.0
        for i in prange(len(x)):
            total += np.sin(x[i]) ** 2
        return total, cuda.get_current_device().name

    x = np.linspace(0, 1, 100, dtype=np.float32)
    if not ON_GPU:
        return
    found = akc.compare(energy, x)
    assert not found and len(found.differences) == 1 and found.differences[0].startswith("result[1]: cpu ")
    assert akc.compare(reverse_tiles[2, TILE], cuda.to_device(x)) and x[0] == 0
