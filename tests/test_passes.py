"""What the passes leave of small functions. Each test states only as much of the IR as it is about."""

import re
import textwrap
from collections import Counter

import pytest

HEADER = "import math\nimport numpy as np\nfrom numba import njit, prange\n"
VECTOR, MATRIX, INDICES = "f64[::1]", "f64[:,::1]", "i64[::1]"


@pytest.fixture
def compile_f(akc):
    """Emits a stage of the function `f`."""

    def emit(source, types, *flags):
        result = akc("-", "--entry=f", f"--sig={','.join(types)}", *flags, stdin=HEADER + textwrap.dedent(source))
        assert result.returncode == 0, result.stderr
        return result

    return emit


@pytest.fixture
def ops(compile_f):
    """Counts the ops left after the shared passes. Those in a loop are also counted as "NAME in loop"."""

    def count(source, *types):
        counts, loop_depths = Counter(), []
        for line in compile_f(source, types, "--emit=opt").stdout.splitlines():
            if not (match := re.match(r"( +)(?:%[^=]*= )?([a-z_]+)", line)):
                continue
            depth, name = len(match[1]), match[2]
            loop_depths = [outer for outer in loop_depths if outer < depth]
            counts.update([name, f"{name} in loop"] if loop_depths else [name])
            if name in ("for", "loop", "parallel"):
                loop_depths.append(depth)
        return counts

    return count


@pytest.fixture
def vectorised(compile_f):
    """The header of each loop that is vectorised, with the number of checks left in it."""

    def find(source, *types):
        lines = (HEADER + textwrap.dedent(source)).splitlines()
        report = compile_f(source, types, "--emit=llvm", "--report").stderr
        assert "on the CPU" in report
        found = re.findall(r":(\d+): .*: vectorised(?: away from its edges)?, \d+ lanes; checks left: (\d+)", report)
        return {lines[int(line) - 1].strip(): int(checks) for line, checks in found}

    return find


def summing(loop, term):
    return f"@njit\ndef f(a, b, k):\n    s = 0.0\n    for i in {loop}:\n        s += {term}\n    return s\n"


@pytest.mark.parametrize(
    ("loop", "term", "checks"),
    [
        ("range(len(a))", "a[i]", 0),
        ("range(1, len(a) - 1)", "a[i - 1] + a[i + 1]", 0),
        ("range(len(a) - 1, -1, -1)", "a[i]", 0),
        ("range(len(a))", "a[len(a) - 1 - i] + a[i // 2]", 0),
        ("range(min(len(a), len(b)))", "a[i] * b[i]", 0),
        ("range(len(a))", "a[(i + k) % len(a)]", 0),
        ("range(k)", "a[i] if i < len(a) else 0.0", 0),
        ("range(len(a))", "a[i + k] if 0 <= i + k < len(a) else 0.0", 0),
        ("range(len(a))", "a[i + 1]", 1),
        ("range(len(a) + 1)", "a[i]", 1),
        ("range(len(a))", "b[i] * b[i]", 1),
        ("range(len(a))", "a[i + k] if i + k < len(a) else 0.0", 1),
        ("range(k)", "a[i] if 4 * i < len(a) else 0.0", 1),  # the product may wrap
    ],
)
def test_only_proved_checks_are_removed(ops, loop, term, checks):
    assert ops(summing(loop, term), VECTOR, VECTOR, "i64")["index"] == checks


def test_division_needs_no_care_where_signs_are_known(ops):
    counts = ops(summing("range(len(a))", "k // (i + 1) + i % 7"), VECTOR, VECTOR, "i64")
    assert (counts["check"], counts["floordiv"], counts["floormod"], counts["umod"]) == (0, 1, 0, 1)


def test_small_functions_are_inlined_and_recursive_ones_are_not(ops):
    source = """
        @njit
        def square(x):
            return x * x
        @njit
        def gcd(x, y):
            return gcd(y, x % y) if y else x
        @njit
        def f(x, y):
            return square(x) + square(y) + gcd(x, y)
    """
    counts = ops(source, "i64", "i64")
    assert (counts["mul"], counts["call"]) == (2, 2)


def test_common_subexpressions_are_shared_only_where_they_dominate(ops):
    source = """
        @njit
        def f(a, x):
            a[0] = x * x + x * x
            if a[1] > 0:
                a[2] = x * x + math.sqrt(x)
            else:
                a[3] = math.sqrt(x)
    """
    counts = ops(source, VECTOR, "f64")
    assert (counts["fmul"], counts["sqrt"]) == (1, 2)


def test_invariant_arithmetic_is_hoisted_but_checks_are_not(ops):
    counts = ops(summing("range(len(a))", "a[i] + math.sqrt(k) + b[k]"), VECTOR, VECTOR, "i64")
    assert (counts["sqrt"], counts["sqrt in loop"], counts["index in loop"]) == (1, 0, 1)


