"""The Warp dialect.

The outputs of scalars.py, values.py and arrays.py were recorded from Warp 1.20 on its CPU. The other programs compare
with NumPy, or with values that follow from their text.
"""

import subprocess
from pathlib import Path

import numpy as np
import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs" / "warp").glob("*.py"))

PRELUDE = """\
import numpy as np
import warp as wp
@wp.kernel
def k(a: wp.array[float], n: int):
    i = wp.tid()
    {body}
@wp.struct
class Pair:
    b: float
a = wp.zeros(3)
{host}
"""
LAUNCH = "wp.launch(k, 3, [a, 0]); wp.synchronize()"

BARE = """\
import warp as wp
Row = wp.array[float]
@wp.struct
class Box:
    size: wp.vec3
@wp.func
def volume(box: Box):
    return box.size.x * box.size.y * box.size.z
@wp.kernel
def fill(boxes: wp.array2d[Box], out: wp.array2d[float]):
    i, j = wp.tid()
    out[i, j] = volume(boxes[i, j])
@wp.kernel
def total(a: Row, out: Row):
    wp.tile_store(out, wp.tile_sum(wp.tile_load(a, 8)))
@wp.kernel
def scale(v: wp.array[wp.vec2], factor: float):
    v[wp.tid()] *= factor
"""


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_program(akc, program, device):
    result = akc(program, device=device)
    assert (result.stderr, result.stdout) == ("", program.with_suffix(".out").read_text())


def failure(akc, tmp_path, body, host, device=None):
    path = tmp_path / "bad.py"
    path.write_text(PRELUDE.format(body=body, host=host))
    result = akc(path, device=device)
    assert result.returncode != 0
    return result.stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("a[i + 1] = 1.0", "IndexError: index 3 is out of bounds"),
        ("a[3] += 1.0", "IndexError: index 3 is out of bounds"),
        ("a[i] = wp.vec2(1.0)[i]", "IndexError: index 2 is out of bounds"),
        ("a[i] = float(i / n)", "ZeroDivisionError"),
    ],
)
def test_error_in_a_running_kernel(akc, tmp_path, device, body, message):
    stderr = failure(akc, tmp_path, body, LAUNCH, device)
    assert "bad.py:6:" in stderr and message in stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("v = wp.vec3() * wp.vec3()", "use wp.dot, wp.cross or wp.cw_mul"),
        ("v = wp.vec3() + wp.vec2()", "not vec3f and vec2f"),
        ("v = wp.mat33() * wp.vec2()", "mat33f cannot be multiplied by vec2f"),
        ("v = wp.vec3(1.0, 2.0)", "vec3f is made of 3 numbers, not 2"),
        ("a[i] = wp.vec3()", "must be float32, not vec3f"),
        ("a[i, i] = 1.0", "needs 1 integer ind"),
        ("wp.sync()", "wp.synchronize()"),
        ("a[i] = wp.select(True, 1.0, 2.0)", "wp.where"),
        ("v = wp.vec(length=3, dtype=float)", "wp.types.vector"),
        ("q = wp.mesh_query_point(a)", "meshes, BVHs and volumes are left out"),
        ("t = wp.tile_zeros(4)", "wp.launch_tiled"),
        ("x = wp.randf(n)", "make one with wp.rand_init"),
    ],
)
def test_kernel_is_refused(akc, tmp_path, body, message):
    stderr = failure(akc, tmp_path, body, LAUNCH)
    assert "bad.py:6:" in stderr and message in stderr


@pytest.mark.parametrize(
    ("host", "message"),
    [
        ("wp.launch(k, 3, [a])", "takes 2 arguments, but 1 w"),
        ("wp.launch(k, 3, [a, 0.5])", "the argument 'n' of k() must be int32, not float32"),
        ("wp.launch(k, 3, [wp.array([1.0]), 0])", "must be array[float32], not array[float64]"),
        ("wp.launch(k, -1, [a, 0])", "cannot launch with dim=(-1,)"),
        ("k(a, 0)", "launch it with wp.launch"),
        ("wp.tid()", "outside a kernel"),
        ("wp.array(np.zeros((2, 4)), dtype=wp.vec3)", "does not hold elements of the type vec3f"),
        ("wp.copy(a, wp.zeros(4))", "cannot copy 4 elements"),
        ("print([b.grad for b in [a, wp.ones(1, requires_grad=True)]][0].numpy())", "requires_grad=True"),
        ("Pair().c = 1", "the struct Pair has no field 'c'"),
        ("wp.Module()", "needs a name"),
        ("wp.get_module(k)", "kernel.module"),
        ("k.module.ptx", "--emit=ptx"),
        ("import warp.fem as fem; fem.Grid2D()", "warp.fem is not supported"),
    ],
)
def test_host_code_is_refused(akc, tmp_path, host, message):
    stderr = failure(akc, tmp_path, "pass", host)
    assert "bad.py:11:" in stderr and message in stderr


@pytest.fixture
def bare(tmp_path):
    path = tmp_path / "bare.py"
    path.write_text(BARE)
    return path


def test_emit_takes_types_from_annotations(akc, bare, ptxas, tmp_path):
    ptx = tmp_path / "bare.ptx"
    result = akc(bare, "--emit=ptx", "-o", ptx)
    assert (result.returncode, result.stderr) == (0, "")
    assert ptx.read_text().count(".entry") == 3
    subprocess.run([ptxas, "-arch=sm_75", ptx, "-o", tmp_path / "bare.cubin"], check=True)


def test_entry_launches_a_kernel(akc, bare, device, tmp_path):
    np.save(tmp_path / "v.npy", np.ones((3, 2), np.float32))
    out = tmp_path / "out.npy"
    akc(bare, "--entry=scale", "--grid=2", f"--arg={tmp_path / 'v.npy'}", "--arg=3", f"--out={out}", device=device)
    assert np.load(out).tolist() == [[3, 3], [3, 3], [1, 1]]
    result = akc(bare, "--entry=total", "--grid=1", "--block=4", "--arg=wp.ones(5)", "--arg=wp.zeros(1)", device=device)
    assert result.stdout.splitlines()[-1] == "[5.]"
