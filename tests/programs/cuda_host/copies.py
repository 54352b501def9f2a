"""Copies of whole arrays and of parts, in every direction, between launches."""
import numpy as np
from numba import cuda


@cuda.jit
def double(a):
    for i in range(cuda.grid(1), len(a), cuda.gridsize(1)):
        a[i] *= 2


host = np.arange(20000.0)
device = cuda.to_device(host)
for step in range(12):
    double[2, 32](device)
    device[step] = device[step + 1] + 1
print(device[:14].copy_to_host(), device[19999])

device[100:103].copy_to_device(np.array([1.0, 2.0, 3.0]))
device[200:203].copy_to_device(device[100:103])
double[2, 32](device)
device[200:203].copy_to_host(host[1:4])
print(host[:5], device[99:104].copy_to_host())

double[2, 32](host)
device.copy_to_host(host)
print(host[100], host[-1])
device.copy_to_device(np.zeros(20000))
print(device.copy_to_host().sum())

row = cuda.to_device(np.arange(3))
flat = np.zeros((1, 3), np.int64)
row.copy_to_host(flat)
waves = cuda.to_device(np.arange(6) * 1j)
double[1, 4](waves[2:])
print(flat, waves[1:5].copy_to_host(), cuda.to_device(flat, copy=False).shape, cuda.to_device(flat[:0]).copy_to_host())
print([part.copy_to_host().tolist() for part in cuda.to_device(np.arange(5)).split(2)])

for shared in [cuda.mapped_array(4, np.int32), cuda.managed_array(4, np.int32)]:
    shared[:] = 3
    double[1, 4](shared)
    cuda.synchronize()
    print(shared[0] + shared[3], shared.sum())

by_columns = cuda.to_device(np.arange(6.0).reshape(3, 2).T)
double[1, 4](by_columns[1])
print(by_columns.strides, cuda.device_array_like(by_columns).strides, by_columns.copy_to_host().tolist())
