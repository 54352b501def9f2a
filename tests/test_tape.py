"""wp.Tape, against closed forms."""

from pathlib import Path

import pytest

PROGRAMS = sorted((Path(__file__).parent / "programs" / "tapes").glob("*.py"))
PRELUDE = """import warp as wp
@wp.kernel
def largest(x: wp.array[float], top: wp.array[float]):
    wp.atomic_max(top, 0, x[wp.tid()])
@wp.kernel
def pick(x: wp.array[float], places: wp.array[int], y: wp.array[float]):
    y[0] = x[places[0]]
x, top, tape = wp.ones(3, requires_grad=True), wp.zeros(1, requires_grad=True), wp.Tape()
places = wp.zeros(1, dtype=int)
"""


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_gradients(akc, device, program):
    result = akc(program, device=device)
    assert (result.returncode, result.stderr) == (0, "")
    assert len(result.stdout.splitlines()) >= program.read_text().count('show("')
    for line in result.stdout.splitlines():
        got, expected = ([float(word) for word in side.split()] for side in line.split(maxsplit=1)[1].split("="))
        assert got == expected, line


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("with tape: wp.launch(largest, 3, [x, top])\ntape.backward(top)", "4:5: error: TypeError: cannot"),
        ("tape.backward(x)", "Can only return gradients for scalar loss functions"),
        ("tape.backward(wp.zeros(1))", "should have requires_grad=True"),
        ("with tape:\n    with wp.Tape(): pass", "entering a tape while one is already active"),
        ("with tape: wp.launch(pick, 1, [x, places, top])\nplaces.numpy()[0] = 99\ntape.backward(top)", "IndexError"),
    ],
)
def test_errors(akc, source, message):
    result = akc(stdin=PRELUDE + source, device="cpu")
    assert result.returncode == 1
    assert message in result.stderr


def test_a_backward_pass_with_no_seed_says_so(akc):
    result = akc(stdin=PRELUDE + "with tape: wp.launch(pick, 1, [x, places, top])\ntape.backward()", device="cpu")
    assert result.returncode == 0
    assert "adds nothing to any gradient" in result.stderr


def test_launches_cost_nothing_more_without_a_backward_pass(akc):
    result = akc("--print-after=derive", stdin=PRELUDE + "wp.launch(pick, 1, [x, places, top])", device="cpu")
    code = result.stdout + result.stderr
    assert code.count("parallel") == 1
    assert "tape_record" not in code
    assert "tape_watch" not in code
