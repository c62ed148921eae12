"""The posterior of p when one experiment is repeated until its count is selected."""

from scipy import special

from lookup import calls, containers
from lookup.analysis import kernel_values
from lookup.arrays import Operand, Values, as_double, unwrap
from lookup.keywords import check_shapes
from lookup.levels import DEFAULT_CL
from lookup.registry.binomial import MODEL, PROBABILITY, SAME_P

_CALL = calls.Call(MODEL.name, SAME_P)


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
    options = MODEL.split_options({"selected": selected, "prior": prior})
    return containers.apply(_posterior_cdf, {"p": p, "k": k, "n": n} | options, 1)[0]


def _posterior_cdf(values: dict[str, Values]) -> tuple[Operand]:
    p = as_double(PROBABILITY.checked(values["p"]))
    numbers = calls.checked_numbers(_CALL, {name: values[name] for name in values if name != "p"})
    check_shapes(numbers | {"p": p})
    (query,) = MODEL.queries(_CALL.method, numbers | {"cl": DEFAULT_CL})
    operands = query.row, query.variable, special.logit(p), *query.extras
    return (unwrap(kernel_values.limits("binomial_bayes.same_p_cdf", *operands)[1]),)
