"""What a table file holds, and how it is hashed. docs/format.md is the specification."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

FORMAT = "beltbook-table"
FORMAT_VERSION = 1
TOLERANCE = 1e-6  # between any table and its kernel, in standard units
GRID_QUANTUM = 1e-6

# Limits on what a file may declare, so that reading one is always quick and small.
MAX_LEVELS = 64
MAX_ROW = 100_000
MAX_VARIABLE = 10_000.0
MAX_DATASET_BYTES = 2**27
MAX_TEXT_BYTES = 4096

Part = dict[str, np.ndarray[Any, Any]]


class TableError(ValueError):
    """A file is not a table that this version can read, or it has been damaged or altered."""


class Metadata(NamedTuple):
    """The root attributes, apart from the hash."""

    format: str
    format_version: int
    edition: int
    model: str
    method: str
    options: dict[str, Any]  # JSON in the file
    citation: str
    max_error: float
    variable_min: float
    variable_max: float


def level_part(index: int) -> str:
    return f"polynomials/{index}"


def part_names(levels: int, *, has_belt: bool) -> list[str]:
    return ["axes", *map(level_part, range(levels)), "grid", *(["belt"] if has_belt else [])]


def hash_arrays(arrays: Mapping[str, Any]) -> str:
    """SHA-256 of the names, types, shapes and values. HDF5's own bytes vary with its version."""
    digest = hashlib.sha256()
    for name in sorted(arrays):
        array = np.asarray(arrays[name])
        array = array.astype(array.dtype.newbyteorder("<"), order="C", copy=False)
        digest.update(f"{name} {array.dtype.str} {'x'.join(map(str, array.shape))}\n".encode())
        digest.update(array.reshape(-1).data)
    return digest.hexdigest()


def hash_table(attributes: Mapping[str, Any], part_hashes: Mapping[str, str]) -> str:
    """The hash of the whole: the root attributes, and each part's hash under its path."""
    parts = {f"/{path}": np.bytes_(digest) for path, digest in part_hashes.items()}
    return hash_arrays({**attributes, **parts})
