"""jax.scipy.stats has a module for each distribution that akc supports."""

__all__ = ()


def _advice(name):
    if name not in ("norm", "multivariate_normal"):
        return "akc has norm and multivariate_normal; write other densities with jax.scipy.special"
