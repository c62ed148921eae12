"""Intervals for a selected binomial count, straight from their definitions."""

import numpy as np
from scipy import integrate, optimize, special


def selected_law(logit, n, low, high):
    """The probabilities of low..high, along the last axis."""
    k = np.arange(low, high + 1)
    log_choose = np.cumsum(np.log(np.r_[1, (n - k[:-1]) / k[1:]]))
    return special.softmax(log_choose + np.multiply.outer(logit, k - low), axis=-1)


def _root(function, a=-40, b=40):
    return optimize.brentq(function, a, b, xtol=1e-13)


def classical_upper(k, n, cl, low, high):
    if k == high:
        return 0.0, 1.0
    logit = _root(lambda x: selected_law(x, n, low, high)[: k - low + 1].sum() - (1 - cl))
    return 0.0, special.expit(logit)


def clopper_pearson(k, n, cl, low, high):
    tail, lower = (1 - cl) / 2, 0.0
    if k > low:
        lower = special.expit(
            _root(lambda x: selected_law(x, n, low, high)[k - low :].sum() - tail)
        )
    return lower, classical_upper(k, n, 1 - tail, low, high)[1]


def acceptability(logit, k, n, low, high):
    law = selected_law(logit, n, low, high)
    rank = np.minimum(np.cumsum(law, -1), np.cumsum(law[..., ::-1], -1)[..., ::-1])
    return np.sum(law * (rank <= rank[..., k - low, None]), -1)


def blaker(k, n, cl, low, high):
    """Scans inward from the equal-tailed limits, on ever finer grids."""

    def outermost(outside, other_end):
        if outside in (0, 1):
            return outside
        outside, inside = special.logit(outside), np.clip(special.logit(other_end), -35, 35)
        outside -= 1e-6 * (inside - outside)
        for points in (2000, *[30] * 8):
            grid = np.linspace(outside, inside, points)
            first = np.argmax(acceptability(grid, k, n, low, high) > 1 - cl)
            outside, inside = grid[first - 1], grid[first]
        return special.expit(inside)

    lower, upper = clopper_pearson(k, n, cl, low, high)
    return outermost(lower, upper), outermost(upper, lower)


def bayes_fresh_p(k, n, cl, a, b):
    tail = (1 - cl) / 2
    return special.betaincinv(a + k, b + n - k, tail), special.betainccinv(a + k, b + n - k, tail)


def same_p_tails(p, k, n, low, high, a=1, b=1):
    """The Model I posterior probabilities below and above p."""

    def density(logit):
        prior = np.exp(a * special.log_expit(logit) + b * special.log_expit(-logit))
        return prior * selected_law(logit, n, low, high)[..., k - low]

    cut = special.logit(p)
    edges = np.unique(np.r_[np.sinh(np.linspace(-6, 6, 601)), cut])
    masses, _ = integrate.fixed_quad(
        lambda u: np.diff(edges)[:, None] * density(edges[:-1, None] + np.outer(np.diff(edges), u)),
        0,
        1,
        n=8,
    )
    return masses[edges[:-1] < cut].sum() / masses.sum(), masses[
        edges[1:] > cut
    ].sum() / masses.sum()
