"""Gaussian intervals from their definitions, for sigma = 1. Slow and plain.

A belt is given as a margin, which is positive where mu is accepted.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_ndtr, ndtr, ndtri


def root(function, low, high):
    return brentq(function, low, high, xtol=1e-14, rtol=1e-15)


class Noise(NamedTuple):
    fraction: float = 0.0
    scale: float = 1.0

    def _log_mix(self, core, outlier):
        with np.errstate(divide="ignore"):
            return np.logaddexp(np.log1p(-self.fraction) + core, np.log(self.fraction) + outlier)

    def log_density(self, z):
        return self._log_mix(-0.5 * z**2, -0.5 * (z / self.scale) ** 2 - np.log(self.scale))

    def log_cdf(self, z):
        return self._log_mix(log_ndtr(z), log_ndtr(z / self.scale))

    def cdf(self, z):
        return (1 - self.fraction) * ndtr(z) + self.fraction * ndtr(z / self.scale)

    def cut(self, tail):
        return root(lambda z: self.cdf(-z) - tail, -50, 50 * self.scale)

    def between(self, low, high):
        return self.cdf(-low) - self.cdf(-high) if low > 0 else self.cdf(high) - self.cdf(low)


NORMAL = Noise()


def not_above(rank, mu, x, noise=NORMAL, most=np.inf):
    """The probability of the outcomes up to `most` that rank no higher than x."""
    core = np.linspace(-12, 12, 1201)
    beside = np.array([-1e-7, 1e-7])
    grid = np.unique([*core, *(mu + core), *(mu + noise.scale * core), *(x + beside)])
    level = rank(x)
    above = rank(grid) > level
    edges = [
        root(lambda y: rank(y) - level, grid[i], grid[i + 1])
        for i in np.flatnonzero(np.diff(above))
    ]
    edges = np.minimum([-np.inf, *edges, np.inf], most) - mu
    return sum(noise.between(*edges[i : i + 2]) for i in range(int(above[0]), len(edges) - 1, 2))


def _likelihood_ratio(mu, noise):
    return lambda y: noise.log_density(y - mu) - noise.log_density(np.minimum(y, 0))


def feldman_cousins(mu, x, cl, noise=NORMAL):
    return not_above(_likelihood_ratio(mu, noise), mu, x, noise) - (1 - cl)


def conditional(mu, x, cl):
    """Given noise <= x, an outcome y allows only the means from y - x up."""

    def rank(y):
        best = np.maximum(np.maximum(y, y - x), 0)
        return 0.5 * ((y - best) ** 2 - (y - mu) ** 2)

    return not_above(rank, mu, x, most=mu + x) / ndtr(x) - (1 - cl)


def giunti(mu, x, cl):
    def rank(y):
        mean = y + np.exp(-0.5 * y**2 - log_ndtr(y)) / np.sqrt(2 * np.pi)
        return (mu - mean) * (y - 0.5 * (mu + mean))

    return not_above(rank, mu, x) - (1 - cl)


def max_likelihood(mu, x, cl):
    f, g = -ndtri(1 - cl), -ndtri(0.5 * (1 - cl))
    return mu + f - max(x, 0) if mu <= g else g - abs(max(x, 0) - mu)


def conditional_modified(mu, x, cl):
    low = root(lambda v: bayes(v, cl)[1] - mu, -50 / mu, mu)
    high = mu - ndtri(1 - cl - ndtr(low - mu))
    return min(x - low, high - x)


def variance_function(mu, x, cl):
    return ndtr((x - mu) / (1 + np.log1p(1 / mu))) - (1 - cl)


def credible_limit(x, log_alpha, noise=NORMAL):
    def excess(mu):
        return noise.log_cdf(x - mu) - noise.log_cdf(x) - log_alpha

    return root(excess, 0, max(x, 0) + noise.scale * (1 + np.sqrt(-2 * log_alpha)))


def bayes(x, cl, noise=NORMAL):
    """The posterior is symmetric about x, so its densest set is x +- d, cut off at zero."""
    upper = credible_limit(x, np.log(1 - cl), noise)
    if upper >= 2 * x:
        return 0.0, upper
    d = root(lambda d: 2 * noise.cdf(-d) - noise.cdf(-x) - (1 - cl) * noise.cdf(x), 0, x)
    return x - d, x + d


def bayes_upper(x, cl):
    return 0.0, credible_limit(x, np.log(1 - cl))


def bayes_frequentist(x, cl, alpha_prime=None):
    lower, upper = bayes(x, cl)
    return lower, max(upper, x - ndtri(alpha_prime or 0.5 * (1 - cl)))


def classical(x, cl, noise=NORMAL):
    g = noise.cut(0.5 * (1 - cl))
    return max(x - g, 0), max(x + g, 0)


def classical_upper(x, cl, noise=NORMAL):
    return 0.0, max(x + noise.cut(1 - cl), 0)


def exponential_prior(x, cl, prior_mean=5.0):
    return bayes_upper(x - 1 / prior_mean, cl)


def exponential_calibrated(x, cl, prior_mean=5.0):
    return 0.0, credible_limit(x - 1 / prior_mean, log_ndtr(ndtri(1 - cl) - 1 / prior_mean))


def is_hull(margin, lower, upper, step, beyond=()):
    """Whether the margin changes sign within `step` of each limit, and is negative `beyond`."""
    inside = [upper - step, lower + step]
    outside = [upper + step, lower - step, *(mu for mu in beyond if not lower <= mu <= upper)]
    return all(margin(mu) > 0 for mu in inside) and all(margin(mu) < 0 for mu in outside if mu > 0)
