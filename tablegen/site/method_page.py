"""A method's page: its definition, figures, intervals, downloads and citation."""

from collections.abc import Iterator

from tablegen import citing, describe
from tablegen.export.selection import select
from tablegen.export.sheets import sheets
from tablegen.export.spelling import EMPTY
from tablegen.site import downloads, figures
from tablegen.site.elements import Html, document, link, table, tag
from tablegen.site.entries import Entry, level_name

_MAX_INTERVALS = 100_000
_DECIMALS = 3


def _facts(entry: Entry) -> Html:
    held = entry.table
    facts = describe.facts(held, entry.method)
    del facts["method"], facts["definition"]
    facts |= {
        "range": held.polynomials.describe_range(),
        "levels": ", ".join(map(level_name, held.levels)),
        "accuracy": f"within {held.max_error:.1e} of the exact limits at every point checked",
        "table hash": tag("code", facts.pop("sha256")),
    }
    return tag(
        "dl", *(x for name, fact in facts.items() for x in (tag("dt", name), tag("dd", fact)))
    )


def _figures(entry: Entry) -> Iterator[Html]:
    for kind, caption in figures.KINDS.items():
        image = tag("img", src=f"../{entry.figure(kind)}", alt=f"The {kind} of {entry.name}")
        yield tag("figure", image, tag("figcaption", caption))


def _intervals(entry: Entry) -> Iterator[Html]:
    selection = select(entry.table, _MAX_INTERVALS, decimals=_DECIMALS, **downloads.grid(entry))
    yield tag(
        "p",
        f"Each cell is the lower and the upper limit on {selection.quantity}. The ",
        link("calculator", f"../calculator.html#method={entry.slug}"),
        " answers between these points, and over the table's whole range.",
    )
    for i, sheet in enumerate(sheets(selection)):
        rows = (
            [heading, *(", ".join(cell) if cell else EMPTY for cell in cells)]
            for heading, cells in zip(sheet.row_headings, sheet.cells, strict=True)
        )
        columns = (f"{sheet.across} = {heading}" for heading in sheet.column_headings)
        grid = table([sheet.down, *columns], rows, "numbers")
        opened = {"open": ""} if i == entry.main_level else {}
        summary = tag("summary", f"CL {level_name(selection.levels[i])}")
        yield tag("details", summary, grid, **opened) if sheet.level else grid


def page(entry: Entry) -> bytes:
    files = tag(
        "ul",
        tag(
            "li",
            link("HDF5", f"../{entry.hdf5}"),
            ": the whole table, for ",
            tag("code", "lookup.load"),
        ),
        tag("li", link("CSV", f"../{entry.csv}"), ": the intervals above, to six decimals"),
        tag("li", link("Checksums", "../downloads.html")),
    )
    return document(
        entry.page,
        f"{entry.table.model.capitalize()}: {entry.name}",
        tag("p", entry.method.summary, class_="lead"),
        _facts(entry),
        tag("div", *_figures(entry), class_="figures"),
        tag("h2", "Intervals"),
        *_intervals(entry),
        tag("h2", "Downloads"),
        files,
        tag("h2", "How to cite"),
        tag("pre", citing.bibtex(entry.table, entry.method.name)),
    )
