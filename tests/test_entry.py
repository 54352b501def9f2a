"""Entering a file by a function: --entry with its arguments and results, the part of the file that is reached, and the
functions and types that --emit chooses."""

import re
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

HEADER = "import numpy as np\nfrom numba import cuda, float32, float64, int32, njit\n"
FUNCTIONS = """
    SIZE = 3

    @njit
    def scale(values, factor=2):
        return values * factor

    def same(x):
        return x

    def corner(a):
        return a[::-1, 1:].T

    def extremes(a):
        return a.min(), a.max()

    def clear(a, count):
        a[:count] = 0

    def greet():
        print("hello")

    def element(a, i):
        return a[i]

    @cuda.jit
    def add(out, a, amount):
        i = cuda.grid(1)
        if i < len(out):
            out[i] = a[i] + amount

    @cuda.jit
    def number(out):
        x, y = cuda.grid(2)
        out[x, y] = 10 * x + y

    print("the script ran")
"""


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.arange(4.0))


@pytest.fixture
def on(akc):
    """Runs akc on a file with this text."""

    def run_on(source, *args, **options):
        Path("f.py").write_text(HEADER + dedent(source))
        return akc("f.py", *args, **options)

    return run_on


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_saved(path, expected):
    np.testing.assert_array_equal(np.load(path), expected, strict=True)


# ---- Calls


@pytest.mark.parametrize(
    "words, printed",
    [
        ("--entry=scale --arg=a.npy", "[0. 2. 4. 6.]"),
        ("--entry scale --arg a.npy --arg -0.5", "[-0.  -0.5 -1.  -1.5]"),
        ("--entry=scale --arg=np.arange(SIZE) --arg=SIZE+1", "[0 4 8]"),
        ("--entry=same --arg=(1,2.5,True)", "(1, 2.5, True)"),
        ("--entry=same --arg='text'", "text"),
        ("--entry=same --arg=[1,2]", "[1, 2]"),
        ("--entry=same --arg=(-inf,math.pi)", "(-inf, 3.141592653589793)"),
        ("--entry=clear --arg=a.npy --arg=3", "[0. 0. 0. 3.]"),
        ("--entry=greet", "hello"),
        ("--entry=add --arg=np.zeros(2) --arg=a.npy --arg=1 --grid=1 --block=32", "[1. 2.]\n[0. 1. 2. 3.]"),
    ],
)
def test_printed_results(on, words, printed):
    assert output(on(FUNCTIONS, *words.split())) == printed + "\n"


@pytest.mark.parametrize(
    "words, status",
    [
        ("--entry=same --arg=a.npy --out=r.npy --time --report", 0),
        ("--entry=element --arg=a.npy --arg=9 --out=r.npy", 1),
        ("--entry=same --arg=a.npy --arg=a.npy", 2),
        ("--emit=ptx,ssa,asm", 0),
    ],
)
def test_nothing_leaks(on, words, status):
    assert on(FUNCTIONS, *words.split(), sanitize=True).returncode == status


@pytest.mark.parametrize("dtype", "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16".split())
def test_arrays_of_every_dtype_go_in_and_out(on, dtype):
    values = (np.arange(12).reshape(4, 3) * (1 - 2j if dtype[0] == "c" else 1)).astype(dtype)
    np.save("in.npy", values)
    assert output(on(FUNCTIONS, "--entry=corner", "--arg=in.npy", "--out=r.npy")) == ""
    assert_saved("r.npy", values[::-1, 1:].T)


@pytest.mark.parametrize(
    "values", [np.float32(1.5), np.zeros((0, 3)), np.arange(24).reshape(2, 3, 4).T], ids=["scalar", "empty", "fortran"]
)
def test_a_result_may_replace_its_argument(on, values):
    np.save("in.npy", values)
    output(on(FUNCTIONS, "--entry=same", "--arg=in.npy", "--out=in.npy"))
    assert_saved("in.npy", values)


def test_several_results(on):
    output(on(FUNCTIONS, "--entry=extremes", "--arg=a.npy", "--out=low.npy", "--out=high.npy"))
    assert_saved("low.npy", np.float64(0))
    assert_saved("high.npy", np.float64(3))


