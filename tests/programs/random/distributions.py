"""Every distribution, with parameters that reach each of its algorithms. `digest` sees every bit of every draw."""
import numpy as np


def digest(name, values):
    bits = values.astype(np.float64).view(np.uint64)
    print(name, values.dtype, ((bits ^ bits >> 32) * np.arange(1, 2 * len(bits), 2).astype(np.uint64)).sum())


def draw_all(rng, n):
    digest("random", rng.random(n))
    digest("uniform", rng.uniform(-2, 7.5, n))
    digest("normal", rng.normal(3, 0.7, n + 1))
    digest("standard_normal", rng.standard_normal(n))
    digest("exponential", rng.exponential(2.5, n))
    digest("standard_exponential", rng.standard_exponential(n))
    digest("cauchy", rng.standard_cauchy(n))
    digest("lognormal", rng.lognormal(1, 0.5, n))
    digest("laplace", rng.laplace(1, 2, n))
    digest("gumbel", rng.gumbel(1, 2, n))
    digest("logistic", rng.logistic(1, 2, n))
    digest("rayleigh", rng.rayleigh(1.5, n))
    digest("triangular", rng.triangular(-1, 0.3, 4, n))
    for a in (0.004, 0.3, 1.0, 1.5, 40.0):
        digest("standard_gamma", rng.standard_gamma(a, n))
        digest("gamma", rng.gamma(a, 3.0, n))
        digest("chisquare", rng.chisquare(a, n))
        digest("t", rng.standard_t(a + 0.2, n))
        digest("pareto", rng.pareto(a, n))
        digest("weibull", rng.weibull(a, n))
        digest("power", rng.power(a, n))
        digest("wald", rng.wald(a, 2.0, n))
        digest("f", rng.f(a + 0.2, 7, n))
        digest("noncentral_chisquare", rng.noncentral_chisquare(a, 2.5, n))
        digest("zipf", rng.zipf(1.1 + a, n))
        for b in (0.002, 0.8, 3.0):
            digest("beta", rng.beta(a, b, n))
        digest("dirichlet", rng.dirichlet([a, a / 2, a * 2], n).ravel())
    for kappa in (0.0, 1e-6, 2.0, 1e7):
        digest("vonmises", rng.vonmises(2.0, kappa, n))
    for lam in (0.0, 0.4, 9.9, 10.0, 250.0, 1e9):
        digest("poisson", rng.poisson(lam, n))
    for p in (0.0, 0.01, 0.3, 0.5, 0.93, 1.0):
        for trials in (0, 1, 50, 400, 100000):
            digest("binomial", rng.binomial(trials, p, n))
    for p in (0.001, 0.3, 0.4, 1.0):
        digest("geometric", rng.geometric(p, n))
        digest("negative_binomial", rng.negative_binomial(3.5, p, n))
    digest("multinomial", rng.multinomial(90, [0.2, 0.0, 0.5, 0.3], n).ravel())
    digest("poisson of each", rng.poisson(np.arange(n) / 100))
    digest("normal of each", rng.normal(np.arange(3), np.arange(n)[:, None] / 7).ravel())


COUNT = 3000
draw_all(np.random.default_rng(1), COUNT)
draw_all(np.random.Generator(np.random.MT19937(2)), COUNT // 10)
draw_all(np.random.RandomState(3), COUNT)
draw_all(np.random.RandomState(np.random.PCG64(4)), COUNT // 10)

rng = np.random.default_rng(5)
for count in (COUNT + 1, COUNT):
    digest("random32", rng.random(count, np.float32))
    digest("normal32", rng.standard_normal(count, np.float32))
    digest("exponential32", rng.standard_exponential(count, "f4"))
    for shape in (0.3, 1.0, 4.0):
        digest("gamma32", rng.standard_gamma(shape, count, np.float32))

# Enough to visit every layer of the ziggurats, and to share the work among threads.
for dtype in (np.float64, np.float32):
    digest("many uniform", rng.random(1_000_001, dtype))
    digest("many normal", rng.standard_normal(2_000_000, dtype))
    digest("many exponential", rng.standard_exponential(2_000_000, dtype))
