"""Device arrays are separate from the host's, and can be indexed and copied from there."""
import numpy as np
from numba import cuda


@cuda.jit
def increment(a):
    i = cuda.grid(1)
    if i < a.shape[0]:
        a[i] += 1


host = np.arange(8, dtype=np.int32)
device = cuda.to_device(host)
increment[1, 32](device)
host[0] = 50
cuda.synchronize()
snapshot = device.copy_to_host()
increment[1, 32](device[2:5])
print(host, snapshot, device.copy_to_host(), device[3], device[-1], device[1:4].copy_to_host())
print(device.shape, device.dtype, device.size, device.ndim, device.nbytes, len(device))

device[0] = 7
device[5:] = 0
increment[1, 32](device)
device.copy_to_host(host)
print(host)
device.copy_to_device(np.full(8, 3, np.int32))
twin = cuda.device_array_like(device)
twin.copy_to_device(device)
increment[1, 32](twin)
print(device.copy_to_host(), twin.copy_to_host())
cuda.to_device(host, to=twin)
print(twin.copy_to_host())

matrix = cuda.device_array((2, 3), dtype=np.float32)
matrix[:] = 1
increment[1, 4](matrix[1])
increment[1, 4](matrix[:, 2])
print(matrix.copy_to_host(), matrix[1, 2], matrix.reshape(3, 2).copy_to_host(), matrix.ravel().shape)
print(cuda.device_array(4).dtype, cuda.to_device(np.eye(2, 3).T).copy_to_host())

stream = cuda.stream()
pinned = cuda.pinned_array(4, dtype=np.int64)
pinned[:] = 5
start, end = cuda.event(), cuda.event()
start.record(stream)
with stream.auto_synchronize():
    staged = cuda.to_device(pinned, stream=stream)
    increment[1, 4, stream](staged)
    staged.copy_to_host(pinned, stream=stream)
end.record(stream)
end.synchronize()
stream.synchronize()
print(pinned, start.elapsed_time(end) >= 0)

try:
    device.copy_to_host(np.zeros(3, np.int32))
except ValueError:
    print("wrong shape")
