"""What the analysis functions return. Fields are floats for scalar input, otherwise arrays."""

import math
from typing import NamedTuple

from lookup.arrays import Values

# The probabilities below the two-sigma band, the one-sigma band, the median, and so on up.
BAND_SIGMAS = (-2.0, -1.0, 0.0, 1.0, 2.0)
BAND_PROBABILITIES = tuple(0.5 * math.erfc(-z / math.sqrt(2)) for z in BAND_SIGMAS)


class Belt(NamedTuple):
    """The least and greatest observation whose interval holds the true value.

    An end without bound is infinite. If no count's interval holds it, high is low - 1.
    """

    low: Values
    high: Values


class MinCoverage(NamedTuple):
    """The infimum of the coverage, and a true value at or just beside it."""

    coverage: Values
    mu: Values


class Band(NamedTuple):
    low: Values
    high: Values


class Sensitivity(NamedTuple):
    """The distribution of the upper limit over experiments without signal."""

    mean: Values
    median: Values
    one_sigma: Band
    two_sigma: Band

    @classmethod
    def from_quantiles(cls, mean: Values, *quantiles: Values) -> "Sensitivity":
        """`quantiles` are at the BAND_PROBABILITIES."""
        lowest, low, median, high, highest = quantiles
        return cls(mean, median, Band(low, high), Band(lowest, highest))
