"""Figures of what one observation says: its likelihood, posterior and joint region."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lookup.arrays import Floats
from lookup.keywords import InputError, check_shapes
from lookup.levels import DEFAULT_CL
from lookup.result import Interval
from tablegen.arguments import assignments, percent
from tablegen.plot import style
from tablegen.plot.subject import MU_MAX, Methods, Subject, extent, subject
from tablegen.plot.tracing import trace

_DEPTH = 6.0  # how far below its peak a log likelihood is followed
_MAX_PEAK = 1e13  # of a log likelihood, beyond which rounding hides its shape
_SMOOTH_COUNTS = 200  # beyond these, a region's edge needs fewer of its now costly points

Curve = Callable[[Floats], Floats]


def likelihood(
    ax: Axes | None = None,
    *,
    model: str | None = None,
    method: Methods = None,
    cl: float = DEFAULT_CL,
    mu_max: float | None = None,
    **given: Any,
) -> Axes:
    """The likelihood over its maximum, profiled for on/off counts, above each method's interval.

    Arguments that are lists describe independent experiments; their product is drawn too.
    """
    models = ("poisson", "gaussian", "onoff")
    shown = subject(models, model, method or [], cl, given, lists=True)
    shown.refuse_rules()
    log_likelihood = shown.module.log_likelihood
    shown.refuse_options_unknown_to(log_likelihood)
    experiments = _experiments(shown)
    curves: dict[str, Curve] = {}
    for i, values in enumerate(experiments, 1):
        curves[f"{i}: {assignments(values)}"] = partial(log_likelihood, **values)
    if len(experiments) == 1:
        curves = {"likelihood": curves.popitem()[1]}
        title = f"Likelihood: {assignments(experiments[0])}"
    elif shown.methods:
        raise InputError("a method's interval needs a single experiment", "method")
    else:
        each = list(curves.values())
        curves = {"combined": lambda mu: np.sum([curve(mu) for curve in each], axis=0)} | curves
        title = "Likelihoods of independent experiments"

    intervals = {
        label: shown.module.interval(**experiments[0] | shown.keywords(name))
        for label, name in shown.methods.items()
    }
    supports = [_support(curve) for curve in curves.values()]
    low, high = _range([mu[[0, -1]] for mu in supports], intervals, mu_max)
    ax = style.axes_or_new(ax)
    for (label, curve), support in zip(curves.items(), supports, strict=True):
        relative = partial(_relative, curve, curve(support).max())
        mu, (values,) = trace(relative, low, high, support[::50])
        style.draw_series(ax, label, mu, values)
    _draw_intervals(ax, intervals, shown.cl, (low, high), 1.0)
    return style.finish(ax, title, "μ", "likelihood over its maximum")


def _experiments(shown: Subject) -> list[dict[str, float]]:
    columns = {name: np.ravel(value) for name, value in (shown.arguments | shown.options).items()}
    check_shapes(columns)
    rows = np.transpose(np.broadcast_arrays(*columns.values())).tolist()
    if not rows:
        raise InputError("there are no experiments to draw")
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _relative(curve: Curve, peak: float, mu: Floats) -> Floats:
    with np.errstate(under="ignore"):
        return np.exp(curve(mu) - peak)


def _support(curve: Curve) -> Floats:
    """A fine grid over the stretch within _DEPTH of the curve's only peak, whatever its scale."""
    mu = np.append(0.0, np.geomspace(1e-300, 1e300, 601))
    for _ in range(4):
        values = np.nan_to_num(curve(mu), nan=-np.inf, neginf=-np.inf)
        first, last = np.flatnonzero(values >= values.max() - _DEPTH)[[0, -1]]
        mu = np.linspace(mu[max(first - 1, 0)], mu[min(last + 1, len(mu) - 1)], 2001)
    if not values.max() < _MAX_PEAK:
        raise InputError("the likelihood is too narrow, for its distance from zero, to draw")
    return mu


