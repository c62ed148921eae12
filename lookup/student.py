"""A mean mu >= 0 whose standard error is estimated: X ~ Normal(mu, sigma), and s for sigma."""

from lookup import calls, lazy
from lookup._evaluator import Shortcut
from lookup.arrays import Values
from lookup.levels import DEFAULT_CL
from lookup.registry.student import DEFAULT_METHOD, EFFECT_SIZE
from lookup.result import Interval

__getattr__, __dir__ = lazy.exports(
    globals(), ("interval", "effect_size"), student_study=("coverage", "effect_size_floor")
)

_shortcut = Shortcut(Interval, (1,))
_find = _shortcut.find


def interval(
    x: Values,
    s: Values,
    dof: Values,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    source: str = "auto",
    workers: int = 1,
) -> Interval:
    """The shortest credible interval for the mean.

    Parameters
    ----------
    x, s
        The measurement, which may be negative, and its estimated standard error. For the mean
        of n observations, s is their standard deviation divided by sqrt(n).
    dof
        The degrees of freedom of s, such as n - 1: any real number from 1 to 1e7.
    cl, source, workers
        As in `lookup.poisson.interval`.
    method
        A name from `lookup.methods("student")`. "effect-size" gives `effect_size`.

    Returns
    -------
    Interval
        Floats for scalar input. Otherwise all numeric arguments broadcast together.

    Notes
    -----
    Coverage can be below cl, but never below cl / (2 - cl). The upper limit rises again for very
    negative x, which suggests that s came out too small.
    """
    if found := _find(method, source, cl, dof, x, s, (workers,)):
        return found
    call = calls.Call("student", method, source, workers)
    return calls.interval(call, {"x": x, "s": s, "dof": dof, "cl": cl}, {}, _shortcut)


def effect_size(
    x: Values,
    s: Values,
    dof: Values,
    *,
    cl: Values = DEFAULT_CL,
    source: str = "auto",
    workers: int = 1,
) -> Interval:
    """The unified interval for mu / sigma, with the arguments of `interval`.

    Notes
    -----
    Coverage is exactly cl. Here sigma is the true standard error of x: for the mean of n
    observations, divide the limits by sqrt(n) to measure mu against the spread of one.
    Multiplying them by s does not give limits for mu.
    """
    return interval(x, s, dof, cl=cl, method=EFFECT_SIZE, source=source, workers=workers)
