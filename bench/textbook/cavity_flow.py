"""Flow in a cavity under a moving lid, by Chorin's projection on a square grid."""

import time

import numpy as np

N = 128


def d_dx(f, h):
    return (f[1:-1, 2:] - f[1:-1, :-2]) / (2 * h)


def d_dy(f, h):
    return (f[2:, 1:-1] - f[:-2, 1:-1]) / (2 * h)


def neighbours(f):
    return f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1]


def advance(f, u, v, h, dt, viscosity):
    centre = f[1:-1, 1:-1]
    transport = u[1:-1, 1:-1] * d_dx(f, h) + v[1:-1, 1:-1] * d_dy(f, h)
    return centre + dt * (viscosity * (neighbours(f) - 4 * centre) / h**2 - transport)


def solve_pressure(p, source, h):
    for _ in range(30):
        p[1:-1, 1:-1] = 0.25 * (neighbours(p) - h**2 * source)
        p[:, 0] = p[:, 1]
        p[:, -1] = p[:, -2]
        p[0, :] = p[1, :]
        p[-1, :] = 0


def cavity(n, steps, viscosity):
    h = 1 / (n - 1)
    dt = 0.2 * h**2 / viscosity
    u, v, p = np.zeros((n, n)), np.zeros((n, n)), np.zeros((n, n))
    u[-1, :] = 1
    for _ in range(steps):
        next_u = advance(u, u, v, h, dt, viscosity)
        next_v = advance(v, u, v, h, dt, viscosity)
        u[1:-1, 1:-1] = next_u
        v[1:-1, 1:-1] = next_v
        solve_pressure(p, (d_dx(u, h) + d_dy(v, h)) / dt, h)
        u[1:-1, 1:-1] -= dt * d_dx(p, h)
        v[1:-1, 1:-1] -= dt * d_dy(p, h)
    return u + v


best = 1e9
for _ in range(3):
    viscosity = 0.1
    start = time.perf_counter()
    answer = cavity(N, 40, viscosity)
    best = min(best, time.perf_counter() - start)
weights = 1 + np.arange(answer.size).reshape(answer.shape) % 7
print(f"checksum {np.sum(np.abs(answer) * weights):.12e}")
print(f"seconds {best:.6f}")
