"""Writes part of a table as CSV, JSON, Markdown, LaTeX, a HEPData submission or a C header."""

import io
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

from lookup import Table
from lookup.registry.entries import unknown_name
from tablegen import files
from tablegen.export import c_header, hepdata, latex, markdown, records
from tablegen.export.selection import Selection, select

__all__ = ["FORMATS", "export", "save"]


class Format(NamedTuple):
    suffix: str
    max_intervals: int | None  # None if it holds the polynomials, and not a grid of intervals
    lines: Callable[[Selection], Iterable[str]] | None  # None if it is not one text file


FORMATS = {
    "csv": Format(".csv", 1_000_000, records.csv_lines),
    "json": Format(".json", 1_000_000, records.json_lines),
    "markdown": Format(".md", 20_000, markdown.lines),
    "latex": Format(".tex", 20_000, latex.lines),
    "hepdata": Format(".zip", 200_000, None),
    "c": Format(".h", None, c_header.lines),
}


def _select(table: Table, format: str, choices: dict[str, Any]) -> Selection:
    if format not in FORMATS:
        raise ValueError(unknown_name("format", format, list(FORMATS)))
    return select(table, FORMATS[format].max_intervals, **choices)


def export(table: Table, format: str, stream: IO[Any], **choices: Any) -> None:
    """Write part of a table to a text or binary stream. "hepdata" is a ZIP archive, so binary.

    The choices are `cl` (one or several levels), `decimals`, `name` (for C), `method` (another
    that shares the table), and for each axis of the table, such as b, either the values `b` or
    a range from `b_min`, `b_max` and `b_step`. A bad choice raises before anything is written.
    """
    selection = _select(table, format, choices)
    takes_text = isinstance(stream, io.TextIOBase)
    if lines := FORMATS[format].lines:
        for line in lines(selection):
            stream.write(f"{line}\n" if takes_text else f"{line}\n".encode())
    elif takes_text:
        raise ValueError("a HEPData submission is a ZIP archive, and needs a binary stream")
    else:
        stream.write(hepdata.archive(selection))


def save(table: Table, format: str, path: str | os.PathLike[str], **choices: Any) -> None:
    """export() to a file that appears whole or not at all.

    For "hepdata", a path that does not end in .zip is a directory.
    """
    target = Path(path)
    if target.exists() and target.samefile(table.path):
        raise ValueError(f"{path} is the table itself; choose another file for the export")
    if format == "hepdata" and target.suffix.lower() != ".zip":
        hepdata.write_directory(_select(table, format, choices), target)
    else:
        with files.replacing(target) as stream:
            export(table, format, stream, **choices)
