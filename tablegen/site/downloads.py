"""A method's files to download, and the grid of intervals that its page and CSV file share."""

import io
from typing import Any

from tablegen import describe
from tablegen.export import export
from tablegen.site.entries import Entry

# (least, greatest, step) of the variable, about as in the tables of Feldman and Cousins.
_BACKGROUNDS = 0.0, 15.0, 0.5
_MEASUREMENTS = -3.0, 5.0, 0.1


def grid(entry: Entry) -> dict[str, Any]:
    """The choices for an export."""
    held, name = entry.table.file.metadata, describe.axes_of(entry.table).variable
    least, greatest, step = _MEASUREMENTS if held.variable_min < 0 else _BACKGROUNDS
    return {
        "method": entry.method.name,
        "cl": entry.table.levels,
        f"{name}_min": max(least, held.variable_min),
        f"{name}_max": min(greatest, held.variable_max),
        f"{name}_step": step,
    }


def csv(entry: Entry) -> bytes:
    stream = io.BytesIO()
    export(entry.table, "csv", stream, decimals=6, **grid(entry))
    return stream.getvalue()


def hdf5(entry: Entry) -> bytes:
    """The table's file, once every part has matched its hash."""
    for part in entry.table.file.part_hashes:
        entry.table.file.read(part)
    return entry.table.path.read_bytes()
