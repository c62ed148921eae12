"""A HEPData submission: submission.yaml, small data tables, and the HDF5 file as a resource.

The YAML is written in its JSON subset, which needs no library.
"""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from lookup import standard
from tablegen import files
from tablegen.export import spelling
from tablegen.export.selection import Selection

_MAX_ROWS = 5000  # HEPData's plots struggle with more, and this keeps far below its 10 MB a file
_MAX_UPLOAD_BYTES = 49_000_000  # of 50 MB, with room for submission.yaml
_DECIMALS = 6


def _yaml(document: Any) -> str:
    # YAML 1.1 takes 1e-05 for a string, and 1.0e-05 for a number.
    return re.sub(r'("value": -?\d+)e', r"\1.0e", json.dumps(document)) + "\n"


def _column(name: str, values: list[Any], **more: Any) -> dict[str, Any]:
    return {"header": {"name": name}, **more, "values": [{"value": value} for value in values]}


def _data_tables(selection: Selection, cl: float) -> Iterator[dict[str, Any]]:
    points, facts = selection.points(), selection.facts
    cells = [
        [*map(float, cell)] if cell else [spelling.EMPTY] * 2
        for cell in selection.cells(cl, _DECIMALS)
    ]
    qualifiers = [{"name": "CL", "value": round(100 * cl, 11), "units": "%"}]
    qualifiers += [{"name": key, "value": facts[key]} for key in ("method", "options", "edition")]
    for start in range(0, len(cells), _MAX_ROWS):
        rows = slice(start, start + _MAX_ROWS)
        axes = [
            _column(selection.label(x), [json.loads(spelling.exact(v)) for v in points[x][rows]])
            for x in selection.grid()
        ]
        limits = [
            _column(f"{side} limit on {selection.quantity}", [*values], qualifiers=qualifiers)
            for side, values in zip(("lower", "upper"), zip(*cells[rows], strict=True), strict=True)
        ]
        yield {"independent_variables": axes, "dependent_variables": limits}


def _submission(selection: Selection) -> dict[str, bytes]:
    """The contents of each file, by name."""
    table, method = selection.table, selection.method
    # HEPData renders descriptions, so they take no free text from the table's file.
    facts = selection.facts | {"citation": method.citation}
    origin = f"From beltbook, edition {table.edition}, SHA-256 {table.sha256}."
    contents, entries = {}, []
    for cl in selection.levels:
        for part, data in enumerate(_data_tables(selection, cl), 1):
            level = f"{100 * cl:.13g}"
            data_file = f"cl{level}_part{part}.yaml"
            contents[data_file] = _yaml(data).encode()
            entries.append({
                "name": f"{method.name} CL {level}" + (f" part {part}" if part > 1 else ""),
                "description": f"Intervals for {selection.quantity} at {level}% CL: {table.model} "
                f"model, method {method.name} ({method.citation}). {origin}",
                "keywords": [{"name": "phrases", "values": ["Confidence interval"]}],
                "data_file": data_file,
            })  # fmt: skip
    comment = " ".join(f"{key.capitalize()}: {text.rstrip('.')}." for key, text in facts.items())
    record: dict[str, Any] = {"comment": f"Confidence intervals from beltbook. {comment}"}
    if sum(map(len, contents.values())) + table.path.stat().st_size <= _MAX_UPLOAD_BYTES:
        resource = standard.file_name(table.model, table.method)
        contents[resource] = table.path.read_bytes()
        description = f"The whole table, as HDF5. {origin}"
        record["additional_resources"] = [{"location": resource, "description": description}]
    documents = "".join(f"---\n{json.dumps(x, indent=2)}\n" for x in (record, *entries))
    return {"submission.yaml": documents.encode()} | contents


def archive(selection: Selection) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as zipped:
        for name, contents in _submission(selection).items():
            member = zipfile.ZipInfo(name)  # with a fixed date, so that an export is reproducible
            member.external_attr = 0o644 << 16
            zipped.writestr(member, contents, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def write_directory(selection: Selection, directory: Path) -> None:
    """No file appears until all are written, and submission.yaml appears last."""
    contents = _submission(selection)
    is_new = not directory.exists()
    if not is_new and not directory.is_dir():
        raise ValueError(f"{directory} is a file; a HEPData submission is a directory or a .zip")
    if not is_new and (others := {x.name for x in directory.iterdir()} - contents.keys()):
        raise ValueError(
            f"{directory} holds {min(others)}, which is no part of this submission, and HEPData "
            "would reject it; choose a new or empty directory"
        )
    directory.mkdir(exist_ok=True)
    try:
        with ExitStack() as stack:
            for name, data in contents.items():
                stream = stack.enter_context(files.replacing(directory / name))
                stream.write(data)
                stream.flush()
    except BaseException:
        if is_new:
            with suppress(OSError):
                directory.rmdir()
        raise
