"""How figures look. Every series differs in its dashes as well as its colour."""

import textwrap
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from tablegen.plot.files import SIZE

# Okabe and Ito's palette for colour-blind readers, without the yellow that print loses.
_COLOURS = ("#0072B2", "#D55E00", "#000000", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_DASHES = (
    (), (5, 2), (1, 1.4), (6, 1.5, 1, 1.5), (2.5, 2.5), (11, 2), (5, 1.3, 1, 1.3, 1, 1.3),
    (1, 1, 1, 4), (9, 1.5, 3, 1.5),
)  # fmt: skip
GUIDE: dict[str, Any] = {"color": "0.45", "linewidth": 0.8, "zorder": 1.8}
_SERIES = "beltbook-series"
_MAX_INSIDE_LEGEND = 4
_TITLE_WIDTH = 70


class Style(NamedTuple):
    colour: str
    dashes: tuple[float, ...]

    @property
    def line(self) -> dict[str, Any]:
        dashes = (0, self.dashes) if self.dashes else "-"
        return {"color": self.colour, "linestyle": dashes, "linewidth": 1.5}


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=SIZE, layout="constrained").add_subplot()


def as_text(label: str) -> str:
    """Matplotlib would read dollars as mathematics, and hide a label after an underscore."""
    return label.replace("$", r"\$").lstrip("_")


def draw_series(ax: Axes, label: str, x: Any, y: Any, **more: Any) -> Style:
    """Draw a line in the first style that no earlier call has used on these axes."""
    i = sum(str(line.get_gid()).startswith(_SERIES) for line in ax.lines)
    style = Style(_COLOURS[i % len(_COLOURS)], _DASHES[i % len(_DASHES)])
    ax.plot(x, y, label=as_text(label), gid=f"{_SERIES}-{i}", **style.line | more)
    return style


def mark(ax: Axes, value: float | None) -> None:
    if value is not None:
        ax.axvline(value, **GUIDE)


def finish(ax: Axes, title: str, x_label: str, y_label: str, legend_at: Any = "best") -> Axes:
    ax.set_title(textwrap.fill(title, _TITLE_WIDTH), loc="left", fontsize="medium")
    ax.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    ax.grid(color="0.92", linewidth=0.6)
    ax.spines[["top", "right"]].set_visible(False)
    entries = len(ax.get_legend_handles_labels()[0])
    shared: dict[str, Any] = {"fontsize": "small", "handlelength": 3.6, "frameon": False}
    if entries and (entries > _MAX_INSIDE_LEGEND or legend_at is None):
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), **shared)
    elif entries:
        ax.legend(loc=legend_at, **shared)
    return ax
