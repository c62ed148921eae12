"""Coverage of binomial intervals, among the selected experiments or among all of them."""

import math

import numpy as np
from scipy import special

from lookup.analysis import kernel_values
from lookup.analysis.bisection import first_count_past
from lookup.analysis.study import Analysis, Rule, Study, analyse, call_and_rule
from lookup.arrays import Floats, Operand, Values, unwrap
from lookup.keywords import InputError, refuse
from lookup.levels import DEFAULT_CL
from lookup.registry.binomial import DEFAULT_METHOD, MODEL, PROBABILITY, selected_range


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
        A name, or your own rule: a function of `(k)`, `(k, n)` or `(k, n, cl)` that takes one
        count at a time and returns `(lower, upper)`.
    given_selection
        True counts the selected experiments alone, as the statistician who is shown them does.
        False counts them all, as the scientist who runs them does. A named method then gives
        its ordinary interval, without selection, for counts outside the selected range.
    """
    if not isinstance(given_selection, bool | np.bool_):
        message = f"given_selection must be True or False; got {given_selection!r}"
        raise InputError(message, "given_selection")
    analysis = _among_selected if given_selection else _among_all
    return _analyse(analysis, 1, method, p, n, cl, selected, prior)[0]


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
    found = _analyse(_coverage_and_selection, 2, method, p_sequence, n, cl, selected, prior)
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


def _analyse(
    analysis: Analysis, outputs: int, method: str | Rule, p: Values, n: Values, cl: Values,
    selected: Values, prior: Values,
) -> tuple[Values, ...]:  # fmt: skip
    call, rule = call_and_rule(MODEL.name, method, "exact")
    values, options = {"p": p, "n": n, "cl": cl}, {"selected": selected, "prior": prior}
    return analyse(analysis, outputs, call, values, options, (PROBABILITY,), rule)


def _unselected(study: Study) -> Study:
    return study.with_numbers(selected_low=0.0, selected_high=study.numbers["n"])


def _log_probability(study: Study, first: Operand, last: Operand) -> Floats:
    """Of first <= k <= last, given the selection."""
    p, n, cl = (study.numbers[name] for name in ("p", "n", "cl"))
    low, high = selected_range(study.numbers)
    first, extras = np.maximum(first, low), (low, high, np.minimum(last, high), special.logit(p))
    return -kernel_values.limits("binomial_probability.surprisal", first, n, cl, *extras)[1]


def _probability(study: Study, first: Operand, last: Operand) -> Floats:
    return np.exp(_log_probability(study, first, last))


def _among_selected(study: Study) -> tuple[Floats, ...]:
    if not study.rule:
        return (_probability(study, *_covering_counts(study)),)
    return study.by_setting(_rule_coverage)


def _among_all(study: Study) -> tuple[Floats, ...]:
    (low, high), everything = selected_range(study.numbers), _unselected(study)
    if study.rule:
        return _among_selected(everything)
    first, last = _covering_counts(everything)
    covered = (
        _probability(everything, first, np.minimum(last, low - 1))
        + _probability(everything, *_covering_counts(study))
        + _probability(everything, np.maximum(first, high + 1), last)
    )
    return (np.minimum(covered, 1.0),)


def _coverage_and_selection(study: Study) -> tuple[Floats, Floats]:
    log_selected = _log_probability(_unselected(study), *selected_range(study.numbers))
    return _among_selected(study)[0], np.broadcast_to(log_selected, study.size)


def _covering_counts(study: Study) -> tuple[Floats, Floats]:
    """The first and last count whose interval holds p. Both limits rise with the count."""
    counts = selected_range(study.numbers)
    return first_count_past(study, "p", 1, counts), first_count_past(study, "p", 0, counts) - 1


def _rule_coverage(study: Study) -> tuple[Floats]:
    """A rule need not rise with the count, so it is asked about every count that matters."""
    p, n, (low, high) = study.column("p"), study.numbers["n"], selected_range(study.numbers)
    centre = np.clip(n * p, low, high)
    reach = 9 * np.sqrt(centre * (n - centre) / max(n, 1)) + 30
    ends = np.clip([centre - reach, centre + reach], low, high).astype(int)
    windows = [slice(first, last + 1) for first, last in ends.T]
    needed, limits = np.zeros(ends.max() + 1, bool), np.empty((2, ends.max() + 1))
    for window in windows:
        needed[window] = True
    limits[:, needed] = study.limits(np.flatnonzero(needed).astype(float))
    runs = []
    for one, window in zip(p, windows, strict=True):
        holds = (limits[0, window] <= one) & (one <= limits[1, window])
        changes = np.flatnonzero(np.diff(holds, prepend=False, append=False))
        runs.append(window.start + changes.reshape(-1, 2))
    owners = np.repeat(np.arange(p.size), [len(run) for run in runs])
    starts, stops = np.concatenate(runs).T
    masses = _probability(study.with_numbers(p=p[owners]), starts, stops - 1)
    return (np.minimum(np.bincount(owners, masses, p.size), 1.0),)
