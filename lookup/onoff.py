"""A signal mu >= 0 over a background beta that a second count measures.

n_on ~ Poisson(efficiency * mu + beta) and n_off ~ Poisson(tau * beta).
"""

from lookup import calls, lazy
from lookup.arrays import Values
from lookup.levels import DEFAULT_CL
from lookup.result import Interval

__getattr__, __dir__ = lazy.exports(
    globals(), onoff_study=("log_likelihood", "ratio"), onoff_region=("region",)
)


def interval(
    n_on: Values,
    n_off: Values,
    tau: Values,
    *,
    method: str,
    cl: Values = DEFAULT_CL,
    efficiency: Values = 1.0,
    efficiency_error: Values = 0.0,
    workers: int = 1,
) -> Interval:
    """The interval for the signal.

    Parameters
    ----------
    n_on, n_off
        The counts on and off the source, each up to 1e7.
    tau
        The exposure off the source over that on it, so that n_off / tau estimates the
        background. Gamma-ray astronomy calls 1 / tau alpha.
    method
        "rolke", "rolke-unbounded", "bayes" or "bayes-upper". The Bayesian ones take n_on and
        (n_off + 1) / tau up to 1e4.
    cl, efficiency, efficiency_error, workers
        As in `lookup.poisson.interval`.

    Returns
    -------
    Interval
        Floats for scalar input. Otherwise all numeric arguments broadcast together.

    Notes
    -----
    None of these methods guarantees coverage, so none is the default. `ratio` and `region` do.
    """
    return calls.interval(
        calls.Call("onoff", method, workers=workers),
        {"n_on": n_on, "n_off": n_off, "tau": tau, "cl": cl},
        {"efficiency": efficiency, "efficiency_error": efficiency_error},
    )