def test_a_kernels_results_are_its_arrays(on, device):
    values = np.linspace(0, 1, 100, dtype=np.float32)
    np.save("in.npy", values)
    words = "--entry=add --arg=np.zeros(100,np.float32) --arg=in.npy --arg=np.float32(2) --grid=4 --block=32"
    output(on(FUNCTIONS, *words.split(), "--out=r.npy", "--out=/dev/null", device=device))
    assert_saved("r.npy", values + 2)


def test_a_grid_of_two_dimensions(on, device):
    words = "--entry=number --arg=np.zeros((4,6),np.int64) --grid=2,2 --block=(2,SIZE) --out=r.npy"
    output(on(FUNCTIONS, *words.split(), device=device))
    assert_saved("r.npy", 10 * np.arange(4)[:, None] + np.arange(6))


def test_an_error_in_the_call_saves_nothing(on):
    result = on(FUNCTIONS, "--entry=element", "--arg=a.npy", "--arg=4", "--out=r.npy")
    assert result.returncode == 1 and re.match(r"f.py:\d+:\d+: error: IndexError", result.stderr)
    assert not Path("r.npy").exists()


def test_a_result_that_cannot_be_written(on):
    result = on(FUNCTIONS, "--entry=same", "--arg=1", "--out=missing/r.npy")
    assert result.returncode == 1 and "cannot write 'missing/r.npy'" in result.stderr


