"""Lists, tuples, comprehensions and the built-ins that walk them."""
import numpy as np
from numba import njit

# ---- Methods and operators
a = [3, 1, 2]
a.append(5)
a.extend((7, 1))
a.insert(1, 9)
print(a.pop(), a.pop(0), a, a.index(2), a.count(1), 5 in a, a[-1], a[1:], a[::-1], a + [0], a * 2, [0] * 3, bool(a))
a.remove(9)
a.sort(reverse=True)
a[1:3] = [8]
del a[0]
a += [4, 4]
a[0] += 10
a.reverse()
alias, copy = a, a.copy()
alias.append(0)
print(a, copy, a == alias, a is alias, a != copy, copy < a, len(a))

# ---- Nested lists
grid = [[0] * 3 for _ in range(2)]
grid[0][1] = 5
shared = [[0]] * 2
shared[0].append(1)
buckets = [[] for _ in range(3)]
for i in range(7):
    buckets[i % 3].append(i * 0.5)
print(sum(grid, []), [list(column) for column in zip(*grid)])
print(grid, shared, buckets, [len(bucket) for bucket in buckets], [x for bucket in buckets for x in bucket])

# ---- The rows of a display can change
for row in [[1], [2, 3]]:
    row.append(0)
    print(row)
left, right = [[], [1]]
left.append(2)
print(left, right, max([[1], [2, 3]], key=len))

# ---- Lists of tuples and arrays
pairs = [(i % 3, -i * 0.5) for i in range(5)]
print(sorted(pairs), max(pairs), min(pairs, key=lambda p: p[1]), sorted(pairs, key=lambda p: p[0], reverse=True))
rows = []
for n in range(1, 4):
    rows.append(np.arange(n) * 1.0)
rows[0][0] = 7
print([row.sum() for row in rows], len(rows[-1]), rows[2][1:])
for index, (key, value) in enumerate(pairs, start=1):
    print(index, key, value, end="; ")
print()

# ---- Transposing with zip
points = [(i, i * 0.5) for i in range(3)]
xs, ys = zip(*points)
print(sum(xs), max(ys), len(xs))

# ---- Unpacking
first, *middle, last = 1, 2, 3, 4
(p, q), r = (1, 2), 3
p, q = q, p
x = y = 2
u, v, w = np.arange(3)
print(first, middle, last, p, q, r, x, y, u, v, w)

# ---- Unpacking a list with a star
numbers = [i * i for i in range(5)]
head, *tail = numbers
*most, final = numbers
print(head, tail, most, final, [*numbers, -1], [0, *range(3), *numbers[:2]])

# ---- Tuples
t = (1, 2.5, "c")
print(t[0], t[-1], t[1:], t + (4,), (0,) * 3, len(t), t == (1, 2.5, "c"), (1, 2) < (1, 3), t.index("c"), 2.5 in t)
for item in t:
    print(item, end=" ")
steps = ((0, 1), (1, 0), (0, -1))
print([steps[i][1] for i in range(3)], tuple(x * 2 for x in (1, 2)), tuple(reversed(t)), list(t[:1]))

# ---- A tuple of a list
def squares(n):
    return tuple([i * i for i in range(n)])


shape = [2, 3]
print(tuple(shape), squares(3), squares(1), tuple(x + 1 for x in shape), squares(3)[1], squares(2) == (0, 1))

# ---- Built-ins
data = [4, -2, 7, 7, 0]
print(sum(data), sum(data, 10), min(data), max(data), any(data), all(data), sum(x > 0 for x in data), sum([0.1] * 10))
print(max(data, key=abs), min([], default=-1), max(range(5), key=lambda i: data[i]), sorted(data, key=abs))
print(list(zip(data, "abc", range(9))), list(enumerate("ab")), list(reversed(data)), list(map(abs, data)))
print(list(filter(None, data)), list(range(10, 0, -3)), len(range(2, 9, 3)), 4 in range(0, 9, 2), range(9)[2:5])

# ---- The first match
data = [4, -2, 7, 7, 0]
print(next(x for x in data if x < 0), next((i for i, x in enumerate(data) if x > 99), -1))

# ---- A comprehension has its own variables, but a walrus binds outside it
i = 99
print([i for i in range(2)], i, [square for n in range(5) if (square := n * n) > 3], square)


