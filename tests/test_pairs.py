"""`akc pairs`: the records, the stream, and pairs from existing code. AKC_PAIRS sets how many kernels ptxas gets."""

import ast
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from differential.samples import array_of

DIALECTS = ("numba", "cuda", "numpy", "warp", "jax")
QUICK = ("--dialect=numpy", "--emit=tokens")


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pairs(akc):
    def records_of(*flags, **options):
        result = akc("pairs", *flags, **options)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return records_of


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_record_holds_what_the_command_prints(akc, pairs, dialect):
    stages = ["ast", "ssa", "opt", "ptx"]
    for record in pairs(f"--dialect={dialect}", "--count=2", f"--emit={','.join(stages)}", sanitize=True):
        assert (record["format"], record["dialect"], list(record["ir"])) == (1, dialect, stages)
        assert re.fullmatch("[0-9a-f]{32}", record["id"]) and record["category"] and record["ops"]
        entry = next(node for node in ast.parse(record["source"]).body if getattr(node, "name", "") == record["entry"])
        assert [argument["name"] for argument in record["args"]] == [parameter.arg for parameter in entry.args.args]
        Path("source.py").write_text(record["source"])
        types = [f"--sig={record['signature']}"] if "signature" in record else []
        for stage in ("ssa", "ptx"):
            printed = akc("source.py", f"--emit={stage}", f"--entry={record['entry']}", "--arch=sm_75", *types)
            assert printed.stdout == record["ir"][stage]


@pytest.mark.parametrize("dialect", ["cuda", "warp"])
def test_ptxas_accepts_the_kernels(pairs, ptxas, dialect):
    for record in pairs(
        f"--dialect={dialect}", "--emit=ptx", f"--count={os.environ.get('AKC_PAIRS', 10)}", timeout=None
    ):
        assert ".entry" in record["ir"]["ptx"]
        Path("kernel.ptx").write_text(record["ir"]["ptx"])
        subprocess.run([ptxas, "-arch=sm_75", "kernel.ptx", "-o", os.devnull], check=True)


