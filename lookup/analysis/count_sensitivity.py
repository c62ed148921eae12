"""The distribution of the upper limit when there is background alone."""

import numpy as np

from lookup._count_law import pmf
from lookup.analysis.counts import limits_at, plausible_counts
from lookup.analysis.results import BAND_PROBABILITIES
from lookup.analysis.study import Study
from lookup.arrays import Floats

_TAIL = 1e-10  # of the probability, left out of the mean
_TAIL_SIGMAS = 6.7
_ROUNDING = 1e-12
_BLOCK = 2**16  # intervals at a time


def sensitivity(study: Study) -> tuple[Floats, ...]:
    """The mean, and the quantiles at BAND_PROBABILITIES."""
    result = np.empty((1 + len(BAND_PROBABILITIES), study.size))
    b = study.column("b")
    smeared = np.broadcast_to(study.numbers.get("b_error", 0.0) > 0, b.shape) & (b >= 0)
    for position in np.flatnonzero(smeared):
        one = study.select(position)
        counts, weights = _smeared_background(one)
        result[:, position, None] = _summary(limits_at(one, counts)[1][None], weights[None])

    first, last = plausible_counts(b, b, _TAIL_SIGMAS)
    widths = (last - first + 1).astype(int)
    pending = np.flatnonzero(~smeared)
    pending = pending[np.argsort(-widths[pending])]
    while pending.size:  # the widest remaining backgrounds share one block of counts
        width = widths[pending[0]]
        block, pending = np.split(pending, [max(1, _BLOCK // width)])
        counts = np.minimum(first[block, None] + np.arange(width), last[block, None])
        weights = pmf(counts, b[block, None]) * (np.arange(width) < widths[block, None])
        result[:, block] = _summary(limits_at(study.select(block[:, None]), counts)[1], weights)
    return tuple(result)


def _smeared_background(study: Study) -> tuple[Floats, Floats]:
    raise NotImplementedError


def _summary(upper: Floats, weights: Floats) -> Floats:
    """Each row holds one distribution, with limits that rise along it."""
    cumulative = np.cumsum(weights, axis=1)
    rows = np.arange(len(upper))
    quantiles = [upper[rows, np.argmax(cumulative >= p - _ROUNDING, 1)] for p in BAND_PROBABILITIES]
    return np.array([np.sum(weights * upper, axis=1), *quantiles])