@pytest.mark.parametrize(
    "words, message",
    [
        ("--entry=scael", "f.py has no top-level function 'scael'\nhint: did you mean 'scale'?"),
        ("--entry=zzz --emit=ssa", "its functions are scale, same, corner"),
        ("--entry=SIZE", "'SIZE' is an int, not a function of f.py"),
        ("--entry=scale", "scale(values, factor=...) has no --arg for 'values'"),
        ("--entry=same --arg=1 --arg=2", "same(x) cannot take 2 arguments"),
        ("--entry=same --arg=1+", "cannot use '1+' for 'x' of same(x): it is not a Python expression"),
        ("--entry=same --arg=data.txt", "cannot use 'data.txt' for 'x' of same(x): name 'data' is not defined"),
        ("--entry=same --arg=missing.npy", "'missing.npy'"),
        ("--entry=same --arg=text.npy", "'text.npy'"),
        ("--entry=number --arg=a.npy", "'number' is a kernel, which needs --grid and --block"),
        ("--entry=number --arg=a.npy --grid=1.5 --block=1", "cannot use '1.5' for --grid"),
        ("--entry=number --arg=a.npy --grid=1 --block=0", "cannot use '0' for --block"),
        ("--entry=number --arg=a.npy --grid=1,1,1,1 --block=1", "cannot use '1,1,1,1' for --grid"),
        ("--entry=same --arg=1 --grid=1 --block=1", "'same' is not a kernel"),
        ("--entry=extremes --arg=a.npy --out=r.npy", "extremes(a) gives 2 results, but there is 1 --out"),
        ("--entry=greet --out=r.npy", "greet() returns nothing and takes no array"),
        ("--entry=same --arg='text' --out=r.npy", "--out cannot save a str"),
        ("--entry=add --arg=a.npy --arg=a.npy --arg=1 --grid=1 --block=4 --out=r.npy", "its arrays (out, a)"),
        ("--emit=ssa --sig=f32", "--sig could be for 'scale' or for 'add'"),
        ("--emit=ssa --entry=add --sig=f32", "--sig has 1 type, which does not fit add(out, a, amount)"),
        ("--emit=ssa --entry=scale --sig=flaot32", "unknown type 'flaot32' in --sig\nhint: did you mean 'float32'?"),
        ("--emit=ssa --entry=scale --sig=f32[:", "--sig ends where ',' or ']' is expected"),
        ("--emit=ssa --entry=scale --sig=f32[3,:]", "--sig has ':]' where a length is expected"),
        ("--emit=ssa --entry=scale --sig=f32;i64", "--sig has ';i64' where ',' is expected"),
        ("--emit=ssa --entry=scale --sig=f32[:,::1,:]", "'::1' in --sig belongs on"),
    ],
)
def test_wrong_usage(on, words, message):
    Path("text.npy").write_text("1 2 3")
    result = on(FUNCTIONS, *words.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("akc: error: ") and message in result.stderr


# ---- The part of the file that is reached

# Each makes TABLE, which must come out as CPython leaves it.
SET_UPS = {
    "loop": "TABLE = np.zeros(4)\nfor i in range(4):\n    square = i * i\n    TABLE[i] = square",
    "break": "TABLE = np.zeros(4)\nfor i in range(4):\n    if i == 2:\n        break\n    TABLE[i] = 1",
    "carried": "TABLE = np.zeros(4)\nk = 0\nwhile k < 4:\n    TABLE[k] = k\n    k += 2",
    "method": "TABLE = []\nTABLE.append(1)\nTABLE.append(2)\nlast = TABLE.pop()",
    "argument": "def fill(a):\n    a[1] = 7\nTABLE = np.zeros(4)\nfill(TABLE)",
    "keyword": "def put(k, to):\n    to[k] = 7\ndef fill(a):\n    put(2, to=a[1:])\nTABLE = np.zeros(4)\nfill(TABLE)",
    "wrapped": "def fill(a):\n    a += 1\nfast = njit(fill)\nTABLE = np.zeros(4)\nfast(TABLE)",
    "store": "def fill():\n    row = TABLE[1]\n    row[0] = 5\nTABLE = np.zeros((2, 2))\nfill()",
    "global": "def make():\n    global TABLE\n    TABLE = np.ones(2)\nmake()",
    "view": "TABLE = np.zeros(4)\ntail = TABLE[2:]\ntail[:] = 3",
    "base": "whole = np.zeros(4)\nTABLE = whole[2:]\nwhole[3] = 1",
    "rows": "TABLE = np.zeros((2, 2))\nfor row in TABLE:\n    row[0] = 1",
    "if": "if __name__ == '__main__':\n    TABLE = 1\nelse:\n    TABLE = 2",
    "try": "try:\n    import no_such_package\n    TABLE = 1\nexcept ImportError:\n    TABLE = 2",
    "late": "def get():\n    return BASE\nBASE = 1\nBASE += 4\nTABLE = get()\n",
    "sibling": "from tools import fill\nTABLE = np.zeros(2)\nfill(TABLE)",
}

# None of it can be compiled, and none of it changes TABLE.
DISTRACTIONS = """
import matplotlib.pyplot as plt

def show(data):
    plt.plot(data)

def main():
    TABLE = {}
    TABLE["local"] = read()

plt.plot(TABLE)
print(TABLE)
show(TABLE)
for i in plt.get_fignums():
    plt.figure(i)
if __name__ == "__main__":
    result = {"a": main()}
"""


@pytest.mark.parametrize("name", SET_UPS)
def test_globals_are_set_up_and_nothing_else_runs(on, name, monkeypatch):
    Path("tools.py").write_text("def fill(a):\n    a[0] = 9\n")
    monkeypatch.syspath_prepend(".")
    expected = {"__name__": "__main__", "np": np, "njit": lambda function: function}
    exec(SET_UPS[name], expected)
    source = SET_UPS[name] + "\ndef read():\n    result = TABLE\n    return result\n" + DISTRACTIONS
    assert output(on(source, "--entry=read")) == f"{expected['TABLE']}\n"


def test_passing_a_constant_does_not_change_it(on):
    source = """
        import plots
        STEPS = 2 * 5
        def steps() -> plots.Count:
            return STEPS
        def count_down(n):
            n -= 1
            plots.show(n)
        count_down(STEPS)
    """
    assert output(on(source, "--entry=steps")) == "10\n"


# ---- The functions that --emit takes


def functions(result):
    """The types of each function in the IR, by name."""
    found = re.findall(r"^func @(\w+)\((.*)\)(.*) \{", output(result), re.M)
    return {name: " ".join(re.findall(r": (\w+)", parameters)) + results for name, parameters, results in found}


def test_decorated_functions_go_before_plain_ones(on):
    plain = "def f(x: int):\n    return x\ndef g(x: float):\n    return x\n"
    cached = "import functools\n@functools.cache\ndef host():\n    return {}\n"
    assert functions(on(plain + cached, "--emit=ssa")) == {"f": "i64 -> i64", "g": "f64 -> f64"}
    assert functions(on("@njit\n" + plain + cached, "--emit=ssa")).keys() == {"f"}
    assert functions(on("@njit\n" + plain, "--emit=ssa", "--entry=g")).keys() == {"g"}


def test_a_function_decorated_by_a_call(on):
    source = "def f(out):\n    out[cuda.grid(1)] = 1\nkernel = cuda.jit(fastmath=True)(f)\ndef main():\n    return {}"
    assert ".entry f" in output(on(source, "--emit=ptx"))


def test_a_file_without_functions_is_emitted_whole(on):
    assert "script" in functions(on("print(1)", "--emit=ssa"))
    assert on("print(1)", "--emit=ssa", "--sig=f32").returncode == 2


def test_a_helper_that_cannot_stand_alone(on):
    source = """
        @njit
        def twice(function, x):
            return function(function(x))
        @njit
        def half(x: float):
            return x / 2
        @njit
        def quarter(x: float):
            return twice(half, x)
    """
    result = on(source, "--emit=ssa")
    assert {"half", "quarter"} <= functions(result).keys()
    assert re.fullmatch(r"f.py:5:5: note: leaving out 'twice': .* takes a function as 'function'\n", result.stderr)
    named = on(source, "--emit=ssa", "--entry=twice")
    assert named.returncode == 1 and named.stderr.startswith("f.py:5:11: error: twice() cannot be compiled on its own")


def test_host_code_beside_plain_functions_is_left_out(on):
    result = on("import plots\ndef f(x: int):\n    return x\ndef main():\n    plots.show(f(1))", "--emit=ssa")
    assert functions(result).keys() == {"f"} and "leaving out 'main'" in result.stderr


def test_a_mistake_is_not_left_out(on):
    result = on("@njit\ndef f(x):\n    return x\n@njit\ndef g(x):\n    return y", "--emit=ssa")
    assert (result.returncode, result.stdout) == (1, "") and "error: NameError" in result.stderr


def test_a_mistake_in_a_global_that_is_needed(on):
    result = on("A = B\nB = 1\ndef f():\n    return A", "--emit=ssa")
    assert result.returncode == 1 and result.stderr.startswith("f.py:3:5: error: NameError: name 'B' is not defined")


def test_a_device_function_has_a_thread(on):
    source = "@cuda.jit(device=True)\ndef position():\n    return cuda.grid(1)"
    assert functions(on(source, "--emit=ssa"))["position"].endswith("-> i64")


# ---- Their types


@pytest.mark.parametrize(
    "decorator, parameters, rest, words, types",
    [
        ("njit('i4(i4, i4)')", "x, y", "", ["--sig=float32, f32"], "f32 f32 -> f32"),
        ("njit", "x, y=1", "", ["--sig=(i16)"], "i16 i64 -> i64"),
        ("njit(float32(float32, float32))", "x: int, y", "f(1, 2)", [], "f32 f32 -> f32"),
        ("njit('float32(float64, int32)')", "x, y", "", [], "f64 i32 -> f32"),
        ("njit", "x: np.float32, y: 'f32'", "f(1, 2)", [], "f32 f32 -> f32"),
        ("njit", "x: Real, y: int32", "Real = np.float32", [], "f32 i32 -> f64"),
        ("njit", "x: float, y: unknown.Type", "f(1, np.int8(2))", [], "f64 i8 -> f64"),
        ("njit", "x, y=0.5", "def main():\n    f(1, 2)\n    print({})\nmain()", [], "i64 i64 -> i64"),
        ("njit", "x, y", "@njit\ndef g(z: float32):\n    return f(z, z)\nf(1, 2)", [], "f32 f32 -> f32"),
    ],
)
def test_where_types_come_from(on, decorator, parameters, rest, words, types):
    result = on(f"@{decorator}\ndef f({parameters}):\n    return x + y\n{rest}", "--emit=ssa", *words)
    assert (functions(result)["f"], result.stderr) == (types, "")


@pytest.mark.parametrize("signature, integers", [("f32[:,::1]", 3), ("f32[::1, :]", 4), ("float32[:, :]", 5)])
def test_only_unknown_strides_are_parameters(on, signature, integers):
    result = on("def f(a):\n    return a[0, 0]", "--emit=ssa", f"--sig={signature}")
    assert functions(result)["f"] == "buffer" + " i64" * integers + " -> f32"


def test_a_tuple_in_a_signature(on):
    result = on("def f(pair):\n    return pair[1]", "--emit=ssa", "--sig=(i8, f32)")
    assert functions(result)["f"] == "i8 f32 -> f32"


def test_every_signature_of_a_decorator_is_compiled(on):
    source = "@njit([float32(float32[::1]), float64(float64[::1])])\ndef f(a):\n    return a[0]"
    assert sorted(types[-3:] for types in functions(on(source, "--emit=ssa")).values()) == ["f32", "f64"]


@pytest.mark.parametrize(
    "parameters, body, assumed",
    [
        ("x, k=3", "return x * k", "x: f64, k: i64"),
        ("a, i, j", "return a[i, j + 1]", "a: f64[:,::1], i: i64, j: i64"),
        ("a", "row = a[0]; return row[1][2]", "a: f64[:,:,::1]"),
        ("a", "return a[1:][0]", "a: f64[::1]"),
        ("a, b", "return len(a) + b.shape[2]", "a: f64[::1], b: f64[:,:,::1]"),
        ("a", "m, n = a.shape; return m * n", "a: f64[:,::1]"),
        ("a, order, x", "k = order[0]; return a[k] * x", "a: f64[::1], order: i64[::1], x: f64"),
        ("n, h", "return sum([i * h for i in range(n - 1)])", "n: i64, h: f64"),
        ("a, x, h", "return a[int(x / h)]", "a: f64[::1], x: f64, h: f64"),
        ("a, image", "return sum([a[k] for k in image.ravel()])", "a: f64[::1], image: i64[::1]"),
        ("bits, k", "return bits >> k & 1", "bits: i64, k: i64"),
        ("m, n", "return np.zeros((m, n))", "m: i64, n: i64"),
        ("rows", "return sum([row[0] for row in rows])", "rows: f64[:,::1]"),
        ("a, b", "return np.sum(a * b)", "a: f64[::1], b: f64[::1]"),
        ("a, s", "return np.sum(a * s) / a.size", "a: f64[::1], s: f64"),
        ("grid, k", "return diagonal(i=k, a=grid)", "grid: f64[:,::1], k: i64"),
        ("a, x, width", "return a[flat(x, 1, width)]", "a: f64[::1], x: i64, width: i64"),
        ("a: np.ndarray, b: NDArray[np.int8]", "return a + b[0, 0]", "a: f64[::1], b: i8[:,::1]"),
    ],
)
def test_types_from_use(on, parameters, body, assumed):
    helpers = "def diagonal(a, i):\n    return a[i, i]\ndef flat(x, y, w):\n    return y * w + x\n"
    result = on(f"@njit\ndef f({parameters}):\n    {body}\n{helpers}", "--emit=ssa")
    assert "f" in functions(result)
    assert re.fullmatch(rf"f.py:4:5: note: assuming f\({re.escape(assumed)}\) .*--sig.*\n", result.stderr)


def test_types_from_use_in_a_kernel(on):
    source = """
        @cuda.jit
        def count(bins, labels, n, image):
            i = cuda.grid(1)
            position = cuda.grid(2)
            if i < n:
                cuda.atomic.add(bins, labels[i], image[position])
    """
    result = on(source, "--emit=ptx")
    assert ".entry count" in output(result)
    assert "count(bins: f64[::1], labels: i64[::1], n: i64, image: f64[:,::1])" in result.stderr
