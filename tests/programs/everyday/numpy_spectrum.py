"""Find the tones in a signal with Welch's method, and filter one out."""
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

FS = 1000.0
t = np.arange(2048) / FS
signal = sum(a * np.sin(2 * np.pi * f * t) for f, a in [(50, 1.0), (120, 0.5), (310, 0.25)])
signal += 0.1 * np.random.default_rng(2).standard_normal(len(t))


def welch(x, size=256, overlap=0.5):
    window = np.hanning(size)
    frames = sliding_window_view(x, size)[:: int(size * (1 - overlap))] * window
    power = np.abs(np.fft.rfft(frames, axis=-1)) ** 2 / (FS * (window**2).sum())
    return np.fft.rfftfreq(size, 1 / FS), 10 * np.log10(power.mean(0))


def peaks(values, count):
    inner = np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] > values[2:])) + 1
    return np.sort(inner[np.argsort(values[inner])[::-1][:count]])


freqs, db = welch(signal)
for k in peaks(db, 3):
    print(f"{freqs[k]:7.1f} Hz {db[k]:+6.1f} dB")
taps = np.sinc(2 * 80 / FS * (np.arange(101) - 50)) * np.blackman(101)
smooth = np.convolve(signal, taps / taps.sum(), mode="same")
print("crossings:", np.count_nonzero(np.diff(np.signbit(smooth))), "quartiles:", np.percentile(smooth, [25, 50, 75]).round(2))
print("lag:", np.correlate(smooth[:200], smooth[5:205], "full").argmax() - 199, np.r_[db[:2], db[-1]].round(1))
