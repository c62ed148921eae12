"""Coverage of binomial intervals, among the selected experiments or among all of them."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from lookup import calls, containers
from lookup.analysis import kernel_values
from lookup.arrays import Floats, Operand, Values, as_double, unwrap
from lookup.keywords import InputError, check_shapes, refuse
from lookup.levels import DEFAULT_CL
from lookup.registry.binomial import DEFAULT_METHOD, MODEL, PROBABILITY, prior_of, selected_range

Rule = Callable[[int], tuple[float, float]]


class _Experiments(NamedTuple):
    """Checked arguments that broadcast together."""

    p: Operand
    n: Operand
    cl: Operand
    low: Operand
    high: Operand
    prior_a: Operand
    prior_b: Operand

    def unselected(self) -> "_Experiments":
        return self._replace(low=0.0, high=self.n)

    def log_probability(self, first: Operand, last: Operand) -> Floats:
        """Of first <= k <= last, given the selection."""
        first, last = np.maximum(first, self.low), np.minimum(last, self.high)
        extras = self.low, self.high, last, special.logit(self.p)
        kernel = "binomial_probability.surprisal"
        return -kernel_values.limits(kernel, first, self.n, self.cl, *extras)[1]

    def probability(self, first: Operand, last: Operand) -> Floats:
        return np.exp(self.log_probability(first, last))


def coverage(
    p: Values,
    n: Values,
    *,
    cl: Values = DEFAULT_CL,
    selected: tuple[Values, Values] | None = None,
    method: str | Rule = DEFAULT_METHOD,
    prior: tuple[Values, Values] | None = None,
    given_selection: bool = True,
) -> Values:
    """The probability that the interval holds the true p, summed exactly.

    Parameters
    ----------
    p, n, cl, selected, prior
        The true probability, and the arguments of `interval`. They broadcast together.
    method
        A method's name, or your own rule: a function from one count to (lower, upper).
    given_selection
        True counts the selected experiments alone, as the statistician who is shown them does.
        False counts them all, as the scientist who runs them does. A named method then gives
        its ordinary interval, without selection, for counts outside the selected range.
    """
    if not isinstance(given_selection, bool | np.bool_):
        message = f"given_selection must be True or False; got {given_selection!r}"
        raise InputError(message, "given_selection")
    function = partial(_coverage, method, bool(given_selection))
    return containers.apply(function, _values(p, n, cl, selected, prior), 1)[0]


def sequence_coverage(
    p_sequence: Values,
    n: Values,
    *,
    cl: Values = DEFAULT_CL,
    selected: tuple[Values, Values] | None = None,
    method: str | Rule = DEFAULT_METHOD,
    prior: tuple[Values, Values] | None = None,
) -> Values:
    """The coverage when experiments with different p are run until the first is selected.

    It is the probability that this experiment's interval holds its own p, given that the run
    stops within the sequence. The sequence lies along the last axis. The other arguments are
    those of `coverage`, and broadcast with it, so that n too may change along the way.
    """
    values = _values(p_sequence, n, cl, selected, prior)
    found = containers.apply(partial(_coverage_and_selection, method), values, 2)
    covered, log_selected = (np.ma.filled(np.asanyarray(part), math.nan) for part in found)
    if np.ndim(p_sequence) == 0 or covered.shape[-1] == 0:
        raise InputError("p_sequence must be a sequence of at least one p", "p_sequence")
    never = np.all(log_selected == -math.inf, axis=-1)
    refuse(never, "p_sequence", "no p in p_sequence can give a count in the selected range")
    with np.errstate(divide="ignore"):
        log_passed = np.log(-np.expm1(log_selected))
    log_stops = log_selected.copy()
    log_stops[..., 1:] += np.cumsum(log_passed[..., :-1], axis=-1)
    return unwrap(np.sum(special.softmax(log_stops, axis=-1) * covered, axis=-1))


def _values(p: Values, n: Values, cl: Values, selected: Values, prior: Values) -> dict[str, Values]:
    return {"p": p, "n": n, "cl": cl} | MODEL.split_options({"selected": selected, "prior": prior})


def _checked(method: str | Rule, values: dict[str, Values]) -> _Experiments:
    if callable(method) and "prior_a" in values:
        raise InputError("your own rule cannot use prior; apply it inside the rule", "prior")
    call = calls.Call(MODEL.name, DEFAULT_METHOD if callable(method) else method)
    p = PROBABILITY.checked(values["p"])
    numbers = calls.checked_numbers(call, {name: values[name] for name in values if name != "p"})
    check_shapes(numbers | {"p": p})
    arguments = p, numbers["n"], numbers["cl"], *selected_range(numbers), *prior_of(numbers)
    return _Experiments(*map(as_double, arguments))


def _coverage_and_selection(method: str | Rule, values: dict[str, Values]) -> tuple[Floats, ...]:
    experiments = _checked(method, values)
    covered = _selected_coverage(method, experiments)
    log_selected = experiments.unselected().log_probability(experiments.low, experiments.high)
    return covered, np.broadcast_to(log_selected, covered.shape)


def _coverage(
    method: str | Rule, given_selection: bool, values: dict[str, Values]
) -> tuple[Operand]:
    experiments = _checked(method, values)
    if given_selection or "selected_low" not in values:
        return (unwrap(_selected_coverage(method, experiments)),)
    low, high, everything = experiments.low, experiments.high, experiments.unselected()
    if callable(method):
        unknown = 0 * (low + high)  # the range still gives its shape and its NaNs
        return (unwrap(_selected_coverage(method, everything) + unknown),)
    first, last = _covering_counts(method, everything)
    covered = (
        everything.probability(first, np.minimum(last, low - 1))
        + everything.probability(*_covering_counts(method, experiments))
        + everything.probability(np.maximum(first, high + 1), last)
    )
    return (unwrap(np.minimum(covered, 1.0)),)


def _selected_coverage(method: str | Rule, experiments: _Experiments) -> Floats:
    if not callable(method):
        return experiments.probability(*_covering_counts(method, experiments))
    limits = cache(partial(_checked_limits, method))
    elements = np.broadcast(*experiments)
    found = [_rule_coverage(limits, _Experiments(*map(float, element))) for element in elements]
    return np.reshape(found, elements.shape)


def _covering_counts(method: str, experiments: _Experiments) -> tuple[Floats, Floats]:
    """The first and last count whose interval holds p. Both limits rise with the count."""
    p, n, cl, low, high, *prior = experiments
    kernel = MODEL.method(method).kernel
    same_intervals = all(np.ndim(value) == 0 for value in experiments[1:])
    unknown = 0 * sum(experiments)

    def limit(k: Floats, side: int) -> Floats:
        if not same_intervals:
            return kernel_values.limits(kernel, k, n, cl, low, high, *prior)[side]
        distinct, places = np.unique(k, return_inverse=True)
        found = kernel_values.limits(kernel, distinct, n, cl, low, high, *prior)[side]
        return np.reshape(found[places], np.shape(k))

    def first_where(holds: Callable[[Floats], Values]) -> Values:
        before, at = low - 1 + unknown, high + 1 + unknown
        while np.any(open_ := at - before > 1):
            middle = np.where(open_, np.floor((before + at) / 2), math.nan)
            held = holds(middle)
            before, at = np.where(open_ & ~held, middle, before), np.where(held, middle, at)
        return at

    return first_where(lambda k: limit(k, 1) >= p), first_where(lambda k: limit(k, 0) > p) - 1


def _checked_limits(rule: Rule, k: int) -> tuple[float, float]:
    found = rule(k)
    try:
        lower, upper = map(float, found)
    except (TypeError, ValueError):
        lower = upper = math.nan
    if not lower <= upper:
        message = f"the rule must return (lower, upper), in that order; for k={k} it gave {found!r}"
        raise InputError(message, "method")
    return lower, upper


def _rule_coverage(limits: Rule, one: _Experiments) -> float:
    """A rule need not rise with the count, so every count that matters is tried."""
    if math.isnan(sum(one)):
        return math.nan
    centre = min(max(one.n * one.p, one.low), one.high)
    reach = 9 * math.sqrt(centre * (one.n - centre) / max(one.n, 1)) + 30
    first, last = int(max(one.low, centre - reach)), int(min(one.high, centre + reach))
    holds = [lower <= one.p <= upper for lower, upper in map(limits, range(first, last + 1))]
    changes = first + np.flatnonzero(np.diff([False, *holds, False]))
    return min(1.0, float(one.probability(changes[::2], changes[1::2] - 1).sum()))
