"""Figures of the intervals themselves."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lookup.analysis.study import Rule
from lookup.arrays import Floats
from lookup.keywords import Number
from lookup.levels import DEFAULT_CL
from lookup.registry.entries import MAX_COUNT
from tablegen.plot import scales, style
from tablegen.plot.subject import MU_MAX, Methods, Subject, extent, subject
from tablegen.plot.tracing import trace

MODELS = ("poisson", "gaussian", "student")
B_MAX = Number("b_max", "greatest background to show", 0.0, MAX_COUNT, above=True)
_CROSSES = 30  # across the whole axis, where intervals are empty
_LEAST_X = -4.0  # in standard errors


def belt(
    ax: Axes | None = None,
    *,
    model: str | None = None,
    method: Methods = None,
    cl: float = DEFAULT_CL,
    mu_max: float | None = None,
    **given: Any,
) -> Axes:
    """The confidence belt: a vertical cut is an interval, a horizontal one an acceptance region.

    An observation, if given, is marked.
    """
    shown = subject(MODELS, model, method, cl, given)
    top = scales.greatest_mu(shown, mu_max)
    name = shown.observable.name
    observed = shown.given.get(name)
    curves = _over_observations(shown, top, observed)
    ax = style.axes_or_new(ax)
    for label, (x, found) in curves.items():
        _draw(ax, label, x, found, filled=len(curves) == 1)
    if shown.observable.whole:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.mark(ax, observed)
    ax.set_ylim(-0.02 * top, top)
    title = shown.title("Confidence belt", shown.settings)
    return style.finish(ax, title, scales.axis_label(shown, name), scales.parameter(shown))


def limits(
    ax: Axes | None = None,
    *,
    model: str | None = None,
    method: Methods = None,
    cl: float = DEFAULT_CL,
    mu_max: float | None = None,
    b_max: float | None = None,
    **given: Any,
) -> Axes:
    """Lower and upper limits: against the background if `n` is given, else against the observation.

    The background or measurement, if it is given and on the horizontal axis, is marked.
    """
    shown = subject(MODELS, model, method, cl, given)
    if "n" in shown.given:
        name, fixed = "b", {"n": shown.given["n"]}
        curves = _over_backgrounds(shown, b_max)
    else:
        if b_max is not None:
            raise ValueError("b_max applies to the limits for one count: give n too")
        name, fixed = shown.observable.name, shown.settings
        # Near the bound, where methods differ.
        curves = _over_observations(shown, 2 * scales.unit(shown), shown.given.get(name))
    top = extent(MU_MAX, mu_max, 0.0)
    ax = style.axes_or_new(ax)
    for label, (x, found) in curves.items():
        _draw(ax, label, x, found, filled=False)
    if name == "n":
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.mark(ax, shown.given.get(name))
    top = top or 1.05 * max(ax.dataLim.y1, 0.0) or 1.0
    ax.set_ylim(-0.02 * top, top)
    y_label = f"limits on {scales.parameter(shown)}"
    return style.finish(ax, shown.title("Limits", fixed), scales.axis_label(shown, name), y_label)


Curves = dict[str, tuple[Floats, Floats]]


def _limits(shown: Subject, method: str | Rule, observed: Any, **settings: Any) -> Floats:
    """NaN where the interval is empty."""
    found = shown.limits(method, observed, **settings)
    return np.where(found[1] == 0, np.nan, found)


def _over_observations(shown: Subject, mu_max: float, observed: float | None) -> Curves:
    methods = shown.methods.items()
    if shown.observable.whole:
        counts = scales.counts(shown, mu_max, 1.0)
        first = min(scales.counts(shown, 0.0, 3.0)[0], counts[0] if observed is None else observed)
        counts = scales.count_range(first, max(counts[-1], observed or 0))
        edges = np.add.outer(counts, [-0.5, 0.5]).ravel()
        return {label: (edges, _limits(shown, m, counts).repeat(2, axis=1)) for label, m in methods}
    error = scales.standard_error(shown)
    ends = [_LEAST_X * error, (mu_max / scales.unit(shown) + 1) * error]
    if observed is not None:
        ends += [observed - error, observed + error]
    return {label: trace(partial(_limits, shown, m), min(ends), max(ends)) for label, m in methods}


def _over_backgrounds(shown: Subject, b_max: float | None) -> Curves:
    shown.refuse_rules()
    n = shown.given["n"]
    wide_enough = max(10, n + 4 * np.sqrt(n) + 2, 1.25 * shown.settings["b"])
    last = extent(B_MAX, b_max, min(wide_enough, scales.greatest_background(shown)))

    def at(method: str | Rule, b: Floats) -> Floats:
        return _limits(shown, method, n, b=b)

    first = scales.least_background(shown, last)
    return {label: trace(partial(at, m), first, last) for label, m in shown.methods.items()}


def _draw(ax: Axes, label: str, x: Floats, found: Floats, *, filled: bool) -> None:
    lower, upper = found
    empty = np.isnan(upper)
    look = style.draw_series(ax, f"{label} (× empty)" if empty.any() else label, x, upper)
    # A lower limit of zero is the axis. It is drawn only where it leads to a positive one.
    leads = np.convolve(lower > 0, [1, 1, 1], "same") > 0
    ax.plot(x, np.where(leads, lower, np.nan), **look.line)
    if filled:
        ax.fill_between(x, lower, upper, color=look.colour, alpha=0.13, linewidth=0)
    if empty.any():
        first, last = x[empty][[0, -1]]
        crosses = np.ceil(_CROSSES * (last - first) / np.ptp(x)).astype(int) + 1
        spots = np.linspace(first, last, 2 * crosses + 1)[1::2]
        spots = np.unique(np.rint(spots)) if x[1] == x[2] else spots  # steps stand for counts
        spots = spots[np.interp(spots, x, empty) == 1]
        ax.plot(spots, np.zeros(len(spots)), "x", color=look.colour, markersize=5, clip_on=False)
    ax.update_datalim([(x[0], 0), (x[-1], 0)])
    ax.set_xlim(ax.dataLim.x0, ax.dataLim.x1)
