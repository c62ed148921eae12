"""The likelihood of a Gaussian measurement, and of several. Published as lookup.gaussian.*."""

from functools import partial
from typing import NamedTuple

import numpy as np

from lookup import calls, containers
from lookup.analysis.study import MU, Study, aligned, analyse
from lookup.arrays import Floats, Values, unwrap
from lookup.keywords import InputError
from lookup.registry.gaussian import DEFAULT_METHOD

_CALL = calls.Call("gaussian", DEFAULT_METHOD)


class Measurement(NamedTuple):
    """A value and its standard error, in the order that `lookup.gaussian.interval` takes them."""

    x: Values
    sigma: Values


def _log_likelihood(study: Study) -> tuple[Floats]:
    mu, x, sigma = (study.column(name) for name in ("mu", "x", "sigma"))
    with np.errstate(over="ignore", under="ignore"):
        # With the exponents set aside, only the result itself can overflow.
        (a, b, s), (i, j, k) = np.frexp([mu, 0.5 * x - 0.25 * mu, sigma])
        return (np.ldexp(2 * a * b / (s * s), i + j - 2 * k) + 0.0,)  # the sum turns -0 into 0


def log_likelihood(mu: Values, x: Values, sigma: Values = 1.0) -> Values:
    """log L(mu) - log L(0) = mu (x - mu / 2) / sigma^2, for mu >= 0.

    Those of independent measurements add. Subtract the maximum before exponentiating.
    """
    return analyse(_log_likelihood, 1, _CALL, {"mu": mu, "x": x, "sigma": sigma}, {}, (MU,))[0]


def combine(x: Values, sigma: Values, *, axis: int | tuple[int, ...] | None = -1) -> Measurement:
    """The one measurement whose likelihood is the product of these independent ones.

    Parameters
    ----------
    x, sigma
        Measurements of the same mean and their standard errors, which broadcast together.
        Masked entries are left out; where all are masked, so is the result.
    axis
        Where the measurements to combine lie, as in `numpy.sum`.

    Notes
    -----
    The weighted mean is sufficient, so `interval(*combine(x, sigma))` keeps the coverage of its
    method. Pass negative measurements as they are: setting them to zero biases the result.
    """
    pair = containers.apply(partial(aligned, _CALL), {"x": x, "sigma": sigma}, 2)
    masked = isinstance(pair[0], np.ma.MaskedArray)
    absent = np.atleast_1d(np.ma.getmask(pair[0]) if masked else False)
    values = np.where(absent, 0.0, np.asarray(pair[0]))
    errors = np.where(absent, np.inf, np.asarray(pair[1]))
    least = np.min(errors, axis, keepdims=True, initial=np.inf)
    if values.size == 0 and least.size:
        raise InputError("there are no measurements to combine", "x")
    # Weights relative to the greatest, since sigma^-2 itself could overflow.
    with np.errstate(under="ignore", invalid="ignore"):
        ratios = least / errors
        total = np.sum(ratios * ratios, axis, keepdims=True)
        mean = np.sum(values * ratios * (ratios / total), axis)
        error = np.squeeze(least / np.sqrt(total), axis)
    error = np.where(np.isnan(mean), np.nan, error)
    unmeasured = np.squeeze(least == np.inf, axis)
    if masked and (error.ndim or unmeasured):
        return Measurement(*(np.ma.masked_array(y, unmeasured.copy())[()] for y in (mean, error)))
    return Measurement(unwrap(mean), unwrap(error))
