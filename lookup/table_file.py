"""Reads table files, a part at a time. Nothing leaves here before it has been checked."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lookup import registry, table_format
from lookup.levels import CL
from lookup.pieces import ORDER, Pieces
from lookup.table_format import Metadata, Part, TableError

_MAX_PART_DATASETS = 8
_ATTRIBUTE_KINDS = {str: "S", int: "i", float: "f"}


class TableFile:
    """A table's metadata and axes. The file is open only while a part is being read."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        with self._open() as file:
            self.metadata, attributes = self._read_metadata(file)
            self.sha256 = _attribute(file, "sha256", "S").decode()
            axes = _read_part(_member(file, "axes"))
            names = table_format.part_names(_level_count(axes), has_belt="belt" in file)
            self.part_hashes = {
                name: _attribute(file, "sha256", "S", name).decode() for name in names
            }
            if table_format.hash_table(attributes, self.part_hashes) != self.sha256:
                raise TableError("its metadata do not match its hash")
            self._check_hash("axes", axes)
            self.levels: tuple[float, ...] = tuple(axes["cl"].tolist())
            self.rows = axes["row"]
            self._check_contents()

    def error(self, reason: object) -> TableError:
        return TableError(f"cannot use table {self.path}: {reason}")

    def read(self, name: str) -> Part:
        if name not in self.part_hashes:
            raise self.error(f"it has no {name}")
        with self._open() as file:
            part = _read_part(_member(file, name))
            self._check_hash(name, part)
        return part

    def pieces(self, level: int) -> Pieces:
        part = self.read(table_format.level_part(level))
        try:
            starts = _typed(part, "start", np.float64, None)
            found = Pieces(
                self.rows,
                _typed(part, "count", np.int64, len(self.rows)),
                self.metadata.variable_min,
                self.metadata.variable_max,
                starts,
                _typed(part, "coefficient", np.int64, 2, ORDER, len(starts)),
            )
            if fault := found.fault():
                raise TableError(fault)
        except TableError as error:
            raise self.error(error) from None
        return found

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import h5py

        # Through a Python stream, HDF5 takes no lock; locks fail on some network file systems.
        with open(self.path, "rb") as stream:
            try:
                with h5py.File(stream, "r", rdcc_nbytes=0) as file:
                    yield file
            except TableError as error:
                raise self.error(error) from None
            except (OSError, KeyError, ValueError, TypeError, RuntimeError, OverflowError) as error:
                raise self.error(f"it is damaged, truncated or not a table ({error})") from error

    def _read_metadata(self, file: Any) -> tuple[Metadata, dict[str, Any]]:
        if (
            "format" not in file.attrs
            or _attribute(file, "format", "S") != table_format.FORMAT.encode()
        ):
            raise TableError("it is an HDF5 file, but not a beltbook table")
        version = _attribute(file, "format_version", "i")
        if version != table_format.FORMAT_VERSION:
            raise TableError(
                f"its format version is {version}, and this beltbook reads version "
                f"{table_format.FORMAT_VERSION}; a newer format needs a newer beltbook"
            )
        stored = {
            name: _attribute(file, name, _ATTRIBUTE_KINDS.get(kind, "S"))
            for name, kind in Metadata.__annotations__.items()
        }
        values: dict[str, Any] = {
            k: v.decode() if isinstance(v, bytes) else v.item() for k, v in stored.items()
        }
        return Metadata(**values | {"options": _parsed(values["options"])}), stored

    def _check_hash(self, name: str, part: Part) -> None:
        if table_format.hash_arrays(part) != self.part_hashes[name]:
            raise TableError(f"{name} does not match its hash: it was altered or replaced")

    def _check_contents(self) -> None:
        metadata, rows = self.metadata, self.rows
        model = registry.model(metadata.model)
        method = model.method(metadata.method)
        if model.axes is None or not isinstance(metadata.options, dict):
            raise TableError("its model or options cannot be tabulated")
        kinds = model.numbers()
        options = model.fixed_numbers(metadata.options)
        model.check_options(method, {k: kinds[k].checked(v) for k, v in options.items()})
        if not (
            rows[0] >= 0 and rows.max() <= table_format.MAX_ROW and np.all(rows[1:] > rows[:-1])
        ):
            raise TableError("its rows are out of order or out of range")
        ends = np.array([metadata.variable_min, metadata.variable_max])
        if not (ends[0] <= ends[1] and np.all(abs(ends) <= table_format.MAX_VARIABLE)):
            raise TableError("its range is not valid")
        # Look-ups skip the input checks for whatever lies inside a table.
        CL.check(np.array(self.levels))
        kinds[model.axes.variable].check(ends)
        if model.axes.row:
            kinds[model.axes.row].check(rows)


def _parsed(options: str) -> Any:
    if options == "{}":  # spares every standard table the import
        return {}
    import json

    return json.loads(options)


def _level_count(axes: Part) -> int:
    _typed(axes, "row", np.int64, None)
    count = len(_typed(axes, "cl", np.float64, None))
    if count > table_format.MAX_LEVELS:
        raise TableError(f"it declares {count} levels; the limit is {table_format.MAX_LEVELS}")
    return count


def _typed(part: Part, name: str, dtype: type, *shape: int | None) -> Any:
    array = part.get(name)
    if (
        array is None
        or array.dtype != dtype
        or array.size == 0
        or array.ndim != len(shape)
        or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True))
    ):
        raise TableError(f"dataset {name!r} is missing or has the wrong type or shape")
    return array


def _attribute(node: Any, name: str, kind: str, path: str = ".") -> Any:
    """Through h5py's low level, which lets the type be checked first and is far quicker."""
    from h5py import h5a

    attribute = h5a.open(node.id, name.encode(), obj_name=path.encode())
    dtype = attribute.dtype
    if attribute.shape != () or dtype.kind != kind or dtype.itemsize > table_format.MAX_TEXT_BYTES:
        raise TableError(f"attribute {name!r} has the wrong type: the file was altered")
    value = np.empty((), dtype)
    attribute.read(value)
    return value[()]


def _member(group: Any, path: str) -> Any:
    """Follows no links to other files."""
    import h5py

    for name in path.split("/"):
        if not isinstance(group.get(name, getlink=True), h5py.HardLink):
            raise TableError(f"{path} is missing")
        group = group[name]
    return group


def _read_part(group: Any) -> Part:
    import h5py

    if not isinstance(group, h5py.Group) or len(group) > _MAX_PART_DATASETS:
        raise TableError(f"{group.name} is not a part of a table")
    datasets = {name: _member(group, name) for name in group}
    for dataset in datasets.values():
        if (
            not isinstance(dataset, h5py.Dataset)
            or dataset.dtype.kind not in "if"
            or dataset.shape is None
            or dataset.is_virtual
            or dataset.external
        ):
            raise TableError(f"{dataset.name} is not a plain numeric dataset")
        elements = max(np.prod(x, dtype=float) for x in (dataset.shape, dataset.chunks or ()))
        if elements * dataset.dtype.itemsize > table_format.MAX_DATASET_BYTES:
            raise TableError(
                f"{dataset.name} declares shape {dataset.shape}, over the limit of "
                f"{table_format.MAX_DATASET_BYTES >> 20} MiB for a dataset"
            )
    part = {}
    for name, dataset in datasets.items():
        part[name] = np.asarray(dataset[()], dataset.dtype.newbyteorder("="))
        if "scale_factor" in dataset.attrs:
            part[f"{name}@scale_factor"] = np.asarray(_attribute(dataset, "scale_factor", "f"))
    return part
