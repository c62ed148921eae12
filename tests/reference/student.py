"""Woodroofe and Zhang's intervals, straight from their definitions."""

import numpy as np
from scipy import integrate, optimize, special, stats


def _root(function, a, b):
    return optimize.brentq(function, a, b, xtol=1e-14, rtol=1e-14)


def _first_positive(function, start):
    while function(start) <= 0:
        start *= 2
    return start


def bayes(t, dof, cl):
    """The interval for s = 1, also for arrays."""
    alpha, positive = 1 - cl, special.stdtr(dof, t)
    tail = np.minimum(alpha * positive, alpha / 2 + cl / 2 * special.stdtr(dof, -t))
    half_width = -special.stdtrit(dof, tail)
    # In older SciPy that quantile has only nine digits, so take one Newton step.
    half_width += (special.stdtr(dof, -half_width) - tail) / stats.t.pdf(half_width, dof)
    return np.maximum(t - half_width, 0), t + half_width


def log_rank(t, delta, dof):
    m = dof + 1
    if t == -np.inf:
        q = (np.sqrt(delta**2 + 4 * m) - delta) / 2
        return m * np.log(q / np.sqrt(m)) - delta * (delta + q) / 2
    root = np.sqrt(delta**2 * t**2 + 4 * m * (dof + t**2))
    psi = 2 * m / (root - delta * t) if t < 0 else (root + delta * t) / (2 * (dof + t**2))
    scale = m / 2 * np.log((dof + min(t, 0) ** 2) / m)
    return scale + m * np.log(psi) + delta * (t * psi - delta) / 2


def noncentral_tail(t, delta, dof, sign):
    """P(T < t) for sign = 1 and P(T > t) for sign = -1, as a mean over ln S."""
    if np.isinf(t):
        return 0.0
    width = 1 / np.sqrt(2 * dof)
    edges = [np.linspace(-50 / dof - 10 * width, min(3, 12 * width), 61)]
    if t > 0:
        steep = (delta + np.arange(-10, 11)) / t
        edges.append(np.clip(np.log(steep[steep > 0]), edges[0][0], edges[0][-1]))
    edges = np.unique(np.concatenate(edges))
    half = np.diff(edges)[:, None] / 2
    w = edges[:-1, None] + half * (1 + _NODES)
    weight = half * _WEIGHTS * np.exp(dof * (w - np.expm1(2 * w) / 2))
    return np.sum(weight * special.ndtr(sign * (t * np.exp(w) - delta))) / np.sum(weight)


_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)


def ranked_below(t, delta, dof):
    """The probability of the outcomes that rank no higher than t."""
    peak, rank = delta * np.sqrt(dof / (dof + 1)), log_rank(t, delta, dof)

    def shortfall(other):
        return rank - log_rank(other, delta, dof)

    if t < peak:
        a, b = t, _root(shortfall, peak, _first_positive(shortfall, peak + 1))
    elif shortfall(-np.inf) <= 1e-13:
        a, b = -np.inf, t
    else:
        a, b = _root(shortfall, _first_positive(shortfall, -1.0), peak), t
    return noncentral_tail(a, delta, dof, 1) + noncentral_tail(b, delta, dof, -1)


def effect_size(t, dof, cl):
    def excess(delta):
        return 1 - cl - ranked_below(t, delta, dof)

    best = max(t, 0) * np.sqrt(1 + 1 / dof)
    margin = 0.05 * np.sqrt(1 + best**2 / (2 * dof)) if t > 0 else 1e-6
    upper = _root(excess, best + margin, _first_positive(excess, best + 1))
    if special.stdtr(dof, -t) >= 1 - cl:
        return 0.0, upper
    return _root(excess, 1e-12, best - margin), upper


def bayes_coverage(delta, dof, cl):
    """Integrates the joint density of T and S over the outcomes whose interval holds delta."""
    log_norm = np.log(2) + dof / 2 * np.log(dof / 2) - special.gammaln(dof / 2)

    def covered(angle):
        t = np.tan(angle)
        lower, upper = bayes(t, dof, cl)
        reach = (delta + 12) / np.sqrt(dof + t * t) + np.sqrt(dof / (dof + t * t))
        edges = np.linspace(min(delta / upper, reach), min(delta / max(lower, 1e-300), reach), 9)
        half = np.diff(edges)[:, None] / 2
        s = edges[:-1, None] + half * (1 + _NODES)
        density = np.exp(log_norm + dof * (np.log(s) - s * s / 2) - (t * s - delta) ** 2 / 2)
        return np.sum(half * _WEIGHTS * density) / np.sqrt(2 * np.pi) * (1 + t * t)

    kink = np.arctan(special.stdtrit(dof, 1 / (2 - cl)))
    return integrate.quad(covered, -np.pi / 2, np.pi / 2, points=[kink], epsabs=1e-10, limit=200)[0]
