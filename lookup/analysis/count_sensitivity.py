"""The distribution of the upper limit when there is background alone."""

import math

import numpy as np

from lookup._count_law import pmf, smeared_pmf
from lookup.analysis.counts import MAX_WINDOW, limits_at, plausible_counts
from lookup.analysis.results import BAND_PROBABILITIES
from lookup.analysis.study import Study
from lookup.arrays import Floats
from lookup.keywords import refuse

_TAIL = 1e-10  # of the probability, left out of the mean
_TAIL_SIGMAS = 6.7
_ROUNDING = 1e-12
_BLOCK = 2**16  # intervals at a time


def sensitivity(study: Study) -> tuple[Floats, ...]:
    """The mean, and the quantiles at BAND_PROBABILITIES."""
    result = np.empty((1 + len(BAND_PROBABILITIES), study.size))
    b = study.column("b")
    smeared = np.broadcast_to(study.numbers.get("b_error", 0.0) > 0, b.shape)
    for position in np.flatnonzero(smeared):
        one = study.select(position)
        one.limits(np.zeros(1))  # the method's own refusals come first
        counts, weights = _without_tails(smeared_background(one))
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


def smeared_background(study: Study) -> Floats:
    """The probabilities of 0, 1, ... counts from one uncertain background, until negligible."""
    b, error = study.numbers["b"], study.numbers["b_error"]
    normal = bool(study.numbers.get("error_model"))
    spread = b + error * error
    exponential_tail = 0.0 if normal else 26 * error * error / b if b else math.inf
    last = b + 7 * math.sqrt(spread) + 25 + exponential_tail
    refuse(
        last - b > MAX_WINDOW / 2,
        "b_error",
        "a background of {b} with error {error} is spread over too many counts to sum"
        + ("" if normal else "; error_model='normal' has a shorter tail"),
        b=b,
        error=error,
    )
    return smeared_pmf(b, error, normal, int(last))


def _without_tails(weights: Floats) -> tuple[Floats, Floats]:
    below, above = np.cumsum(weights), np.cumsum(weights[::-1])[::-1]
    counts = np.flatnonzero((below > _TAIL / 2) & (above > _TAIL / 2))
    return counts.astype(float), weights[counts]


def _summary(upper: Floats, weights: Floats) -> Floats:
    """Each row holds one distribution, with limits that rise along it."""
    cumulative = np.cumsum(weights, axis=1)
    rows = np.arange(len(upper))
    quantiles = [upper[rows, np.argmax(cumulative >= p - _ROUNDING, 1)] for p in BAND_PROBABILITIES]
    return np.array([np.sum(weights * upper, axis=1), *quantiles])
