"""New arrays made of pieces of others."""
import numpy as np


def show(a):
    print(a.dtype, a.shape, a.tolist())


v = np.array([3, 1, 4], np.int32)
m = np.arange(6).reshape(2, 3)

show(np.concatenate((v, v[::-1])))
show(np.concatenate([[0], np.cumsum(v), [0.5]]))
show(np.concatenate([m, m[:, :1]], axis=-1))
show(np.concatenate([m, v], axis=None))
show(np.concatenate([v[:n] for n in range(4)]))
show(np.concatenate(m))
show(np.stack((v, v * 2), axis=1))
show(np.stack([m * k for k in range(2)]))
show(np.hstack((1, v)))
show(np.hstack([m, m]))
show(np.vstack([m, v]))
show(np.column_stack((v, m.T)))
show(np.append(v, 2.5))
show(np.append(m, [v], axis=0))
show(np.repeat(m, 2))
show(m.repeat(2, axis=1))
show(np.repeat(7, 2))
show(np.tile(v, 2))
show(np.tile(v, (2, 1)))
show(np.tile(m, 2))
show(np.roll(v, 1))
show(np.roll(m, -8))
show(np.roll(m, 3, axis=1))
show(np.roll(m, (1, -1), axis=(0, 1)))
show(np.roll(v[:0], 1))
show(np.pad(v, 1))
show(np.pad(m, ((1, 0), (0, 2)), constant_values=9))
show(np.pad(m, (0, 1), mode="constant"))
show(np.diff(v))
for n in range(3):
    show(np.diff(v, n))
show(np.diff(m, axis=0))
show(np.diff(v > 2))
show(np.diff(v[:1]))
show(np.triu(m, 1))
show(np.tril(m))
show(np.diag(v[:2], -1))
print(np.array_split(np.arange(7), 3), np.split(m, [1, 5], axis=1), np.split(m, 2))
np.array_split(v, 2)[1][0] = 9
show(v)
