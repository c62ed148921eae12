"""The plain grids and the dense belt that a table holds beside its polynomials."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookup import calls
from lookup.analysis import belts
from lookup.analysis.results import Belt
from lookup.arrays import Floats
from lookup.polynomials import Polynomials
from lookup.table_format import GRID_QUANTUM
from tablegen.spec import Spec

_MAX_GRID_ROWS = 101
_MAX_GRID_VARIABLE = 50
_GRID_POINTS_PER_UNIT = {"poisson": 2, "gaussian": 100, "student": 10}
_BELT_MU_MAX = {"poisson": 50, "gaussian": 10}
_BELT_POINTS_PER_UNIT = 100


class Labelled(NamedTuple):
    """Arrays over shared, named axes."""

    axes: dict[str, NDArray[Any]]
    arrays: dict[str, NDArray[Any]]


def grid_variable(spec: Spec) -> Floats:
    density = _GRID_POINTS_PER_UNIT[spec.model]
    last = int(min(spec.greatest, _MAX_GRID_VARIABLE) * density)
    return np.arange(0 if spec.least == 0 else -last, last + 1) / density


def _in_quanta(limits: Floats) -> NDArray[np.int64]:
    """Rounded, except that only an exact zero becomes 0."""
    return np.maximum(np.rint(limits / GRID_QUANTUM), limits > 0).astype(np.int64)


def grid_axes(spec: Spec) -> dict[str, NDArray[Any]]:
    axes: dict[str, NDArray[Any]] = {"cl": np.array(spec.levels)}
    if spec.axes.row:
        axes[spec.axes.row] = np.array(spec.rows[:_MAX_GRID_ROWS], dtype=np.int64)
    return axes | {spec.axes.variable: grid_variable(spec)}


def grid_values(spec: Spec, coordinates: Iterable[NDArray[Any]]) -> dict[str, NDArray[np.int64]]:
    """Both limits in quanta, at points given by one array for each of the grid_axes()."""
    cl, *row, variable = coordinates
    lower, upper = calls.limits(spec.call, spec.numbers(cl, row[0] if row else 0.0, variable))
    return {"lower": _in_quanta(lower), "upper": _in_quanta(upper)}


def plain_grid(spec: Spec) -> Labelled:
    axes = grid_axes(spec)
    mesh = np.meshgrid(*axes.values(), indexing="ij", sparse=True)
    return Labelled(axes, grid_values(spec, mesh))


def belt_line(spec: Spec, table: Polynomials, cl: float, mu: Floats, b: float) -> Belt:
    """The inverse of the intervals that `table` reports. A Gaussian belt ignores b."""
    call = spec.call._replace(source="auto", table=table)
    setting = {"b": b} if spec.model == "poisson" else {"sigma": 1.0}
    return belts.belt(call, {"mu": mu, "cl": cl} | setting, spec.options)


def dense_belt(spec: Spec, table: Polynomials) -> Labelled | None:
    if spec.model not in _BELT_MU_MAX:
        return None
    mu = np.arange(_BELT_MU_MAX[spec.model] * _BELT_POINTS_PER_UNIT + 1) / _BELT_POINTS_PER_UNIT
    counts = spec.model == "poisson"
    backgrounds = grid_variable(spec) if counts else np.zeros(1)
    # Counts are stored as floats too, since a one-sided belt has no greatest count.
    ends = np.empty((2, len(spec.levels), len(backgrounds), len(mu)), "f4" if counts else "f8")
    for i, j in np.ndindex(ends.shape[1:3]):
        ends[:, i, j] = belt_line(spec, table, spec.levels[i], mu, float(backgrounds[j]))
    axes = {"cl": np.array(spec.levels)} | ({"b": backgrounds} if counts else {}) | {"mu": mu}
    low, high = ends if counts else ends[:, :, 0]
    return Labelled(axes, {"low": low, "high": high})
