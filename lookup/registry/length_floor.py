"""Wasserman's floor on a Gaussian interval's length, and the risk that sets it."""

import math

import numpy as np

from lookup.arrays import Operand, as_double, unwrap
from lookup.keywords import Number

LENGTH_FLOOR = Number(
    "length_floor", "least length, in root mean square errors of the estimate", 0.0, 1e3, 0.0
)
_FAR_FROM_ZERO = 40.0  # the risk has reached 1


def relative_risk(mu: Operand, sigma: Operand) -> Operand:
    """The mean squared error of max(X, 0) over sigma^2, at the mean max(mu, 0)."""
    from scipy.special import ndtr

    with np.errstate(over="ignore", under="ignore"):
        z = np.clip(as_double(mu) / as_double(sigma), 0.0, _FAR_FROM_ZERO)
        return 1 + (z * z - 1) * ndtr(-z) - z * np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)


def lengthen(
    x: Operand, sigma: Operand, kappa: Operand, lower: Operand, upper: Operand
) -> tuple[Operand, Operand]:
    """Raise `upper` to kappa root mean square errors above `lower`."""
    with np.errstate(over="ignore", under="ignore"):
        length = as_double(kappa) * np.sqrt(relative_risk(x, sigma)) * as_double(sigma)
        upper = np.maximum(upper, lower + length)
    return unwrap(np.where(np.isnan(upper), math.nan, lower)), unwrap(upper)
