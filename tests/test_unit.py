"""Runs the cmocka programs of tests/unit/, as built and under the sanitisers."""

from pathlib import Path

import pytest

PROGRAMS = sorted(source.stem for source in (Path(__file__).parent / "unit").glob("test_*.c"))


@pytest.mark.parametrize("folder", ["unit", "sanitize/unit"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_unit(run, build, folder, program):
    result = run([build / folder / program], simulator=True)
    assert result.returncode == 0, result.stdout + result.stderr
