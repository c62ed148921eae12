"""Intervals laid out for reading: the observation down the page, and the other axis across."""

from collections.abc import Iterator
from typing import NamedTuple

from tablegen import describe
from tablegen.arguments import percent
from tablegen.export import spelling
from tablegen.export.selection import Cell, Selection

_DECIMALS = 2


class Sheet(NamedTuple):
    level: str  # such as "90%", or "" if the levels run across
    down: str
    across: str
    row_headings: list[str]
    column_headings: list[str]
    cells: list[list[Cell]]


def _headings(values: list[float]) -> list[str]:
    """With equally many decimal places where they are few, so that a column lines up."""
    for places in range(_DECIMALS + 1):
        if all(round(value, places) == value for value in values):
            return [f"{value:.{places}f}" for value in values]
    return [*map(spelling.exact, values)]


def sheets(selection: Selection) -> Iterator[Sheet]:
    """One for each level, or one for all if the table has a single axis."""
    (down, observed), *others = (
        (selection.label(name), _headings(values.tolist()))
        for name, values in selection.grid().items()
    )
    if not others:
        columns = [selection.cells(cl, _DECIMALS) for cl in selection.levels]
        rows = [list(row) for row in zip(*columns, strict=True)]
        yield Sheet("", down, "CL", observed, [*map(percent, selection.levels)], rows)
    for across, headings in others:
        for cl in selection.levels:
            cells, width = selection.cells(cl, _DECIMALS), len(headings)
            rows = [cells[start : start + width] for start in range(0, len(cells), width)]
            yield Sheet(percent(cl), down, across, observed, headings, rows)


def method_text(selection: Selection) -> str:
    """A caption's words on the method, in plain text."""
    table, method = selection.table, selection.method
    options = describe.options_text(table)
    caveat = "" if describe.covers(table, method) else " Coverage is not guaranteed."
    return (
        f"{table.model.capitalize()} model, method {method.name}{options and ' with ' + options} "
        f"({describe.citation(table, method)}).{caveat}"
    )
