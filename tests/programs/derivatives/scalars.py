import math

import numpy as np


def arithmetic(x):
    a, b, c = x[0], x[1], x[2]
    return (a + b) * (b - c) / c - abs(a - 2) * -b + math.sqrt(c) + math.copysign(a, -b) + min(a, b) * max(b, c)


def powers(x):
    return x[0] ** 3 + x[1] ** 2.5 + x[0] ** x[2] + 2.0 ** x[3] + x[4] ** -2 + math.cbrt(x[5]) + math.hypot(x[0], x[1])


def exponentials(x):
    return (math.exp(x[0]) * math.exp2(x[1]) + math.expm1(x[2]) * math.log(x[3]) + math.log2(x[4]) * math.log10(x[5])
            + math.log1p(x[0]) * math.erf(x[1]) + math.erfc(x[2]))


def angles(x):
    return (math.sin(x[0]) * math.cos(x[1]) + math.tan(x[2] / 2) * math.asin(x[3] / 2) + math.acos(x[4] / 2)
            + math.atan(x[5]) * math.atan2(x[0], -x[1]))


def hyperbolas(x):
    return math.sinh(x[0]) * math.cosh(x[1]) + math.tanh(x[2]) * math.asinh(x[3]) + math.acosh(1 + x[4]) * math.atanh(x[5] / 2)


def gammas(x):
    return math.gamma(x[0]) * math.lgamma(3 * x[1]) + math.gamma(x[2] - 3)


def remainders(x):
    return (7 * x[0] % x[1]) ** 2 + math.fmod(-9 * x[2], x[3]) * (x[4] // 0.3) + math.ldexp(x[5], 3) * math.frexp(9 * x[0])[0]


def complex_functions(x):
    z, w = np.complex128(complex(x[0], x[1])), np.complex128(complex(x[2], -x[3]))
    first = np.exp(z) * np.log(w) + np.sqrt(z / w) + np.sin(z) * np.cosh(w) + np.tanh(z) + np.expm1(w) * np.log1p(z)
    return abs(first + np.arcsin(z) * np.arccos(w) + np.arctanh(z) + z**w) + np.angle(z)


def branches(x):
    total = 0.0
    for i in range(len(x)):
        if x[i] > 1.0:
            total += math.sqrt(x[i] - 1.0) * total
        elif x[i] < 0.7:
            continue
        total += math.sin(x[i] * x[i - 1])
    return total


def product(x):
    p = 1.0
    for value in x:
        p = p * value
    return p * p


def newton(x):
    root = x[0] + x[1]
    while abs(root * root - x[2]) > 1e-14:
        root = 0.5 * (root + x[2] / root)
    return root * x[3]


def early_exits(x):
    total = x[0]
    for i in range(1, 9):
        for j in range(len(x)):
            if j > i:
                break
            total += math.sin(total) * x[j]
            if i * j > 11:
                return total * x[1]
        total *= 0.9
    return total


def nested_loops(x):
    state = x[0]
    for i in range(0, 2 * len(x), 2):
        inner = state
        for j in range(len(x) - 1, i // 3, -1):
            inner = math.cos(inner * x[j])
        state = state * 0.5 + inner
    return state


def helper(a, b):
    if a > b:
        return a * math.log(a), b
    return b * b, a / b


def calls(x):
    p, q = helper(x[0], x[1])
    r, s = helper(x[1], x[0])
    return p * q + r * math.exp(s)


def lists(x):
    terms = [x[0]]
    for value in x[1:]:
        terms.append(terms[-1] * value + 1.0)
    terms[2] = terms[1] * terms[3]
    last = terms.pop()
    return sum(t * t for t in terms) / last


CASES = (arithmetic, powers, exponentials, angles, hyperbolas, gammas, remainders, complex_functions, branches, product,
         newton, early_exits, nested_loops, calls, lists)
