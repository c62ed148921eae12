"""Belts and coverage for counts. Every method's limits rise with the count; a rule's need not."""

import math

import numpy as np

from lookup._count_law import at_most
from lookup.analysis import crossings
from lookup.analysis.bisection import first_count_past
from lookup.analysis.study import Study
from lookup.arrays import Floats, Operand
from lookup.keywords import InputError, refuse
from lookup.registry.entries import MAX_COUNT
from lookup.table_format import TOLERANCE

# Counts farther from the mean than this many standard deviations hold under 1e-15.
_NEGLIGIBLE_SIGMAS = 8.0
MAX_WINDOW = 2_000_000
# Interval ends that meet in exact arithmetic differ by less than this, per unit of their size.
_ROUNDING, _SMEARED_ROUNDING = 1e-8, 1e-6
_TABLE_MARGIN = 2 * TOLERANCE


def plausible_counts(least_mean: Operand, greatest_mean: Operand, sigmas: Operand) -> Operand:
    """The first and last count within about `sigmas` standard deviations of these means."""
    first = np.floor(np.maximum(0, least_mean - sigmas * np.sqrt(least_mean) - 1))
    return first, np.ceil(greatest_mean + sigmas * np.sqrt(greatest_mean) + sigmas**2 / 3 + 2)


def limits_at(study: Study, counts: Floats) -> tuple[Floats, Floats]:
    try:
        return study.limits(counts)
    except InputError as error:
        if error.argument != "n":
            raise
        raise InputError(
            f"the expected count or its spread is too large: the answer needs intervals for counts "
            f"up to {counts.max():.0f}, and method {study.call.method_name!r} stops at 10000 with "
            "these options. Without errors most methods go further, and so does 'rolke' with them",
            "b",
        ) from None


def _mean(study: Study, mu: Operand, prefix: str = "") -> Operand:
    """The expected count: as the method believes it, or with the prefix "true_" as it is."""
    numbers = study.numbers
    efficiency: Operand = numbers.get(f"{prefix}efficiency", numbers.get("efficiency", 1.0))
    too_large = mu > MAX_COUNT / np.maximum(efficiency, 1e-300)
    refuse(too_large, "mu", "efficiency * mu must be at most 1e7; got mu={mu}", mu=mu)
    return efficiency * mu + numbers.get(f"{prefix}b", numbers["b"])


def belt(study: Study) -> tuple[Floats, Floats]:
    mean = _mean(study, study.column("mu"))
    sigmas = np.sqrt(-2 * np.log(1 - study.numbers["cl"])) + 0.5
    if study.is_uniform and (
        found := _belt_in_window(study, *plausible_counts(mean.min(), mean.max(), sigmas))
    ):
        return found
    first, last = plausible_counts(mean, mean, sigmas)
    low = _first_count_past(study, 1, first, last)
    if study.call.method.one_sided:
        return low, np.full(len(low), math.inf)
    return low, _first_count_past(study, 0, first, last) - 1


def _belt_in_window(study: Study, first: float, last: float) -> tuple[Floats, Floats] | None:
    """One pass over these counts serves every mu, unless they are too many or do not reach."""
    mu, first = study.column("mu"), 0.0 if first < 64 else first
    if last - first > 128 + 4 * len(mu):
        return None
    lower, upper = limits_at(study, np.arange(first, last + 1))
    low = first + np.searchsorted(upper, mu).astype(float)
    high = first - 1 + np.searchsorted(lower, mu, "right").astype(float)
    if first > 0 and low.min() == first:
        return None
    if study.call.method.one_sided:
        return (low, np.full(len(mu), math.inf)) if low.max() <= last else None
    return (low, high) if high.max() < last else None


def _first_count_past(study: Study, limit: int, first: Floats, last: Floats) -> Floats:
    return first_count_past(study, "mu", limit, (0, math.inf), (last, first), limits_at)


def _probability(low: Floats, high: Floats, mean: Operand) -> Floats:
    return np.asarray(np.maximum(0, at_most(high, mean) - at_most(low - 1, mean)))


def coverage(study: Study) -> tuple[Floats, ...]:
    if study.rule is None:
        return (_probability(*belt(study), _mean(study, study.column("mu"), "true_")),)
    return study.by_setting(lambda part: part.in_order_of_mu(_rule_coverage))


def _rule_coverage(study: Study) -> tuple[Floats]:
    mu = study.column("mu")
    mean = _mean(study, mu, "true_")
    counts = _window(*plausible_counts(mean.min(), mean.max(), _NEGLIGIBLE_SIGMAS))
    below = []
    for limits, side in zip(study.limits(counts), crossings.SIDES, strict=True):
        found = crossings.of_counts(counts, limits, mu, side)
        below.append(found.probability_below(1 - at_most(found.place, mean[found.level])))
    return (np.clip(below[0] - below[1], 0, 1),)


def _window(first: float, last: float) -> Floats:
    if last - first > MAX_WINDOW:
        raise InputError(
            f"the range of mu is too wide: it spans {last - first:.0f} counts, "
            f"and the limit is {MAX_WINDOW}",
            "mu",
        )
    return np.arange(first, last + 1.0)


def min_coverage(study: Study) -> tuple[Floats, ...]:
    return study.exact().each(_least_coverage)


def _least_coverage(study: Study) -> tuple[float, float]:
    """Between interval ends coverage has a single maximum, so its infimum is just outside one."""
    mu_max = study.numbers["mu_max"]
    low, high = belt(study.with_numbers(mu=np.array([0.0, mu_max])))
    # Counts far below the background share tiny or empty intervals, and have no probability.
    first = plausible_counts(_mean(study, 0.0, "true_"), 0.0, _NEGLIGIBLE_SIGMAS)[0]
    last = max(high[1], 0.0) if high[1] < math.inf else low[1]
    lower, upper = limits_at(study, _window(min(first, last), last + 1))
    ends = np.concatenate([[0.0, mu_max], lower[lower > 0], upper])
    outwards = np.concatenate([[0.0, 0.0], -np.sign(lower[lower > 0]), np.ones(len(upper))])
    inside = (ends < mu_max) | ((ends == mu_max) & (outwards <= 0))
    ends, outwards = ends[inside], outwards[inside] / study.numbers.get("efficiency", 1.0)

    mean = _mean(study, ends)
    uncertain = any(study.numbers.get(name) for name in study.call.method.inexact)
    rounding = _SMEARED_ROUNDING * (1 + mean) if uncertain else _ROUNDING * (1 + mean / 1e4)
    beside = study.with_numbers(mu=np.maximum(0, ends + outwards * rounding))
    values = _probability(*belt(beside), _mean(study, ends, "true_"))
    least = np.argmin(values)
    step = outwards[least] * max(rounding[least], _TABLE_MARGIN)
    return values[least], min(max(ends[least] + step, 0.0), mu_max)
