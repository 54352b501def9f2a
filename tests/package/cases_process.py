"""Threads, forks, signals and notebooks. test_package.py runs these in a process of their own."""

import importlib
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import akc
import numpy as np
import pytest
from akc import njit, prange


@njit(parallel=True)
def total(n):
    found = 0
    for i in prange(n):
        found += i % 7
    return found


@njit
def wait_for(flags):
    """The atomic keeps the load inside the loop."""
    flags[0] = 1
    while akc.cuda.atomic.add(flags, 1, 0) == 0:
        pass


@njit(parallel=True)
def wait_in_parallel(flags):
    for _ in prange(64):
        wait_for(flags)


@njit
def allocate_for_ever(flags):
    flags[0] = 1
    while np.sort(np.ones(100_000))[0]:
        pass


def once_running(flags, action):
    def watch():
        while not flags[0]:
            time.sleep(0.001)
        action()

    threading.Thread(target=watch, daemon=True).start()


def test_the_gil_is_released():
    flags = np.zeros(2, np.int64)
    once_running(flags, lambda: flags.fill(1))
    wait_for(flags)
    assert flags[1] == 1


@pytest.mark.parametrize("endless", [wait_for, wait_in_parallel, allocate_for_ever])
def test_ctrl_c_stops_a_call(endless):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    time.sleep(0.02)
    flags = np.zeros(2, np.int64)
    once_running(flags, lambda: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        endless(flags)
    assert total(700_000) == 2_100_000


def test_many_threads_compile_and_call():
    f = njit(parallel=True)(total.py_func)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(f, [7_000, np.int32(70_000)] * 20)) == [21_000, 210_000] * 20


@pytest.mark.filterwarnings("ignore:This process")
def test_a_forked_child_calls_and_compiles():
    total(700_000)
    child = os.fork()
    if not child:
        os._exit(0 if total(700_000) == 2_100_000 and njit(lambda x: x + 1)(1) == 2 else 1)
    assert os.waitpid(child, 0)[1] == 0


def test_thread_counts():
    akc.set_num_threads(1)
    assert njit(lambda: akc.get_num_threads())() == akc.get_num_threads() == 1
    akc.set_num_threads(akc.config.NUMBA_NUM_THREADS)


def test_an_edited_file_is_not_mistaken_for_the_imported_one(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "edited.py").write_text("def f(): return 1\n")
    edited = importlib.import_module("edited")
    early = njit(edited.f)
    (tmp_path / "edited.py").write_text("def f(): return 22\n")
    assert early() == 1
    with pytest.raises(akc.CompileError, match="changed since it was imported"):
        njit(type(edited.f)(edited.f.__code__, {}))()
    assert njit(importlib.reload(edited).f)() == 22


def test_ipython(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell()
    shell.run_cell("from akc import njit\ndef helper(x): return x + 1\n@njit\ndef f(x):\n    return 6 // helper(x)")
    assert shell.run_cell("f(1)").result == 3
    assert shell.run_cell("def helper(x): return x + 2\nf(1)").result == 2
    error = shell.run_cell("f(-2)").error_in_exec
    assert isinstance(error, ZeroDivisionError) and "    5 |     return 6 // helper(x)" in str(error)
