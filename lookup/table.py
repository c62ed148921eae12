"""A table file as users hold it."""

import os
from pathlib import Path
from typing import Any

from lookup import calls, registry
from lookup._evaluator import Shortcut
from lookup.arrays import Values
from lookup.keywords import InputError
from lookup.levels import DEFAULT_CL
from lookup.polynomials import Polynomials
from lookup.registry.entries import Method, Model
from lookup.result import Interval
from lookup.table_file import TableFile


class Table:
    """One method's intervals and belts. Parts are read and checked when first needed.

    A table is safe to share between threads and across forks. It pickles as its path and
    hashes, so the process that unpickles it must see the same file.
    """

    def __init__(self, file: TableFile) -> None:
        self.file = file
        self.path: Path = Path(file.path)
        self.sha256: str = file.sha256
        self.levels: tuple[float, ...] = file.levels
        self.model: str = file.metadata.model
        self.method: str = file.metadata.method
        self.options: dict[str, Any] = dict(file.metadata.options)
        self.edition: int = file.metadata.edition
        self.citation: str = file.metadata.citation
        self.max_error: float = file.metadata.max_error
        self.polynomials = Polynomials(file)
        self._shortcut = Shortcut(Interval, ())
        self._stored_belt: Any = None

    def __reduce__(self) -> tuple[type["Table"], tuple[TableFile]]:
        return Table, (self.file,)

    def __repr__(self) -> str:
        options = "".join(f", {name}={value}" for name, value in self.options.items())
        return (
            f"<Table {self.model} {self.method}{options}, edition {self.edition}: "
            f"{self.polynomials.describe()}>"
        )

    def interval(
        self, *args: Values, cl: Values = DEFAULT_CL, source: str = "table", **keywords: Values
    ) -> Interval:
        """The interval, for the same arguments as the model's own `interval`.

        The method and its options are the table's; options in the units of x were fixed as
        multiples of sigma. A query outside the table is an error unless `source="auto"`.
        """
        if not keywords and (found := self._scalar(args, cl, source)):
            return found
        call = self._call(source, keywords)
        arguments = _bind(call.model, call.model.arguments, args, keywords)
        return calls.interval(call, arguments | {"cl": cl}, keywords, self._shortcut)

    def belt(
        self, *args: Values, cl: Values = DEFAULT_CL, source: str = "auto", **keywords: Values
    ) -> Any:
        """The belt, for the same arguments as the model's own `belt`.

        Points on the stored grid are read from the file. Others are found from the intervals.
        """
        from lookup.analysis import belts
        from lookup.analysis.stored_belt import StoredBelt
        from lookup.analysis.study import MU

        call = self._call(source, keywords)
        if self._stored_belt is None:
            self._stored_belt = StoredBelt(self.file)
        arguments = _bind(call.model, (MU, *call.model.arguments[1:]), args, keywords)
        stored = None if source == "exact" else self._stored_belt
        return belts.belt(call, arguments | {"cl": cl}, keywords, stored)

    def entry(self, method: str | None = None) -> Method:
        """The registry's entry for the table's method, or for one that shares it, as "cls" does."""
        found = registry.model(self.model).method(method or self.method)
        if self.method not in (found.name, found.same_table_as):
            raise InputError(f"this table holds method {self.method!r}, not {method!r}", "method")
        return found

    def _scalar(self, args: tuple[Values, ...], cl: Values, source: str) -> Interval | None:
        if self.model == "poisson" and len(args) == 2:
            return self._shortcut.find(self.method, source, cl, args[0], args[1], 1.0, ())
        if self.model == "gaussian" and 1 <= len(args) <= 2:
            sigma = args[1] if len(args) == 2 else 1.0
            return self._shortcut.find(self.method, source, cl, 0, args[0], sigma, ())
        if self.model == "student" and len(args) == 3:
            return self._shortcut.find(self.method, source, cl, args[2], args[0], args[1], ())
        return None

    def _call(self, source: str, keywords: dict[str, Values]) -> calls.Call:
        """Takes `method` and `workers` out of the keywords."""
        method = self.entry(keywords.pop("method", None)).name
        return calls.Call(self.model, method, source, keywords.pop("workers", 1), self.polynomials)


def _bind(
    model: Model, expected: Any, args: tuple[Values, ...], keywords: dict[str, Values]
) -> dict[str, Values]:
    """Name the positional arguments, taking those given by name out of the keywords."""
    names = [number.name for number in expected]
    bound = dict(zip(names, args, strict=False))
    for number in expected[len(args) :]:
        bound[number.name] = keywords.pop(number.name, number.default)
    if len(args) > len(names) or any(v is None or k in keywords for k, v in bound.items()):
        raise TypeError(f"a {model.name} table takes the arguments ({', '.join(names)}), once each")
    return bound


def load(path: str | os.PathLike[str]) -> Table:
    """Open a table file. Raises TableError if it is foreign, newer, damaged or altered."""
    return Table(TableFile(path))
