"""The likelihood of a signal, averaged over the priors of background and efficiency.

Everything is a logarithm as a function of a logarithm, up to a constant, so nothing underflows
when the count is far from what a prior expects.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from lookup.analysis.posterior_curves import LogCurve, log_integral
from lookup.arrays import Floats

LogFunction = Callable[[Floats], Floats]

# Beyond these logarithms of the expected count, every likelihood here is a power law or nothing.
LEAST_LOG, GREATEST_LOG = -60.0, 50.0
LEAST_EFFICIENCY = 0.01  # the cut of a normal prior, as in csrc/smeared_bayes.pyx


def log_gamma_shape(v: Floats, shape: float) -> Floats:
    """ln of x^shape exp(-x) over its maximum, at x = shape exp(v)."""
    series = v * v * (1 / 2 + v * (1 / 6 + v * (1 / 24 + v * (1 / 120 + v / 720))))
    return -shape * np.where(abs(v) < 0.01, series, np.expm1(v) - v)


class Nuisance(NamedTuple):
    """A prior, in terms of a variable v that is near zero where the prior peaks."""

    log_value: LogFunction
    log_density: LogFunction | None  # of v; None for a known value
    least: float = -200.0
    greatest: float = 40.0


def measured(centre: float, width: float, normal: bool, cut: float = 0.0) -> Nuisance:
    """A gamma prior, or a normal one cut off below `cut`."""
    scale = max(centre, width)
    log_scale = math.log(scale) if scale > 0 else -math.inf

    def log_value(v: Floats) -> Floats:
        return log_scale + v

    def log_normal(v: Floats) -> Floats:
        return v - 0.5 * (scale / width * np.expm1(v) + (scale - centre) / width) ** 2

    if width <= 1e-8 * centre:  # it would change the variance of a count by under 1e-9 of itself
        return Nuisance(log_value, None)
    if not normal:
        return Nuisance(log_value, lambda v: log_gamma_shape(v, (centre / width) ** 2))
    prior = Nuisance(log_value, log_normal)
    return prior._replace(least=math.log(cut / scale)) if cut else prior


def calibrated(detected: float, total: float) -> Nuisance:
    """The Beta law of an efficiency after test events; v is its log odds, shifted."""
    seen, missed = detected + 1, total - detected + 1

    def log_density(v: Floats) -> Floats:
        up, down = np.expm1(v) / (total + 2), np.expm1(-v) / (total + 2)
        return -seen * np.log1p(missed * down) - missed * np.log1p(seen * up)

    return Nuisance(lambda v: log_expit(v + math.log(seen / missed)), log_density, greatest=60.0)


def _average(
    likelihood: LogFunction, prior: Nuisance, combine: Callable[[Floats, Floats], Floats]
) -> LogFunction:
    log_density = prior.log_density
    if log_density is None:
        return lambda x: likelihood(combine(x, prior.log_value(np.zeros(1))))

    def log_integrand(v: Floats, x: Floats) -> Floats:
        return log_density(v) + likelihood(combine(x, prior.log_value(v)))

    return lambda x: log_integral(log_integrand, x, prior.least, prior.greatest)


def log_likelihood(
    n: float, background: Nuisance, efficiency: Nuisance, *, thins_background: bool
) -> LogFunction:
    """Of ln mu, for a mean count of efficiency * mu + b, or else efficiency * (mu + b)."""

    def poisson(x: Floats) -> Floats:
        return log_gamma_shape(x - math.log(n), n) if n else -np.exp(x)

    steps = (background, np.logaddexp), (efficiency, np.add)
    first, second = reversed(steps) if thins_background else steps
    inner = _average(poisson, *first)
    if first[0].log_density and second[0].log_density:  # spares an integral within an integral
        inner = LogCurve.fit(inner, LEAST_LOG, GREATEST_LOG, 1e-10).at
    return _average(inner, *second)