def test_dead_code_goes_but_its_checks_stay(ops):
    source = """
        @njit
        def f(a, k):
            unused = np.empty(4)
            product = 1.0
            for i in range(len(a)):
                product *= a[i]
            a[k]
            return k
    """
    counts = ops(source, VECTOR, "i64")
    assert [counts[name] for name in ("alloc", "for", "load", "index")] == [0, 0, 0, 1]


def test_an_expression_and_its_sum_are_one_loop(ops):
    counts = ops("def f(a, b, c):\n    return (a * b + c).sum()", VECTOR, VECTOR, VECTOR)
    assert [counts[name] for name in ("parallel", "alloc", "load", "store")] == [1, 0, 3, 0]


def test_a_chain_of_squares_is_one_short_loop(ops):
    counts = ops("def f(a):\n    d = a + 1\n" + "    d = d * d\n" * 40 + "    return d.sum()", VECTOR)
    assert [counts[name] for name in ("parallel", "alloc", "load", "fmul")] == [1, 0, 1, 40]


def test_nothing_is_fused_across_a_store(ops):
    counts = ops("def f(a):\n    t = a * 2\n    a[0] = 1\n    return t.sum()", VECTOR)
    assert (counts["parallel"], counts["alloc"]) == (2, 1)


@pytest.mark.parametrize(("statement", "temporaries"), [("a += a * 2", 0), ("a[1:] = a[:-1] * 2", 1)])
def test_only_an_assignment_that_may_overlap_has_a_temporary(ops, statement, temporaries):
    assert ops(f"def f(a):\n    {statement}", VECTOR)["alloc"] == temporaries


def test_break_and_return_are_plain_branches(ops, compile_f):
    source = """
        @njit
        def f(a):
            for i in range(len(a)):
                if a[i] < 0:
                    break
                if a[i] > 9:
                    return i
            return -1
    """
    counts = ops(source, VECTOR)
    assert (counts["exit"], counts["if"], counts["select"]) == (2, 2, 0)
    assert "phi i1" not in compile_f(source, [VECTOR], "--emit=llvm").stdout


def test_mandelbrot_runs_a_pixel_in_each_lane(vectorised):
    source = """
        @njit
        def escape(cr, ci, limit):
            zr = zi = 0.0
            for step in range(limit):
                if zr * zr + zi * zi > 4.0:
                    return step
                zr, zi = zr * zr - zi * zi + cr, 2.0 * zr * zi + ci
            return limit
        @njit(parallel=True)
        def f(image, limit):
            rows, columns = image.shape
            for r in prange(rows):
                for c in range(columns):
                    image[r, c] = escape(c / columns, r / rows, limit)
    """
    assert vectorised(source, "i32[:,::1]", "i64") == {"for c in range(columns):": 0}


def test_n_body_vectorises_round_its_ordered_sum(vectorised):
    source = """
        @njit(parallel=True)
        def f(force, x, mass):
            for i in prange(len(mass)):
                total = 0.0
                for j in range(len(mass)):
                    dx = x[j] - x[i]
                    total += mass[j] * dx / math.sqrt(dx * dx + 0.01)
                force[i] = total
    """
    assert vectorised(source, VECTOR, VECTOR, VECTOR) == {"for i in prange(len(mass)):": 0}


def test_a_stencil_vectorises_along_its_rows(vectorised):
    source = """
        @njit(parallel=True)
        def f(u, out):
            rows, columns = u.shape
            for i in prange(1, rows - 1):
                for j in range(1, columns - 1):
                    out[i, j] = u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]
    """
    assert vectorised(source, MATRIX, MATRIX) == {"for j in range(1, columns - 1):": 0}


def test_ragged_rows_stay_scalar(vectorised):
    source = """
        @njit(parallel=True)
        def f(y, starts, columns, values, x):
            for row in prange(len(y)):
                total = 0.0
                for k in range(starts[row], starts[row + 1]):
                    total += values[k] * x[columns[k]]
                y[row] = total
    """
    assert vectorised(source, VECTOR, INDICES, INDICES, VECTOR, VECTOR) == {}


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("a[i] = a[i + 1] * 2", {"for i in range(1, n):": 0}),
        ("a[i] = a[i - 1] * 2", {}),
        ("a[i] = b[i] * 2 if n > 9 else b[i + 1]", {"for i in range(1, n):": 0}),
    ],
)
def test_a_serial_loop_vectorises_unless_it_feeds_itself(vectorised, statement, expected):
    source = f"@njit\ndef f(a, b, n):\n    for i in range(1, n):\n        {statement}\n"
    assert vectorised(source, VECTOR, VECTOR, "i64") == expected