def running(values):
    total = 0
    return [total := total + value for value in values], total


print(running([1, 2, 3]), any((hit := n) > 2 for n in range(9)), hit)

# ---- Lists in compiled code
@njit
def primes(limit):
    found = []
    for n in range(2, limit):
        if all(n % p for p in found):
            found.append(n)
    return found


@njit
def flood(size):
    seen = np.zeros((size, size), np.bool_)
    stack, count = [(0, 0)], 0
    while stack:
        y, x = stack.pop()
        if 0 <= y < size and 0 <= x < size and not seen[y, x]:
            seen[y, x] = True
            count += 1
            for dy, dx in ((0, 1), (1, 0), (-1, 0), (0, -1)):
                stack.append((y + dy, x + dx))
    return count


def fill(target, n):
    for i in range(n):
        target.append(i / 2)


halves = []
print(len(halves))
fill(halves, 3)
print(primes(30), flood(4), halves)

# ---- A list that grows while it is walked
queue = [1]
for n in queue:
    if n < 5:
        queue.append(n + 1)
for i, n in enumerate(queue):
    if n == 5:
        queue.append(0)
print(queue, i)

# ---- An item that is read before the first append
history = []
for step in range(4):
    if history:
        print(history[-1], end=" ")
    history.append(step * 1.5)
print(history)

# ---- A function that mutates its default
def remember(x, seen=[]):
    seen.append(x)
    return len(seen)


print(remember(1), remember(2), remember(3, [0]))

# ---- Lists of functions
def double(x):
    return 2 * x


for name, function in [("double", double), ("abs", abs), ("half", lambda x: x / 2)]:
    print(name, function(-3))
methods = [double, abs]
print([method(-1) for method in methods], methods[0](4), len(methods))

# ---- Each statement has lists of its own
def f(n):
    xs = []
    acc = 0
    while len(xs) < n:
        xs.append(acc)
        acc += 0.5
    return xs[1:]
print(f(4))
a, b = (i for i in range(2))
c, d = (i * 0.5 for i in range(2))
print(a, b, c, d)
l1 = [1]; l2 = [0.5]
l1[:] = (x for x in (2, 3))
l2[:] = (x for x in (2.5, 3.5))
print(l1, l2)

# ---- Each call has lists of its own
def collect(items):
    out = []
    for x in items:
        out.append(x)
    return out
print(collect(range(2)), collect("ab"), collect([0.5]), collect((1, 2)), collect([1]), collect(np.arange(2.0))[0])
def new(): return []
a = new(); b = new()
a.append(1); b.append(0.5)
print(a, b)

# ---- A list that stays empty
xs = []
print(xs, len(xs), sum(xs), sorted(xs), [x for x in xs], ",".join(xs), xs == [], list(zip(xs, xs)), xs[:], any(xs))
for x in xs: print(x)
for i, x in enumerate(xs): print(x)
try: xs[0]
except IndexError: print("ie")
try: max(xs)
except ValueError: print("ve")

# ---- A sequence as arguments
def add3(a, b, c): return a + b + c
v = np.arange(3.0); l = [1, 2]
print(add3(*v), add3(0, *l), add3(*range(3)))

# ---- A list as the arguments of max
l = [1, 5]; l.append(2)
print(max(*l), min(0, *l))

# ---- Lists of unlike things
cases = [(np.ones(2), "f64"), (np.ones(2, np.float32), "f32"), (np.ones(2, np.int8), "i8")]
for a, name in cases: print(name, a.dtype)
dts = [np.float32, np.int64]
for dt in dts: print(np.zeros(2, dt))
shapes = [(2,), (2, 2)]
for s in shapes: print(np.zeros(s).shape)
sizes = [1, 2.5]

# ---- Integers among floats stay integers
rates = [0, 0.05, 1]
for rate in rates:
    print(rate, end=" ")
count, step = settings = [3, 0.5]
print(rates, np.zeros(count), settings, max(rates), [(n, x) for n, x in [(1, 0.5), (2, 1)]][0], np.array(rates))

# ---- A sum of arrays
print(sum(np.arange(6).reshape(3, 2)), sum(np.full(2, k) for k in (0.5, 1.5)), sum([np.ones(2), np.ones(2)], 10))

# ---- A long display
digits = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]
digits.append(5)
print(digits)
