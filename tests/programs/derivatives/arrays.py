import numpy as np

W = np.sin(np.arange(120.0)).reshape(6, 20)


def elementwise(x):
    y = np.exp(x) * x + 2
    return np.sum(np.tanh(y) / y + np.where(x > 1, x * x, -x)) * x[0]


def broadcasts(x):
    gaps = x[:, None] - 2 * x[None, :]
    return np.sum(np.sin(gaps) * x) + np.sum(gaps**2 * x[1])


def stretched_at_run_time(x):
    rows = int(x[0] > 0)
    column = x.reshape(6, 1)[:, :rows]
    return np.sum(np.cos(column * W) * (x[:rows] + W[0]))


def axes(x):
    m = np.sin(W * x[:, None])
    centred = m - m.mean(axis=0)
    return np.sum(centred.sum(axis=1) ** 2) + np.sum(m.std(axis=1, keepdims=True) * m)


def extremes(x):
    m = W * x[:, None]
    return m.max() * np.sum(m.min(axis=1) ** 2) + np.prod(x) + np.sum(np.maximum(x, x[::-1] * 1.1) ** 2) * x.argmax()


def products(x):
    a = np.cos(x[:, None] * W)
    square = a @ a.T
    return np.sum(np.tanh(square @ x / 9)) + x @ square @ x + np.sum((2 * a.T @ square) ** 2) / 1000


def batches(x):
    stack = np.sin(x[:, None] * W).reshape(2, 3, 20)
    return np.sum((stack @ (W.T * x)) ** 2)


def complex_arrays(x):
    z = (x[:, None] * W + 1j * W * x[::-1, None])[:, :9]
    return np.sum(np.abs(z @ z.T.conj() / 9 + np.exp(z[:, :6]))) + np.sum(z).imag


def slices(x):
    y = x * x
    return np.sum((y[2:] - 2 * y[1:-1] + y[:-2]) ** 2) + np.sum(y[::-2] * x[::2])


def gathers(x):
    picked = x[np.array([0, 5, 5, 2, 0, 0])]
    return np.sum(picked**3 * x) + np.sum(x[x > 0.8] ** 2)


def joins(x):
    y = np.concatenate((x**2, np.roll(x, 2) * x))
    return np.sum(np.cumsum(y) * np.stack((y, np.sin(y))) ** 2) + np.array([x[0] * x[1], 2.0, x[2]]).sum() ** 2


def windows(x):
    return np.sum(np.lib.stride_tricks.sliding_window_view(x * x, 3) ** 2 * W[:4, :3])


def overwritten(x):
    y = x.copy()
    y *= y
    y[1:] += np.sin(y[:-1])
    y[0] = y[1] * y[2]
    y[3:5] = 1.0
    y -= np.sort(x) * x
    return np.sum(y * y)


def steps(x):
    u, v = x.copy(), np.zeros(len(x))
    for _ in range(int(7 * x[0] / x[0] + 0.5)):
        v = v - 0.3 * np.sin(u)
        u = u + 0.3 * v
    return np.sum(u * v)


def two_buffers(x):
    a, b = x.copy(), np.ones(len(x))
    for _ in range(3):
        for i in range(len(a)):
            b[i] = a[i] * a[i - 1]
        a, b = b, a
    return a.sum()


def elimination(x):
    a = np.cos(x[:, None] * W[:, :6]) + 4 * np.eye(6)
    for k in range(6):
        for i in range(k + 1, 6):
            a[i, k:] -= a[i, k] / a[k, k] * a[k, k:]
    return np.sum(np.log(np.diag(a)))


def list_of_arrays(x):
    layers = [np.sin(x * k) for k in range(1, 4)]
    h = W[:, 0]
    for layer in layers:
        h = np.tanh(h * layer + layer)
    return h.sum()


CASES = (elementwise, broadcasts, stretched_at_run_time, axes, extremes, products, batches, complex_arrays, slices,
         gathers, joins, windows, overwritten, steps, two_buffers, elimination, list_of_arrays)
