"""Reductions of whole arrays, scans and products."""
import numpy as np

a = (np.arange(24).reshape(2, 3, 4) * 7 % 11 - 3).astype(np.int8)
x = np.array([2.5, -1.0, 4.0, 4.0, -1.0])
holes = np.array([1.0, np.nan, -3.0, np.nan])
nothing = np.zeros((0, 3))

for part in (a, a.T, a[:, ::-1, 1::2]):
    print(repr(part.sum()), repr(part.min()), part.max(), part.argmin(), part.argmax(), np.ptp(part))
    print(repr(part.mean()), f"{part.std():.12f} {part.var(ddof=1):.12f}", part.any(), part.all())
    print(np.count_nonzero(part), part.cumsum()[-3:], (part > 0).sum(), (part > 0).mean())
print(repr(np.full(300, 255, np.uint8).sum()), repr(a.sum(dtype=np.int8)), repr(x.astype(np.float32).mean()))
print(x.prod(), x.argmax(), x.argmin(), x.sum(axis=0), x.max(-1), x.cumprod(), np.cumsum([True, True]))
print(np.sum([1, 2.5]), np.max((3, 9)), np.min([[4, 2], [3, 8]]), np.mean(range(4)), np.prod(a.shape), np.sum(3))
print(holes.max(), holes.min(), holes.argmax(), holes.argmin(), holes.sum(), holes.any())
print(np.nanmax(holes), np.nanmin(holes), np.nansum(holes), np.nanmean(holes), np.nanmax(a))
print(nothing.sum(), nothing.prod(), nothing.any(), nothing.all(), nothing.cumsum())
print(np.array([False, True, True]).argmax(), np.array([False, True]).min(), np.full(3, -np.inf).argmax())
print(np.average(x), np.average([1, 2, 3], weights=[3, 1, 0]), np.array([1 + 1j, 3]).sum(), np.array([1j, -1j]).var())
print(np.arange(100_000).sum(), np.argmax(np.arange(100_000) % 70_001), round(np.full(10**5, 0.1, np.float32).sum()))
print(sum(x), max(x), min(a[0, 0]), any(x > 3), all(x), sorted(x)[0], float(x[0]), int(a[0, 0, 0]))
print(np.allclose(x, x + 1e-9), np.allclose(x, 4), np.allclose(holes, holes, equal_nan=True))
print(np.array_equal(x, x.copy()), np.array_equal(x, x[1:]), np.array_equal(a, x), np.array_equal(holes, holes, True))

m = np.arange(6.0).reshape(2, 3)
print(np.dot(x, x), x @ x[::-1], repr(a[0, 0].dot(a[1, 1])), np.vdot([1j, 2], [1j, 3]), np.dot(2, x))
print(m @ m.T, m @ [1, 2, 3], np.dot([1, -1], m), np.matmul(a[0], a[1].T), nothing.T @ nothing)
print(np.inner(m, m), np.inner(x, x), np.trapezoid(x, dx=0.5), np.trapezoid([1, 3, 2], [0, 1, 3]))
print(np.outer([1, 2], x[:2]), np.cross([1, 0, 2], m[1]), np.trace(m), a[0].trace(1))

np.testing.assert_allclose(x, x + 1e-9)
np.testing.assert_allclose(holes, holes, rtol=0, atol=0)
np.testing.assert_array_equal(holes, holes)
np.testing.assert_equal(3, 3)
np.testing.assert_almost_equal(x, x + 1e-4, decimal=3)
for other in (x + 1e-3, x[1:], x):
    try:
        np.testing.assert_allclose(x, other)
        print("close")
    except AssertionError:
        print("not close")
