"""cuda.reduce, with functions that have no identity at zero, and with each of its arguments."""
import numpy as np
from numba import cuda


@cuda.reduce
def total(a, b):
    return a + b


def greatest_divisor(a, b):
    while b:
        a, b = b, a % b
    return a


smallest = cuda.reduce(lambda a, b: min(a, b))
product = cuda.Reduce(lambda a, b: a * b)
divisor = cuda.reduce(greatest_divisor)

numbers = np.arange(1, 3001)
for n in [0, 1, 31, 33, 1025, 3000]:
    part = cuda.to_device(numbers[:n])
    print(n, total(part), total(part, init=5), smallest(part, init=7000), smallest(part))
print(total(numbers, size=10), product(np.arange(1.0, 11.0), init=1), divisor(numbers * 42))
print(total(np.full(100, 0.25, np.float32)), total(numbers[::7].astype(np.int32)))
result = cuda.to_device(np.zeros(2, np.int64))
print(total(numbers, res=result, stream=cuda.stream()), result.copy_to_host())
