"""Methods for two counts, n_on ~ Poisson(efficiency * mu + beta) and n_off ~ Poisson(tau * beta).

A query's row is n_on. The profile kernels take n_off as the variable, with the extras tau and
efficiency_error / efficiency. The Bayesian ones are those for an uncertain background.
"""

import numpy as np

from lookup.arrays import Numbers, Operand, as_double, unwrap
from lookup.keywords import Number, refuse
from lookup.registry import references as papers
from lookup.registry import uncertainty
from lookup.registry.entries import MAX_COUNT, PER_EFFICIENCY, Method, Model, Query
from lookup.registry.poisson import COUNT
from lookup.registry.uncertainty import MAX_GAMMA_RELATIVE, MAX_SMEARED, ROUNDING

_KEYWORDS = (uncertainty.EFFICIENCY, uncertainty.EFFICIENCY_ERROR)

N_ON = COUNT._replace(name="n_on", meaning="count on the source")
N_OFF = COUNT._replace(name="n_off", meaning="count off the source")
TAU = Number("tau", "exposure off the source over that on it", 1e-9, 1e9)


def _method(
    name: str,
    summary: str,
    reference: papers.Reference,
    kernel: str,
    *,
    one_sided: bool = False,
    max_count: float = MAX_COUNT,
) -> Method:
    options = tuple(keyword.name for keyword in _KEYWORDS)
    return Method(
        name, summary, reference, kernel, False, options, one_sided, max_count, PER_EFFICIENCY
    )


METHODS = (
    _method(
        "rolke",
        "The signals whose likelihood, profiled over the background, is within z^2/2 of its "
        "maximum over non-negative signals.",
        papers.ROLKE,
        "profile.on_off",
    ),
    _method(
        "rolke-unbounded",
        "The profile likelihood interval about the unconstrained maximum. If that leaves no "
        "positive signal, the count on the source is raised until it does.",
        papers.ROLKE,
        "profile.on_off_unbounded",
    ),
    _method(
        "bayes",
        "The shortest credible interval under flat priors on the signal and the background.",
        papers.VAN_DYK,
        "smeared_bayes.bayes",
        max_count=MAX_SMEARED,
    ),
    _method(
        "bayes-upper",
        "The credible upper limit under flat priors on the signal and the background.",
        papers.VAN_DYK,
        "smeared_bayes.bayes_upper",
        one_sided=True,
        max_count=MAX_SMEARED,
    ),
)


def _refuse_beyond_posterior(n_on: Operand, mean: Operand, relative: Operand) -> None:
    too_large = f"Bayesian intervals need %s to be at most {MAX_SMEARED:g}; got {{value}}. "
    too_large += f"Method 'rolke' goes up to {MAX_COUNT:g}"
    refuse(n_on > MAX_SMEARED, "n_on", too_large % "n_on", value=n_on)
    background = "the background's mean, (n_off + 1) / tau,"
    refuse(mean > MAX_SMEARED, "n_off", too_large % background, value=mean)
    refuse(
        relative > ROUNDING * MAX_GAMMA_RELATIVE,
        "efficiency_error",
        "Bayesian intervals need efficiency_error / efficiency to be at most "
        f"{MAX_GAMMA_RELATIVE}; got {{relative}}. Beyond that the limit reflects only the "
        "prior near zero efficiency, and from 1 the posterior is improper. Method 'rolke' takes "
        "up to 0.6 at cl=0.9, and more at lower levels",
        relative=relative,
    )


def _queries(method: Method, numbers: Numbers) -> list[Query]:
    n_on, n_off, tau, cl = (as_double(numbers[name]) for name in ("n_on", "n_off", "tau", "cl"))
    efficiency, relative = numbers.get("efficiency", 1.0), uncertainty.relative_error(numbers)
    if method.name.startswith("bayes"):
        # Under a flat prior the off count leaves a gamma law for the background.
        mean, width = (n_off + 1) / tau, unwrap(np.sqrt(n_off + 1) / tau)
        _refuse_beyond_posterior(n_on, mean, relative)
        return [Query(method.kernel, n_on, mean, efficiency, cl, (width, relative, 0.0))]
    refuse(
        n_off > MAX_COUNT * tau,
        "n_off",
        f"the background's estimate, n_off / tau, must be at most {MAX_COUNT:g}; "
        "got n_off={n_off} and tau={tau}",
        n_off=n_off, tau=tau,
    )  # fmt: skip
    uncertainty.refuse_infinite_profile(relative, cl)
    return [Query(method.kernel, n_on, n_off, efficiency, cl, (tau, relative))]


MODEL = Model(
    "onoff",
    "a signal counted over a background that a second count measures",
    (N_ON, N_OFF, TAU),
    _KEYWORDS,
    METHODS,
    None,
    _queries,
)
