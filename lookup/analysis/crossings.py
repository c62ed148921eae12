"""Inverts a limit, as a function of the observation, without assuming that it is monotone."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookup.arrays import Floats

Side = Literal["left", "right"]
Curve = Callable[[Floats], Floats]

# An interval misses mu if lower > mu or if upper < mu. So a lower limit equal to mu counts as
# below it, and an upper one does not: these are the sides for numpy.searchsorted.
SIDES: tuple[Side, Side] = ("left", "right")

_SUBDIVISION = np.linspace(0, 1, 33)


class Crossings(NamedTuple):
    """Every place where a limit passes one of some sorted levels."""

    starts_below: NDArray[np.bool_]  # for each level
    level: NDArray[np.intp]  # the rest are for each crossing
    place: Floats
    direction: Floats  # 1 upwards, -1 downwards

    def probability_below(self, beyond: Floats) -> Floats:
        """P(the limit is below each level), given P(observation > place) for each crossing."""
        leaving = np.bincount(self.level, self.direction * beyond, len(self.starts_below))
        return np.asarray(self.starts_below - leaving)

    def first(self) -> Floats:
        """Where the limit first stops being below each level."""
        places = np.full(len(self.starts_below), np.inf)
        np.minimum.at(places, self.level, self.place)
        return np.where(self.starts_below, places, -np.inf)

    def last(self) -> Floats:
        """Where the limit is below each level for the last time."""
        places = np.full(len(self.starts_below), -np.inf)
        np.maximum.at(places, self.level, self.place)
        ends_below = self.probability_below(np.ones(len(self.level))) > 0.5
        return np.where(ends_below, np.inf, places)


def _expand(ranks: NDArray[np.intp], cells: NDArray[np.intp]) -> tuple[NDArray[np.intp], ...]:
    """(cell, level) for each level between the ranks at a cell and at the node after it."""
    here, following = ranks[cells], ranks[cells + 1]
    counts = abs(following - here)
    offsets = np.minimum(here, following) - np.cumsum(counts) + counts
    return np.repeat(cells, counts), np.arange(counts.sum()) + np.repeat(offsets, counts)


def of_counts(counts: Floats, limits: Floats, levels: Floats, side: Side) -> Crossings:
    """The crossings of a limit known at consecutive counts, each placed at the count before."""
    ranks = np.searchsorted(levels, limits, side)
    cell, level = _expand(ranks, np.flatnonzero(np.diff(ranks)))
    direction = np.sign(ranks[cell + 1] - ranks[cell]).astype(float)
    return Crossings(np.arange(len(levels)) >= ranks[0], level, counts[cell], direction)


def of_curve(
    curve: Curve, nodes: Floats, limits: Floats, levels: Floats, side: Side, tolerance: float
) -> Crossings:
    """The crossings of `curve`, which is `limits` at the nodes and monotone between them.

    Cells that hold a crossing are divided until they are straight, or narrow, within `tolerance`.
    """
    starts_below = np.arange(len(levels)) >= np.searchsorted(levels, limits[0], side)
    found = []
    x, y = nodes[None, :], limits[None, :]
    while x.size:
        run, flat_x, flat_y = x.shape[1], x.ravel(), y.ravel()
        ranks = np.searchsorted(levels, flat_y, side)
        cells = np.flatnonzero(np.diff(ranks))
        cells = cells[cells % run != run - 1]
        settled = _interpolation_error(flat_x, flat_y, cells, run) <= tolerance * np.maximum(
            1, 1e-3 * abs(flat_x[cells])
        )
        cell, level = _expand(ranks, cells[settled])
        with np.errstate(invalid="ignore"):  # a user's rule may give an infinite limit
            rise = flat_y[cell + 1] - flat_y[cell]
            share = np.nan_to_num((levels[level] - flat_y[cell]) / rise, nan=0.5)
        place = flat_x[cell] + share * (flat_x[cell + 1] - flat_x[cell])
        found.append((level, place, np.sign(rise)))

        rough = cells[~settled]
        x = flat_x[rough, None] + _SUBDIVISION * (flat_x[rough + 1] - flat_x[rough])[:, None]
        x[:, -1] = flat_x[rough + 1]
        y = curve(x) if x.size else x
    return Crossings(starts_below, *map(np.concatenate, zip(*found, strict=True)))


def _interpolation_error(x: Floats, y: Floats, cells: NDArray[np.intp], run: int) -> Floats:
    """How far a straight line may misplace a crossing, judged from the neighbouring slopes."""
    with np.errstate(all="ignore"):
        widths = np.diff(x)
        slopes = np.diff(y) / widths
        place = cells % run
        before = np.where(place > 0, cells - 1, cells + 1)
        after = np.where(place < run - 2, cells + 1, cells - 1)
        own = slopes[cells]
        bend = np.maximum(abs(slopes[before] - own), abs(slopes[after] - own)) / abs(own)
        return np.asarray(widths[cells] * np.fmin(1, bend))
