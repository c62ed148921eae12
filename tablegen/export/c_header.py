"""One C99 and C++ header: the evaluator's own source, some of a table, and a function over them."""

import re
import textwrap
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookup import standard
from lookup.levels import LEVEL_TOLERANCE
from lookup.pieces import Layout, Pieces, lay_out
from lookup.polynomials import levels_text, range_text
from lookup.registry import entries
from tablegen import markup
from tablegen.export.selection import Selection

MAX_PIECES = 200_000  # about 50 MB of source
_CELLS_PER_UNIT = 2.0
_LINE_WIDTH = 100
_SCALINGS = {
    entries.UNSCALED: "BELTBOOK_UNSCALED",
    entries.PER_EFFICIENCY: "BELTBOOK_EFFICIENCY",
    entries.SIGMA: "BELTBOOK_SIGMA",
    entries.RATIO: "BELTBOOK_RATIO",
}


def _cut(whole: Pieces, rows: NDArray[np.int64], least: float, greatest: float) -> Layout:
    """The pieces that reach into a range. Each keeps its own start, and so its last bits."""
    row_of_piece = np.repeat(whole.rows, whole.counts)
    kept = np.isin(row_of_piece, rows) & (whole.starts <= greatest) & (whole.ends(np.inf) > least)
    counts = np.bincount(row_of_piece[kept])[rows]
    starts = np.maximum(whole.starts[kept], least)
    part = Pieces(rows, counts, least, greatest, starts, whole.coefficients[..., kept])
    uncut = lay_out(whole, _CELLS_PER_UNIT)
    index = lay_out(part, _CELLS_PER_UNIT)
    return index._replace(spans=uncut.spans[kept], coefficients=uncut.coefficients[kept])


def _layouts(selection: Selection) -> list[Layout]:
    table, rows = selection.table, selection.rows.astype(np.int64)
    layouts = []
    for cl in selection.levels:
        whole = table.file.pieces(table.levels.index(cl))
        layouts.append(_cut(whole, rows, *selection.variable.tolist()))
        if sum(len(layout.spans) for layout in layouts) > MAX_PIECES:
            raise ValueError(
                f"the header would hold more than {MAX_PIECES:,} polynomial pieces; "
                "take fewer levels or a shorter range"
            )
    return layouts


def _prefix(selection: Selection) -> str:
    default = f"beltbook_{selection.table.model}_{selection.method.name}".replace("-", "_")
    name = default if selection.name is None else selection.name
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
        raise ValueError(f"name must be a C identifier, such as fc90; got {name!r}")
    return name


def _signature(selection: Selection, prefix: str) -> str:
    inputs = ", ".join(f"double {x.name}" for x in selection.model.arguments)
    return f"{prefix}_interval(\n    {inputs}, double cl, double *lower, double *upper)"


def _range_text(selection: Selection) -> str:
    return range_text(selection.axes, selection.rows.astype(int), *selection.variable)


def _comment(selection: Selection, prefix: str) -> Iterator[str]:
    facts = selection.facts | {
        "range": _range_text(selection),
        "levels": levels_text(selection.levels),
    }
    yield "/* Confidence intervals from a beltbook table, for C99 and C++. Generated; do not edit."
    yield " *"
    for heading, text in facts.items():
        yield from textwrap.wrap(
            markup.c_comment(text),
            _LINE_WIDTH,
            initial_indent=f" * {heading:12}",
            subsequent_indent=f" * {'':12}",
        )
    yield " *"
    yield f" * {prefix}_interval, at the end of this file, sets *lower and *upper"
    yield " * and returns BELTBOOK_OK. The empty set is (0, 0), and no other upper limit is zero."
    yield " * For any query outside the range and levels, both are NaN and the status is"
    yield " * BELTBOOK_OUTSIDE_TABLE. */"


def _evaluator() -> Iterator[str]:
    """Headers share one copy of it, so all in a translation unit must hold the same."""
    source = Path(standard.data_file("csrc", "piecewise.h")).read_text("utf-8")
    checksum = f"{zlib.crc32(source.encode()):#x}"
    yield "#ifndef BELTBOOK_EVALUATOR"
    yield f"#define BELTBOOK_EVALUATOR {checksum}"
    yield f"#elif BELTBOOK_EVALUATOR != {checksum}"
    yield '#error "these headers come from different versions of beltbook; export them again"'
    yield "#endif\n"
    yield source


def _array(name: str, array: NDArray[Any]) -> Iterator[str]:
    kind, per_line = ("double", 4) if array.dtype.kind == "f" else ("int32_t", 12)
    words = [*map(repr, array.ravel().tolist())]
    yield f"static const {kind} {name}[] = {{"
    for start in range(0, len(words), per_line):
        yield ",".join(words[start : start + per_line]) + ","
    yield "};"


def _level(name: str, layout: Layout) -> Iterator[str]:
    fields = [repr(len(layout.first_cell) - 1.0)]
    for field, value in layout._asdict().items():
        if isinstance(value, np.ndarray):
            yield from _array(f"{name}_{field}", value)
        fields.append(f"{name}_{field}" if isinstance(value, np.ndarray) else repr(float(value)))
    yield f"static const beltbook_rows {name} = {{"
    yield from (f"    {field}," for field in fields)
    yield "};\n"


def _function(selection: Selection, prefix: str) -> str:
    axes, arguments = selection.axes, [x.name for x in selection.model.arguments]
    unit = axes.unit if axes.unit in arguments else "1.0"
    query = f"{_SCALINGS[selection.method.scaling]}, {axes.row or '0.0'}, {axes.variable}, {unit}"
    choices = "\n".join(
        f"    if (cl - {cl!r} <= {LEVEL_TOLERANCE!r} && {cl!r} - cl <= {LEVEL_TOLERANCE!r})\n"
        f"        rows = &{prefix}_level{index};"
        for index, cl in enumerate(selection.levels)
    )
    return f"""\
static inline beltbook_status {_signature(selection, prefix)}
{{
    const beltbook_rows *rows = NULL;
    beltbook_status status = BELTBOOK_OUTSIDE_TABLE;
    double limits[2] = {{0.0, 0.0}};
{choices}
    if (rows) status = beltbook_look_up(rows, {query}, limits);
    *lower = status == BELTBOOK_OK ? limits[0] : (double)NAN;
    *upper = status == BELTBOOK_OK ? limits[1] : (double)NAN;
    return status;
}}
"""


def lines(selection: Selection) -> Iterator[str]:
    table, prefix, layouts = selection.table, _prefix(selection), _layouts(selection)
    # Different headers under one name must clash, and not hide one another behind a guard.
    contents = f"{table.sha256} {selection.levels} {_range_text(selection)}"
    guard = f"{prefix}_H_{zlib.crc32(contents.encode()):08X}"
    yield from _comment(selection, prefix)
    yield f"#ifndef {guard}\n#define {guard}\n\n#include <math.h>\n"
    yield from _evaluator()
    yield f"#define {prefix.upper()}_EDITION {table.edition}"
    yield f'#define {prefix.upper()}_SHA256 "{table.sha256}"\n'
    for index, layout in enumerate(layouts):
        yield from _level(f"{prefix}_level{index}", layout)
    yield _function(selection, prefix)
    yield "#endif"
