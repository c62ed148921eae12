"""Methods for a count N ~ Poisson(efficiency * mu + b).

A query's row is n and its variable b. The only extra of a plain kernel is alpha'.
"""

from lookup.arrays import Numbers, as_double
from lookup.keywords import Number
from lookup.registry import references as papers
from lookup.registry import uncertainty
from lookup.registry.entries import MAX_COUNT, PER_EFFICIENCY, Axes, Method, Model, Query

MAX_CONDITIONAL_COUNT = 1e4
DEFAULT_METHOD = "feldman-cousins"
_ALPHA_PRIME_OVER_ALPHA = 0.8


def count_hint(value: float) -> str:
    if value < 0:
        return "give the count as observed, without subtracting the background"
    return "an expected or weighted count is not an observed one" if value < MAX_COUNT else ""


def _background_hint(value: float) -> str:
    return "an expected number of events cannot be negative" if value < 0 else ""


COUNT = Number("n", "observed count", 0.0, MAX_COUNT, whole=True, hint=count_hint)
BACKGROUND = Number("b", "expected background", 0.0, MAX_COUNT, default=0.0, hint=_background_hint)
ALPHA_PRIME = Number("alpha_prime", "tail of the added upper limit, else 0.8 alpha", 1e-10, 0.5)


def _method(
    name: str,
    summary: str,
    reference: papers.Reference,
    kernel: str,
    *,
    covers: bool,
    one_sided: bool = False,
    options: tuple[str, ...] = (),
    max_count: float = MAX_COUNT,
    same_table_as: str = "",
) -> Method:
    treatment = uncertainty.TREATMENTS.get(name)
    errors = (*uncertainty.ERRORS, "error_model") if treatment else ()
    return Method(
        name, summary, reference, kernel, covers, ("efficiency", *errors, *options), one_sided,
        max_count, PER_EFFICIENCY, uncertainty.ERRORS, treatment.kernel if treatment else "",
        same_table_as,
    )  # fmt: skip


METHODS = (
    _method(
        "feldman-cousins",
        "Counts enter the acceptance region in order of their likelihood ratio to the best "
        "non-negative signal. As in the published tables, the upper limit is the greatest found "
        "for this or any larger background.",
        papers.FELDMAN_COUSINS,
        "poisson_unified.feldman_cousins",
        covers=True,
    ),
    _method(
        "feldman-cousins-raw",
        "The Feldman-Cousins ordering at the given background alone, so that the upper limit "
        "can rise with the background.",
        papers.FELDMAN_COUSINS,
        "poisson_unified.feldman_cousins_raw",
        covers=True,
    ),
    _method(
        "giunti",
        "Likelihood-ratio ordering against the posterior mean of the signal in place of its best "
        "fit, which keeps the limit higher when fewer counts than background are seen.",
        papers.GIUNTI,
        "poisson_unified.giunti",
        covers=True,
    ),
    _method(
        "garwood",
        "The equal-tailed interval for the total mean, minus the background. It can be empty.",
        papers.GARWOOD,
        "poisson_classical.garwood",
        covers=True,
    ),
    _method(
        "classical",
        "The Neyman belt with at most alpha/2 in the right tail and what remains in the left, "
        "minus the background. It can be empty.",
        papers.MANDELKERN,
        "poisson_classical.classical",
        covers=True,
    ),
    _method(
        "classical-upper",
        "The one-sided Neyman limit for the total mean, minus the background. It can be empty.",
        papers.NEYMAN,
        "poisson_classical.classical_upper",
        covers=True,
        one_sided=True,
    ),
    _method(
        "max-likelihood",
        "The classical belt for the estimate max(0, n - b): all counts up to the background give "
        "one and the same interval.",
        papers.MANDELKERN_SCHULTZ_BOUNDARIES,
        "poisson_classical.max_likelihood",
        covers=True,
    ),
    _method(
        "conditional",
        "Likelihood-ratio ordering under the law conditioned on the background count being at "
        "most the observed total.",
        papers.ROE_WOODROOFE_CONDITIONAL,
        "poisson_conditional.conditional",
        covers=False,
        max_count=MAX_CONDITIONAL_COUNT,
    ),
    _method(
        "conditional-modified",
        "The conditional upper limit, with the lower limit moved so that the belt covers under "
        "the ordinary Poisson law.",
        papers.MANDELKERN_SCHULTZ_COVERAGE,
        "poisson_conditional.conditional_modified",
        covers=True,
        max_count=MAX_CONDITIONAL_COUNT,
    ),
    _method(
        "bayes",
        "The shortest credible interval under a flat prior on the signal.",
        papers.ROE_WOODROOFE_BELTS,
        "poisson_bayes.bayes",
        covers=False,
    ),
    _method(
        "bayes-upper",
        "The credible upper limit under a flat prior on the signal.",
        papers.MANDELKERN,
        "poisson_bayes.bayes_upper",
        covers=True,
        one_sided=True,
    ),
    _method(
        "cls",
        "The signal at which P(N <= n), divided by its value without signal, falls to alpha. It "
        "equals bayes-upper unless the efficiency is uncertain.",
        papers.READ,
        "poisson_bayes.bayes_upper",
        covers=True,
        one_sided=True,
        same_table_as="bayes-upper",
    ),
    _method(
        "bayes-frequentist",
        "The shortest credible interval, its upper limit raised to at least the credible upper "
        "limit at level 1 - alpha_prime.",
        papers.ROE_WOODROOFE_BELTS,
        "poisson_bayes.bayes_frequentist",
        covers=False,
        options=("alpha_prime",),
    ),
    _method(
        "bayes-central",
        "The equal-tailed credible interval under a flat prior. It never contains zero, so it is "
        "no evidence of a signal.",
        papers.VAN_DYK,
        "poisson_bayes.bayes_central",
        covers=False,
    ),
    _method(
        "bayes-log",
        "The credible interval that is shortest in the logarithm of the signal, under a flat "
        "prior. It never contains zero, so it is no evidence of a signal.",
        papers.VAN_DYK,
        "poisson_bayes.bayes_log",
        covers=False,
    ),
    _method(
        "rolke",
        "The signals whose profile likelihood is within z^2/2 of its maximum over non-negative "
        "signals, with normal errors on background and efficiency.",
        papers.ROLKE,
        "profile.rolke",
        covers=False,
    ),
    _method(
        "rolke-unbounded",
        "The profile likelihood interval about the unconstrained maximum. If that leaves no "
        "positive signal, the count is raised until it does.",
        papers.ROLKE,
        "profile.rolke_unbounded",
        covers=False,
    ),
)


def _queries(method: Method, numbers: Numbers) -> list[Query]:
    n, b, cl = numbers["n"], numbers["b"], numbers["cl"]
    known = Query(method.kernel, n, b, numbers.get("efficiency", 1.0), cl, tabulated=True)
    if method.max_count < MAX_COUNT:
        for argument in (COUNT, BACKGROUND):
            method.limit(argument).check(numbers[argument.name])
    if "alpha_prime" in method.options:
        default = _ALPHA_PRIME_OVER_ALPHA * (1 - as_double(cl))
        alpha_prime = numbers.get("alpha_prime", default)
        known = known._replace(extras=(alpha_prime,), tabulated=abs(alpha_prime - default) < 1e-12)
    return uncertainty.with_errors(method, known, numbers)


MODEL = Model(
    "poisson",
    "a signal counted over a background",
    (COUNT, BACKGROUND),
    (*uncertainty.KEYWORDS, ALPHA_PRIME),
    METHODS,
    DEFAULT_METHOD,
    _queries,
    Axes("n", "b", "efficiency"),
)
