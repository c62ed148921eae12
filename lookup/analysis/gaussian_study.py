"""How a Gaussian method behaves over repeated experiments. Published as lookup.gaussian.*.

`**options` are those of `lookup.gaussian.interval`. Where a method or option changes the law
of the measurement, as `contamination` does, experiments follow the changed law.
"""

import numpy as np
from scipy.special import ndtr

from lookup.analysis import belts, measurements
from lookup.analysis.results import Belt, MinCoverage, Sensitivity
from lookup.analysis.study import MU, MU_MAX, Rule, Study, analyse, call_and_rule
from lookup.arrays import Floats, Values
from lookup.calls import Call
from lookup.levels import DEFAULT_CL
from lookup.registry.gaussian import DEFAULT_METHOD, noise, total_sigma

_DEFAULT_MU_MAX = 10.0  # in sigma, with any extra_sigma added in quadrature


def belt(
    mu: Values,
    sigma: Values = 1.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    **options: Values,
) -> Belt:
    """The least and greatest x whose interval holds `mu`. Either may be infinite."""
    return belts.belt(Call("gaussian", method), {"mu": mu, "sigma": sigma, "cl": cl}, options)


def coverage(
    mu: Values,
    sigma: Values = 1.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str | Rule = DEFAULT_METHOD,
    source: str = "auto",
    **options: Values,
) -> Values:
    """The probability that the interval holds `mu`, without simulation.

    Parameters
    ----------
    method
        A name, or your own rule: a function of `(x)`, `(x, sigma)` or `(x, sigma, cl)` that takes
        one measurement at a time and returns `(lower, upper)`. Its jumps are located exactly,
        provided that they are more than sigma / 256 apart.

    Notes
    -----
    An empty interval is reported as (0, 0), and so holds mu = 0.
    """
    call, rule = call_and_rule("gaussian", method, source)
    values = {"mu": mu, "sigma": sigma, "cl": cl}
    return analyse(measurements.coverage, 1, call, values, options, (MU,), rule)[0]


def _min_coverage(study: Study) -> tuple[Floats, Floats]:
    mu_max = study.numbers.get("mu_max", _DEFAULT_MU_MAX * total_sigma(study.numbers))
    return measurements.min_coverage(study.with_numbers(mu_max=mu_max))


def min_coverage(
    sigma: Values = 1.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    mu_max: Values = None,
    **options: Values,
) -> MinCoverage:
    """The infimum of the coverage over 0 <= mu <= mu_max (default: 10 sigma), and where it is."""
    values = {"sigma": sigma, "cl": cl} | ({} if mu_max is None else {"mu_max": mu_max})
    call = Call("gaussian", method)
    return MinCoverage(*analyse(_min_coverage, 2, call, values, options, (MU_MAX,)))


def sensitivity(
    sigma: Values = 1.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    source: str = "auto",
    **options: Values,
) -> Sensitivity:
    """The mean, median and bands of the upper limit over experiments with mu = 0.

    The variance of "variance-function" is infinite there, so it is given noise of width sigma.
    """
    call = Call("gaussian", method, source)
    return Sensitivity.from_quantiles(
        *analyse(measurements.sensitivity, 6, call, {"sigma": sigma, "cl": cl}, options)
    )


def _goodness(study: Study) -> tuple[Floats]:
    law = noise(study.call.method, study.numbers, 0.0)
    with np.errstate(over="ignore"):
        return (np.sum([weight * ndtr(study.column("x") / sd) for weight, sd in law], axis=0),)


def goodness_of_fit(
    x: Values, sigma: Values = 1.0, *, extra_sigma: Values = 0.0, contamination: Values = None
) -> Values:
    """P(X <= x) at mu = 0. If this is small, the measurement is improbable for every mu."""
    options = {"extra_sigma": extra_sigma, "contamination": contamination}
    call = Call("gaussian", DEFAULT_METHOD)
    return analyse(_goodness, 1, call, {"x": x, "sigma": sigma}, options)[0]