def posterior(
    ax: Axes | None = None,
    *,
    model: str | None = None,
    method: Methods = "bayes",
    cl: float = DEFAULT_CL,
    mu_max: float | None = None,
    prior: tuple[float, float] | None = None,
    calibration: tuple[float, float] | None = None,
    **given: Any,
) -> Axes:
    """The density of `lookup.poisson.posterior`, above its credible interval by each method."""
    shown = subject(("poisson",), model, method or [], cl, given)
    shown.refuse_options_unknown_to(shown.module.posterior)
    values = shown.arguments
    own = {"prior": prior, "calibration": calibration}
    values |= {name: value for name, value in own.items() if value is not None} | shown.options
    law = shown.module.posterior(**values)
    if np.isnan(law.cdf(1.0)):
        raise InputError("an argument is NaN, so there is no posterior")
    intervals = {label: law.interval(shown.cl, name) for label, name in shown.methods.items()}
    low, high = _range([law.ppf([0.001, 0.995])], intervals, mu_max)
    mu, (density,) = trace(law.pdf, low, high)
    ax = style.axes_or_new(ax)
    look = style.draw_series(ax, "posterior", mu, density)
    ax.fill_between(mu, density, color=look.colour, alpha=0.13, linewidth=0)
    # Clear of zero, where a prior can put a pole.
    pole = np.isinf(density[0])
    height = density[mu > 0.02 * high].max() if pole else density.max()
    _draw_intervals(ax, intervals, shown.cl, (low, high), height)
    return style.finish(ax, f"Posterior: {assignments(values)}", "μ", "probability density")


def _range(
    stretches: list[Floats], intervals: dict[str, Interval], mu_max: float | None
) -> tuple[float, float]:
    """From zero, unless everything lies far from it."""
    ends = np.ravel([*stretches, *intervals.values()])
    margin = 0.04 * np.ptp(ends)
    high = extent(MU_MAX, mu_max, ends.max() + margin)
    low = ends.min() - margin
    return float(low if 0.3 * high < low < high else 0.0), high


def _draw_intervals(
    ax: Axes, intervals: dict[str, Interval], cl: float, span: tuple[float, float], height: float
) -> None:
    """As bars beneath a curve of the given height."""
    for i, (label, interval) in enumerate(intervals.items(), 1):
        ends = [np.nan, np.nan] if interval.is_empty else list(interval)
        text = f"{label}, {percent(cl)}: {interval}"
        style.draw_series(ax, text, ends, [-0.06 * height * i] * 2, marker="|", markersize=7)
    ax.axhline(0, **style.GUIDE)
    top = max(1.05 * height, ax.get_ylim()[1] if not ax.get_autoscaley_on() else 0)
    ax.set(xlim=span, ylim=(-0.06 * height * (len(intervals) + 0.7), top))
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top])


def region(
    ax: Axes | None = None,
    *,
    model: str | None = None,
    cl: float = DEFAULT_CL,
    mu_max: float | None = None,
    **given: Any,
) -> Axes:
    """The joint confidence region for signal and background of `lookup.onoff.region`."""
    shown = subject(("onoff",), model, [], cl, given)
    shown.refuse_given(*shown.options)
    values = shown.arguments
    found = shown.module.region(**values, cl=shown.cl)
    box = np.array([[0, extent(MU_MAX, mu_max, found.bounds.mu_max)], found.bounds[1:]])
    few_counts = found.n_on + found.n_off < _SMOOTH_COUNTS
    # A coarse pass trims the bounds, which leave room to spare.
    for points in (40, 240 if few_counts else 90):
        mu, beta = np.linspace(box[:, 0], box[:, 1], points).T
        excess = np.log(np.maximum(found.p_value(mu, beta[:, None]), 1e-30) / (1 - shown.cl))
        inside = excess > 0
        box = np.array([_trimmed(mu, inside.any(axis=0)), _trimmed(beta, inside.any(axis=1))])
    ax = style.axes_or_new(ax)
    look = style.draw_series(ax, f"{percent(shown.cl)} CL region", [], [])
    if inside.any():
        ax.contourf(mu, beta, excess, [0, excess.max()], colors=[look.colour], alpha=0.13)
        ax.contour(mu, beta, excess, [0], colors=[look.colour], linestyles=[look.line["linestyle"]])
    if found.best_fit.mu <= mu[-1] and "best fit" not in ax.get_legend_handles_labels()[1]:
        ax.plot(*found.best_fit, "o", color="black", label="best fit", clip_on=False)
    if mu_max is not None:
        ax.set_xlim(0, mu_max)
    return style.finish(ax, f"Joint region: {assignments(values)}", "signal μ", "background β")


def _trimmed(axis: Floats, used: Any) -> Floats:
    """The ends of the used part of an axis, with a margin."""
    if not used.any():
        return axis[[0, -1]]
    first, last = np.flatnonzero(used)[[0, -1]]
    margin = len(axis) // 8
    return axis[[max(first - margin, 0), min(last + margin, len(axis) - 1)]]
