"""A mean mu >= 0 measured with a known standard error: X ~ Normal(mu, sigma)."""

from lookup import calls, lazy
from lookup._evaluator import Shortcut
from lookup.arrays import Values
from lookup.levels import DEFAULT_CL
from lookup.registry.gaussian import DEFAULT_METHOD
from lookup.result import Interval

__getattr__, __dir__ = lazy.exports(
    globals(),
    gaussian_study=("belt", "coverage", "goodness_of_fit", "min_coverage", "sensitivity"),
    gaussian_likelihood=("combine", "log_likelihood"),
    risk=("risk", "risk_interval"),
)

_shortcut = Shortcut(Interval, (1,))
_find = _shortcut.find


def interval(
    x: Values,
    sigma: Values = 1.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    source: str = "auto",
    workers: int = 1,
    **options: Values,
) -> Interval:
    """The confidence interval for the mean.

    Parameters
    ----------
    x, sigma
        The measurement, which may be negative, and its standard error, in the same units.
    cl, source, workers
        As in `lookup.poisson.interval`.
    method
        A name from `lookup.methods("gaussian")`.
    **options
        The method's own: `extra_sigma` for a random effect, `contamination=(fraction, scale)`
        for outliers, `prior_mean` for the exponential priors, and `length_floor`.

    Returns
    -------
    Interval
        Floats for scalar input. Otherwise all numeric arguments broadcast together.

    Notes
    -----
    Pass x as measured. Setting a negative x to zero first gives another interval.
    """
    if not options and (found := _find(method, source, cl, 0, x, sigma, (workers,))):
        return found
    call = calls.Call("gaussian", method, source, workers)
    return calls.interval(call, {"x": x, "sigma": sigma, "cl": cl}, options, _shortcut)
