"""Assignment and in-place operators, with broadcasting and overlap."""
import numpy as np

a = np.arange(8.0)
a[1:] = a[:-1]
print(a)
a[:-2] += a[2:]
print(a)
a[2:] *= a[:-2]
print(a)
a[::-1] = a
print(a)
a[::2] = a[1::2] - a[::2]
print(a)
a -= a[1]
print(a)
a -= a[2:3]
print(a)
a[:] = a / a.max() + a[::-1]
print(a)

m = np.arange(9).reshape(3, 3)
m += m.T
print(m)
m[:] = m[::-1].T
print(m)
m -= m[1]
print(m)
m[:, 1:] *= m[:, :1]
print(m)
m[0], m[2] = m[2].copy(), m[0].copy()
print(m)
m[0], m[1] = m[1], m[0]
print(m)
m[1] = [1, 2, 3]
m[:, 0] = range(3)
m[2:] = 2.9
m[0, 1:] = np.ones((1, 1, 2))
m[0, 0] = np.array(4)
print(m)
m[...] = (7, 8, 9)
m //= 2
m **= 2
m %= 7
m <<= 3
m |= 1
m ^= np.arange(3)
print(m)
m @= np.eye(3, k=1, dtype=int)
print(m)

alias = m
later = m + 1
alias += 100
print(m[0], later[0], alias is m)
saved = a * 2
a.fill(1)
print(saved, a)
for row in m:
    row -= row[0]
print(m)

small = np.array([250, 3], np.uint8)
small += 10
small *= np.uint8(30)
narrow = np.ones(2, np.float32)
narrow /= np.array([3.0, 7.0])
flags = np.array([True, False])
flags |= small > 130
print(small, narrow, narrow.dtype, flags)

out = np.zeros((2, 2))
print(np.add([1, 2], 3, out) is out, out)
np.sqrt(out, out=out)
np.clip(out, 2.1, None, out=out)
np.maximum(out[0], 2.2, out=out[1])
print(out)
np.copyto(out, [1, 2])
np.copyto(small, 4)
print(out, small)

grid = np.zeros((5, 5))
grid[0] = 1
for _ in range(3):
    grid[1:-1, 1:-1] = 0.25 * (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:])
print(grid)
old, new = np.arange(4.0), np.zeros(4)
for _ in range(3):
    new[1:] = old[1:] + old[:-1]
    old, new = new, old
print(old, new)
