"""Pipe tables, as GitHub, Jupyter and Pandoc read them."""

from collections.abc import Iterator

from tablegen import markup
from tablegen.export import spelling
from tablegen.export.selection import Selection
from tablegen.export.sheets import Sheet, method_text, sheets


def _pipe_table(sheet: Sheet) -> Iterator[str]:
    rows = [[sheet.down, *(f"{sheet.across} = {heading}" for heading in sheet.column_headings)]]
    for heading, cells in zip(sheet.row_headings, sheet.cells, strict=True):
        rows.append([heading, *(f"[{', '.join(x)}]" if x else spelling.EMPTY for x in cells)])
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, [":".rjust(width, "-") for width in widths])
    for row in rows:
        yield f"| {' | '.join(map(str.rjust, row, widths))} |"


def lines(selection: Selection) -> Iterator[str]:
    for sheet in sheets(selection):
        yield f"Intervals for {selection.quantity}{sheet.level and f' at {sheet.level} CL'}:"
        yield from ("", *_pipe_table(sheet), "")
    yield markup.markdown(method_text(selection))
    yield f"From beltbook, edition {selection.table.edition}, SHA-256 `{selection.table.sha256}`."
