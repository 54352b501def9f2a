"""Subscripts and other views. Writing through each one shows whether it shares its elements."""
import numpy as np

a = np.arange(24).reshape(2, 3, 4)


def show(view):
    print(view.shape, view.tolist(), end=" ")
    before = a.sum()
    view += 1
    print("shares", a.sum() - before)
    view -= 1


show(a[1])
show(a[-1, ::-1])
show(a[:, 1])
show(a[..., -1])
show(a[0, ..., 1:3])
show(a[None, 1, :, None, 2])
show(a[1:, :2, ::3])
show(a[:, 5:, :])
show(a[0][2][3:0:-2])
show(a[0, -100:100, -1:-100:-1])
show(a[np.uint8(1), np.int32(-1):])
show(a[...])
show(a[()])
show(a.T)
show(a.transpose(1, 0, 2))
show(a.transpose([2, 0, 1]))
show(np.transpose(a, (0, -1, 1)))
show(np.swapaxes(a, 0, -1))
show(np.moveaxis(a, 0, -1))
show(np.flip(a))
show(np.flip(a, (0, 2)))
show(np.flipud(a[0]))
show(np.fliplr(a[0]))
show(np.expand_dims(a[0], -1))
show(a[:1].squeeze(0))
show(np.atleast_2d(a[0, 0]))
show(a.reshape(-1, 6))
show(a.reshape((4, 6), order="F"))
show(a.T.reshape(6, 4, order="F"))
show(a.T.reshape(-1))
show(a.T.reshape(2, 2, 3, 2))
show(a[:, :, ::2].reshape(-1))
show(a[:, :, :2].reshape(6, 2))
show(a[:, :, :2].reshape(3, 4))
show(a[:, :1, 1:].reshape(2, 3))
show(a[:, :2].reshape(2, 1, 8))
show(a[::-1, ::-1, ::-1].reshape(4, 6))
show(a[0, :, 1].reshape(3, 1))
show(a[:, :0, ::2].reshape(0, 5))
show(a.ravel())
show(a[1, 1:].ravel())
show(a[:, :, ::2].ravel())
show(a.T.ravel("F"))
show(a.flatten())
show(a.flatten("F"))
show(a.copy())
show(a.view())
show(np.asarray(a))
show(np.array(a))
show(a.astype(np.int64))
show(a.astype(np.int64, copy=False))
show(np.ascontiguousarray(a[1]))
show(np.ascontiguousarray(a[:, 1]))
show(a.real)
show(a.flat[3:9:2])

for start in range(-4, 5, 2):
    for step in (-2, -1, 1, 3):
        print(a[0, 0, start::step], a[0, 0, :start:step], end=" ")
    print()
print(a[0].diagonal(), np.diagonal(a[0], 2), np.diag(a[0], -1), np.diagonal(a[0], 9))
print(a.flat[7], a.T.flat[-2], a.item(5), a.item(1, 2, 3), [int(x) for x in a[0].T.flat])
print(len(a), a.ndim, a.size, np.size(a, 1), np.shape([[1, 2]]), np.ndim(3.0), a[:, ::2].strides)
print(list(np.ndindex(2, 2)), list(np.ndenumerate(a[0, :1, :2])), np.unravel_index(17, a.shape))
first, second = a[0, :2]
print(first, second, 5 in a, -5 in a, [row.sum() for row in reversed(a[1])])

z = np.array([[1 + 2j, 3 - 4j], [5j, 6]])
z.real[0] *= 10
z.imag = z.imag[::-1]
z.T[0, 1:] = 9
print(z, z.T.reshape(2, 1, 2)[1], z[:, 0].reshape(1, 2), z.imag.T.ravel(), z.strides)

bits = np.array([1.0, -2.0, 0.5]).view(np.uint64)
bits[0] += 1
print(bits, bits.view(np.float64)[0], np.arange(4, dtype=np.int8)[::-1].view(np.uint8))
square = np.zeros((3, 3), int)
square.flat[::4] = 5
square.flat[1] = 2
np.fill_diagonal(square[1:], 7)
print(square)


def along(x, axis, entry):
    index = [slice(None)] * x.ndim
    index[axis] = entry
    return x[tuple(index)]


cube = np.arange(8).reshape(2, 2, 2)
print(along(cube, 1, slice(1, None)), along(cube, -1, 0))
