"""The examples run, on each device, and show what they say they show."""

import ast
import shlex
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def output_of(akc, name, *args, device):
    result = akc(EXAMPLES / name, *args, device=device)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def test_mandelbrot(akc, device):
    *picture, count, time = output_of(akc, "mandelbrot.py", device=device)
    assert [len(line) for line in picture] == [72] * 24
    assert "@" * 20 in picture[12]
    assert count == "82045 of 345600 points are in the set"
    assert time.endswith(" ms")


def test_shared_formula(akc, device):
    samples = [f"t = {t}: {np.exp(-0.5 * t):.6f}" for t in range(5)]
    assert output_of(akc, "shared_formula.py", device=device) == [*samples, "the loop and the kernel agree: True"]


def test_integrate(akc, device):
    assert output_of(akc, "integrate.py", device=device)[-1] == "  1000000 strips: 3.1415926539, off by 3.4e-10"


def test_moving_average(akc, device, tmp_path):
    signal = np.random.default_rng(0).random(1000)
    np.save(tmp_path / "signal.npy", signal)
    options = ["--entry=moving_average", f"--arg={tmp_path}/signal.npy", "--arg=5", f"--out={tmp_path}/smooth.npy"]
    assert output_of(akc, "moving_average.py", *options, device=device) == []
    np.testing.assert_allclose(np.load(tmp_path / "smooth.npy"), np.convolve(signal, np.full(5, 0.2), "valid"))
    assert output_of(akc, "moving_average.py", device=device) == ["[4. 4. 3. 4.]"]


def test_off_by_one(akc, device):
    result = akc(EXAMPLES / "off_by_one.py", device=device)
    assert (result.returncode, result.stdout) == (1, "")
    assert "off_by_one.py:14:24: error: IndexError: index 4 is out of bounds for axis 0 with size 4" in result.stderr


# test_package.py runs those that are for the Python package.
SCRIPTS = [path for path in sorted(EXAMPLES.glob("*.py")) if "`python examples/" not in path.read_text()]


@pytest.mark.parametrize("example", SCRIPTS, ids=lambda path: path.stem)
def test_the_commands_in_the_docstring_work(akc, example, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(EXAMPLES)
    np.save(tmp_path / "signal.npy", np.arange(10.0))
    monkeypatch.chdir(tmp_path)
    lines = ast.get_docstring(ast.parse(example.read_text())).splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("akc examples/")]
    assert commands
    for command in commands:
        result = akc(*command)
        assert result.returncode == (1 if example.stem == "off_by_one" else 0), result.stderr
