"""Figures of how methods behave over repeated experiments."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lookup.analysis.study import Rule
from lookup.arrays import Floats
from lookup.levels import DEFAULT_CL
from tablegen.plot import scales, style
from tablegen.plot.intervals import B_MAX, MODELS
from tablegen.plot.subject import MU_MAX, Methods, Subject, extent, subject
from tablegen.plot.tracing import FIRST_POINTS, trace

_B_MAX = B_MAX._replace(greatest=1e4)
_B_WITH_VISIBLE_JUMPS = 200  # on a longer axis the bands' jumps are too many to tell apart
_BANDS = {"two_sigma": ("±2σ", "0.87"), "one_sigma": ("±1σ", "0.70")}


def coverage(
    ax: Axes | None = None,
    *,
    model: str | None = None,
    method: Methods = None,
    cl: float = DEFAULT_CL,
    mu_max: float | None = None,
    **given: Any,
) -> Axes:
    """The probability that the interval holds the true value, against that value."""
    shown = subject(MODELS, model, method, cl, given)
    shown.refuse_given(shown.observable.name, "s")
    parameter = "μ"
    if shown.model.name == "student":  # its coverage depends on mu / sigma alone
        settings, parameter = {"dof": shown.argument(shown.model.arguments[-1])}, "μ/σ"
        top = extent(MU_MAX, mu_max, 6.0)
    else:
        settings, top = shown.settings, scales.greatest_mu(shown, mu_max)

    def curve(method: str | Rule) -> tuple[Floats, Floats]:
        ends = shown.limits(method, scales.counts(shown, top, 6.0)) if "b" in settings else ()
        at = partial(shown.module.coverage, **settings, **shown.keywords(method))
        return trace(at, 0.0, top, np.ravel(ends))

    curves = {label: curve(method) for label, method in shown.methods.items()}
    ax = style.axes_or_new(ax)
    for label, (mu, (values,)) in curves.items():
        style.draw_series(ax, label, mu, values, linewidth=1.2)
    ax.axhline(shown.cl, **style.GUIDE)
    least, most = min(ax.dataLim.y0, shown.cl), max(ax.dataLim.y1, shown.cl + 0.3 * (1 - shown.cl))
    span = most - least  # with room below for the legend
    ax.set(xlim=(-0.01 * top, top), ylim=(least - 0.3 * span, most + 0.05 * span))
    ax.ticklabel_format(axis="y", useOffset=False)
    title = shown.title("Coverage", settings)
    return style.finish(ax, title, f"true {parameter}", "coverage", "lower right")


def sensitivity(
    ax: Axes | None = None,
    *,
    model: str | None = None,
    method: Methods = None,
    cl: float = DEFAULT_CL,
    b_max: float | None = None,
    **given: Any,
) -> Axes:
    """The upper limit expected without signal.

    For counts without `b`, or with `b_max`, it is drawn against the background: the mean of each
    method, with the median and bands if there is only one. Otherwise each method has a bar.
    """
    shown = subject(("poisson", "gaussian"), model, method, cl, given)
    shown.refuse_given(shown.observable.name)
    shown.refuse_rules()
    if shown.observable.whole and ("b" not in shown.given or b_max is not None):
        return _against_background(ax, shown, extent(_B_MAX, b_max, 15.0))
    if b_max is not None:
        raise ValueError(f"b_max does not apply to the {shown.model.name} model")
    return _bars(ax, shown)


def _against_background(ax: Axes | None, shown: Subject, last: float) -> Axes:
    def at(method: str | Rule, b: Floats) -> list[Floats]:
        found = shown.module.sensitivity(b, **shown.keywords(method))
        spread = [found.median, *found.two_sigma, *found.one_sigma]
        return [found.mean, *spread] if len(shown.methods) == 1 else [found.mean]

    def curve(method: str | Rule) -> tuple[Floats, Floats]:
        first = scales.least_background(shown, last)
        if last <= _B_WITH_VISIBLE_JUMPS:
            return trace(partial(at, method), first, last)
        b = np.linspace(np.sqrt(first), np.sqrt(last), FIRST_POINTS) ** 2
        return b, np.array(at(method, b))

    curves = {label: curve(method) for label, method in shown.methods.items()}
    ax = style.axes_or_new(ax)
    for label, (b, (mean, *spread)) in curves.items():
        style.draw_series(ax, f"{label}, mean" if spread else label, b, mean)
        if spread:
            style.draw_series(ax, "median", b, spread[0])
            for i, (name, shade) in enumerate(_BANDS.values()):
                low, high = spread[1 + 2 * i : 3 + 2 * i]
                ax.fill_between(b, low, high, color=shade, linewidth=0, label=name)
    style.mark(ax, shown.given.get("b"))
    ax.set(xlim=(0, last), ylim=(0, 1.05 * ax.dataLim.y1))
    y_label = f"{'' if len(curves) == 1 else 'mean '}upper limit on μ without signal"
    title = shown.title("Sensitivity", {})
    return style.finish(ax, title, scales.axis_label(shown, "b"), y_label, "upper left")


def _bars(ax: Axes | None, shown: Subject) -> Axes:
    found = [
        shown.module.sensitivity(**shown.settings, **shown.keywords(method))
        for method in shown.methods.values()
    ]
    ax = style.axes_or_new(ax)
    rows = np.arange(len(found))
    for field, (name, shade) in _BANDS.items():
        low, high = np.transpose([getattr(one, field) for one in found])
        ax.barh(rows, high - low, 0.6, low, color=shade, label=name)
    ax.vlines([one.median for one in found], rows - 0.3, rows + 0.3, "black", label="median")
    ax.plot([one.mean for one in found], rows, "o", color="black", mfc="white", label="mean")
    ax.set_yticks(rows, map(style.as_text, shown.methods))
    ax.set(xlim=(0, 1.05 * ax.dataLim.x1), ylim=(len(rows) - 0.3, -0.7))
    title = shown.title("Sensitivity", shown.settings)
    return style.finish(ax, title, "upper limit on μ without signal", "", None)
