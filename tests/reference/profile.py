"""Profile-likelihood intervals by numerical minimisation over the nuisance parameters."""

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import kl_div, ndtri


def least(function, low, high):
    found = minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-11 * high})
    return min(found.fun, function(low), function(high))


def with_efficiency(deviance, r):
    """Profile deviance(n, signal) over the efficiency too."""
    if r == 0:
        return deviance

    def profiled(n, s):
        return least(lambda e: deviance(n, e * s) + ((e - 1) / r) ** 2, 0, 1 + 7 * r)

    return profiled


def normal_deviance(b, b_error):
    def deviance(n, s):
        if b_error == 0:
            return 2 * kl_div(n, s + b)
        return least(
            lambda mean: 2 * kl_div(n, mean) + ((mean - s - b) / b_error) ** 2, 0, n + s + b + 1
        )

    return deviance


def on_off_deviance(n_off, tau):
    def deviance(n, s):
        return least(
            lambda beta: 2 * (kl_div(n, s + beta) + kl_div(n_off, tau * beta)),
            0,
            (n + n_off + 1) / (1 + tau),
        )

    return deviance


def interval(n, b, deviance, r, cl, bounded):
    profiled = with_efficiency(deviance, r)

    def limits(count):
        best = max(0.0, count - b)
        goal = ndtri((1 - cl) / 2) ** 2 + (profiled(count, best) if bounded else 0)

        def gap(s):
            return profiled(count, s) - goal

        if gap(best) >= 0:
            return 0.0, 0.0
        far = best + 1
        while gap(far) < 0:
            far *= 2
        lower = brentq(gap, 1e-12, best, xtol=1e-13) if best and gap(1e-12) > 0 else 0.0
        return lower, brentq(gap, best, far, xtol=1e-13)

    with np.errstate(invalid="ignore"):
        found = limits(n)
        if n == 0:
            extrapolated = 2 * limits(1)[1] - limits(2)[1]
            found = 0.0, max(found[1], extrapolated) if bounded else extrapolated
        while found[1] <= 0:
            n += 1
            found = limits(n)
    return found
