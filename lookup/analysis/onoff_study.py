"""The profile likelihood and the signal-to-background ratio. Published as lookup.onoff.*."""

import numpy as np
from scipy.special import betaincinv, xlogy

from lookup import calls
from lookup.analysis.study import MU, Study, analyse
from lookup.arrays import Floats, Values
from lookup.levels import DEFAULT_CL
from lookup.result import Interval

_CALL = calls.Call("onoff", "rolke")


def _log_likelihood(study: Study) -> tuple[Floats]:
    mu, n_on, n_off, tau = (study.column(name) for name in ("mu", "n_on", "n_off", "tau"))
    pooled, off_share = (n_on + n_off) / (1 + tau), n_off / (1 + tau)
    with np.errstate(all="ignore"):  # only in the branches not taken
        half = 0.5 * (pooled - mu)
        root = np.hypot(half, np.sqrt(off_share) * np.sqrt(mu))
        beta = np.where(half >= 0, half + root, off_share * (mu / (root - half)))
        on_term = np.where(n_on > 0, n_on * (np.log(mu + beta) - np.log(pooled)), 0.0)
        counts = on_term + xlogy(n_off, beta / pooled)
        value = counts - mu - (1 + tau) * (beta - pooled)
    return (np.where((pooled == 0) | (mu == 0), 0.0 - mu, value),)


def log_likelihood(mu: Values, n_on: Values, n_off: Values, tau: Values) -> Values:
    """log L(mu) - log L(0), each at the background that fits it best, for mu >= 0.

    Those of independent experiments add, if they do not share a background.
    """
    values = {"mu": mu, "n_on": n_on, "n_off": n_off, "tau": tau}
    return analyse(_log_likelihood, 1, _CALL, values, {}, (MU,))[0]


def _least_odds(count: Floats, other: Floats, tail: Floats) -> Floats:
    """The lower Clopper-Pearson limit for `count` out of both, as odds."""
    share = betaincinv(np.maximum(count, 1), other + 1, tail)
    return np.where(count > 0, share / (1 - share), 0.0)


def _ratio(study: Study) -> tuple[Floats, Floats]:
    n_on, n_off, tau, cl = (study.column(name) for name in ("n_on", "n_off", "tau", "cl"))
    tail = 0.5 * (1 - cl)
    with np.errstate(divide="ignore"):
        upper = tau / _least_odds(n_off, n_on, tail) - 1
    return np.maximum(tau * _least_odds(n_on, n_off, tail) - 1, 0), np.maximum(upper, 0)


def ratio(n_on: Values, n_off: Values, tau: Values, *, cl: Values = DEFAULT_CL) -> Interval:
    """The equal-tailed interval for mu / beta, with the arguments of `interval`.

    Notes
    -----
    Given their sum, the counts are binomial whatever the background, so coverage is at least cl.
    The upper limit is infinite if n_off is 0, and a large deficit gives the empty set.
    """
    values = {"n_on": n_on, "n_off": n_off, "tau": tau, "cl": cl}
    return Interval._make(analyse(_ratio, 2, _CALL, values, {}))
