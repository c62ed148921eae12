"""Methods for a count K ~ Binomial(n, p) that is reported only if it lies in a selected range.

A query's row is k and its variable n. The extras are the range's ends and the prior's shapes.
"""

from lookup.arrays import Numbers, Operand, as_double
from lookup.keywords import Number, Pair, refuse
from lookup.registry import references as papers
from lookup.registry.entries import Method, Model, Query

MAX_TRIALS = 1e6
DEFAULT_METHOD = "blaker"
SAME_P = "bayes-same-p"


def _successes_hint(value: float) -> str:
    return "give the number of successes, not their fraction" if 0 < value < 1 else ""


def _count(name: str, meaning: str) -> Number:
    return Number(name, meaning, 0.0, MAX_TRIALS, whole=True)


def _shape(name: str) -> Number:
    return Number(name, "shape of the beta prior", 1e-3, 1e6)


SUCCESSES = _count("k", "number of successes")._replace(hint=_successes_hint)
TRIALS = _count("n", "number of trials")
PROBABILITY = Number("p", "probability of success", 0.0, 1.0)
SELECTED = Pair(
    "selected",
    "the least and greatest k that would have been reported, else 0 and n",
    (_count("selected_low", "least k reported"), _count("selected_high", "greatest k reported")),
)
PRIOR = Pair(
    "prior", "the shapes of a beta prior on p, else 1 and 1", (_shape("prior_a"), _shape("prior_b"))
)

METHODS = (
    Method(
        DEFAULT_METHOD,
        "Counts enter the acceptance region in order of their smaller tail probability, given the "
        "selection. For a selected range of 0 to 1 this is Mandel and Rinott's interval.",
        papers.BLAKER,
        "binomial_classical.blaker",
        covers=True,
        options=("selected",),
        max_count=MAX_TRIALS,
    ),
    Method(
        "clopper-pearson",
        "The equal-tailed interval, given the selection. It contains Blaker's.",
        papers.CLOPPER_PEARSON,
        "binomial_classical.clopper_pearson",
        covers=True,
        options=("selected",),
        max_count=MAX_TRIALS,
    ),
    Method(
        "classical-upper",
        "The one-sided Neyman limit, given the selection.",
        papers.CLOPPER_PEARSON,
        "binomial_classical.classical_upper",
        covers=True,
        options=("selected",),
        one_sided=True,
        max_count=MAX_TRIALS,
    ),
    Method(
        SAME_P,
        "The equal-tailed credible interval when one experiment was repeated, with the same p, "
        "until its count was selected (Model I).",
        papers.MANDEL_RINOTT,
        "binomial_bayes.same_p",
        covers=False,
        options=("selected", "prior"),
        max_count=MAX_TRIALS,
    ),
    Method(
        "bayes-fresh-p",
        "The equal-tailed credible interval when each experiment drew a fresh p from the prior "
        "(Model II). The selection then changes nothing.",
        papers.MANDEL_RINOTT,
        "binomial_bayes.fresh_p",
        covers=False,
        options=("selected", "prior"),
        max_count=MAX_TRIALS,
    ),
)


def selected_range(numbers: Numbers) -> tuple[Operand, Operand]:
    """The checked ends of the selected range."""
    n = numbers["n"]
    if "selected_low" not in numbers:
        return 0.0, n
    low, high = as_double(numbers["selected_low"]), as_double(numbers["selected_high"])
    given = "got selected=({low}, {high})"
    refuse(low > high, "selected", f"selected needs its low end first; {given}", low=low, high=high)
    message = f"selected cannot reach beyond the n={{n}} trials; {given}"
    refuse(high > as_double(n), "selected", message, low=low, high=high, n=n)
    return low, high


def _queries(method: Method, numbers: Numbers) -> list[Query]:
    k, n = as_double(numbers["k"]), as_double(numbers["n"])
    refuse(k > n, "k", "k={k} successes cannot come from n={n} trials; k comes first", k=k, n=n)
    low, high = selected_range(numbers)
    if "selected_low" in numbers:
        message = "k={k} lies outside selected=({low}, {high}), so it would not have been reported"
        refuse((k < low) | (k > high), "k", message, k=k, low=low, high=high)
    prior = numbers.get("prior_a", 1.0), numbers.get("prior_b", 1.0)
    return [Query(method.kernel, k, n, 1.0, numbers["cl"], (low, high, *prior))]


MODEL = Model(
    "binomial",
    "a probability of success, from a count that may have been selected",
    (SUCCESSES, TRIALS),
    (SELECTED, PRIOR),
    METHODS,
    DEFAULT_METHOD,
    _queries,
)
