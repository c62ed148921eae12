"""The calculator's data. They are scripts, as a page opened from disk cannot fetch other files."""

import json
from typing import Any

import numpy as np

from lookup.calls import SMALL_LIMIT
from lookup.keywords import Number
from lookup.pieces import ORDER, QUANTUM
from lookup.registry.entries import PER_EFFICIENCY, RATIO, SIGMA
from lookup.table_format import TOLERANCE
from tablegen import describe
from tablegen.site.entries import Entry, level_name


def _script(function: str, *arguments: Any) -> bytes:
    listed = ",".join(json.dumps(argument, separators=(",", ":")) for argument in arguments)
    return f"beltbook.{function}({listed});\n".encode()


def level_script(entry: Entry, level: int) -> bytes:
    pieces = entry.table.file.pieces(level)
    data = {
        "rows": pieces.rows.tolist(),
        "offsets": [0, *np.cumsum(pieces.counts).tolist()],
        "least": pieces.least,
        "greatest": pieces.greatest,
        "starts": pieces.starts.tolist(),
        "order": ORDER,
        "quantum": QUANTUM,
        "coefficients": pieces.coefficients.transpose(2, 0, 1).ravel().tolist(),
    }
    return _script("receive", entry.data(level), data)


def _field(role: str, number: Number) -> dict[str, Any]:
    kept = ("name", "meaning", "least", "greatest", "whole", "above", "valid_range")
    example = 1.0 if role == "unit" else max(number.least, 0.0)
    return {"role": role, "example": example} | {name: getattr(number, name) for name in kept}


def _listing(entry: Entry) -> dict[str, Any]:
    table, scaling = entry.table, entry.method.scaling
    roles = {name: role for role, name in describe.axes_of(table)._asdict().items()}
    numbers = entry.model.numbers()
    return {
        "slug": entry.slug,
        "model": table.model,
        "name": entry.name,
        "page": entry.page,
        "parameter": "μ/σ" if scaling == RATIO else "μ",
        "covers": describe.covers(table, entry.method),
        "range": table.polynomials.describe_range(),
        "edition": table.edition,
        "accuracy": max(TOLERANCE, table.max_error),
        "smallLimit": SMALL_LIMIT,
        "dividesVariable": scaling in (SIGMA, RATIO),
        "limitPower": {SIGMA: 1, PER_EFFICIENCY: -1}.get(scaling, 0),
        "fields": [_field(roles[name], x) for name, x in numbers.items() if name in roles],
        "mainLevel": entry.main_level,
        "levels": [
            {"cl": cl, "label": level_name(cl), "script": entry.data(i)}
            for i, cl in enumerate(table.levels)
        ],
    }


def catalogue_script(entries: list[Entry]) -> bytes:
    return _script("start", [_listing(entry) for entry in entries])
