"""Intervals with an uncertain background and efficiency, straight from their definitions."""

from functools import cache
from itertools import pairwise

import numpy as np
from scipy import integrate, optimize, special, stats
from scipy.optimize import elementwise

LEAST_EFFICIENCY = 0.01  # where a normal prior is cut off for the Bayesian methods

legendre_rule = cache(special.roots_legendre)


def poisson_pmf(k, mean):
    return np.exp(special.xlogy(k, mean) - mean - special.gammaln(k + 1))


def normal_nodes(centre, width, least=0.0, size=160):
    """Points and weights for a mean over a normal law cut off below `least`."""
    x, weights = legendre_rule(size)
    low, high = max(least, centre - 9 * width), centre + 9 * width
    x = low + (high - low) * (x + 1) / 2
    weights = weights * np.exp(-0.5 * ((x - centre) / width) ** 2)
    return x, weights / weights.sum()


def scaled_law(k, scale, centre, width, model):
    """P(k) when the Poisson mean is `scale` times a draw from the prior. Shape: scale, then k."""
    scale = np.asarray(scale, float)[..., None]
    if width == 0:
        return poisson_pmf(k, scale * centre)
    if model == "gamma":
        shape, theta = (centre / width) ** 2, scale * width**2 / centre
        log_choices = -special.betaln(shape, k + 1) - np.log(shape + k)
        return np.exp(log_choices + special.xlogy(k, theta) - (shape + k) * np.log1p(theta))
    x, weights = normal_nodes(centre, width)
    return poisson_pmf(k[:, None], scale[..., None] * x) @ weights


class Counts:
    """The law of the total count, for counts below `size`."""

    def __init__(self, size, b, b_error, r, model):
        self.k, self.r, self.model = np.arange(size), r, model
        self.background = scaled_law(self.k, 1.0, b, b_error, model)

    def law(self, s):
        signal = scaled_law(self.k, s, 1.0, self.r, self.model)
        return np.convolve(signal, self.background)[: self.k.size]

    def likelihood(self, s, count):
        """q(count | s), element by element."""
        k = self.k[: int(np.max(count)) + 1]
        rest = np.asarray(count, int)[..., None] - k
        background = np.where(rest >= 0, self.background[rest], 0)
        return np.sum(scaled_law(k, s, 1.0, self.r, self.model) * background, axis=-1)


def best_fits(counts):
    k = counts.k
    grid = np.linspace(0, np.sqrt(k.size + 2), 60)
    roots = grid[np.argmax([counts.law(root**2) for root in grid], axis=0)]
    # The likelihood is even in sqrt(s), so a best fit of zero is bracketed like any other.
    found = elementwise.find_minimum(
        lambda root, k: -counts.likelihood(root**2, k),
        (roots - grid[1], roots, roots + grid[1]),
        args=(k,),
        tolerances={"xatol": 1e-6},
    )
    fits = found.x**2
    # Between zero and the first point of the grid there may be a higher peak than zero.
    for count in k[1:][(roots[1:] == 0) & (np.diff(counts.background) < 0)]:
        fits[count] = optimize.minimize_scalar(
            lambda s, count=count: -counts.likelihood(s, count),
            bounds=(0, grid[1] ** 2),
            options={"xatol": 1e-9},
        ).x
    return fits


def feldman_cousins(n, b, b_error, r, cl, model, size):
    """The hull of the accepted signals, ranking all counts below `size` between any two ties."""
    counts = Counts(size, b, b_error, r, model)
    fits = best_fits(counts)
    peaks = counts.likelihood(fits, counts.k)

    def rank_gap(s, k):
        return counts.likelihood(s, k) / peaks[k] - counts.likelihood(s, n) / peaks[n]

    others = counts.k[abs(fits - fits[n]) > 1e-6]
    ends = np.minimum(fits[others], fits[n]), np.maximum(fits[others], fits[n])
    ties = elementwise.find_root(rank_gap, ends, args=(others,), tolerances={"xrtol": 1e-11}).x
    ties = np.unique([0, *ties])

    def rivals(s):
        ranks = counts.law(s) / peaks
        return ranks > ranks[n]

    accepted = []
    for low, high in pairwise(ties):
        cell = rivals((low + high) / 2)

        def excess(s, cell=cell):
            return cl - counts.law(s)[cell].sum()

        inside = [s for s in (low, (low + high) / 2, high) if excess(s) > 0]
        accepted += inside
        if (low in inside) != (high in inside):
            accepted.append(optimize.brentq(excess, low, high, xtol=1e-14, rtol=1e-12))
    if max(accepted) >= ties[-3]:
        raise ValueError("too few counts were ranked")
    return min(accepted), max(accepted)


