"""The conditional constructions, straight from their definitions: every cell is visited."""

from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammaln, logsumexp, pdtr, pdtrc, xlogy


def root(function, low, high):
    return brentq(function, low, high, xtol=1e-14, rtol=1e-15)


def log_poisson(k, mean):
    return xlogy(k, mean) - mean - gammaln(k + 1)


def crossing(outside, alpha, outer, inner):
    """Starts just inside the outer edge, which a tie makes a root too."""
    if outside(outer) > alpha * (1 - 1e-10):
        outer += 1e-3 * (inner - outer)
    return root(lambda mu: outside(mu) - alpha, outer, inner)


def first_accepted(cells, alpha, edge_alpha):
    """`cells` yields (outer edge, inner edge, probability outside the rivals), outermost first."""
    for outer, inner, outside in cells:
        if outside(outer) > edge_alpha:
            return outer
        if outside(inner) > alpha:
            return crossing(outside, alpha, outer, inner)
    raise AssertionError("the innermost cell has no rivals")


class Law:
    """The total count, given that its background part is at most n."""

    def __init__(self, n, b):
        self.n, self.b = n, b
        self.j = np.arange(n + 1 if b else 1)
        log_weights = xlogy(self.j, b) - gammaln(self.j + 1)
        self.log_weights = log_weights - log_weights.max()
        self.log_weights -= logsumexp(self.log_weights)
        self.best, self.tie = cache(self.best), cache(self.tie)

    def log_q(self, k, mu):
        j = self.j[: k + 1]
        return np.logaddexp.reduce(self.log_weights[j] + log_poisson(k - j, mu))

    def best(self, k):
        if k <= self.n or self.b == 0 or self.n == 0:
            return k if self.n == 0 else max(0.0, k - self.b)
        return root(lambda mu: self.log_q(k - 1, mu) - self.log_q(k, mu), (k - self.n) / 2, k + 1)

    def log_rank(self, k, mu):
        return self.log_q(k, mu) - self.log_q(k, self.best(k))

    def tie(self, k):
        if k < 0:
            return 0.0
        ends = max(self.best(k), 1e-300), max(self.best(self.n), 1e-300)
        if k == self.n:
            return ends[0]
        return root(lambda mu: self.log_rank(k, mu) - self.log_rank(self.n, mu), *ends)

    def outside(self, first, last):
        def probability(mu):
            below, above = first - 1 - self.j, last - self.j
            left = np.where(below < 0, 0, pdtr(below.clip(0), mu))
            right = np.where(above < 0, 1, pdtrc(above.clip(0), mu))
            return np.exp(self.log_weights) @ (left + right)

        return probability


@cache
def upper(n, b, cl):
    law, alpha = Law(n, b), 1 - cl

    def nothing_beyond(k):  # Chernoff: the right tail holds at most the likelihood ratio
        mu = law.tie(k)
        return law.outside(n + 1, 10**6)(mu) + np.exp(law.log_rank(n, mu)) < alpha

    last = n + 1
    while not nothing_beyond(last):
        last += 1 + (last - n) // 8
    cells = ((law.tie(j + 1), law.tie(j), law.outside(n + 1, j)) for j in range(last, n - 1, -1))
    return first_accepted(cells, alpha, alpha)


def conditional(n, b, cl):
    law = Law(n, b)
    cells = ((law.tie(j - 1), law.tie(j), law.outside(j, n - 1)) for j in range(n + 1))
    return (first_accepted(cells, 1 - cl, 1 - cl) if n > b else 0.0), upper(n, b, cl)


def modified_lower(n, b, cl, upper_limits):
    """`upper_limits` are the conditional ones for the counts 0 to n."""

    def outside(first):
        return lambda mu: (pdtr(first - 1, mu + b) if first else 0) + pdtrc(n - 1, mu + b)

    if n == 0:
        return 0.0
    edges = [0.0, *upper_limits]
    cells = ((edges[j], edges[j + 1], outside(j)) for j in range(n + 1))
    return first_accepted(cells, 1 - cl, (1 - cl) * (1 - 1e-10 if b > 0 else 1 + 1e-10))


def modified(n, b, cl):
    upper_limits = [upper(k, b, cl) for k in range(n + 1)]
    return modified_lower(n, b, cl, upper_limits), upper_limits[n]
