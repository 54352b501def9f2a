"""Mistakes with masks, index arrays and joins, with NumPy's messages. A failed assignment changes nothing."""
import numpy as np


def report(action, argument):
    try:
        action(argument)
        print("no error")
    except (ValueError, IndexError, OverflowError, TypeError, AttributeError) as error:
        print(type(error).__name__, str(error).strip())


def assign(target, index, value):
    target[index] = value


def add_under(mask):
    x[mask] += y[mask]


def set_shape(a):
    a.shape = 6


m = np.arange(6).reshape(2, 3)
x, y = np.zeros(3, np.uint8), np.ones(4, np.uint8)
report(lambda i: print(m[:, i]), np.array([0, -4]))
report(lambda i: print(m[i, :0]), np.array([2]))
report(lambda i: print(m[i, [0, 1]]), np.array([0, 1, 0]))
report(lambda k: print(m[..., k]), y > 0)
report(lambda k: print(m[k]), m.T > 0)
report(lambda i: assign(x, i, 1), np.array([0, 7, 3]))
report(lambda i: assign(x, i, y), np.array([0, 1, 2, 3]))
report(lambda i: assign(x, i, y), np.array([0, 1]))
report(lambda k: assign(x, k, y), x == 0)
report(lambda k: assign(x, k, m), x == 0)
report(lambda n: assign(x, x == 0, n), 256)
report(add_under, x == 0)
report(lambda i: print(x.take(i)), np.array([3]))
report(lambda i: print(x[:0].take(i)), np.array([0]))
report(lambda i: print(np.choose(i, (x, x))), np.array([2]))
report(lambda i: print(np.unravel_index(i, (2, 3))), np.array([6]))
report(lambda i: print(np.ravel_multi_index((i, i), (2, 3))), np.array([2]))
report(lambda n: print(np.delete(m, n, 1)), 3)
report(lambda n: print(np.insert(m, n, 0, 1)), 4)
report(lambda a: print(np.concatenate((m, m, a))), m.T)
report(lambda a: print(np.stack((m, a))), m.T)
report(lambda r: print(np.repeat(x, r)), np.array([1, -1, 1]))
report(lambda r: print(np.repeat(x, r)), np.array([1, 1]))
report(lambda a: print(np.pad(a, 1, "edge")), m[:0])
report(lambda a: print(a.view(np.uint16)), x)
report(lambda a: print(a.view(np.uint8)), m.T)
report(lambda a: print(a.astype(np.int8, casting="safe")), m)
report(set_shape, m.T)
print(x, m)
