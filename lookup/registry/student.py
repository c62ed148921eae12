"""Methods for X ~ Normal(mu, sigma), with sigma estimated by s on dof degrees of freedom.

A query's row is dof, its variable x and its unit s.
"""

from lookup.arrays import Numbers
from lookup.keywords import Number
from lookup.registry import references as papers
from lookup.registry.entries import RATIO, SIGMA, Axes, Method, Model, Query

DEFAULT_METHOD = "bayes"
EFFECT_SIZE = "effect-size"
MAX_DOF = 1e7


def _dof_hint(value: float) -> str:
    if value > MAX_DOF:
        return "with so many, sigma is known: use the gaussian model"
    return "the mean of n observations has n - 1, so at least two are needed"


MEASUREMENT = Number("x", "measurement")
ERROR = Number("s", "estimated standard error of x", 0.0, above=True)
DOF = Number("dof", "degrees of freedom of s", 1.0, MAX_DOF, hint=_dof_hint)

METHODS = (
    Method(
        DEFAULT_METHOD,
        "The shortest credible interval for the mean, under a prior that is flat in the "
        "non-negative mean and in the logarithm of sigma.",
        papers.WOODROOFE_ZHANG,
        "student_bayes.bayes",
        covers=False,
        scaling=SIGMA,
    ),
    Method(
        EFFECT_SIZE,
        "The interval for mu / sigma, not for mu, in which values of x / s enter the acceptance "
        "region in order of their likelihood ratio to the best non-negative mean.",
        papers.WOODROOFE_ZHANG,
        "student_effect.effect_size",
        covers=True,
        scaling=RATIO,
    ),
)


def _queries(method: Method, numbers: Numbers) -> list[Query]:
    dof, x, s, cl = (numbers[name] for name in ("dof", "x", "s", "cl"))
    return [Query(method.kernel, dof, x, s, cl, tabulated=True)]


MODEL = Model(
    "student",
    "a non-negative mean whose standard error is estimated",
    (MEASUREMENT, ERROR, DOF),
    (),
    METHODS,
    DEFAULT_METHOD,
    _queries,
    Axes("dof", "x", "s"),
)
