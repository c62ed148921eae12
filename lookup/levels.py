"""Confidence levels."""

import math
from functools import partial

import numpy as np

from lookup import containers
from lookup.arrays import Operand, Values, as_double, is_array
from lookup.keywords import Number

DEFAULT_CL = 0.9
LEVEL_TOLERANCE = 1e-12  # a level this near to a tabulated one is that level


def _likely_level(value: float) -> str:
    if 60 <= value < 100:
        return f"for {value:g}% write cl={value / 100:.10g}"
    if 1 <= value <= 5.7:
        return (
            f"for {value:g} sigma write cl=lookup.cl_from_sigma({value:g}), or --cl {value:g}sigma"
        )
    if 0 < value <= 0.4:
        return f"if that is alpha, write cl={1 - value:.10g}"
    return ""


CL = Number("cl", "confidence level", 0.6, 1 - 1e-8, default=DEFAULT_CL, hint=_likely_level)
_SIGMAS = Number("sigma", "number of standard deviations", 0.0, above=True)


def cl_from_sigma(sigma: Values, *, one_sided: bool = False) -> Values:
    """The probability within `sigma` standard deviations of a normal mean: 0.9973 for 3.

    With `one_sided`, the probability below it (0.99865 for 3), for use with upper limits.
    """
    return containers.apply(partial(_level, one_sided), {"sigma": sigma}, 1)[0]


def _level(one_sided: bool, values: dict[str, Values]) -> tuple[Operand]:
    z = as_double(_SIGMAS.checked(values["sigma"])) / math.sqrt(2)
    within = np.reshape([math.erf(x) for x in z.flat], z.shape) if is_array(z) else math.erf(z)
    return (0.5 + 0.5 * within if one_sided else within,)
