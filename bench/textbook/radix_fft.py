"""A radix-2 FFT in Stockham's order, one whole-array pass for each level."""

import time

import numpy as np

N = 18


def fft(x):
    spectra = x.reshape(1, -1)
    while spectra.shape[1] > 1:
        length, half = spectra.shape[0], spectra.shape[1] // 2
        twiddles = np.exp(-1j * np.pi * np.arange(length) / length)
        even, odd = spectra[:, :half], twiddles[:, None] * spectra[:, half:]
        spectra = np.concatenate((even + odd, even - odd))
    return spectra.ravel()


best = 1e9
for _ in range(3):
    x = np.sin(np.arange(2**N) * 0.01) + 1j * (np.arange(2**N) % 5)
    start = time.perf_counter()
    answer = fft(x)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
