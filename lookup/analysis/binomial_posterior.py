"""The posterior of p when one experiment is repeated until its count is selected."""

from scipy import special

from lookup.analysis import kernel_values
from lookup.analysis.study import Study, analyse
from lookup.arrays import Floats, Values
from lookup.calls import Call
from lookup.levels import DEFAULT_CL
from lookup.registry.binomial import MODEL, PROBABILITY, SAME_P


def posterior_cdf(
    p: Values,
    k: Values,
    n: Values,
    *,
    selected: tuple[Values, Values] | None = None,
    prior: tuple[Values, Values] | None = None,
) -> Values:
    """The posterior probability of a value up to p, under the model of "bayes-same-p".

    The other arguments are those of `interval`. Leave `selected` out to get the posterior of
    "bayes-fresh-p", which the selection does not affect.
    """
    values, options = {"p": p, "k": k, "n": n}, {"selected": selected, "prior": prior}
    return analyse(_cdf, 1, Call(MODEL.name, SAME_P), values, options, (PROBABILITY,))[0]


def _cdf(study: Study) -> tuple[Floats]:
    (query,) = MODEL.queries(study.call.method, study.numbers | {"cl": DEFAULT_CL})
    operands = query.row, query.variable, special.logit(study.numbers["p"]), *query.extras
    return (kernel_values.limits("binomial_bayes.same_p_cdf", *operands)[1],)
