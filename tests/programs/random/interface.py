"""Seeds, types of results, integers, shuffles and choices."""
import numpy as np
from numpy.random import PCG64, Generator, SeedSequence, default_rng


def show(*values):
    for value in values:
        print(repr(value), end=" ")
    print()


def attempt(action):
    try:
        action()
        print("no error")
    except (ValueError, OverflowError) as error:
        print(type(error).__name__)


for seed in (0, 1, 2**32 - 1):
    np.random.seed(seed)
    show(np.random.rand(), np.random.randn(), np.random.randint(10), np.random.random_sample(), np.random.ranf())
for seed in (0, 2**32, 2**63 + 5, [1, 2, 3], (7,), np.arange(9) * 2**31, np.int32(4), range(3)):
    show(default_rng(seed).random(), Generator(np.random.MT19937(seed)).random())
for seed in ([1, 2, 3], [5], np.array([5]), np.arange(700)):
    show(np.random.RandomState(seed).rand())

root = SeedSequence(2024)
show(root.generate_state(3), root.generate_state(2, np.uint64))
for _ in range(2):
    show([default_rng(child).random() for child in root.spawn(2)])
show([child.spawn(1)[0].normal() for child in default_rng(8).spawn(3)], str(default_rng()))

rng = default_rng(PCG64(11))
saved = rng.bit_generator.state
first = rng.random()
rng.bit_generator.state = saved
show(first, default_rng(rng).random(), rng.random())
saved = np.random.get_state()
first = np.random.randn(3)
np.random.set_state(saved)
show(first, np.random.randn(3), np.random.rand(2, 1), np.random.random([1, 2]), np.random.random(()))
show(default_rng().random() != default_rng().random(), np.random.RandomState().rand() < 1)

show(rng.random(dtype=np.float32), rng.integers(5), rng.integers(5, dtype=int), rng.integers(2, dtype=bool))
show(rng.integers(-3, 3, dtype=np.int8), rng.integers(2, dtype=np.bool_), np.random.randint(9, dtype=np.uint16))
show(rng.poisson(3), rng.uniform(), rng.exponential(), rng.gamma(2), np.random.binomial(9, 0.5), np.random.uniform(3, 1))
show(rng.uniform([0, 10], [[11], [20]]), rng.normal([1, 2], 0.5, (3, 2)))
show(rng.integers([1, 50], [[60], [70]]), np.random.randint([3, 30, 3000]), rng.integers(0, [5, 9], (2, 2), np.uint8))
show(rng.integers(0, 0, 0), rng.integers(1e3, size=2), rng.binomial([1, 100], [0.5, 0.2]), rng.random((0, 3)))
out = np.zeros((2, 3))
rng.random(out=out)
show(out)
rng.standard_normal(out=out.T)
show(out)

for dtype in (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64):
    info = np.iinfo(dtype)
    show(rng.integers(info.min, info.max, 3, dtype, endpoint=True), rng.integers(info.min, info.max, 3, dtype))
    for high in (1, 2, 77, 127):
        print(rng.integers(high, size=999, dtype=dtype).sum(), np.random.randint(0, high, 999, dtype).sum())
for high in (2**31 + 9, 2**32 - 1, 2**32, 2**32 + 1, 3 * 2**61):
    print(rng.integers(-4, high - 4, 500).sum(), np.random.randint(high, size=500).sum(), rng.integers(high))
show(rng.integers(2, size=40, dtype=bool), np.random.randint(2, size=40, dtype=bool), rng.random())

items = np.arange(10) * 1.5
weights = np.array([3, 0, 1, 1, 2, 0, 5, 4, 2, 2]) / 20
for source in (rng, np.random):
    show(source.permutation(8), source.permutation(items), source.permutation([[1, 2], [3, 4], [5, 6]]))
    for array in (np.arange(9, dtype=np.int16), np.arange(5) * 1j, np.arange(12.0).reshape(4, 3)):
        source.shuffle(array)
        source.shuffle(array[::-2])
        show(array)
    names = ["a", "b", "c", "d"]
    source.shuffle(names)
    print(names, source.choice(names), source.choice(["x", "y"], p=[0.1, 0.9]))
    show(source.choice(5), source.choice(items), source.choice([-1, 1], 6), source.choice(items, (2, 2)))
    show(source.choice(10, p=weights), source.choice(items, 7, p=weights), source.choice(10, 8, False, weights))
    show(source.choice(10, replace=False), source.choice(items, (2, 3), replace=False), source.choice(0, 0))
    for count in (0, 1, 300, 20000):
        print((source.choice(20000, count, replace=False) * np.arange(count)).sum())
    attempt(lambda: source.choice(3, 4, replace=False))
    attempt(lambda: source.choice(0))
    attempt(lambda: source.choice(10, 9, False, weights))
    attempt(lambda: source.choice(3, p=[0.5, 0.6, -0.1]))
    attempt(lambda: source.choice(3, p=[0.5, 0.2, 0.2]))
    attempt(lambda: source.choice(3, p=[0.5, 0.5]))
    attempt(lambda: source.choice(2, p=[np.nan, 0.5]))
    attempt(lambda: source.normal(0, -1))
    attempt(lambda: source.normal(0, [1, -1]))
    attempt(lambda: source.normal([0, 1], 1, 3))
    attempt(lambda: source.uniform(0, np.inf))
    attempt(lambda: source.uniform(1, 0, 2))
    attempt(lambda: source.poisson(1e19))
    attempt(lambda: source.poisson(np.nan))
    attempt(lambda: source.binomial(-1, 0.5))
    attempt(lambda: source.binomial(1, 1.5))
    attempt(lambda: source.geometric(0))
    attempt(lambda: source.beta(0, 1))
    attempt(lambda: source.zipf(1))
    attempt(lambda: source.triangular(0, 2, 1))
    attempt(lambda: source.multinomial(3, [0.9, 0.9, 0.1]))
    attempt(lambda: source.dirichlet([1, -1]))
    attempt(lambda: source.random(-1))
grid = np.arange(12).reshape(3, 4)
show(rng.permutation(grid, axis=1), rng.permuted(grid, axis=0), rng.permuted(grid), rng.choice(grid), rng.choice(grid, 2, axis=1))
show(rng.choice(20000, 600, replace=False, shuffle=False).sum(), rng.choice(9, 5, replace=False, shuffle=False))
attempt(lambda: rng.integers(3, 3))
attempt(lambda: rng.integers([1, 5], 4))
attempt(lambda: rng.integers(0, 257, dtype=np.uint8))
attempt(lambda: rng.integers(-1, 4, 2, np.uint32))
attempt(lambda: np.random.seed(-1))
attempt(lambda: np.random.seed(2**32))
attempt(lambda: default_rng([3, -1]))
