"""Track a falling body with a Kalman filter held in a jitclass."""
import numpy as np
from numba import float64
from numba.experimental import jitclass

spec = [("x", float64[:]), ("P", float64[:, :]), ("F", float64[:, :]), ("q", float64), ("r", float64)]


@jitclass(spec)
class Kalman:
    def __init__(self, dt, q, r):
        self.x = np.zeros(3)
        self.P = np.eye(3) * 100.0
        self.F = np.array([[1.0, dt, 0.5 * dt**2], [0.0, 1.0, dt], [0.0, 0.0, 1.0]])
        self.q, self.r = q, r

    def step(self, z):
        F = np.ascontiguousarray(self.F)
        self.x = F @ self.x.copy()
        self.P = F @ self.P.copy() @ F.T + self.q * np.eye(3)
        gain = self.P[:, 0] / (self.P[0, 0] + self.r)
        self.x += gain * (z - self.x[0])
        self.P -= np.outer(gain, self.P[0])
        return self.x[0]

    @property
    def uncertainty(self):
        return np.sqrt(np.diag(self.P))


np.random.seed(0)
t = np.arange(0, 5, 0.05)
truth = 200 - 0.5 * 9.81 * t**2
kf = Kalman(0.05, 1e-6, 4.0)
estimates = np.array([kf.step(z) for z in truth + np.random.normal(0, 2, t.shape)])
with np.printoptions(precision=3, suppress=True):
    print("state", kf.x, "+/-", kf.uncertainty)
print("rmse: %.4f" % np.sqrt(np.mean((estimates - truth)[20:] ** 2)))