@pytest.mark.parametrize(
    ("decorator", "statement", "is_vectorised"),
    [
        ("@njit", "count += a[i] > 0", True),
        ("@njit", "total += a[i]", False),
        ("@njit(fastmath=True)", "total += a[i]", True),
        ("@njit(fastmath=True)", "total += a[i]; other += total", False),
    ],
)
def test_a_serial_reduction_vectorises_if_it_may_be_regrouped(vectorised, decorator, statement, is_vectorised):
    source = f"""
        {decorator}
        def f(a):
            count, total, other = 0, 0.0, 0.0
            for i in range(len(a)):
                {statement}
            return count, total, other
    """
    assert bool(vectorised(source, VECTOR)) == is_vectorised


@pytest.fixture
def verdict(compile_f):
    """What the report says of the innermost loop that is vectorised at all, or None."""

    def find(body, *types):
        source = "@njit\ndef f(a, b, n):\n    s = 0.0\n" + textwrap.indent(body, "    ") + "\n    return s\n"
        report = compile_f(source, types or [VECTOR, VECTOR, "i64"], "--emit=llvm", "--report").stderr
        assert "on the CPU" in report
        found = re.findall(r"on the CPU: (vectorised[a-z ]*)", report)
        return found[-1] if found else None

    return find


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("b[max(i - 1, 0)] + b[min(i + 1, len(b) - 1)]", "vectorised away from its edges"),
        ("b[(i + 1) % n]", "vectorised away from its edges"),
        ("b[i - 1] if i > 0 else b[len(b) - 1]", "vectorised away from its edges"),
        ("math.sin(b[i]) if i < n // 2 else math.cos(b[i])", "vectorised"),
        ("math.sin(b[min(i, 5)])", "vectorised"),
    ],
)
def test_only_edges_are_left_to_scalar_code(verdict, value, expected):
    assert verdict(f"for i in range(len(a)):\n    a[i] = {value}") == expected


@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        ("for i in range(len(a)):\n    s += math.sin(a[i])", "vectorised in part"),
        ("for i in range(1, len(a)):\n    a[i] = a[i - 1] * 0.5 + math.exp(b[i])", "vectorised in part"),
        ("for i in range(1, len(a)):\n    a[i] = math.exp(a[i - 1])", None),
        ("for i in range(len(a)):\n    s += a[i]", None),
        ("for i in range(len(a)):\n    s = max(s, abs(a[i]))", "vectorised"),
        ("for i in range(len(a)):\n    s = max(s, a[i])", None),
        ("for i in range(n, -1, -1):\n    a[i] = 2 * b[i]", "vectorised"),
    ],
)
def test_what_waits_for_no_earlier_iteration_is_vectorised(verdict, loop, expected):
    assert verdict(loop) == expected


def test_a_counter_that_moves_one_way_needs_no_checks(ops):
    source = """
        @njit
        def f(a):
            for i in range(1, len(a)):
                j = i
                while j > 0 and a[j - 1] > a[j]:
                    a[j - 1], a[j] = a[j], a[j - 1]
                    j -= 1
    """
    assert ops(source, VECTOR)["index"] == 0


@pytest.mark.parametrize(("other", "loops"), [("c", 1), ("c[::-1]", 2)])
def test_array_loops_merge_if_they_meet_only_in_step(ops, other, loops):
    source = f"@njit\ndef f(n):\n    c = np.sin(np.arange(n))\n    return c, 2 * {other}\n"
    assert ops(source, "i64")["parallel"] == loops


def test_a_small_extent_reaches_the_function_that_uses_it(akc):
    source = HEADER + textwrap.dedent("""
        @njit
        def lengths(points):
            out = np.zeros(len(points))
            for i in range(len(points)):
                for d in range(points.shape[1]):
                    out[i] += points[i, d] ** 2
            return out
        print(lengths(np.ones((1000, 3)))[0], lengths(np.ones((50, WIDTH)))[0])
    """)
    texts = [
        akc("--print-after=constants", device="cpu", stdin=source.replace("WIDTH", width)).stderr for width in "34"
    ]
    assert [text.count(" for ") for text in texts] == [1, 2]
    assert akc(stdin=source.replace("WIDTH", "4")).stdout == "3.0 4.0\n"


def test_pairs_share_an_inner_index_and_accumulate_in_scratch(compile_f, vectorised):
    source = """
        @njit(parallel=True)
        def f(force, x):
            for i in prange(len(x)):
                for j in range(i + 1, len(x)):
                    force[i, 0] += 1 / math.sqrt(abs(x[j] - x[i]))
    """
    assert vectorised(source, MATRIX, VECTOR) == {"for i in prange(len(x)):": 0}
    result = compile_f(source, [MATRIX, VECTOR], "--emit=llvm", "--print-after=vectorise")
    ir = result.stdout + result.stderr
    lane = re.findall(r"(%\S+): i64 = lane", ir)
    starts = re.findall(r"(%\S+): i64 = sub \S+, (%\d+)", ir)
    assert any(subtracted in lane and f"for {start}," in ir for start, subtracted in starts)
    assert "scratch" in ir
