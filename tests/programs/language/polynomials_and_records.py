import numpy as np
from numba import njit, prange
from numpy.polynomial import Polynomial, hermite, legendre, polynomial

np.set_printoptions(precision=9, suppress=True)
x = np.linspace(1, 4, 9)
fitted = Polynomial.fit(x, np.log(x), 3)
print(fitted.coef, fitted.domain, fitted.convert().coef, fitted.degree(), fitted([1.5, 2]))
print(fitted.deriv(2).coef, fitted.integ().coef, fitted.integ(1, 2.0, 1.0).coef, (2 * fitted - fitted * fitted).coef)
print(Polynomial([6, -5, 1]).roots().real, (-Polynomial([1, 2]) / 4 + 1).coef, Polynomial([3]).deriv().coef)
print(polynomial.polyfit(x, x**2, 2).round(6) + 0, polynomial.polyval(x[:2], [1, 2]), polynomial.polysub([1, 2], [0, 2]))
for count in (1, 2, 7):
    print(*legendre.leggauss(count), *hermite.hermgauss(count))

Body = np.dtype([("mass", np.float32), ("tag", "i2"), ("at", np.float64, 3)])


@njit(parallel=True)
def push(bodies):
    for i in prange(len(bodies)):
        body = bodies[i]
        body["at"][1] += body["mass"]
        bodies[i]["tag"] *= 2


bodies = np.zeros(5, Body)
bodies["mass"], bodies["tag"] = np.arange(5) / 2, 3
bodies[1] = (7, 8, (1, 2, 3))
bodies[-1] = bodies[1]
push(bodies[1:])
heavy = bodies[bodies["mass"] > 1]
print(bodies["at"], heavy["tag"], heavy.shape, len(bodies), bodies.dtype.names, np.zeros_like(bodies).size)
pairs = np.array([(1, 2.5), (3, 4.5)], dtype=[("n", int), ("x", float)])
for n, value in pairs:
    print(n, value, pairs[0], pairs.copy()[1][0])
