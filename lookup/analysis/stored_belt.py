"""The dense belt in a table file."""

import numpy as np

from lookup import registry
from lookup.analysis.study import Study
from lookup.arrays import Floats
from lookup.levels import LEVEL_TOLERANCE
from lookup.table_file import TableFile


class StoredBelt:
    def __init__(self, file: TableFile) -> None:
        part = file.read("belt")
        names = ("cl", "b", "mu") if file.metadata.model == "poisson" else ("cl", "mu")
        missing = np.empty(0)
        self.axes = {name: part.get(name, missing) for name in names}
        self.ends = [part.get(name, missing) for name in ("low", "high")]
        shape = tuple(axis.size for axis in self.axes.values())
        if not (
            all(axis.ndim == 1 and axis.size for axis in self.axes.values())
            and all(end.shape == shape for end in self.ends)
            and np.array_equal(self.axes["cl"], file.levels)
        ):
            raise file.error("its belt does not match its axes")

    def read(self, study: Study) -> Floats:
        """(low, high) for each element, NaN for those off the grid."""
        numbers = study.numbers
        sigma = numbers.get("sigma", 1.0)
        with np.errstate(over="ignore"):
            wanted = numbers | {"mu": study.column("mu") / sigma}
        index, stored = [], np.ones(study.size, dtype=bool)
        for name, axis in self.axes.items():
            slack = LEVEL_TOLERANCE if name == "cl" else 0.0
            index.append(np.minimum(np.searchsorted(axis, wanted[name] - slack), len(axis) - 1))
            stored &= abs(axis[index[-1]] - wanted[name]) <= slack

        fixed = study.call.table.options_for(numbers) if study.call.table else {}
        arguments = {"cl", *(number.name for number in study.call.model.arguments)}
        for name in study.settings().keys() - arguments - fixed.keys():
            stored &= numbers[name] == registry.number_kinds(study.call.model_name)[name].default
        ends = [end[tuple(index)].astype(np.float64) * sigma for end in self.ends]
        return np.where(stored, ends, np.nan)
