"""Poisson intervals with a known background, straight from their definitions."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammainc, gammaincc, gammaln, xlogy

EDGE = 1e-10  # probes stand this far to each side of a point where a region changes


def counts_for(n, b):
    top = max(n, b)
    return np.arange(int(top + 22 * np.sqrt(top + 1) + 130))


def log_pmf(k, mean):
    return xlogy(k, mean) - mean - gammaln(k + 1)


def at_most(k, mean):
    return gammaincc(k + 1, mean)


def root(function, left, right):
    return brentq(function, left, right, xtol=1e-14, rtol=1e-15, maxiter=500)


def hull(accepted, changes, greatest):
    """The ends of the accepted set, probing a grid and both sides of every change of region."""
    probes = np.concatenate([np.linspace(0, greatest, 400), changes - EDGE, changes + EDGE])
    probes = np.unique(probes[(probes >= 0) & (probes <= greatest)])
    inside = np.flatnonzero(accepted(probes))
    if not inside.size:
        return 0.0, 0.0

    def boundary(good, bad):
        for _ in range(45):
            middle = (good + bad) / 2
            good, bad = (middle, bad) if accepted(np.array([middle]))[0] else (good, middle)
        return good

    lower = boundary(probes[inside[0]], probes[inside[0] - 1]) if inside[0] else 0.0
    return lower, boundary(probes[inside[-1]], probes[inside[-1] + 1])


def reach(n):
    return n + 8 * np.sqrt(n + 1) + 30


def ranked(n, b, cl, references):
    k = counts_for(n, b)
    best = log_pmf(k, references(k))

    def accepted(mu):
        log_terms = log_pmf(k, b + mu[:, None])
        ratios = log_terms - best
        return np.sum(np.exp(log_terms) * (ratios <= ratios[:, [n]] + 1e-13), axis=1) > 1 - cl

    others = k[k != n]
    slopes = (best + gammaln(k + 1))[others] - (best[n] + gammaln(n + 1))
    return hull(accepted, np.exp(slopes / (others - n)) - b, reach(n) + 8 * np.sqrt(b))


def feldman_cousins_raw(n, b, cl):
    return ranked(n, b, cl, lambda k: np.maximum(k, b))


def giunti(n, b, cl):
    return ranked(n, b, cl, lambda k: (k + 1) * at_most(k + 1, b) / at_most(k, b))


def mean_for_right_tail(k, tail):
    return root(lambda mean: gammainc(k, mean) - tail, 0, reach(k)) if k else 0.0


def mean_for_left_tail(k, tail):
    return root(lambda mean: at_most(k, mean) - tail, 0, reach(k))


def shifted(lower, upper, b):
    return max(0, lower - b), max(0, upper - b)


def garwood(n, b, cl):
    return shifted(mean_for_right_tail(n, (1 - cl) / 2), mean_for_left_tail(n, (1 - cl) / 2), b)


def classical_upper(n, b, cl):
    return shifted(0, mean_for_left_tail(n, 1 - cl), b)


def classical_accepts(n, mean, cl):
    k = counts_for(n, 0)
    beyond = gammainc(k + 1, mean[:, None])
    high = np.argmax(beyond <= (1 - cl) / 2, axis=1)
    spare = 1 - cl - beyond[np.arange(len(mean)), high]
    return (n <= high) & (at_most(n, mean) > spare)


def classical(n, b, cl):
    changes = np.array([mean_for_right_tail(k, (1 - cl) / 2) for k in counts_for(n, 0)])
    return shifted(*hull(lambda mean: classical_accepts(n, mean, cl), changes, reach(n)), b)


def max_likelihood(n, b, cl):
    merged = int(b)
    switch = classical(merged, b, cl)[1]
    n = max(n, merged)

    def accepted(mu):
        one_tailed = (n == merged) | (gammainc(max(n, 1), mu + b) > 1 - cl)
        return np.where(mu <= switch, one_tailed, classical_accepts(n, mu + b, cl))

    changes = [mean_for_right_tail(k, (1 - cl) / 2) - b for k in counts_for(n, 0)]
    return hull(accepted, np.array([switch, *changes]), reach(n))


def posterior_tail(n, b, mu):
    return at_most(n, b + mu) / at_most(n, b)


def posterior_above(n, b, tail):
    return root(lambda mu: posterior_tail(n, b, mu) - tail, 0, reach(n))


def bayes_upper(n, b, cl):
    return 0.0, posterior_above(n, b, 1 - cl)


def bayes_central(n, b, cl):
    return posterior_above(n, b, (1 + cl) / 2), posterior_above(n, b, (1 - cl) / 2)


def highest(n, b, cl, log_density, mode):
    """The ends of equal density about the mode, unless the interval reaches zero first."""

    def upper_for(lower):
        return root(lambda mu: log_density(mu) - log_density(lower), mode, 10 * reach(n))

    def excess(lower):
        return posterior_tail(n, b, lower) - posterior_tail(n, b, upper_for(lower)) - cl

    least = 1e-30 if n < 5 or b else n / 100
    if mode <= 0 or excess(least) <= 0:
        return bayes_upper(n, b, cl)
    lower = np.exp(root(lambda y: excess(np.exp(y)), np.log(least), np.log(0.999 * mode)))
    return lower, upper_for(lower)


def bayes(n, b, cl):
    return highest(n, b, cl, lambda mu: log_pmf(n, b + mu), n - b)


def bayes_log(n, b, cl):
    mode = root(lambda mu: 1 / mu + n / (b + mu) - 1, 0.5, n + 2)
    return highest(n, b, cl, lambda mu: np.log(mu) + log_pmf(n, b + mu), mode)


def bayes_frequentist(n, b, cl):
    lower, upper = bayes(n, b, cl)
    return lower, max(upper, posterior_above(n, b, 0.8 * (1 - cl)))


def coverage(interval, mu, mean):
    """By summing over every count. `interval` maps an array of counts to (lower, upper)."""
    k = counts_for(0, np.max(mean))
    lower, upper = interval(k)
    mu, mean = np.broadcast_arrays(mu, mean)
    holds = (lower <= mu[..., None]) & (mu[..., None] <= upper)
    return np.sum(np.exp(log_pmf(k, mean[..., None])) * holds, axis=-1)
