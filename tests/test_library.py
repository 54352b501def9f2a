"""Runs the tests of akc.h, which are in tests/library/: as built on each device, and under the sanitisers."""


def test_library(run, build, device):
    environment = {"AKC_DEVICE": "cpu" if device == "cpu" else "gpu"}
    result = run([build / "unit/test_library"], simulator=device == "sim", env=environment)
    assert result.returncode == 0, result.stdout + result.stderr


def test_library_under_sanitisers(run, build):
    result = run([build / "sanitize/unit/test_library"])
    assert result.returncode == 0, result.stdout + result.stderr
