"""pandas Series and DataFrames: elements pair by label, and a missing label gives a gap."""

from typing import Any

import numpy as np
import pandas as pd

from lookup.arrays import Values
from lookup.containers import Elementwise
from lookup.keywords import InputError

Labels = dict[str, Any]  # for one axis of the result, the Index of each argument that has one


def apply(
    function: Elementwise, arguments: dict[str, Values], held: list[str], outputs: int
) -> list[Values]:
    labels = _labels_by_axis({name: arguments[name] for name in held})
    axes = [_joined(indexes) for indexes in labels]
    contents = dict(arguments)
    for name, value in arguments.items():
        if name in held:
            contents[name] = _aligned(name, value, axes[-value.ndim :])
        else:
            _check_unlabelled(name, np.shape(value), labels, axes)
    nullable = any(_is_nullable(arguments[name]) for name in held)
    container = pd.Series if len(axes) == 1 else pd.DataFrame
    results = [container(np.ma.filled(result, np.nan), *axes) for result in function(contents)]
    return [result.astype("Float64") for result in results] if nullable else results


def _labels_by_axis(held: dict[str, Values]) -> list[Labels]:
    """As in pandas' arithmetic, a Series runs along the columns of a DataFrame."""
    last = {name: value.axes[-1] for name, value in held.items()}
    rows = {name: value.index for name, value in held.items() if value.ndim == 2}
    if not rows:
        return [last]
    columns = {name: last[name] for name in rows}
    known = {label for index in columns.values() for label in index}
    for name, index in last.items():
        if name not in rows and not known.issuperset(index):
            raise InputError(
                f"a Series pairs with the columns of a DataFrame, and {name} has other labels; "
                f"for one value a row, pass {name}.reindex(frame.index).to_numpy()[:, None]",
                name,
            )
    return [rows, columns | last]


def _same(index: Any, other: Any) -> bool:
    return bool(index.equals(other) and (index.nlevels == 1 or index.names == other.names))


def _joined(indexes: Labels) -> Any:
    """The labels of the first argument, followed by any that only the others have."""
    joined = max(indexes.values(), key=lambda index: index.nlevels)
    for name, index in indexes.items():
        if index.nlevels == joined.nlevels and not _same(index, joined):
            if index.nlevels > 1 and index.names != joined.names:
                _check_levels(name, index, joined)
                index = index.reorder_levels(joined.names)
            extra = index[~index.isin(joined)]
            joined = joined.append(extra) if len(extra) else joined
    return joined


def _check_levels(name: str, index: Any, joined: Any) -> None:
    if None in index.names or not set(index.names) <= set(joined.names):
        raise InputError(
            f"{name} cannot be aligned: its index has the levels {list(index.names)}, "
            f"and another has {list(joined.names)}",
            name,
        )


def _aligned(name: str, value: Values, axes: list[Any]) -> Values:
    for axis, (own, wanted) in enumerate(zip(value.axes, axes, strict=True)):
        if _same(own, wanted):
            continue
        if not own.is_unique:
            raise InputError(
                f"{name} cannot be aligned: its labels repeat, and differ from another argument's",
                name,
            )
        if wanted.nlevels > 1 and own.names != wanted.names:
            _check_levels(name, own, wanted)
            levels = [wanted.get_level_values(level) for level in own.names]
            wanted = pd.MultiIndex.from_arrays(levels) if own.nlevels > 1 else levels[0]
        value = value.reindex(wanted, axis=axis)
    if all(dtype.kind in "fiub" for dtype in _dtypes(value)):
        return value.to_numpy(np.float64, na_value=np.nan)
    return np.where(value.isna(), np.nan, value.to_numpy(object))


def _check_unlabelled(
    name: str, shape: tuple[int, ...], labels: list[Labels], axes: list[Any]
) -> None:
    """A plain array pairs by position, which means something only if all have the same order."""
    along = list(zip(shape[::-1], labels[::-1], axes[::-1], strict=False))
    for length, indexes, axis in along:
        if length != 1 and not all(_same(index, axis) for index in indexes.values()):
            raise InputError(
                f"{name} has no labels, while those of {' and '.join(indexes)} differ, "
                "so its order is ambiguous; give it an index too",
                name,
            )
    if len(shape) > len(axes) or any(length not in (1, len(axis)) for length, _, axis in along):
        raise InputError(
            f"{name} has shape {shape}, which does not broadcast to the shape "
            f"{tuple(map(len, axes))} of the pandas arguments",
            name,
        )


def _dtypes(value: Values) -> list[Any]:
    return [value.dtype] if value.ndim == 1 else list(value.dtypes)


def _is_nullable(value: Values) -> bool:
    return any(getattr(dtype, "na_value", None) is pd.NA for dtype in _dtypes(value))
