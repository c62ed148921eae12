"""Confidence levels."""

import math

import numpy as np

from lookup.arrays import Values
from lookup.keywords import Number

DEFAULT_CL = 0.9


def _likely_level(value: float) -> str:
    if 60 <= value < 100:
        return f"for {value:g}% write cl={value / 100:.10g}"
    if 1 <= value <= 5.7:
        return f"for {value:g} sigma write cl=lookup.cl_from_sigma({value:g})"
    if 0 < value <= 0.4:
        return f"if that is alpha, write cl={1 - value:.10g}"
    return ""


CL = Number("cl", "confidence level", 0.6, 1 - 1e-8, default=DEFAULT_CL, hint=_likely_level)
_SIGMAS = Number("sigma", "number of standard deviations", 0.0, above=True)


def cl_from_sigma(sigma: Values, *, one_sided: bool = False) -> Values:
    """The probability within `sigma` standard deviations of a normal mean: 0.9973 for 3.

    With `one_sided`, the probability below it (0.99865 for 3), for use with upper limits.
    """
    checked = _SIGMAS.checked(sigma)
    if isinstance(checked, float):
        within = math.erf(checked / math.sqrt(2))
    else:
        within = np.vectorize(cl_from_sigma, otypes=[float])(checked)
    return 0.5 + 0.5 * within if one_sided else within
