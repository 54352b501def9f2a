"""A host process outlives each fault, and loses no memory to it. test_faults.py runs these apart from itself."""

import os
import resource
import signal
import threading
import time

import akc
import numpy as np
import pytest
from akc import cuda, njit

MIB = 2**20


def mapped_bytes():
    with open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[0]) * resource.getpagesize()


@njit
def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1) % 1_000_000


@cuda.jit
def roomy(out):
    own = cuda.local.array(65536, np.int64)
    own[out[0]] = 7
    out[1] = own[out[1]]


def test_a_thread_with_a_small_stack():
    def work():
        found.append(depth(5000))
        roomy[1, 1](out)
        try:
            depth(-1)
        except RecursionError:
            found.append(RecursionError)

    found, out = [], np.zeros(2, np.int64)
    threading.stack_size(128 * 1024)
    thread = threading.Thread(target=work)
    thread.start()
    threading.stack_size(0)
    thread.join()
    assert found == [5000, RecursionError] and out[1] == 7


@njit
def sleep_with_an_array(flags):
    large = np.empty(600 * MIB, np.uint8)
    flags[0] = large[flags[0]] = 1
    time.sleep(1000)
    flags[0] = 2
    return large


def test_ctrl_c_ends_a_sleep_and_frees_its_arrays():
    def interrupt():
        while not flags[0]:
            time.sleep(0.001)
        during.append(mapped_bytes())
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    flags, during = np.zeros(1, np.int64), []
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        sleep_with_an_array(flags)
    assert flags[0] == 1 and during[0] - mapped_bytes() > 500 * MIB


def smooth(a):
    return np.sort(np.exp(a[1:] + a[:-1])).sum()


def test_compiling_without_memory():
    limits, outcomes, a = resource.getrlimit(resource.RLIMIT_AS), set(), np.zeros(3)
    for spare in range(0, 128 * MIB, MIB // 2):
        function = njit(smooth)
        resource.setrlimit(resource.RLIMIT_AS, (mapped_bytes() + spare, limits[1]))
        try:
            outcomes.add(function(a))
            break
        except MemoryError:
            outcomes.add(MemoryError)
        finally:
            resource.setrlimit(resource.RLIMIT_AS, limits)
    assert outcomes == {MemoryError, 2.0}
    assert akc.jit(smooth)(a.astype(np.float32)) == 2
