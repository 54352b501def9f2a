"""np.load, np.save, np.loadtxt and np.savetxt, and the paths that lead to them. The oracle is the same script under
CPython and NumPy, in a folder of its own: what is printed and every byte that is written must agree."""

import contextlib
import io
import os
import runpy
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from npy_files import DTYPES, FORMATS, SHAPES, sample, saved, saved_as

HEADER = "import glob, os, sys\nfrom pathlib import Path\nimport numpy as np\n"


@pytest.fixture(autouse=True)
def in_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "akc").mkdir()
    monkeypatch.chdir(tmp_path / "akc")


@pytest.fixture
def on(akc):
    def run_on(source, *args, **options):
        Path("f.py").write_text(HEADER + dedent(source))
        return akc("f.py", *args, **options)

    return run_on


def output(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def agrees(on):
    def check(source, **options):
        shutil.rmtree("../python", ignore_errors=True)
        shutil.copytree(".", "../python", symlinks=True)
        got = output(on(source, **options))
        shutil.copy("f.py", "../python")
        with contextlib.chdir("../python"), contextlib.redirect_stdout(io.StringIO()) as want:
            runpy.run_path(os.path.abspath("f.py"), run_name="__main__")
        assert got == want.getvalue()
        assert files_in(".") == files_in("../python")

    return check


# ---- Every kind of file


def test_every_dtype_shape_and_format(agrees, device):
    """One load serves all the formats of a type. The files are in either order, so each is saved in C order."""
    lines = []
    for number, dtype in enumerate(DTYPES):
        shape = SHAPES[number % len(SHAPES)] if number % 2 else (2, 3, 4)
        for i, form in enumerate(FORMATS):
            Path(f"{dtype}-{i}.npy").write_bytes(saved_as(sample(dtype, shape), *form))
        lines.append(
            f'    np.save(f"out-{dtype}-{{i}}", np.array(np.load(f"{dtype}-{{i}}.npy"), "{dtype}", order="C"))'
        )
    agrees(f"for i in range({len(FORMATS)}):\n" + "\n".join(lines), device=device)


def test_what_is_saved_has_numpys_bytes(agrees, device):
    np.save("fortran.npy", np.asfortranarray(sample(np.dtype("f4"), (3, 4))))
    agrees(
        """
        a = np.load("fortran.npy", mmap_mode="r")
        print(a.flags.f_contiguous, a[1])
        b = np.arange(24.0).reshape(2, 3, 4) * 2
        for name, x in (("again", a), ("t", b.T), ("cut", b[::-1, 1:, ::2]), ("none", b[:0]), ("sum", b.sum())):
            np.save(name, x)
        np.save("list.npy", [[1, 2], [3, 4]])
        np.save("flag.v1", True)
        c = np.load("t.npy")
        c += 1
        np.save("t.npy", c)
        print(repr(np.load("sum.npy")), np.load("sum.npy") + 1)
        """,
        device=device,
    )


def test_every_format_through_arg(on, device):
    want = [sample(DTYPES[3 * i + 2], shape) for i, shape in enumerate([(2, 3), (4, 1, 2), (3, 2), (2, 0)])]
    for i, form in enumerate(FORMATS):
        Path(f"{i}.npy").write_bytes(saved_as(want[i], *form))
    words = [f"--{option}={prefix}{i}.npy" for option, prefix in (("arg", ""), ("out", "r")) for i in range(4)]
    output(on("def f(a, b, c, d): return a * 2, b * 2, c * 2, d * 2", "--entry=f", *words, device=device))
    assert [Path(f"r{i}.npy").read_bytes() for i in range(4)] == [saved(a * 2) for a in want]


# ---- Foreseeing the type


def test_paths_known_at_compile_time(agrees):
    Path("data").mkdir()
    Path("link").symlink_to("data")
    np.save("data/é 1.npy", np.arange(3, dtype=np.int16))
    np.save("data/run_007.npy", np.eye(2))
    agrees("""
        HERE, RUN = os.path.dirname(os.path.abspath(__file__)), 7
        DATA = Path(__file__).resolve().parent / "link"
        def read(name):
            return np.load(os.path.join(HERE, "data", name + ".npy"))
        def main():
            print(read("é 1"), read(f"run_{RUN:03d}"), np.load(DATA / ("run_%03d.npy" % RUN)))
            print(np.load(Path("data", "é 1.txt").with_suffix(".npy")), np.load(os.getcwd() + "/data/../data/é 1.npy"))
        main()
        """)


def test_a_script_loads_what_it_has_saved(agrees):
    np.save("x.npy", np.zeros((1, 1, 1), bool))
    agrees("""
        def put(folder, x):
            os.makedirs(folder, exist_ok=True)
            np.save(os.path.join(folder, "x.npy"), x)
        def get(folder):
            return np.load(os.path.join(folder, "x.npy"))
        try:
            old = get(".")
            np.save("x.npy", old.astype(np.float32))
        except OSError:
            print("not reached")
        for x in (np.ones(2), np.ones((2, 1), np.int8), np.ones(3)):
            put(os.path.abspath("a/b"), x)
            print(repr(get("a/b")))
        print(repr(old), repr(np.load("x.npy")))
        for step in range(12):
            if step:
                print(np.load(f"state_{step - 1}.npy"))
            np.save(f"state_{step}.npy", np.full(2, step, np.uint8))
        """)


def test_paths_made_at_run_time(agrees):
    Path("in").mkdir()
    for i in range(12):
        np.save(f"in/frame_{i:02d}.npy", np.full((2, i), i, np.float32))
    np.save("in/frame_mean.npy", np.arange(2))
    np.save("other.npy", np.ones(1, complex))
    agrees("""
        print([np.load(f"in/frame_{i:02d}.npy").shape for i in range(12)])
        for path in sorted(glob.glob("in/frame_0*.npy")):
            print(path, np.load(path).sum())
        print(np.hstack([np.load(path) for path in sorted(Path("in").glob("frame_1?.npy"))]).shape)
        names = ["03", "04"]
        names.append("05")
        for name in names:
            print(np.load("in/frame_" + name + ".npy").max())
        for name in ("other.npy", "in/frame_mean.npy"):
            print(np.load(name))
        """)


CACHED = """
    try:
        a = np.load("cache.npy")
    except FileNotFoundError as error:
        print(error)
        a = np.arange(3.0)
        np.save("cache.npy", a)
    b = np.load("b.npy") if os.path.exists("b.npy") else np.zeros((1, 2), int)
    np.save("b.npy", b + 1)
    print(a, b)
"""


def test_a_cache_file_before_and_after_it_exists(agrees):
    agrees(CACHED)
    agrees(CACHED)


def test_an_executable_checks_each_file_when_it_runs(on, run):
    np.save("in.npy", np.ones(2))
    output(on(dedent(CACHED) + 'print(np.load("in.npy"))\nif b[0, 0] == 2: np.load("new.npy")', "--emit=exe"))
    assert output(run(["./f"])).endswith("'cache.npy'\n[0. 1. 2.] [[0 0]]\n[1. 1.]\n")
    np.save("in.npy", np.arange(3.0).astype(">f8"))
    assert output(run(["./f"])) == "[0. 1. 2.] [[1 1]]\n[0. 1. 2.]\n"
    np.save("new.npy", np.ones(1))
    assert "no such file was found when this load was compiled" in run(["./f"]).stderr
    for other, words in ((np.ones(2, np.int64), "a 1-D int64"), (np.ones((2, 1)), "a 2-D float64")):
        np.save("in.npy", other)
        result = run(["./f"])
        assert result.returncode == 1
        assert result.stderr.startswith(f"f.py:14:7: error: TypeError: 'in.npy' holds {words} array, but this load")


def test_an_entry_keeps_the_saves_that_its_globals_need(on):
    source = """
        os.makedirs("tables")
        np.save("tables/t.npy", np.arange(3))
        TABLE = np.load("tables/t.npy")
        def f(i): return TABLE[i]
        np.save("result.npy", f(1))
        """
    assert output(on(source, "--entry=f", "--arg=2")) == "2\n"
    assert not Path("result.npy").exists()


def test_the_package_compiles_again_for_another_type(run, build):
    Path("f.py").write_text(
        dedent("""
        import os, akc, numpy as np
        @akc.jit
        def doubled(folder, name):
            a = np.load(os.path.join(folder, name)) * 2
            np.save("doubled", a)
            return a
        try:
            doubled(".", "a.npy")
        except FileNotFoundError as error:
            print(error)
        for a in (np.ones(2), np.eye(2, dtype=np.int64), np.ones(3)):
            np.save("a.npy", a)
            np.testing.assert_array_equal(doubled(".", "a.npy"), a * 2, strict=True)
            np.testing.assert_array_equal(np.load("doubled.npy"), a * 2, strict=True)
        """)
    )
    result = run([sys.executable, "f.py"], env={"PYTHONPATH": build / "python", "OPENBLAS_NUM_THREADS": 1})
    assert "f.py:5:9: error: FileNotFoundError: [Errno 2] No such file or directory: './a.npy'" in output(result)


def test_jax_arrays(on):
    source = 'import jax.numpy as jnp\njnp.save("a", jnp.ones(2))\nprint(repr(jnp.load("a.npy").at[0].set(3)))'
    assert output(on(source)) == "Array([3., 1.], dtype=float32)\n"
    assert Path("a.npy").read_bytes() == saved(np.ones(2, np.float32))


# ---- What goes wrong


@pytest.mark.parametrize(
    ("data", "words"),
    [(saved(np.array([None])), "object"), (saved(np.zeros(2, "f4,i4")), "structured"), (b"PK\3\4", ".npz")],
    ids=["object", "structured", "npz"],
)
def test_what_akc_has_no_type_for_is_a_compile_error(on, data, words):
    Path("a.npy").write_bytes(data)
    result = on('print(1)\ntry: np.load("a.npy", allow_pickle=True)\nexcept Exception: pass')
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("f.py:5:6: error: ValueError: cannot read 'a.npy'") and words in result.stderr


def test_errors_have_pythons_classes(agrees, on):
    Path("cut.npy").write_bytes(saved(np.ones(4))[:-3])
    Path("empty.npy").touch()
    Path("folder.npy").mkdir()
    attempts = [f"np.load('{name}.npy')" for name in ("cut", "empty", "folder", "none", "f.py/a")]
    attempts += ["np.save('none/a', 1)", "np.save('folder', 1)", "np.save('a' + chr(0), 1)", "np.loadtxt('f.py')"]
    attempts += ["os.mkdir('f.py')", "os.remove('none')", "os.listdir('none')", "os.path.getsize('none')"]
    agrees("".join(f"try: {attempt}\nexcept Exception as error: print(type(error).__name__)\n" for attempt in attempts))
    assert "'cut.npy': it is truncated: its shape needs 32 bytes, and it has 29" in on("np.load('cut.npy')").stderr


def test_files_of_different_types_are_named(on):
    np.save("a1.npy", np.ones(1))
    np.save("a2.npy", np.ones(1, np.int8))
    result = on("for i in range(1, 99): np.load(f'a{i}.npy')")
    assert "'a1.npy' holds a 1-D float64 array, and 'a2.npy' holds a 1-D int8 array" in result.stderr


def test_a_failed_kernel_saves_nothing(on, device):
    Path("a.npy").write_bytes(b"old")
    source = (
        "from numba import cuda\n@cuda.jit\ndef k(a): a[cuda.grid(1)] = 1\na = np.zeros(3)\nk[1, 4](a)\nnp.save('a', a)"
    )
    assert "IndexError" in on(source, device=device).stderr
    assert Path("a.npy").read_bytes() == b"old"


@pytest.mark.parametrize(
    ("body", "last", "status"),
    [("pass", "none/b.npy", 1), ("pass", "/dev/full", 1), ("pass", "f.py", 2), ("sys.exit(n - 1)", "b.npy", 0)],
)
def test_several_results_are_written_all_or_none(on, body, last, status):
    Path("a.npy").write_bytes(b"old")
    source = f"def f(n):\n    if n: {body}\n    return np.ones(n), np.ones(n)"
    assert on(source, "--entry=f", "--arg=1", "--out=a.npy", f"--out={last}").returncode == status
    assert sorted(os.listdir()) == ["a.npy", "f.py"]
    assert Path("a.npy").read_bytes() == b"old"


def test_arguments_and_results_through_pipes(on):
    for name in ("in", "first", "second"):
        os.mkfifo(name)
    got = []

    def other_end():
        Path("in").write_bytes(saved(np.arange(3)))
        got.extend(Path(name).read_bytes() for name in ("first", "second"))

    thread = threading.Thread(target=other_end, daemon=True)
    thread.start()
    output(on("def f(a): return a, a + 1", "--entry=f", "--arg=./in", "--out=first", "--out=second"))
    thread.join(10)
    assert got == [saved(np.arange(3)), saved(np.arange(3) + 1)]


def test_an_argument_in_another_format_is_named(on):
    np.savez("a.npz", x=1)
    Path("a.csv").write_text("1,2\n")
    assert "'a.npz': it is a .npz archive" in on("def f(a): pass", "--entry=f", "--arg=a.npz").stderr
    assert "'a.csv': it is not a .npy file" in on("def f(a): pass", "--entry=f", "--arg=a.csv").stderr


# ---- Paths


def test_functions_of_paths(agrees):
    Path("d/e").mkdir(parents=True)
    Path("d/.hidden").touch()
    Path("d/[x].tar.gz").touch()
    Path("link").symlink_to("d/e")
    agrees("""
        here = os.getcwd()
        paths = " . .. / // /// a a/ a//b/ ./a/./b ../a/../.. /../a .rc a.b.c a.b/c ..a. ~x link/../x/y d/[x].tar.gz"
        for p in paths.split(" "):
            print(os.path.split(p), os.path.splitext(p), os.path.normpath(p))
            print(os.path.join(p, "z"), os.path.join("z", p))
            print(os.path.isabs(p), os.path.exists(p), os.path.isfile(p), os.path.isdir(p), repr(Path(p)))
            if ".." not in p or "link" in p:
                print(os.path.abspath(p).replace(here, ""), os.path.realpath(p).replace(here, ""))
            if p != "..a.":
                print(Path(p).parent, Path(p).name, Path(p).stem, Path(p).suffix, "z" / Path(p) / "y")
        print(sorted(os.listdir("d")), sorted(glob.glob("d/*")), [p.name for p in sorted(Path("d").iterdir())])
        print(os.path.expanduser("~/a") == str(Path.home() / "a"), Path("a/b/c").parents[1], Path.cwd() == Path(here))
        Path("n/m").mkdir(parents=True)
        Path("n/m").rmdir()
        Path("n/none").unlink(missing_ok=True)
        os.remove("d/.hidden")
        print(os.listdir("n"))
        """)


# ---- Tables


def test_tables(agrees, device):
    Path("plain.txt").write_text("# t x\n\n  0\t1.5  # first\n1e3 -inf\n.5 NaN")
    Path("sheet.csv").write_bytes(b"name;n;x\r\nab; 1;2.5\r\ncd;-2 ;3\r\nef;7;4\r\n")
    Path("row.txt").write_text("1 2 255\n")
    Path("one.txt").write_text("% c\n4\n")
    agrees(
        """
        a = np.loadtxt("plain.txt")
        n, x = np.loadtxt(Path("sheet.csv"), delimiter=";", skiprows=1, usecols=[1, -1], unpack=True)
        print(a, n, x, repr(np.loadtxt("sheet.csv", np.int8, delimiter=";", skiprows=1, usecols=1, max_rows=2)))
        print(repr(np.loadtxt("row.txt", np.uint8)), np.loadtxt("row.txt", ndmin=2))
        print(repr(np.loadtxt("one.txt", comments=("#", "%"))), np.loadtxt("one.txt", comments="%", ndmin=1))
        np.savetxt("a.txt", a / 3)
        np.savetxt("b.csv", np.column_stack((n, x)), "%g", ",", header="n,x\\nunits", footer="end")
        np.savetxt("c.txt", n.astype(int), fmt="%3d", newline="\\r\\n", header="n", comments="")
        np.savetxt("d.txt", np.column_stack((n, x)), fmt=["%d", "%.2f"], delimiter="\\t")
        np.savetxt(sys.stdout, np.column_stack((n, x)), fmt="%d: %5.1f")
        print(np.loadtxt("a.txt"), np.loadtxt("b.csv", delimiter=","), np.loadtxt("c.txt", int, skiprows=1))
        """,
        device=device,
    )


def test_a_bad_table_names_its_line(on):
    tables = {
        "t,x\n1,2\n": "convert string 't' to int8 at line 1, column 1 of '0'; pass over a heading with skiprows=",
        "1,2\n\n3,\n": "convert string '' to int8 at line 3, column 2 of '1'; the field is empty",
        "1,2\n3,128\n": "convert string '128' to int8 at line 2, column 2",
        "1,2\n3,2.5\n": "convert string '2.5' to int8",
        "1,2\n3\n": "the number of columns changed from 2 to 1 at line 2",
    }
    for number, text in enumerate(tables):
        Path(str(number)).write_text(text)
    source = """
        for i in range(5):
            try: np.loadtxt(str(i), np.int8, delimiter=",", ndmin=2)
            except ValueError as error: print(error)
        np.savetxt("short", np.ones((len(os.listdir(".")) // 6, 3)))
        np.loadtxt("short")
        """
    result = on(source)
    assert all(words in line for words, line in zip(tables.values(), result.stdout.splitlines(), strict=True))
    assert "'short' is a 1 by 3 table, which was not foreseen at compile time; pass ndmin=2" in result.stderr


# ---- The locale


def make_comma_locale(folder):
    """It is built from nothing, since a machine may have no locale but C. The categories left out are warned of."""
    characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (folder / "charmap").write_text(f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{characters}END CHARMAP\n")
    (folder / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    command = ["localedef", "-c", "-f", folder / "charmap", "-i", folder / "source", folder / "comma"]
    subprocess.run(command, capture_output=True, check=False)


def test_a_host_program_with_a_decimal_comma(run, build, tmp_path):
    make_comma_locale(tmp_path)
    Path("f.py").write_text(
        dedent("""
        import locale, akc, numpy as np
        def f(x):
            np.savetxt("t.txt", x * 1.25, fmt="%.3f")
            a = np.loadtxt("t.txt", ndmin=2)
            return f"{a} {a[0, 0]} {a[1, 0]:,.2e} {float(str(x[0]) + '5')} {round(x[1] / 3, 2)}"
        x = np.array([1.5, 1234.5])
        want, before = f(x), akc.jit(f).emit("ssa", x)
        locale.setlocale(locale.LC_NUMERIC, "comma")
        assert locale.str(1.5) == "1,5"
        assert akc.jit(f)(x) == want, akc.jit(f)(x)
        assert akc.jit(f).emit("ssa", x) == before and "1.25" in before
        assert locale.str(1.5) == "1,5"
        """)
    )
    output(run([sys.executable, "f.py"], env={"PYTHONPATH": build / "python", "LOCPATH": tmp_path}))


def test_text_files(agrees):
    agrees(
        r"""
        import numpy as np
        from pathlib import Path
        with open("t.csv", "w") as file:
            file.write("é,b\r\n")
            print(1, 2.5, sep=",", file=file)
            file.writelines(f"{k},\n" for k in range(2))
        open("t.csv", "a").write("7,8")
        with open("t.csv") as file:
            print(file.readline().split(","), [line.strip() for line in file], repr(file.read()))
        print(np.genfromtxt("t.csv", delimiter=",", skip_header=1), Path("t.csv").read_text().count("\n"))
        np.save("binary.npy", np.ones(1))
        for name in ("missing.txt", ".", "binary.npy"):
            try:
                open(name).read()
            except (FileNotFoundError, IsADirectoryError) as error:
                print(error)
            except ValueError:
                print("not text")
        """
    )
