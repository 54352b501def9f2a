"""The public names of np.random."""

from numpy._left_out import look_up
from numpy.random._generator import Generator, default_rng
from numpy.random._legacy import GLOBAL, RandomState
from numpy.random._seeding import MT19937, PCG64, BitGenerator, SeedSequence

__all__ = (
    "BitGenerator",
    "Generator",
    "MT19937",
    "PCG64",
    "RandomState",
    "SeedSequence",
    "beta",
    "binomial",
    "chisquare",
    "choice",
    "default_rng",
    "dirichlet",
    "exponential",
    "f",
    "gamma",
    "geometric",
    "get_state",
    "gumbel",
    "laplace",
    "logistic",
    "lognormal",
    "multinomial",
    "multivariate_normal",
    "negative_binomial",
    "noncentral_chisquare",
    "normal",
    "pareto",
    "permutation",
    "poisson",
    "power",
    "rand",
    "randint",
    "randn",
    "random",
    "random_sample",
    "ranf",
    "rayleigh",
    "sample",
    "seed",
    "set_state",
    "shuffle",
    "standard_cauchy",
    "standard_exponential",
    "standard_gamma",
    "standard_normal",
    "standard_t",
    "triangular",
    "uniform",
    "vonmises",
    "wald",
    "weibull",
    "zipf",
)

_ADVICE = (
    ("PCG64DXSM Philox SFC64", "use PCG64 or MT19937"),
    ("bytes", "use randint(0, 256, size, np.uint8)"),
    ("random_integers", "use randint(low, high + 1, size)"),
    ("hypergeometric", "count the good items in choice(total, sample, replace=False)"),
    ("logseries", "use choice, with the probabilities as p"),
    ("noncentral_f", "divide noncentral_chisquare(dfnum, nonc) / dfnum by chisquare(dfden) / dfden"),
)


def _advice(name):
    return look_up(_ADVICE, name)


beta = GLOBAL.beta
binomial = GLOBAL.binomial
chisquare = GLOBAL.chisquare
choice = GLOBAL.choice
dirichlet = GLOBAL.dirichlet
exponential = GLOBAL.exponential
f = GLOBAL.f
gamma = GLOBAL.gamma
geometric = GLOBAL.geometric
get_state = GLOBAL.get_state
gumbel = GLOBAL.gumbel
laplace = GLOBAL.laplace
logistic = GLOBAL.logistic
lognormal = GLOBAL.lognormal
multinomial = GLOBAL.multinomial
multivariate_normal = GLOBAL.multivariate_normal
negative_binomial = GLOBAL.negative_binomial
noncentral_chisquare = GLOBAL.noncentral_chisquare
normal = GLOBAL.normal
pareto = GLOBAL.pareto
permutation = GLOBAL.permutation
poisson = GLOBAL.poisson
power = GLOBAL.power
rand = GLOBAL.rand
randint = GLOBAL.randint
randn = GLOBAL.randn
random = GLOBAL.random
random_sample = GLOBAL.random_sample
rayleigh = GLOBAL.rayleigh
seed = GLOBAL.seed
set_state = GLOBAL.set_state
shuffle = GLOBAL.shuffle
standard_cauchy = GLOBAL.standard_cauchy
standard_exponential = GLOBAL.standard_exponential
standard_gamma = GLOBAL.standard_gamma
standard_normal = GLOBAL.standard_normal
standard_t = GLOBAL.standard_t
triangular = GLOBAL.triangular
uniform = GLOBAL.uniform
vonmises = GLOBAL.vonmises
wald = GLOBAL.wald
weibull = GLOBAL.weibull
zipf = GLOBAL.zipf
ranf = sample = random
