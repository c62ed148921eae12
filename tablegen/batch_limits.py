"""The limits for a block of a file's rows, or the place and cause of its first bad row."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lookup import calls
from lookup.arrays import Floats, Values
from lookup.keywords import Choice, InputError, Pair
from lookup.levels import CL
from tablegen.columns import Layout
from tablegen.delimited import Block
from tablegen.numerals import Notation

Cells = dict[str, list[str]]  # by keyword


class Calculator(NamedTuple):
    layout: Layout
    headings: list[str]
    notation: Notation
    options: dict[str, Values]  # for all rows, with pairs as their two parts
    source: str
    workers: int

    def limits(self, block: Block) -> tuple[Floats, Floats]:
        try:
            return self._limits(block)
        except (ValueError, ArithmeticError) as error:
            if len(block.texts) == 1:
                raise ValueError(f"{self._place(block.lines[0], error)}: {error}") from None
        # Halving finds the first bad row whatever the fault, even one that names no element.
        lower, upper = np.hstack([self.limits(half) for half in block.halves()])
        return lower, upper

    def _place(self, line: int, error: Exception) -> str:
        name = getattr(error, "argument", "")
        parts = [
            part.name for x in self.layout.model.keywords if x.name == name for part in x.parts
        ]
        columns = self.layout.columns
        named = [repr(self.headings[columns[x]]) for x in parts or [name] if x in columns]
        return f"line {line}, column {' or '.join(named)}" if named else f"line {line}"

    def _limits(self, block: Block) -> tuple[Floats, Floats]:
        cells = {name: block.column(i) for name, i in self.layout.columns.items()}
        lower, upper = np.empty((2, len(block.texts)))
        for places, words, numbers in self._groups(cells):
            values = {name: self._read(name, column) for name, column in numbers.items()}
            lower[places], upper[places] = self._interval(self.options | words | values)
        return lower, upper

    def _groups(self, cells: Cells) -> Iterator[tuple[Values, dict[str, str], Cells]]:
        """Rows that one call can answer: with the same words, and the same cells left empty."""
        model = self.layout.model
        worded = {"method", *(x.name for x in model.keywords if isinstance(x, Choice))}
        required = {number.name for number in model.arguments}
        traits: dict[str, list[Values]] = {}
        for name, column in cells.items():
            if name in worded:
                traits[name] = list(map(str.strip, column))
            elif name not in required and not all(map(str.strip, column)):
                traits[name] = list(map(bool, map(str.strip, column)))
        if not traits:
            yield slice(None), {}, cells
        groups = defaultdict(list)
        for place, shared in enumerate(zip(*traits.values(), strict=True)):
            groups[shared].append(place)
        for shared, places in groups.items():
            trait = dict(zip(traits, shared, strict=True))
            words = {name: word.lower() for name, word in trait.items() if name in worded and word}
            numeric = [name for name in cells if name not in worded and trait.get(name, True)]
            yield places, words, {name: [cells[name][i] for i in places] for name in numeric}

    def _read(self, name: str, column: list[str]) -> Values:
        try:
            values = self.notation.read(column)
        except ValueError as error:
            raise InputError(str(error), name) from None
        return float(values[0]) if len(values) == 1 else values  # so that errors give no index

    def _interval(self, values: dict[str, Values]) -> tuple[Values, Values]:
        model = self.layout.model
        method = values.pop("method", model.default_method)
        if method is None:
            known = ", ".join(method.name for method in model.methods)
            raise InputError(f"{model.name} has no default method; give one of {known}", "method")
        arguments = {x.name: values.pop(x.name, x.default) for x in (*model.arguments, CL)}
        for pair in model.keywords:
            if isinstance(pair, Pair) and any(part.name in values for part in pair.parts):
                for part in pair.parts:
                    if part.name not in values:
                        raise InputError(f"{pair.name} needs {part.name} too", part.name)
                values[pair.name] = tuple(values.pop(part.name) for part in pair.parts)
        call = calls.Call(model.name, method, self.source, self.workers)
        return calls.interval(call, arguments, values)
