"""Dicts whose keys are found at run time, sets, the containers of collections, bytes, and values that may be None."""

from collections import Counter, OrderedDict, defaultdict, deque

import numpy as np
from numba import njit

WORDS = "the quick brown fox jumps over the lazy dog and the fox".split()


def dicts(n):
    squares = {i: i * i for i in range(100 * n)}
    for i in range(0, 100 * n, 3):
        del squares[i]
    for i in range(1000, 1400):
        squares[i] = squares.pop(i - 1, 0) + 1
    print(len(squares), sum(squares), list(squares.items())[-2:], 3 in squares, 4.0 in squares, squares.get(3))
    groups = {}
    for word in WORDS:
        groups.setdefault(len(word), []).append(word)
    alias = groups
    alias[0] = ["none"]
    print(groups, groups.keys(), alias is groups, groups == dict(groups), groups.popitem())
    nested = {}
    for word in WORDS:
        if word[0] not in nested:
            nested[word[0]] = {}
        nested[word[0]][word] = nested[word[0]].get(word, 0) + 0.5
    print(nested["t"], {"a": 1}.items(), dict.fromkeys(WORDS[:n], 0) | {"z": 1})
    seen = {"start": 0}
    if n > 2:
        seen["late"] = n
    print(seen)
    try:
        print(groups[n + 40])
    except KeyError as error:
        print("no", error)
    try:
        for key in groups:
            groups[key + 10] = ["x"]
    except RuntimeError as error:
        print(error)


def sets(n):
    odd = {k * k % 101 for k in range(1, 20 * n, 2)}
    print(odd, {0.5, -2.0}, {(i, -i) for i in range(n)}, set(), hash((1, 2.5)), hash(-1), hash(1e300))
    small = set(range(10))
    small -= {2, 3}
    small.discard(n + 50)
    print(sorted(odd & small), sorted(small ^ {9, 10}), small <= set(range(20)), small.isdisjoint([2]), len(odd | small))
    print(sorted(set(WORDS))[:n], len({frozenset((1, 2)), frozenset((2, 1))}))


def containers(n):
    counts = Counter(WORDS)
    counts.update(["dog"])
    print(counts.most_common(n), counts["cat"], counts.total(), Counter("aab") - Counter("ab"))
    graph = defaultdict(list)
    for a, b in zip(WORDS, WORDS[1:]):
        graph[a].append(b)
    print(graph["the"], graph["nobody"], len(graph))
    recent = OrderedDict()
    for word in WORDS:
        recent[word] = len(word)
        recent.move_to_end(word)
        if len(recent) > n:
            recent.popitem(last=False)
    window = deque(range(100), maxlen=n)
    window.appendleft(-1)
    window.rotate()
    print(list(recent), window, window.popleft(), window[-1], np.mean(window))
    data = "né€😀'".encode() + b"\x00\n"
    buffer = bytearray(data[:n])
    buffer[0] ^= 32
    print(data, len(data), data[:-2].decode(), buffer.hex(), b"\xc3" in data, bytes([n]) * 2, data.count(b"\x82"))


def find(items, wanted):
    for position, item in enumerate(items):
        if item == wanted:
            return position


def optionals(n):
    best, where = None, None
    for position, word in enumerate(WORDS):
        if position > n and (best is None or word < best):
            best, where = word, position
    print(best, where + 1, f"{where:3d}", [find(WORDS, word) for word in ("fox", "cat")], find(WORDS, "cat") or -1)
    parents = [None] * n
    parents[1] = 0
    print(parents, [p is None for p in parents], isinstance(parents[0], int))
    try:
        print(find(WORDS, "cat") + 1)
    except TypeError:
        print("None is no number")


@njit
def histogram(values):
    counts = {}
    for value in values:
        counts[value] = counts.get(value, 0) + 1
    return counts, len(set(values))


def main(n):
    dicts(n)
    sets(n)
    containers(n)
    optionals(n)
    counts, distinct = histogram(np.arange(10) % n)
    print([(int(key), count) for key, count in counts.items()], distinct)


main(int("3"))