def outline(source):
    """The tree without its own names and its constants."""
    tree, numbers = ast.parse(source), {}
    tree.body = [node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom)]
    own = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {getattr(node, "arg", None) for node in ast.walk(tree) if isinstance(node, ast.arg)}
    own |= {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.value = 0
        for field in ("id", "name", "arg"):
            if not isinstance(node, ast.keyword) and getattr(node, field, None) in own:
                setattr(node, field, f"v{numbers.setdefault(getattr(node, field), len(numbers))}")
    return ast.dump(tree)


def test_records_are_unique_apart_from_names_and_constants(pairs):
    records = pairs(*QUICK, "--count=1500", "--size=small", "--category=reduction")
    assert {(record["size"], record["category"]) for record in records} == {("small", "reduction")}
    assert len({outline(record["source"]) for record in records}) == len({record["id"] for record in records}) == 1500


def test_the_seed_alone_decides(pairs):
    flags = ("--dialect=jax", "--emit=ssa,stablehlo", "--count=30")
    alone = pairs(*flags, "--seed=5", "--jobs=1")
    assert pairs(*flags, "--seed=5", "--jobs=3") == alone != pairs(*flags, "--seed=6")
    assert [pairs(*flags, "--seed=5", f"--shard={k}/3") for k in (1, 2, 3)] == [alone[k::3] for k in range(3)]


def test_validation_stores_what_numpy_gives(pairs):
    for record in pairs("--dialect=numpy", "--category=integer", "--count=5", "--validate"):
        scope = {}
        exec(record["source"], scope)
        result = scope[record["entry"]](*(array_of(tensor)[()] for tensor in record["inputs"]))
        for stored, expected in zip(record["outputs"], result if isinstance(result, tuple) else [result], strict=True):
            np.testing.assert_allclose(array_of(stored), np.asarray(expected), 1e-6, strict=True)


def test_the_summary_counts_the_records(akc):
    result = akc("pairs", *QUICK, "--count=40")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    summary = dict(re.findall(r"^by (\w+):((?:.|\n )*)", result.stderr, re.M))
    assert result.stderr.startswith("40 pairs in") and "\r" not in result.stderr
    for field, label in (("category", "category"), ("size", "size"), ("ops", "op")):
        words = [word for record in records for word in np.atleast_1d(record[field])]
        counted = {word: int(count) for word, count in re.findall(r"(\w+) (\d+)", summary[label])}
        assert counted == {word: words.count(word) for word in words}


def test_a_terminal_gets_a_progress_bar(build):
    ours, theirs = pty.openpty()
    command = [build / "akc", "pairs", *QUICK, "--count=5", "-o", "pairs.jsonl"]
    subprocess.run(command, stderr=theirs, env={**os.environ, "TERM": "xterm"}, check=True)
    assert re.search(r"\[[#-]{24}\] +\d+%.*5 pairs in", os.read(ours, 4096).decode(), re.S)
    os.close(ours)
    os.close(theirs)


# ---- Resuming


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_resuming_after_a_kill(akc, build, how):
    path = Path("killed.jsonl")
    process = subprocess.Popen([build / "akc", "pairs", *QUICK, "--count=100000000", "-o", path])
    while not path.exists() or not path.stat().st_size:
        assert process.poll() is None
    process.send_signal(how)
    process.wait()
    count = f"--count={path.read_bytes().count(b'\n') + 50}"
    assert akc("pairs", *QUICK, count, "-o", path, "--resume").returncode == 0
    assert path.read_text() == akc("pairs", *QUICK, count).stdout


def test_resuming_a_torn_line(akc):
    whole = akc("pairs", *QUICK, "--count=6").stdout
    for length in (0, 1, whole.index("\n"), whole.index("\n") + 1, len(whole) // 2, len(whole) - 1, len(whole)):
        Path("torn.jsonl").write_text(whole[:length])
        assert akc("pairs", *QUICK, "--count=6", "-o", "torn.jsonl", "--resume").returncode == 0
        assert Path("torn.jsonl").read_text() == whole


@pytest.mark.parametrize("change", ["--seed=1", "--emit=ssa", "--validate", "--count=2", "--shard=2/2"])
def test_another_run_is_not_resumed(akc, change):
    whole = akc("pairs", *QUICK, "--count=4").stdout
    Path("old.jsonl").write_text(whole)
    result = akc("pairs", *QUICK, "--count=8", "-o", "old.jsonl", "--resume", change)
    assert (result.returncode, Path("old.jsonl").read_text()) == (2, whole) and "cannot resume" in result.stderr


def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not(akc, run, build):
    result = akc("pairs", *QUICK, "--count=3", "-o", "/dev/full")
    assert result.returncode == 1 and "No space left" in result.stderr
    result = run(
        ["bash", "-o", "pipefail", "-c", '"$0" pairs --count=100000000 --emit=tokens | head -1', build / "akc"]
    )
    assert (result.returncode, json.loads(result.stdout)["format"]) == (0, 1)


# ---- Existing code

EXISTING = '''\
import matplotlib.pyplot as plt
import numpy as np
from numba import njit
from helpers import halve

LABEL = "a \\"quote\\", a \\\\ and a\\ttab: é"
SCALE = 3.0


@njit
def total(a):
    """</script> \u2028"""
    return halve(a.sum()) * SCALE + len(LABEL)


@njit
def same_total(b):
    """</script> \u2028"""
    return halve(b.sum()) * SCALE + len(LABEL)


def plot(a):
    plt.plot(a)


@njit
def past_the_end(a):
    return a[len(a)]


print(total(np.ones((2, 3), np.float32)))
'''


@pytest.fixture
def project():
    Path("code/inner").mkdir(parents=True)
    Path("code/sums.py").write_text(EXISTING)
    Path("code/helpers.py").write_text("import numba\n\n\n@numba.njit\ndef halve(x):\n    return x / 2\n")
    Path("code/inner/broken.py").write_text("def f(:\n")
    Path("code/notes.txt").write_text("def f(): pass\n")


def test_existing_code_and_what_is_skipped(akc, project):
    result = akc("pairs", "code", sanitize=True)
    records = {record["entry"]: record for record in map(json.loads, result.stdout.splitlines())}
    assert (result.returncode, list(records)) == (0, ["halve", "total", "past_the_end"])
    total = records["total"]
    assert (total["path"], total["dialect"], list(total["modules"])) == ("code/sums.py", "numba", ["helpers.py"])
    assert total["args"] == [{"name": "a", "dtype": "float32", "shape": [None, None]}]
    assert EXISTING.split("\n")[5] in total["source"] and "plt" not in total["source"]
    assert re.search(r"broken.py: note: skipped the file: SyntaxError", result.stderr)
    assert re.search(r"sums.py:\d+: note: skipped same_total: .* the same as total", result.stderr)
    assert re.search(r"sums.py:\d+: note: skipped plot: .*matplotlib", result.stderr)
    assert "3 skipped" in result.stderr


def test_a_failed_validation_is_kept_and_counted(akc, project):
    result = akc("pairs", "code/sums.py", "--validate")
    total, failed = map(json.loads, result.stdout.splitlines())
    expected = array_of(total["inputs"][0]).sum() / 2 * 3 + len('a "quote", a \\ and a\ttab: é')
    assert array_of(total["outputs"][0]) == pytest.approx(expected)
    assert failed["outputs"] is None and "IndexError" in failed["error"]
    assert (
        result.returncode == 1 and "past_the_end failed" in result.stderr and "1 validated; 1 failed" in result.stderr
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "needs --count"),
        ("--count=-1", "must be a whole number"),
        ("--count=1 --dialect=numbo", "did you mean 'numba'"),
        ("--count=1 --category=reductoin", "did you mean 'reduction'"),
        ("--count=1 --shard=3/2", "--shard must be K/N"),
        ("--count=1 --resume", "--resume needs -o"),
        ("--count=1 --emit=exe", "is for linking"),
        ("--count=1 --emit=stablehlo --dialect=cuda", "pure array functions"),
        ("missing.py", "cannot read"),
        ("code --count=1", "is for generated functions"),
        ("code -o code/sums.py", "sums.py"),
    ],
)
def test_wrong_usage(akc, project, flags, words):
    result = akc("pairs", *flags.split())
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr
    assert Path("code/sums.py").read_text() == EXISTING
