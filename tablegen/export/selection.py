"""The part of a table that an export holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lookup import Table, registry
from lookup.arrays import Floats
from lookup.keywords import Number, show
from lookup.levels import CL, DEFAULT_CL, LEVEL_TOLERANCE
from lookup.polynomials import levels_text
from lookup.registry.entries import RATIO, SIGMA, Axes, Method, Model
from tablegen import describe
from tablegen.export import ranges, spelling

_DECIMALS = Number("decimals", "decimal places of a limit", 0.0, 6.0, whole=True)

Cell = tuple[str, str] | None  # None is the empty set


@dataclass(frozen=True)
class Selection:
    """Make one with select(), which checks it."""

    table: Table
    method: Method
    levels: tuple[float, ...]
    rows: Floats
    variable: Floats  # the grid, or for polynomials its two ends
    decimals: int | None
    name: str | None

    @property
    def model(self) -> Model:
        return registry.model(self.table.model)

    @property
    def axes(self) -> Axes:
        return describe.axes_of(self.table)

    @property
    def facts(self) -> dict[str, str]:
        return describe.facts(self.table, self.method)

    @property
    def quantity(self) -> str:
        """What the limits bound, when the unit is 1."""
        return {SIGMA: f"mu/{self.axes.unit}", RATIO: "mu/sigma"}.get(self.method.scaling, "mu")

    def label(self, argument: str) -> str:
        """What an argument stands for, when the unit is 1."""
        scaled = argument == self.axes.variable and self.method.scaling in (SIGMA, RATIO)
        return f"{argument}/{self.axes.unit}" if scaled else argument

    def grid(self) -> dict[str, Floats]:
        """The values along each axis, in the order of the model's arguments."""
        values = {self.axes.row: self.rows, self.axes.variable: self.variable}
        return {x.name: values[x.name] for x in self.model.arguments if x.name in values}

    def points(self) -> dict[str, Floats]:
        """Each of the model's arguments at every point of the grid, the last axis fastest."""
        grid = self.grid()
        mesh = dict(zip(grid, np.meshgrid(*grid.values(), indexing="ij"), strict=True))
        ones = np.ones(len(self.rows) * len(self.variable))
        return {x.name: mesh.get(x.name, ones).ravel() for x in self.model.arguments}

    def limits(self, cl: float) -> list[tuple[float, float]]:
        """The interval at each of the points(), as the model's own `interval` gives it."""
        lower, upper = self.table.interval(*self.points().values(), cl=cl, source="auto")
        return list(zip(lower.tolist(), upper.tolist(), strict=True))

    def cells(self, cl: float, default_decimals: int) -> list[Cell]:
        """The limits(), rounded and spelled."""
        decimals = default_decimals if self.decimals is None else self.decimals
        return [
            spelling.limits(lower, upper, decimals) if upper > 0 else None
            for lower, upper in self.limits(cl)
        ]


def _levels(table: Table, cl: Any) -> tuple[float, ...]:
    if cl is None:
        return (DEFAULT_CL,) if DEFAULT_CL in table.levels else table.levels
    chosen = set()
    for wanted in ranges.finite("cl", cl).tolist():
        CL.check(wanted)
        nearest = table.levels[np.argmin(abs(np.array(table.levels) - wanted))]
        if abs(nearest - wanted) > LEVEL_TOLERANCE:
            raise ValueError(
                f"cl = {show(wanted)} is not a level of the table, which holds "
                f"{levels_text(table.levels)}; `beltbook build --cl` makes other levels"
            )
        chosen.add(nearest)
    return tuple(sorted(chosen))


def _decimals(decimals: Any) -> int | None:
    return (
        None if decimals is None else int(_DECIMALS.checked(ranges.finite("decimals", decimals)[0]))
    )


def select(
    table: Table,
    max_intervals: int | None,
    *,
    method: str | None = None,
    cl: Any = None,
    decimals: int | None = None,
    name: str | None = None,
    **choices: Any,
) -> Selection:
    """A grid of at most `max_intervals`, or with None a span of the polynomials."""
    axes, on_grid = describe.axes_of(table), max_intervals is not None
    row = ranges.take_request(axes.row, choices)
    request = ranges.take_request(axes.variable, choices)
    for choice, value in choices.items():
        if value is not None:
            over = " and ".join(filter(None, (axes.row, axes.variable)))
            raise ValueError(f"{choice} does not apply to a {table.model} table, over {over}")
    if on_grid and name is not None:
        raise ValueError("name applies only to a C header")
    if not on_grid and decimals is not None:
        raise ValueError("decimals does not apply to a C header, which gives every digit")
    levels = _levels(table, cl)
    rows = ranges.rows(table, row, for_page=on_grid)
    if max_intervals is None:
        variable = ranges.variable_span(table, request)
    else:
        variable = ranges.variable_grid(table, request, max_intervals)
        if (count := len(levels) * len(rows) * len(variable)) > max_intervals:
            raise ValueError(
                f"that is {count:,} intervals, and this format allows {max_intervals:,}; "
                "take fewer levels, a shorter range or a larger step"
            )
    entry = table.entry(method)
    return Selection(table, entry, levels, rows, variable, _decimals(decimals), name)
