"""Turns fitted pieces into the bytes of a table file."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from lookup import table_format
from lookup.pieces import ORDER, QUANTUM, Pieces
from lookup.polynomials import Polynomials
from lookup.table_format import Metadata, Part
from tablegen import files, grids
from tablegen.spec import Spec, edition

_CHUNK_BYTES = 2**21
_SIGNATURE_BYTES = 8


@dataclass
class _Unwritten:
    """A lookup.polynomials.Source in memory, so that the belt can invert the new intervals."""

    metadata: Metadata
    levels: tuple[float, ...]
    rows: NDArray[np.int64]
    all_pieces: list[Pieces]

    def pieces(self, level: int) -> Pieces:
        return self.all_pieces[level]


def table_bytes(spec: Spec, levels: list[Pieces], max_error: float) -> bytes:
    metadata = Metadata(
        table_format.FORMAT, table_format.FORMAT_VERSION, edition(), spec.model, spec.method,
        spec.options, spec.entry.citation, max_error, spec.least, spec.greatest,
    )  # fmt: skip
    rows = levels[0].rows
    belt = grids.dense_belt(spec, Polynomials(_Unwritten(metadata, spec.levels, rows, levels)))
    stream = io.BytesIO()
    # From this version on, HDF5 checksums its own structures. With a chunk cache, the order of
    # the bytes would depend on when Python collects each dataset.
    with h5py.File(stream, "w", libver=("v110", "v110"), rdcc_nbytes=0) as file:
        _Group(file, "axes", {"cl": np.array(spec.levels), "row": rows}).seal()
        for index, pieces in enumerate(levels):
            _write_pieces(file, table_format.level_part(index), pieces)
        _write_labelled(file, "grid", grids.plain_grid(spec), table_format.GRID_QUANTUM)
        if belt:
            _write_labelled(file, "belt", belt, None)
        attributes = metadata._asdict() | {"options": json.dumps(spec.options, sort_keys=True)}
        attributes = {name: _attribute(value) for name, value in attributes.items()}
        names = table_format.part_names(len(levels), has_belt=belt is not None)
        hashes = {name: file[name].attrs["sha256"].decode() for name in names}
        file.attrs.update(attributes)
        file.attrs["sha256"] = _attribute(table_format.hash_table(attributes, hashes))
    return stream.getvalue()


def save(contents: bytes, path: Path) -> None:
    """The signature goes last, so that what a killed build leaves behind is not HDF5."""
    with files.replacing(path) as stream:
        stream.write(bytes(_SIGNATURE_BYTES) + contents[_SIGNATURE_BYTES:])
        files.sync(stream)
        stream.seek(0)
        stream.write(contents[:_SIGNATURE_BYTES])


def _attribute(value: str | int | float) -> Any:
    # Fixed-length strings: a damaged variable-length one can hang the HDF5 library.
    if isinstance(value, str):
        return np.bytes_(value.encode())
    return np.int64(value) if isinstance(value, int) else np.float64(value)


def _write_pieces(file: Any, name: str, pieces: Pieces) -> None:
    sizes = {"piece": len(pieces.starts), "limit": 2, "order": ORDER}
    axes = {axis: np.arange(size, dtype=np.int64) for axis, size in sizes.items()}
    group = _Group(file, name, axes | {"row": pieces.rows})
    group.add("count", pieces.counts, ["row"])
    group.add("start", pieces.starts, ["piece"])
    # A chunk for each limit and order holds numbers of like size, which compress well.
    group.add("coefficient", pieces.coefficients, ["limit", "order", "piece"], QUANTUM)
    group.seal()


def _write_labelled(file: Any, name: str, data: grids.Labelled, scale: float | None) -> None:
    group = _Group(file, name, data.axes)
    for dataset, array in data.arrays.items():
        group.add(dataset, array, list(data.axes), scale, chunked_axes=2)
    group.seal()


class _Group:
    """One part of the file, which collects what its hash covers."""

    def __init__(self, file: Any, name: str, axes: Part) -> None:
        self.group = file.create_group(name)
        self.part: Part = {}
        for axis, values in axes.items():
            self.add(axis, values, [])
            self.group[axis].make_scale(axis)

    def add(
        self,
        name: str,
        array: NDArray[Any],
        axes: list[str],
        scale: float | None = None,
        chunked_axes: int = 1,
    ) -> None:
        storage: dict[str, Any] = {}
        if array.nbytes > 2048:
            chunk = [1] * (array.ndim - chunked_axes) + list(array.shape[-chunked_axes:])
            chunk[-1] = min(chunk[-1], _CHUNK_BYTES // array.itemsize)
            storage = {"chunks": tuple(chunk), "compression": 6, "shuffle": True}
        dataset = self.group.create_dataset(name, data=array, track_times=False, **storage)
        for dimension, axis in zip(dataset.dims, axes, strict=False):
            dimension.attach_scale(self.group[axis])
        self.part[name] = array
        if scale is not None:
            dataset.attrs["scale_factor"] = self.part[f"{name}@scale_factor"] = np.array(scale)

    def seal(self) -> None:
        self.group.attrs["sha256"] = _attribute(table_format.hash_arrays(self.part))
