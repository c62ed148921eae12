"""The figures on a method's page."""

from tablegen import describe, plot
from tablegen.plot.files import render
from tablegen.site.entries import Entry

KINDS = {
    "belt": "The confidence belt. A vertical cut through it is the interval for one observation.",
    "coverage": "The probability that the interval holds the true value. The level is in grey.",
}
_EXAMPLE = {"b": 3.0, "dof": 5.0}  # b as in Mandelkern's figures
_SIZE = (5.4, 3.7)  # inches: small, so that the lettering stays legible on a phone


def svg(entry: Entry, kind: str) -> bytes:
    table = entry.table
    settings = {name: x for name, x in _EXAMPLE.items() if name in describe.axes_of(table)}
    ax = getattr(plot, kind)(
        plot.new_axes(_SIZE),
        model=table.model,
        method=entry.method.name,
        cl=table.levels[entry.main_level],
        **settings | table.options,
    )
    return render(ax, "svg")
