"""Arrays as text."""
import numpy as np

print(np.array([1, -20, 300]), np.array([0.5, 10.0]), np.array([True, False]), np.array([1 + 2j, -3.5j]))
print(np.arange(24).reshape(2, 3, 4)[:, ::-1, 1:])
print(np.arange(6.0).reshape(2, 3).T / 7)
print(np.array([1e-9, 1.0]), np.array([np.nan, -np.inf, 2]), np.linspace(0, 1, 4, dtype=np.float32))
print(np.arange(40) * 1000)
print(np.arange(2000).reshape(50, 40))
print(np.zeros(0), np.zeros((2, 0)), np.array(2.5))
print(repr(np.arange(3)), repr(np.ones((2, 2), np.uint8)), repr(np.zeros(0)), repr(np.array(1)))
print((np.arange(2), 1), [np.ones(1), np.zeros(2)], f"<{np.arange(3)}>", str(np.eye(2)))
print(np.arange(3)[1], [np.arange(3.0)[1]], (np.float32(0.1), np.True_), np.ones(1).dtype, repr(np.ones(1).dtype))
print(np.arange(4).reshape(2, 2).tolist(), list(np.arange(2)), np.array(3).tolist(), f"{np.ones(2).sum():6.2f}")