def cls(n, b, b_error, r, cl, model):
    counts = Counts(n + 1, b, b_error, r, model)
    goal = (1 - cl) * counts.background.sum()
    return optimize.brentq(lambda s: counts.law(s).sum() - goal, 0, 1e8, xtol=1e-13, maxiter=500)


class Density:
    """A density on the positive numbers, known up to a factor, with mass near `typical`."""

    def __init__(self, function, typical):
        self.function, self.typical = function, typical
        self.total = self.mass(0, typical) + self.mass(typical, np.inf)

    def mass(self, low, high, weight=lambda s: 1):
        def integrand(log_s):
            s = np.exp(log_s)
            return s * self.function(s) * weight(s)

        ends = np.log(max(low, 1e-40 * self.typical)), np.log(min(high, 1e12 * self.typical))
        steps = np.log(self.typical) + np.array([-30, -10, -3, -1, -0.3, 0, 0.3, 1, 3, 10])
        points = [step for step in steps if ends[0] < step < ends[1]]
        return integrate.quad(integrand, *ends, points=points, epsabs=0, epsrel=1e-9, limit=200)[0]

    def pdf(self, s):
        return self.function(s) / self.total

    def cdf(self, s):
        return self.mass(0, s) / self.total if s > 0 else 0.0

    def sf(self, s):
        return self.mass(s, np.inf) / self.total

    def expectation(self, weight):
        return self.mass(0, np.inf, weight) / self.total


def flat_posterior(n, b, b_error, r, model):
    """The likelihood of the signal, normalised by quadrature."""
    counts = Counts(n + 1, b, b_error, r, model)
    if model == "gamma" or r == 0:
        return Density(lambda s: float(counts.likelihood(s, n)), max(n - b, 1))
    efficiency, weights = normal_nodes(1, r, LEAST_EFFICIENCY)
    background = counts.background[::-1]
    return Density(
        lambda s: background @ poisson_pmf(counts.k[:, None], s * efficiency) @ weights,
        max(n - b, 1),
    )


def calibrated_likelihood(n, b, b_error, detected, total):
    """van Dyk's model, in which a Beta-distributed efficiency thins the background too."""
    x, weights = legendre_rule(40)
    edges = np.concatenate([np.geomspace(1e-16, 0.1, 16), np.linspace(0.2, 1, 9)])
    low, width = edges[:-1, None], np.diff(edges)[:, None]
    efficiency = (low + width * (x + 1) / 2).ravel()
    weights = (width * weights).ravel() * stats.beta.pdf(
        efficiency, detected + 1, total - detected + 1
    )
    k = np.arange(n + 1)
    background = scaled_law(n - k, efficiency, b, b_error, "gamma")
    return lambda mu: weights @ np.sum(background * poisson_pmf(k, mu * efficiency[:, None]), 1)


class OneError:
    """Large counts whose Poisson mean is `offset` plus one draw from a prior wider than the
    count's own spread. The Poisson law is turned into a gamma law of the mean, and averaged over.
    """

    def __init__(self, offset, centre, width, model):
        if model == "gamma":
            self.mean = stats.gamma((centre / width) ** 2, offset, width**2 / centre)
        else:
            self.mean = stats.truncnorm(-centre / width, np.inf, offset + centre, width)

    def average(self, function, k):
        x, weights = normal_nodes(k + 1, 1.3 * np.sqrt(k + 1))
        weights = legendre_rule(x.size)[1] * np.exp(k * np.log(x / k) - (x - k))
        return weights @ function(x) / weights.sum()

    def exactly(self, k):
        return self.average(self.mean.pdf, k)

    def at_most(self, k):
        return self.average(self.mean.cdf, k)

    def more_than(self, k):
        return self.average(self.mean.sf, k)


def outside_rivals(n, s, law_at):
    """The probability of the counts that rank no higher than n, for laws like OneError."""
    law = law_at(s)

    def log_rank(k):
        fit = optimize.minimize_scalar(
            lambda signal: -law_at(signal).exactly(k), bounds=(0.2 * k, k), options={"xatol": 1e-4}
        )
        return np.log(law.exactly(k) / -fit.fun)

    own, centre = log_rank(n), law.mean.mean()
    ends = (centre, law.mean.isf(1e-16)) if centre > n else (law.mean.ppf(1e-16) + 50, centre)
    tie = np.floor(optimize.brentq(lambda k: log_rank(k) - own, *ends, xtol=1e-3))
    return law.at_most(min(n, tie)) + law.more_than(max(n - 1, tie))
