"""Python's own generator."""
import random


def draw_all(source):
    print(source.random(), source.uniform(-1, 3), source.randint(1, 6), source.randint(-(2**62), 2**62))
    print(source.randrange(1), source.randrange(5, 50), source.randrange(90, 0, -7), source.randrange(2**32))
    print(source.getrandbits(0), source.getrandbits(5), source.getrandbits(33), source.getrandbits(64))
    print(source.gauss(0, 1), source.gauss(2, 3), source.gauss(), source.normalvariate(1, 2), source.lognormvariate(0, 1))
    print(source.expovariate(3), source.paretovariate(2), source.weibullvariate(2, 3), source.betavariate(0.5, 2))
    print(source.gammavariate(0.4, 2), source.gammavariate(1, 2), source.gammavariate(6, 2))
    print(source.triangular(), source.triangular(1, 9, 2), source.choice("abc"), source.choice([1.5, 2.5]))
    items = list(range(12))
    source.shuffle(items)
    print(items, source.sample(items, 4), source.sample(range(1000), 7), source.choice(range(5, 9)), source.choice((1, 2)))
    print(source.choices(items, k=3), source.choices("xyz", [1, 0, 4], k=5), source.choices([7, 8], cum_weights=[1, 3]))


for seed in (0, 42, -42, 2**40 + 1):
    random.seed(seed)
    for _ in range(25):
        draw_all(random)
own = random.Random(7)
saved = own.getstate()
draw_all(own)
random.setstate(saved)
draw_all(random)
for bad in (lambda: random.randint(2, 1), lambda: random.randrange(0), lambda: random.sample([1], 2), lambda: random.choice("")):
    try:
        bad()
    except (ValueError, IndexError) as error:
        print(type(error).__name__)
