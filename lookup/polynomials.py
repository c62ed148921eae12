"""A table's polynomials in use: which levels and options they answer for."""

from typing import Any, Protocol

import numpy as np

from lookup import registry
from lookup._evaluator import Rows
from lookup.arrays import Integers, Numbers, Operand, as_double, is_array
from lookup.keywords import refuse, show
from lookup.levels import LEVEL_TOLERANCE
from lookup.pieces import Pieces, lay_out
from lookup.registry.entries import Axes
from lookup.table_format import Metadata


class Source(Protocol):
    """A table file, or a table still being built."""

    metadata: Metadata
    levels: tuple[float, ...]
    rows: Integers

    def pieces(self, level: int) -> Pieces: ...


class Polynomials:
    """A table's levels, each made ready for the evaluator when first needed."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.options: dict[str, Any] = source.metadata.options
        self._loaded: dict[int, Rows] = {}

    def __reduce__(self) -> tuple[type["Polynomials"], tuple[Source]]:
        return Polynomials, (self.source,)

    def levels_at(self, cl: Operand) -> list[Rows]:
        """The levels that some element of `cl` asks for."""
        levels = enumerate(self.source.levels)
        if is_array(cl):
            cl = as_double(cl)
            wanted = [i for i, level in levels if np.any(abs(cl - level) <= LEVEL_TOLERANCE)]
        else:
            wanted = [i for i, level in levels if abs(cl - level) <= LEVEL_TOLERANCE]
        return [self._loaded.get(index) or self._load(index) for index in wanted]

    def _load(self, index: int) -> Rows:
        # No lock, which a fork could inherit held: racing threads merely load it twice.
        rows = Rows(self.source.levels[index], lay_out(self.source.pieces(index)))
        return self._loaded.setdefault(index, rows)

    def options_for(self, numbers: Numbers) -> Numbers:
        """The table's fixed options in a call's units. The call may repeat but not change them."""
        model = registry.model(self.source.metadata.model)
        kinds = registry.number_kinds(model.name)
        unit = as_double(numbers.get(model.table_axes().unit, 1.0))
        fixed = {
            name: value * unit if kinds[name].in_units else value
            for name, value in model.fixed_numbers(self.options).items()
        }
        for name in fixed.keys() & numbers.keys():
            message = f"this table was built for {name}={{fixed}}, not {{given}}"
            differs = abs(numbers[name] - fixed[name]) > 1e-12 * abs(fixed[name])
            refuse(differs, name, message, fixed=fixed[name], given=numbers[name])
        return fixed

    def describe_range(self) -> str:
        metadata = self.source.metadata
        axes = registry.model(metadata.model).table_axes()
        return range_text(axes, self.source.rows, metadata.variable_min, metadata.variable_max)

    def describe(self) -> str:
        return f"{self.describe_range()} and cl in [{levels_text(self.source.levels)}]"


def range_text(axes: Axes, rows: Integers, least: float, greatest: float) -> str:
    variable = axes.variable if axes.variable == "b" else f"{axes.variable}/{axes.unit}"
    text = f"{variable} from {show(least)} to {show(greatest)}"
    contiguous = len(rows) > 2 and rows[-1] - rows[0] == len(rows) - 1
    listed = f"from {rows[0]} to {rows[-1]}" if contiguous else f"in {rows.tolist()}"
    return f"{axes.row} {listed}, {text}" if axes.row else text


def levels_text(levels: tuple[float, ...]) -> str:
    """With enough digits to ask for each level again."""
    return ", ".join(f"{level:.13g}" for level in levels)
