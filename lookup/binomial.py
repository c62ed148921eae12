"""A probability p from k successes in n trials, perhaps reported only because k was in a range."""

from lookup import calls, lazy
from lookup.arrays import Values
from lookup.levels import DEFAULT_CL
from lookup.registry.binomial import DEFAULT_METHOD
from lookup.result import Interval

__getattr__, __dir__ = lazy.exports(
    globals(),
    binomial_study=("coverage", "sequence_coverage"),
    binomial_posterior=("posterior_cdf",),
)


def interval(
    k: Values,
    n: Values,
    *,
    cl: Values = DEFAULT_CL,
    selected: tuple[Values, Values] | None = None,
    method: str = DEFAULT_METHOD,
    prior: tuple[Values, Values] | None = None,
    workers: int = 1,
) -> Interval:
    """The confidence interval for p.

    Parameters
    ----------
    k, n
        The numbers of successes and of trials, up to 1e6.
    cl, workers
        As in `lookup.poisson.interval`.
    selected
        (low, high) if the experiment would have been reported only for low <= k <= high.
    method
        A name from `lookup.methods("binomial")`.
    prior
        The shapes (a, b) of a beta prior, each from 1e-3 to 1e6, for the Bayesian methods.
        Uniform by default.

    Returns
    -------
    Interval
        Floats for scalar input. Otherwise all numeric arguments broadcast together.

    Notes
    -----
    The frequentist methods cover among the selected experiments. Ignoring a selection can
    bring that coverage down to zero.
    """
    call = calls.Call("binomial", method, "exact", workers)
    return calls.interval(call, {"k": k, "n": n, "cl": cl}, {"selected": selected, "prior": prior})
