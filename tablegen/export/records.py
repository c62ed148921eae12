"""CSV and JSON: one record for each interval."""

import json
import math
from collections.abc import Iterator

from tablegen import describe
from tablegen.export import spelling
from tablegen.export.selection import Selection


def _columns(selection: Selection) -> list[str]:
    return [*(x.name for x in selection.model.arguments), "cl", "lower", "upper", "is_empty"]


def _records(selection: Selection) -> Iterator[tuple[str, ...]]:
    """Cells that mean the same in both formats."""
    spelled = [map(spelling.exact, values.tolist()) for values in selection.points().values()]
    points = list(zip(*spelled, strict=True))
    for cl in selection.levels:
        level = spelling.exact(cl)
        for point, (lower, upper) in zip(points, selection.limits(cl), strict=True):
            limits = spelling.limits(lower, upper, selection.decimals)
            yield *point, level, *limits, "true" if upper == 0 else "false"


def csv_lines(selection: Selection) -> Iterator[str]:
    """CSV has no comments, so every row says where it is from.

    Cells are numbers, registry names and a checked hash: none needs quotes or can be a formula.
    """
    table = selection.table
    options = {name: spelling.exact(x) for name, x in describe.fixed_options(table).items()}
    origin = {"model": table.model, "method": selection.method.name, **options}
    origin |= {"edition": str(table.edition), "sha256": table.sha256}
    yield ",".join([*_columns(selection), *origin])
    for record in _records(selection):
        yield ",".join([*record, *origin.values()])


def json_lines(selection: Selection) -> Iterator[str]:
    table, method = selection.table, selection.method
    about = {
        "model": table.model,
        "method": method.name,
        "definition": method.summary,
        "options": describe.fixed_options(table),
        "guarantees_coverage": describe.covers(table, method),
        "citation": describe.citation(table, method),
        "edition": table.edition,
        "sha256": table.sha256,
        "max_error": table.max_error if math.isfinite(table.max_error) else None,
    }
    yield "{"
    yield from (f'  "{key}": {json.dumps(value)},' for key, value in about.items())
    template = "    {" + ", ".join(f'"{name}": %s' for name in _columns(selection)) + "}"
    previous, comma = '  "intervals": [', ""
    for record in _records(selection):
        yield previous + comma
        previous, comma = template % record, ","
    yield from (previous, "  ]", "}")
