"""Uncertain background and efficiency: the keywords, what is refused, and which kernel answers.

Kernels with errors take the extras (b_error, efficiency_error / efficiency, error model).
"""

import math

import numpy as np

from lookup.arrays import Numbers, Operand, as_double, choose
from lookup.keywords import Choice, Number, refuse
from lookup.registry.entries import Method, Query

EFFICIENCY = Number("efficiency", "signal efficiency or exposure", 0.0, default=1.0, above=True)
EFFICIENCY_ERROR = Number("efficiency_error", "standard error of the efficiency", 0.0, default=0.0)
B_ERROR = Number("b_error", "standard error of the background", 0.0, default=0.0)
ERROR_MODEL = Choice("error_model", "shape of the errors' priors", ("gamma", "normal"))

KEYWORDS = (B_ERROR, EFFICIENCY, EFFICIENCY_ERROR, ERROR_MODEL)
ERRORS = (B_ERROR.name, EFFICIENCY_ERROR.name)


def refuse_infinite_profile(relative: Operand, cl: Operand) -> None:
    """Refuse a relative efficiency error at which a profile likelihood sets no upper limit."""
    if not np.any(relative > 0.17):  # below 1 / z at every valid level
        return
    from scipy.special import ndtri

    greatest = -1 / ndtri(0.5 * (1 - as_double(cl)))
    refuse(
        relative >= greatest,
        "efficiency_error",
        "the profile likelihood sets no upper limit at cl={cl} unless efficiency_error / "
        "efficiency is below {greatest}; got {relative}",
        cl=cl, greatest=greatest, relative=relative,
    )  # fmt: skip


def with_errors(method: Method, known: Query, numbers: Numbers) -> list[Query]:
    """The queries that answer a call, given the one that would if it had no errors."""
    if not any(name in numbers for name in ERRORS):
        return [known]
    b_error = numbers.get("b_error", 0.0)
    relative = as_double(numbers.get("efficiency_error", 0.0)) / known.unit
    size = b_error + relative
    exact = known._replace(cl=choose(size == 0, known.cl, math.nan))
    if not np.any(size > 0):
        return [exact]
    if method.name == "feldman-cousins":  # the hull, so that an error never tightens an interval
        exact = known._replace(cl=choose(size >= 0, known.cl, math.nan))
    uncertain = known._replace(
        kernel=method.variant_kernel,
        cl=choose(size > 0, known.cl, math.nan),
        extras=(b_error, relative, numbers.get("error_model", 0.0)),
        tabulated=False,
    )
    return [uncertain] if np.all(np.isnan(exact.cl)) else [exact, uncertain]
