import bisect
import functools
import gc
import heapq
import itertools as it
import operator
import os
import string
import timeit

import numpy as np


@functools.lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@functools.cache
def halved(word, k):
    print("computing", word, k)
    return len(word) / k


print(fibonacci(80), [halved(word, 2) for word in ["a", "bb", "a"]])

n = len(str(1234))
print(list(it.permutations(range(3))), list(it.permutations("abcd", 2))[-5:], list(it.permutations([1], 2)))
print(max(it.permutations(range(n)), key=lambda p: p[1] - p[2]), list(it.combinations_with_replacement([1, 2], 2)))
print(list(it.islice(it.cycle([1, 2]), 5)), list(it.repeat(0.5, 3)), list(it.starmap(pow, [(2, 3), (3, 2)])))
print(list(it.takewhile(lambda x: x < 3, it.count())), list(it.dropwhile(lambda x: x < 3, [1, 4, 2])))
print([(k, len(list(group))) for k, group in it.groupby("aabccc")], [k for k, _ in it.groupby(range(7), lambda x: x // 3)])
print(list(it.zip_longest([1, 2], [3], fillvalue=0)), list(it.zip_longest([1], "ab")), list(it.compress("abc", [1, 0, 1])))
print(list(it.chain.from_iterable([[1], [2, 3]])), list(it.chain([1], range(2))))

rows = [(2, "b"), (1, "c"), (2, "a")]
print(sorted(rows, key=operator.itemgetter(0)), operator.itemgetter(1, 0)(rows[0]), operator.attrgetter("size")(np.ones(2)))
print(functools.reduce(operator.mul, range(1, 6)), operator.floordiv(-7, 2), operator.neg(1.5), operator.lt("a", "b"))
print(heapq.nlargest(2, rows, key=operator.itemgetter(0)), heapq.nsmallest(5, [4, 1]), heapq.heappushpop(rows, (2, "c")))

ordered = [1, 3, 3, 5]
bisect.insort(ordered, 4)
bisect.insort_left(ordered, 0)
print(ordered, bisect.bisect_left(ordered, 3), bisect.bisect(ordered, 3), bisect.bisect(np.arange(4.0), 1.5, hi=1))
print(string.ascii_letters, string.hexdigits, string.punctuation, repr(string.whitespace))

os.environ["SMALL_MODULES"] = "7"
print(os.environ.setdefault("SMALL_MODULES", "8"), os.getenv("NEVER_SET"), int(os.environ.get("NEVER_SET", 100)) + 1)
print(os.environ.get("SMALL_MODULES", "none"), "NEVER_SET" in os.environ, os.cpu_count() > 0, gc.collect() >= 0)
print(timeit.timeit(lambda: print("once"), number=2) > 0, len(timeit.repeat(lambda: 1, number=1, repeat=3)))
