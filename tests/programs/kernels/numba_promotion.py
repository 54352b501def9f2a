"""Array expressions under @njit have Numba's types, not NumPy's."""
import numpy as np
from numba import njit


@njit
def arithmetic(u8, f32, i32):
    return u8 + u8, u8 + 100, u8 / u8, u8 / 7, f32 * 2, f32 * 2.0, f32 + i32, f32**2, i32 >> 1, -u8, u8 > 100


@njit
def functions(u8, f32, i32):
    return np.sqrt(u8), np.maximum(f32, 0), np.where(f32 > 0, f32, 0), np.clip(i32, 0.5, 2.5), np.clip(f32, 0.0, 1.0)


@njit
def reductions(u8, f32, i32):
    return u8.sum(), u8.max() + 100, i32.sum(), f32.mean(), i32.mean(), i32.argmin(), np.round(f32[0], 2)


@njit
def updates(u8, f32):
    u8 += np.uint8(100)
    f32 *= 0.1
    u8[1:] = 300
    return np.arange(0.1, 0.8, 0.3), np.linspace(f32[0], 1, 2), np.full(2, u8[0]), np.array([1, 2.5])


u8, f32, i32 = np.array([200, 7], np.uint8), np.array([0.25, -2.5], np.float32), np.array([3, -7], np.int32)
for a in arithmetic(u8, f32, i32) + functions(u8, f32, i32):
    print(a.dtype, a)
print(reductions(u8, f32, i32))
print(updates(u8, f32), u8, f32)
