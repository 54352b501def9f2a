"""Sorts and selects in long rows of awkward kinds. It prints checksums that depend on every element's place."""
import numpy as np

KINDS = 11


def noise(n):
    x = np.arange(1, n + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


def awkward(kind, n):
    """Bits that are read as integers and as floats, with NaN, both zeros and subnormals among them."""
    x, ramp, top = noise(n), np.arange(n).astype(np.uint64), np.uint64(1 << 62)
    if kind == 1:
        return ramp
    if kind == 2:
        return ramp[::-1] * np.uint64(3)
    if kind == 3:
        return x % np.uint64(5)
    if kind == 4:  # clusters, whose members differ only in their last bits
        return x % np.uint64(4) * top + (x >> np.uint64(8)) % np.uint64(700)
    if kind == 5:  # every magnitude
        return x >> (x % np.uint64(64))
    if kind == 6:  # nearly all the same
        return np.where(x % np.uint64(50) == 0, x, top)
    if kind == 7:
        return np.minimum(ramp, ramp[::-1]) << np.uint64(40)
    if kind == 8:
        return x % np.uint64(4) * top
    if kind == 9:  # a period that a regular sample can fall in with
        return ramp % np.uint64(max(n // 15, 1)) << np.uint64(33)
    return np.full(n, top) if kind == 10 else x


def checksum(bits):
    return (bits.astype(np.uint64) * noise(bits.size).reshape(bits.shape)).sum()


def is_partitioned(rows, ordered, k):
    """Comparisons with NaN are false, so it may lie on either side."""
    pivots = ordered[:, k : k + 1]
    in_place = (rows[:, k : k + 1] == pivots) | (pivots != pivots)
    return in_place.all() and not (rows[:, :k] > pivots).any() and not (rows[:, k:] < pivots).any()


def examine(rows, unsigned):
    ordered = np.sort(rows, kind="stable")
    print(checksum(np.where(ordered == ordered, ordered.view(unsigned), 1)), checksum(np.argsort(rows, kind="stable")))
    for k in (0, rows.shape[1] // 3, rows.shape[1] - 1):
        parted, places = np.partition(rows, k), np.argpartition(rows, k)
        print(is_partitioned(parted, ordered, k), np.array_equal(np.sort(parted), ordered, equal_nan=True), end=" ")
        print(is_partitioned(np.take_along_axis(rows, places, 1), ordered, k), checksum(np.sort(places)))


for shape in ((9, 97), (3, 1024), (3, 1025), (20, 3000), (1, 70_001)):
    for kind in range(KINDS):
        wide = awkward(kind, shape[0] * shape[1]).reshape(shape)
        narrow = (wide ^ (wide >> np.uint64(32))).astype(np.uint32)
        examine(wide.view(np.float64), np.uint64)
        examine(narrow.view(np.float32), np.uint32)
        print(checksum(np.sort(wide)), checksum(np.sort(wide.view(np.int64))), checksum(np.sort(narrow.view(np.int32))))
