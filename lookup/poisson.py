"""A signal mu >= 0 counted over a background: N ~ Poisson(efficiency * mu + b)."""

from lookup import calls, lazy
from lookup._evaluator import Shortcut
from lookup.arrays import Values
from lookup.levels import DEFAULT_CL
from lookup.registry.poisson import DEFAULT_METHOD
from lookup.result import Interval

__getattr__, __dir__ = lazy.exports(
    globals(),
    poisson_study=("belt", "bias", "coverage", "goodness_of_fit", "min_coverage", "sensitivity"),
    poisson_likelihood=("combine", "log_likelihood"),
    posterior=("posterior",),
)

_shortcut = Shortcut(Interval, (0.0, 0.0, "gamma", 1))
_find = _shortcut.find


def interval(
    n: Values,
    b: Values = 0.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    b_error: Values = 0.0,
    efficiency: Values = 1.0,
    efficiency_error: Values = 0.0,
    error_model: str = "gamma",
    source: str = "auto",
    workers: int = 1,
    **options: Values,
) -> Interval:
    """The confidence interval for the signal.

    Parameters
    ----------
    n, b
        The observed count and the expected background, each up to 1e7.
    cl
        The confidence level, from 0.6 to 1 - 1e-8. See `lookup.cl_from_sigma`.
    method
        A name from `lookup.methods("poisson")`.
    b_error, efficiency_error
        Standard errors. A method that cannot use them raises unless they are zero.
    efficiency
        Scales the signal only, and may exceed 1 (an exposure).
    error_model
        The prior that expresses each error: "gamma", or "normal" cut off at zero.
    source
        "auto" answers from a table where one covers the query and computes the rest,
        "table" refuses the rest, and "exact" computes everything.
    workers
        Threads for array input; -1 uses all cores. Results do not depend on it.
    **options
        The method's own, such as `alpha_prime` for "bayes-frequentist".

    Returns
    -------
    Interval
        Floats for scalar input. Otherwise all numeric arguments broadcast together.

    Notes
    -----
    Coverage holds only if the method is chosen before the count is seen.
    """
    if not options:
        others = (b_error, efficiency_error, error_model, workers)
        if found := _find(method, source, cl, n, b, efficiency, others):
            return found
    options.update(
        b_error=b_error,
        efficiency=efficiency,
        efficiency_error=efficiency_error,
        error_model=error_model,
    )
    call = calls.Call("poisson", method, source, workers)
    return calls.interval(call, {"n": n, "b": b, "cl": cl}, options, _shortcut)
