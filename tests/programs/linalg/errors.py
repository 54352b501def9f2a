import numpy as np
import numpy.linalg as la
from numpy import ones as o


def attempt(f):
    try:
        f()
    except la.LinAlgError as error:
        print("LinAlgError", error)
    except (ValueError, TypeError) as error:
        print(type(error).__name__, error)


attempt(lambda: o((2, 3)) @ o((4, 5)))
attempt(lambda: np.dot(o((2, 3, 5)), o((2, 4, 5))))
attempt(lambda: np.inner(o((2, 3)), o((4, 5))))
attempt(lambda: np.vdot(o(2), o(3)))
attempt(lambda: np.tensordot(o((2, 3)), o((4, 5)), 1))
attempt(lambda: np.cross(o(2), o(2)))
attempt(lambda: np.einsum("ii", o((2, 3))))
attempt(lambda: la.solve(o((2, 3)), o(2)))
attempt(lambda: la.solve(o((2, 2)), o(3)))
attempt(lambda: la.solve(o((2, 2)), o((3, 2))))
attempt(lambda: la.inv([[1, 2], [2, 4]]))
attempt(lambda: la.cholesky(-o((2, 2))))
attempt(lambda: la.svd(np.nan * o((2, 2))))
attempt(lambda: la.eigh(np.nan * o((3, 3))))
attempt(lambda: la.eigh(o((3, 3)), "X"))
attempt(lambda: la.eig(np.nan * o((2, 2))))
attempt(lambda: la.lstsq(o((3, 2)), o(2)))
attempt(lambda: la.norm(o((2, 2)), 3))
attempt(lambda: la.cond(o((0, 0))))
attempt(lambda: np.fft.fft(o(0)))
attempt(lambda: np.fft.irfft(o(1)))
attempt(lambda: np.fft.fft(o(3), norm="x"))
attempt(lambda: np.polyfit(o(3), o(4), 1))

try:
    la.solve(o((30, 30)), o(30))
except ValueError as error:
    print(repr(error))
