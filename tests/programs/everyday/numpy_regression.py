"""Fit polynomials to noisy data, and choose the degree by cross-validation."""
import numpy as np
from numpy.polynomial import Polynomial

rng = np.random.default_rng(7)
x = np.sort(rng.uniform(-2, 2, 60))
y = 1 - 2 * x + 0.5 * x**3 + rng.normal(scale=0.3, size=x.size)


def cv_error(degree, folds=5):
    errors = []
    for test in np.array_split(np.random.default_rng(0).permutation(len(x)), folds):
        train = np.setdiff1d(np.arange(len(x)), test)
        beta, *_ = np.linalg.lstsq(np.vander(x[train], degree + 1), y[train], rcond=None)
        errors.append(np.mean((np.polyval(beta, x[test]) - y[test]) ** 2))
    return np.mean(errors), np.std(errors, ddof=1)


scores = {d: cv_error(d) for d in range(1, 7)}
print("degree     mse      sd")
for degree, (mse, sd) in scores.items():
    print("{:6d} {:7.4f} {:7.4f}".format(degree, mse, sd))
best = min(scores, key=lambda d: scores[d][0])
p = Polynomial.fit(x, y, best).convert()
print(best, np.round(p.coef, 3), np.round(p.deriv().roots().real, 3), f"{p(0.5):.4f}")
nodes, weights = np.polynomial.legendre.leggauss(4)
print(f"integral over [-1, 1]: {weights @ p(nodes):.4f}, r = {np.corrcoef(p(x), y)[0, 1]:.4f}")
