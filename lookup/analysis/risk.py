"""The mean squared error of the estimate max(x, 0). Published as lookup.gaussian.*."""

import sys
from functools import partial

import numpy as np

from lookup import calls, containers
from lookup.analysis.study import MU, Study, analyse
from lookup.arrays import Floats, Operand, Values, as_double, unwrap
from lookup.keywords import InputError
from lookup.levels import DEFAULT_CL
from lookup.registry.gaussian import DEFAULT_METHOD, Noise, noise
from lookup.registry.length_floor import relative_risk
from lookup.result import Interval


def _risk_under(law: Noise, mu: Operand) -> Operand:
    with np.errstate(over="ignore", under="ignore"):
        total = sum(weight * relative_risk(mu, sd) * sd * sd for weight, sd in law)
    return unwrap(np.maximum(total, sys.float_info.min))  # zero would mean an empty interval


def _risk(study: Study) -> tuple[Floats]:
    return (_risk_under([(1.0, study.numbers["sigma"])], study.column("mu")),)


def risk(mu: Values, sigma: Values = 1.0) -> Values:
    """The mean squared error of max(X, 0). It rises from sigma^2 / 2 at mu = 0 to sigma^2."""
    call = calls.Call("gaussian", DEFAULT_METHOD)
    return analyse(_risk, 1, call, {"mu": mu, "sigma": sigma}, {}, (MU,))[0]


def _risk_limits(call: calls.Call, values: dict[str, Values]) -> tuple[Operand, ...]:
    numbers = calls.checked_numbers(call, values)
    law = noise(call.method, numbers, 0.0)
    return tuple(_risk_under(law, as_double(limit)) for limit in calls.answer(call, numbers))


def risk_interval(
    x: Values,
    sigma: Values = 1.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    source: str = "auto",
    workers: int = 1,
    **options: Values,
) -> Interval:
    """The confidence interval for the risk: its values at the ends of the interval for mu.

    The arguments are those of `lookup.gaussian.interval`, and the coverage is that of `method`.
    With `extra_sigma` or `contamination` it is the risk under that wider noise.

    Notes
    -----
    It is never empty. An empty interval for mu gives the single value sigma^2 / 2, a reminder that
    the measurement is still uncertain.
    """
    call = calls.Call("gaussian", method, source, workers)
    if call.method.name == "variance-function":
        raise InputError(
            "method 'variance-function' has no interval for the risk, which under its law is "
            "infinite at mu = 0 and does not rise with mu; use another method",
            "method",
        )
    values = call.values({"x": x, "sigma": sigma, "cl": cl}, options)
    return Interval._make(containers.apply(partial(_risk_limits, call), values, 2))
