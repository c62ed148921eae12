"""Methods for a measurement X ~ Normal(mu, sigma) of a mean mu >= 0.

A query's variable is x and its unit the total sigma. Its extras are alpha', or the exponential
prior's rate in units of 1 / sigma, or the contamination's fraction and scale.
"""

import math
from functools import partial

import numpy as np

from lookup.arrays import Numbers, Operand, as_double, choose, unwrap
from lookup.keywords import Number, Pair, refuse
from lookup.registry import references as papers
from lookup.registry.entries import SIGMA, Axes, Method, Model, Query
from lookup.registry.length_floor import LENGTH_FLOOR, lengthen

DEFAULT_METHOD = "feldman-cousins"
_DEFAULT_PRIOR_RATE = 1 / 5
_MAX_PRIOR_RATE = 1e60

# A mixture of zero-mean normal laws: the weight and standard deviation of each.
Noise = list[tuple[Operand, Operand]]


def _sigma_hint(value: float) -> str:
    return "an interval needs the measurement's error" if value == 0 else ""


def _fraction_hint(value: float) -> str:
    return "the pair is (fraction, scale), and 5% is 0.05" if value > 1 else ""


MEASUREMENT = Number("x", "measured value", in_units=True)
STANDARD_ERROR = Number(
    "sigma", "standard error", 0.0, default=1.0, above=True, in_units=True, hint=_sigma_hint
)
EXTRA_SIGMA = Number(
    "extra_sigma", "standard deviation of a random effect", 0.0, default=0.0, in_units=True
)
PRIOR_MEAN = Number(
    "prior_mean", "mean of the exponential prior, else 5 sigma", 0.0, above=True, in_units=True
)
ALPHA_PRIME = Number("alpha_prime", "tail of the added upper limit, else alpha / 2", 1e-10, 0.5)
CONTAMINATION = Pair(
    "contamination",
    "the fraction of outliers, and their standard deviation over sigma",
    (
        Number(
            "contamination_fraction", "probability of an outlier", 0.0, 1.0, hint=_fraction_hint
        ),
        Number("contamination_scale", "an outlier's standard deviation over sigma", 1.0, 100.0),
    ),
)


def _method(
    name: str,
    summary: str,
    reference: papers.Reference,
    module: str,
    *,
    covers: bool,
    one_sided: bool = False,
    options: tuple[str, ...] = ("extra_sigma",),
    contaminable: bool = False,
) -> Method:
    key = name.replace("-", "_")
    options += ("contamination", "length_floor") if contaminable else ("length_floor",)
    return Method(
        name, summary, reference, f"gaussian_{module}.{key}", covers, options, one_sided,
        scaling=SIGMA, variant_kernel=f"gaussian_contaminated.{key}" if contaminable else "",
    )  # fmt: skip


METHODS = (
    _method(
        "feldman-cousins",
        "Outcomes enter the acceptance region in order of their likelihood ratio to the best "
        "non-negative mean.",
        papers.FELDMAN_COUSINS,
        "unified",
        covers=True,
        contaminable=True,
    ),
    _method(
        "giunti",
        "Likelihood-ratio ordering against the posterior mean in place of the best fit, which "
        "keeps the limit higher for a negative measurement.",
        papers.GIUNTI,
        "unified",
        covers=True,
    ),
    _method(
        "classical",
        "The equal-tailed Neyman interval, cut off at zero. It can be empty.",
        papers.NEYMAN,
        "classical",
        covers=True,
        contaminable=True,
    ),
    _method(
        "classical-upper",
        "The one-sided Neyman limit. It can be empty.",
        papers.NEYMAN,
        "classical",
        covers=True,
        one_sided=True,
        contaminable=True,
    ),
    _method(
        "max-likelihood",
        "The classical belt for the estimate max(0, x): every negative measurement gives the "
        "same interval as zero.",
        papers.MANDELKERN_SCHULTZ_BOUNDARIES,
        "classical",
        covers=True,
    ),
    _method(
        "conditional",
        "Likelihood-ratio ordering under the law conditioned on the noise being at most the "
        "measured value. Any positive measurement excludes zero, so it is no evidence of a signal.",
        papers.ROE_WOODROOFE_CONDITIONAL,
        "unified",
        covers=False,
    ),
    _method(
        "conditional-modified",
        "The conditional upper limit, with the lower limit moved so that the belt covers under "
        "the ordinary normal law.",
        papers.MANDELKERN_SCHULTZ_COVERAGE,
        "unified",
        covers=True,
    ),
    _method(
        "bayes",
        "The shortest credible interval under a flat prior on the mean.",
        papers.ROE_WOODROOFE_BELTS,
        "bayes",
        covers=False,
        contaminable=True,
    ),
    _method(
        "bayes-upper",
        "The credible upper limit under a flat prior on the mean, which is also the CLs limit.",
        papers.MANDELKERN,
        "bayes",
        covers=True,
        one_sided=True,
    ),
    _method(
        "bayes-frequentist",
        "The shortest credible interval, its upper limit raised to at least the classical upper "
        "limit at level 1 - alpha_prime.",
        papers.ROE_WOODROOFE_BELTS,
        "bayes",
        covers=False,
        options=("extra_sigma", "alpha_prime"),
    ),
    _method(
        "exponential-prior",
        "The credible upper limit under an exponential prior on the mean.",
        papers.CASELLA,
        "bayes",
        covers=False,
        one_sided=True,
        options=("prior_mean",),
    ),
    _method(
        "exponential-calibrated",
        "The credible upper limit under an exponential prior, at the credibility that makes its "
        "least coverage equal to the confidence level.",
        papers.CASELLA,
        "bayes",
        covers=True,
        one_sided=True,
        options=("prior_mean",),
    ),
    _method(
        "variance-function",
        "The Neyman upper limit if the standard error grows towards the boundary, as "
        "sigma (1 + log(1 + sigma / mu)). It is never empty.",
        papers.CASELLA,
        "classical",
        covers=True,
        one_sided=True,
        options=(),
    ),
)


