"""Distances and bearings on a sphere: bound by trigonometry."""

import math
import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def navigate(distance, bearing, lat, lon, home_lat, home_lon):
    for i in prange(len(lat)):
        east = lon[i] - home_lon
        h = math.sin((lat[i] - home_lat) / 2) ** 2 + math.cos(home_lat) * math.cos(lat[i]) * math.sin(east / 2) ** 2
        distance[i] = 2 * 6371.0 * math.asin(math.sqrt(h))
        north = math.cos(home_lat) * math.sin(lat[i]) - math.sin(home_lat) * math.cos(lat[i]) * math.cos(east)
        bearing[i] = math.atan2(math.sin(east) * math.cos(lat[i]), north)


n = 1_000_000
lat = 1.4 * np.sin(np.arange(n) * 0.7)
lon = 3.1 * np.cos(np.arange(n) * 1.3)
distance, bearing = np.zeros(n), np.zeros(n)

best = 1e9
total = 0.0
for rep in range(5):
    start = time.perf_counter()
    navigate(distance, bearing, lat, lon, 0.8, 0.1 * rep)
    best = min(best, time.perf_counter() - start)
    total += float(distance.sum() + np.abs(bearing).sum())
print(f"checksum {total:.10e}")
print(f"seconds {best:.6f}")
