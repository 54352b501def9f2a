"""numba.typed.List, in and out of compiled code."""
import numba
import numpy as np
from numba import njit, types
from numba.typed import List

PAIR = types.Tuple((types.int64, types.float64))
ROW = types.ListType(types.int64)


@njit
def neighbours(n):
    rows = List.empty_list(ROW)
    for i in range(n):
        row = List.empty_list(types.int64)
        for j in range(n):
            if i != j and (i + j) % 3 == 0:
                row.append(j)
        rows.append(row)
    return rows


@njit
def total(arrays):
    result = 0.0
    for a in arrays:
        result += a.sum()
    return result


@njit("float64(ListType(float64))")
def largest(items):
    return max(items)


@njit
def edited(items):
    items.insert(1, 9)
    items.extend(items[:2])
    items.remove(9)
    items.sort(reverse=True)
    last = items.pop()
    items.reverse()
    del items[0]
    return last, items.count(3), items.index(3), 9 in items


single = List.empty_list(numba.float32)
single.append(0.1)
single.append(2)
print(single, single[0], len(single))
small = List.empty_list(types.uint8, allocated=4)
for i in range(254, 258):
    small.append(np.int64(i))
print(small)
pairs = List.empty_list(PAIR)
pairs.append((1, 2))
print(pairs)

scalars = List()
for x in np.linspace(0, 1, 3):
    scalars.append(x)
print(scalars, largest(scalars), np.asarray(scalars), sum(scalars), scalars[-1:], list(scalars))
arrays = List([np.arange(3.0), np.ones(2)])
arrays.append(np.zeros(4)[::1])
print(arrays, total(arrays))
print(List(["a", "bc"]), List(range(3)), List((1.5, 2.5)), List())
rows = neighbours(5)
print(rows, rows[1][0], [len(row) for row in rows])
items = List([3, 1, 3, 7])
print(edited(items), items, items.index(7, 1), items == items.copy(), isinstance(items, List), isinstance([1], List))
items.clear()
print(len(items), bool(items))
