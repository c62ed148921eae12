"""The ranges that figures span unless told otherwise, and what their axes are called."""

import math
from typing import Any

import numpy as np

from lookup.analysis.counts import plausible_counts
from lookup.arrays import Floats
from lookup.keywords import InputError
from lookup.registry.entries import MAX_COUNT, RATIO
from tablegen.plot.subject import MU_MAX, Subject, extent

_MAX_COUNTS = 200_000


def unit(subject: Subject) -> float:
    """About one standard error of mu when there is no signal."""
    given = subject.given
    if subject.observable.whole:
        variance = given.get("b", 0.0) + given.get("b_error", 0.0) ** 2
        return float(max(3.0, math.sqrt(variance)) / given.get("efficiency", 1.0))
    return 1.0 if is_ratio(subject) else standard_error(subject)


def standard_error(subject: Subject) -> float:
    assert subject.model.axes
    return math.hypot(
        subject.given.get(subject.model.axes.unit, 1.0), subject.given.get("extra_sigma", 0.0)
    )


def greatest_mu(subject: Subject, mu_max: Any) -> float:
    return extent(MU_MAX, mu_max, (5 if subject.observable.whole else 6) * unit(subject))


def counts(subject: Subject, mu_max: float, sigmas: float) -> Floats:
    """The counts within about `sigmas` standard deviations of their mean, for some mu shown."""
    b = subject.settings["b"]
    greatest_mean = min(b + mu_max * subject.given.get("efficiency", 1.0), 2 * MAX_COUNT)
    return count_range(*plausible_counts(b, greatest_mean, sigmas))


def count_range(first: float, last: float) -> Floats:
    if last - first > _MAX_COUNTS:
        raise InputError(f"the figure would span over {_MAX_COUNTS} counts; narrow its range")
    return np.arange(first, min(last, MAX_COUNT) + 1.0)


def least_background(subject: Subject, greatest: float) -> float:
    """A background cannot be known to be zero with an error, so then the axis starts later."""
    return float(min(subject.given.get("b_error", 0.0), greatest / 2))


def greatest_background(subject: Subject) -> float:
    return min(subject.model.method(name).max_count for name in subject.methods.values())


def is_ratio(subject: Subject) -> bool:
    """Whether the limits are on mu / sigma."""
    names = [method for method in subject.methods.values() if isinstance(method, str)]
    kinds = {subject.model.method(name).scaling == RATIO for name in names}
    if len(kinds) > 1:
        raise InputError("limits on mu and on mu / sigma cannot share an axis", "method")
    return any(kinds)


def parameter(subject: Subject) -> str:
    return "μ/σ" if is_ratio(subject) else "μ"


def axis_label(subject: Subject, name: str) -> str:
    return f"{subject.model.numbers()[name].meaning} {name}"
