"""How a Poisson method behaves over repeated experiments. Published as lookup.poisson.*.

`**options` are those of `lookup.poisson.interval`, such as `b_error` or `alpha_prime`.
"""

import numpy as np

from lookup._count_law import at_most
from lookup.analysis import belts, count_sensitivity, counts
from lookup.analysis.results import Belt, MinCoverage, Sensitivity
from lookup.analysis.study import MU, MU_MAX, Rule, Study, analyse, call_and_rule
from lookup.arrays import Floats, Operand, Values
from lookup.calls import Call
from lookup.levels import DEFAULT_CL
from lookup.registry.poisson import BACKGROUND, DEFAULT_METHOD
from lookup.registry.uncertainty import EFFICIENCY

_TRUTH = (
    BACKGROUND._replace(name="true_b", meaning="true background"),
    EFFICIENCY._replace(name="true_efficiency", meaning="true efficiency"),
)
_ANY_METHOD = Call("poisson", DEFAULT_METHOD)


def _given(**values: Values) -> dict[str, Values]:
    return {name: value for name, value in values.items() if value is not None}


def belt(
    mu: Values,
    b: Values = 0.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    source: str = "auto",
    **options: Values,
) -> Belt:
    """The least and greatest count whose interval holds `mu`.

    A one-sided method has no greatest count, so `high` is infinite and arrays are of floats.
    """
    return belts.belt(Call("poisson", method, source), {"mu": mu, "b": b, "cl": cl}, options)


def coverage(
    mu: Values,
    b: Values = 0.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str | Rule = DEFAULT_METHOD,
    true_b: Values = None,
    true_efficiency: Values = None,
    source: str = "auto",
    **options: Values,
) -> Values:
    """The probability that the interval holds `mu`, summed exactly.

    Parameters
    ----------
    method
        A name, or your own rule: a function of `(n)`, `(n, b)` or `(n, b, cl)` that takes one
        count at a time and returns `(lower, upper)`.
    true_b, true_efficiency
        The real values, if they differ from those that every experiment quotes.

    Notes
    -----
    An empty interval is reported as (0, 0), and so holds mu = 0.
    """
    call, rule = call_and_rule("poisson", method, source)
    values = {"mu": mu, "b": b, "cl": cl} | _given(true_b=true_b, true_efficiency=true_efficiency)
    return analyse(counts.coverage, 1, call, values, options, (MU, *_TRUTH), rule)[0]


def min_coverage(
    b: Values = 0.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    mu_max: Values = 50.0,
    true_b: Values = None,
    true_efficiency: Values = None,
    **options: Values,
) -> MinCoverage:
    """The infimum of the coverage over 0 <= mu <= mu_max, from the exact ends of the intervals.

    The infimum is approached just outside an end; the `mu` returned lies that side of it.
    """
    values = {"mu_max": mu_max, "b": b, "cl": cl}
    values |= _given(true_b=true_b, true_efficiency=true_efficiency)
    call = Call("poisson", method)
    return MinCoverage(*analyse(counts.min_coverage, 2, call, values, options, (MU_MAX, *_TRUTH)))


def sensitivity(
    b: Values = 0.0,
    *,
    cl: Values = DEFAULT_CL,
    method: str = DEFAULT_METHOD,
    source: str = "auto",
    **options: Values,
) -> Sensitivity:
    """The mean, median and bands of the upper limit over experiments with background alone.

    Notes
    -----
    With `b_error` the background is drawn from its prior. Quantiles are limits that can occur,
    never interpolated, so they jump with b and can coincide.
    """
    call = Call("poisson", method, source)
    return Sensitivity.from_quantiles(
        *analyse(count_sensitivity.sensitivity, 6, call, {"b": b, "cl": cl}, options)
    )


def _goodness(study: Study) -> tuple[Floats]:
    probability = at_most(study.column("n"), study.numbers["b"])
    for i in np.flatnonzero(np.broadcast_to(study.numbers.get("b_error", 0.0), study.size)):
        one = study.select(i)
        law = count_sensitivity.smeared_background(one)
        probability[i] = min(1.0, law[: int(one.numbers["n"]) + 1].sum())
    return (probability,)


def goodness_of_fit(
    n: Values, b: Values = 0.0, *, b_error: Values = 0.0, error_model: str = "gamma"
) -> Values:
    """P(N <= n) without signal. If this is small, the count is improbable for every signal."""
    options = {"b_error": b_error, "error_model": error_model}
    return analyse(_goodness, 1, _ANY_METHOD, {"n": n, "b": b}, options)[0]


def _bias(study: Study) -> tuple[Floats]:
    mu, b = study.column("mu"), study.numbers["b"]
    true_b: Operand = study.numbers.get("true_b", b)
    whole = np.floor(b)
    mean = mu + true_b
    # The estimate is N - b, plus the shortfall whenever N <= b.
    return (true_b - b + b * at_most(whole, mean) - mean * at_most(whole - 1, mean),)


def bias(mu: Values, b: Values = 0.0, *, true_b: Values = None) -> Values:
    """The mean of the estimate max(0, N - b), minus `mu`, if the background is really `true_b`."""
    values = {"mu": mu, "b": b} | _given(true_b=true_b)
    return analyse(_bias, 1, _ANY_METHOD, values, {}, (MU, *_TRUTH))[0]
