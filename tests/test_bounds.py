"""With checks on, no program leaves its arrays.

Generated code is not instrumented, so the witnesses are inaccessible pages and the simulator, which checks each access.
The answers are NumPy's, JAX's, Warp's and CPython's, but where those have no check or let a changed list end a loop.
"""

import sys
from pathlib import Path

TESTS = Path(__file__).parent
ANSWERS = """smallest IndexError
steps (array([4]), array([0]), array([4, 2, 0]), array([0, 3]))
narrow [0 4]
unsigned IndexError
gather IndexError
empty IndexError
take IndexError
put IndexError
bincount ValueError
sorter ValueError
reduceat IndexError
out ValueError
strided ValueError
view ValueError
reshape ValueError
masked 12.0
race IndexError
list IndexError
lists 20000.0
gradient [2. 2. 2.]
shared IndexError
local IndexError
tile (array([0., 1., 1., 1.], dtype=float32), array([0., 0., 0., 0.], dtype=float32))
clamped (Array(2, dtype=int32), Array([1, 2], dtype=int32))
dropped []
nothing to clamp to IndexError
"""


def test_ways_out_of_an_array(akc, device):
    result = akc(TESTS / "programs/faults/indices.py", "--threads=3", device=device, env={"AKC_VECTORISE": "always"})
    assert (result.stdout, result.stderr) == (ANSWERS, "")


def test_arrays_between_inaccessible_pages(run, build, device):
    environment = {
        "PYTHONPATH": f"{build / 'python'}:{TESTS / 'package'}",
        "AKC_DEVICE": "cpu" if device == "cpu" else "gpu",
        "AKC_VECTORISE": "always",
        "OPENBLAS_NUM_THREADS": 1,
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,
    }
    command = [sys.executable, "-m", "pytest", "-q", "--noconftest", "-p", "no:cacheprovider"]
    result = run([*command, TESTS / "package/cases_bounds.py"], simulator=device == "sim", env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