def total_sigma(numbers: Numbers) -> Operand:
    if "extra_sigma" not in numbers:
        return numbers["sigma"]
    sigma, extra = as_double(numbers["sigma"]), as_double(numbers["extra_sigma"])
    with np.errstate(over="ignore", under="ignore"):
        total = unwrap(np.hypot(sigma, extra))
    message = "sigma={sigma} and extra_sigma={extra} overflow in quadrature; use larger units"
    refuse(total == math.inf, "extra_sigma", message, sigma=sigma, extra=extra)
    return total


def _contamination(numbers: Numbers) -> tuple[Operand, Operand]:
    fraction, scale = (as_double(numbers[part.name]) for part in CONTAMINATION.parts)
    refuse(
        (fraction > 0) & (numbers.get("extra_sigma", 0.0) > 0),
        "contamination",
        "contamination and extra_sigma are two models of the same unknown error; give one of them",
    )
    return fraction, scale


def noise(method: Method, numbers: Numbers, mu: Operand) -> Noise:
    """The law of X - mu that the method and its options assume, in the units of x."""
    sigma = as_double(total_sigma(numbers))
    with np.errstate(divide="ignore", over="ignore", under="ignore"):
        if method.name == "variance-function":
            log_ratio = np.log(sigma) - np.log(as_double(mu))
            with np.errstate(invalid="ignore"):  # raised for NaN
                return [(1.0, unwrap(sigma * (1 + np.logaddexp(0.0, log_ratio))))]
        if "contamination_fraction" in numbers:
            fraction, scale = _contamination(numbers)
            return [(1 - fraction, sigma), (fraction, scale * sigma)]
    return [(1.0, sigma)]


def _prior_rate(numbers: Numbers) -> Operand:
    if "prior_mean" not in numbers:
        return _DEFAULT_PRIOR_RATE
    sigma, mean = as_double(numbers["sigma"]), as_double(numbers["prior_mean"])
    with np.errstate(over="ignore", under="ignore"):
        rate = sigma / mean
    message = (
        f"prior_mean must be at least {1 / _MAX_PRIOR_RATE:g} sigma; got {{mean}} for {{sigma}}"
    )
    refuse(rate > _MAX_PRIOR_RATE, "prior_mean", message, mean=mean, sigma=sigma)
    return rate


def _with_extra(query: Query, extra: Operand, default: Operand) -> Query:
    return query._replace(extras=(extra,), tabulated=abs(extra - default) <= 1e-12 * default)


def _with_contamination(method: Method, normal: Query, numbers: Numbers) -> list[Query]:
    """The normal query answers wherever there are no outliers."""
    fraction, scale = _contamination(numbers)
    mixed = normal._replace(kernel=method.variant_kernel, extras=(fraction, scale), tabulated=False)
    clean = (fraction == 0) & (scale >= 1)
    if isinstance(clean, bool):
        return [normal if clean else mixed]
    return [
        normal._replace(cl=choose(clean, as_double(normal.cl), math.nan)),
        mixed._replace(cl=choose(clean, math.nan, as_double(normal.cl))),
    ]


def _queries(method: Method, numbers: Numbers) -> list[Query]:
    x, sigma, cl = numbers["x"], total_sigma(numbers), numbers["cl"]
    query = Query(method.kernel, 0.0, x, sigma, cl, tabulated=True)
    if "length_floor" in numbers:
        query = query._replace(finish=partial(lengthen, x, sigma, numbers["length_floor"]))
    if "alpha_prime" in method.options:
        default = 0.5 * (1 - as_double(cl))
        query = query._replace(extras=(default,))
        if "alpha_prime" in numbers:
            query = _with_extra(query, as_double(numbers["alpha_prime"]), default)
    if "prior_mean" in method.options:
        query = _with_extra(query, _prior_rate(numbers), _DEFAULT_PRIOR_RATE)
    if "contamination_fraction" in numbers:
        return _with_contamination(method, query, numbers)
    return [query]


MODEL = Model(
    "gaussian",
    "a mean that cannot be negative, measured with a known standard error",
    (MEASUREMENT, STANDARD_ERROR),
    (EXTRA_SIGMA, CONTAMINATION, PRIOR_MEAN, ALPHA_PRIME, LENGTH_FLOOR),
    METHODS,
    DEFAULT_METHOD,
    _queries,
    Axes("", "x", "sigma"),
)
