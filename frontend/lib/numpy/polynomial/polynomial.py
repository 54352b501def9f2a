"""Power series, whose coefficients start with the constant."""

from _akc import kind_of, make, refuse

import numpy as np

__all__ = ("Polynomial", "polyadd", "polyder", "polyfit", "polyint", "polymul", "polyroots", "polysub", "polyval")


def _series(c):
    return np.atleast_1d(c) * 1.0


def _trimmed(c):
    length = len(c)
    while length > 1 and c[length - 1] == 0:
        length -= 1
    return c[:length].copy()


def polyval(x, c):
    return np.polyval(_series(c)[::-1], x)


def polyfit(x, y, deg, rcond=None, *, w=None):
    return np.polyfit(x, y, deg, rcond, w=w)[::-1].copy()


def polyadd(c1, c2):
    return _trimmed(np.polyadd(_series(c1)[::-1], _series(c2)[::-1])[::-1])


def polysub(c1, c2):
    return polyadd(c1, -_series(c2))


def polymul(c1, c2):
    return _trimmed(np.convolve(_series(c1), _series(c2)))


def polyder(c, m=1, scl=1):
    c = _series(c)
    for _ in range(m):
        c = c[1:] * scl * np.arange(1, len(c)) if len(c) > 1 else c * 0
    return c


def polyint(c, m=1, k=0, lbnd=0, scl=1):
    c = _series(c)
    for step in range(m):
        c = np.concatenate((c[:1] * 0, c * scl / np.arange(1, len(c) + 1)))
        c[0] = (k if step == 0 else 0) - polyval(lbnd, c)
    return _trimmed(c)


def polyroots(c):
    return np.sort(np.roots(_series(c)[::-1]))


class Polynomial:
    """Its variable is x mapped from the domain to the window."""

    coef: object
    domain: object
    window: object
    _only_reads = True

    def __new__(cls, coef, domain=(-1, 1), window=(-1, 1)):
        return make(cls, _series(coef), _series(domain), _series(window))

    def fit(x, y, deg, domain=None, *, w=None, window=(-1, 1)):
        frame = Polynomial(0, (np.min(x), np.max(x)) if domain is None else domain, window)
        offset, scale = frame.mapparms()
        return frame._with(polyfit(offset + scale * np.asarray(x), y, deg, w=w))

    def _with(self, coef):
        return Polynomial(coef, self.domain, self.window)

    def mapparms(self):
        (a, b), (c, d) = self.domain, self.window
        return (b * c - a * d) / (b - a), (d - c) / (b - a)

    def __call__(self, x):
        offset, scale = self.mapparms()
        return polyval(offset + scale * (x if kind_of(x) == "number" else np.asarray(x)), self.coef)

    def __iter__(self):
        return self.coef

    def __len__(self):
        return len(self.coef)

    def degree(self):
        return len(self) - 1

    def convert(self):
        coef = self.coef[-1:].copy()
        for c in self.coef[-2::-1] if len(self) > 1 else self.coef[:0]:
            coef = polyadd(polymul(coef, self.mapparms()), c)
        return Polynomial(coef)

    def deriv(self, m=1):
        return self._with(polyder(self.coef, m, self.mapparms()[1]))

    def integ(self, m=1, k=0, lbnd=None):
        offset, scale = self.mapparms()
        return self._with(polyint(self.coef, m, k, 0 if lbnd is None else offset + scale * lbnd, 1 / scale))

    def roots(self):
        offset, scale = self.mapparms()
        return (polyroots(self.coef) - offset) / scale

    def __neg__(self):
        return self._with(-self.coef)

    def _coefficients_of(self, other):
        if kind_of(other) != "Polynomial":
            return other
        if np.any(other.domain != self.domain) or np.any(other.window != self.window):
            raise TypeError("Domains differ")
        return other.coef

    def __operate__(symbol, left, right):
        frame = left if kind_of(left) == "Polynomial" else right
        if symbol in ("+", "-", "*"):
            combine = polyadd if symbol == "+" else polysub if symbol == "-" else polymul
            return frame._with(combine(frame._coefficients_of(left), frame._coefficients_of(right)))
        if symbol == "/" and kind_of(right) == "number":
            return frame._with(left.coef / right)

    def __repr__(self):
        refuse(None, "printing a Polynomial is not supported", "print its .convert().coef")
