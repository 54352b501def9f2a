"""try, except, else, finally, raise and assert."""
import math

import numpy as np
from numba import njit, prange

# ---- Each clause runs when it should
def divide(a, b):
    try:
        quotient = a // b
    except ZeroDivisionError as error:
        print("caught", error)
        return -1
    else:
        print("fine")
        return quotient
    finally:
        print("done")


print(divide(7, 2), divide(7, 0))

# ---- The handler sees the latest values
progress, log = 0, []
for limit in (2, 9):
    try:
        for i in range(5):
            progress += 1
            assert i != limit, f"stopped at {i}"
            log.append(i)
    except AssertionError as error:
        print(error, progress, i, log)

# ---- finally with break and continue
for i in range(4):
    try:
        if i == 1:
            continue
        if i == 2:
            break
        print("body", i)
    finally:
        print("finally", i)

# ---- Classes of the user's own, and re-raising
class SolverError(RuntimeError):
    """The solver gave up."""


class Diverged(SolverError):
    pass


def solve(n):
    try:
        if n == 0:
            raise Diverged(f"after {n} steps")
        if n == 1:
            raise ValueError
        return 1 / (n - 2)
    except ZeroDivisionError as error:
        raise SolverError("singular") from error
    except ValueError:
        print("passing it on")
        raise


for n in range(4):
    try:
        print(solve(n))
    except RuntimeError as error:
        print(type(error).__name__, error, repr(error), isinstance(error, SolverError), error.args)
    except (KeyError, Exception) as error:
        print("other", repr(error))

# ---- Errors from compiled and parallel code
@njit(parallel=True)
def roots(x):
    out = np.zeros(len(x))
    for i in prange(len(x)):
        if x[i] < 0:
            raise ValueError("negative")
        out[i] = math.sqrt(x[i])
    return out


for start in (0.0, -1.0):
    try:
        print(roots(np.arange(start, 3.0)))
    except ValueError as error:
        print(error)

# ---- The messages of built-in errors
def report(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


zero = int("0")
report(lambda: 1 / zero)
report(lambda: 1.0 // zero)
report(lambda: 1 % zero)
report(lambda: "a"[zero + 1])
report(lambda: np.ones(2)[zero + 2])
report(lambda: int("x"))
report(lambda: math.sqrt(zero - 1))
report(lambda: math.exp(1000))
report(lambda: int(math.nan))
report(lambda: max([1][:zero]))
report(lambda: [1].index(2))
report(lambda: [1][:zero].pop())
report(lambda: range(0, 1, zero))

# ---- try inside a generator, and around its consumer
def reciprocals(values):
    for value in values:
        try:
            result = 1 / value
        except ZeroDivisionError:
            result = math.inf
        yield result


print(list(reciprocals([2, 0, 4])))
try:
    for x in reciprocals([2, 0]):
        print(1 / (1 / x))
except ZeroDivisionError:
    print("the consumer's error")

# ---- Retrying
attempts, text = 0, "none"
while True:
    try:
        attempts += 1
        buffer = np.full(attempts, 1.5)
        if attempts < 3:
            raise OSError(f"attempt {attempts}")
        break
    except OSError as error:
        text = str(error)
        print(len(buffer))
print(attempts, text)

# ---- A callee that rebinds a global and then raises
state = 0


def advance(n):
    global state
    state += 1
    if n:
        raise KeyError("missing")
    state += 10


for n in range(2):
    try:
        advance(n)
    except LookupError as error:
        print(error, repr(error))
print(state)

# ---- An import that fails
try:
    import a_package_that_is_not_there

    HAVE_IT = True
except ImportError:
    HAVE_IT = False
try:
    from numba import njit as compiled
except ImportError:
    def compiled(*args, **kwargs):
        return args[0]
if HAVE_IT:
    a_package_that_is_not_there.run()
print(HAVE_IT, compiled(lambda: 1)())

# ---- Raising ImportError by hand
for n in range(2):
    try:
        if n:
            raise ImportError("by hand")
    except ImportError as error:
        print(error)

# ---- Recursion inside try
def depth(n):
    if n == 3:
        raise IndexError("deep")
    try:
        return depth(n + 1)
    except IndexError:
        return n


print(depth(0))

# ---- A variable that only the body assigns
for text in ("12", "x"):
    try:
        number = int(text)
    except ValueError:
        print("not a number")
        continue
    print(number + 1)

# ---- Nested handlers in a loop
tot = 0
for i in range(4):
    try:
        try:
            x = [1, 2][i]
            y = x * 0.5
        except IndexError:
            tot += 100
            if i == 3: raise ValueError("three")
            continue
        finally:
            tot += 1
        tot += x
    except ValueError as e:
        print(e, tot, y)
print(tot)

# ---- return and finally
def f(n):
    try:
        if n: raise ValueError
        return 1
    finally:
        if n == 2: return 5
print(f(0), f(2))
def g(n):
    for i in range(3):
        try:
            return i + n
        finally:
            n = 100
    return -1
print(g(1))

# ---- Messages that are not strings
try:
    assert 1 > 2, (1, "x")
except AssertionError as e: print(e)
try:
    raise ValueError(3.5)
except ValueError as e: print(e, f"{e}", f"{e!r}"[:10], "%s" % e)
try:
    raise NotImplementedError
except RuntimeError as e: print(repr(e), type(e) is NotImplementedError, type(e), e.__class__.__name__)

# ---- sys.exit raises
import sys
try:
    sys.exit(0)
except SystemExit:
    print("caught")
finally:
    print("fin")
