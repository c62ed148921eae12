"""Samples curves where they need it, so that a jump is drawn as a vertical line."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lookup.arrays import Floats

_RESOLUTION = 1e-6  # of the horizontal range: the width left to a jump
_TOLERANCE = 3e-4  # of the vertical range: how far a curve may stray from its chords
FIRST_POINTS = 401
_MAX_POINTS = 200_000


def trace(
    curves: Callable[[Floats], Any], low: float, high: float, jumps: Any = ()
) -> tuple[Floats, Floats]:
    """(x, values) with one row of values per curve; NaN marks a gap.

    Jumps are found by bisection. Listing them in `jumps` also reveals those that lie close
    together and cancel.
    """
    if not high - low < np.inf:
        raise ValueError("the figure's range overflows; use larger units")
    least_width = _RESOLUTION * (high - low)
    beside = np.add.outer(jumps, [-least_width / 2, least_width / 2]).ravel()
    x = np.union1d(np.linspace(low, high, FIRST_POINTS), beside[(low < beside) & (beside < high)])
    y = np.atleast_2d(curves(x))
    finite = y[np.isfinite(y)]
    tolerance = _TOLERANCE * max(np.ptp(finite), 0.05 * abs(finite).max()) if finite.size else 0.0
    cells = np.arange(len(x) - 1)
    while len(x) < _MAX_POINTS:
        cells = cells[x[cells + 1] - x[cells] > 1.01 * least_width]
        if not cells.size:
            break
        middle = (x[cells] + x[cells + 1]) / 2
        found = np.atleast_2d(curves(middle))
        left, right = y[:, cells], y[:, cells + 1]
        with np.errstate(invalid="ignore"):  # a rule's limit may be infinite
            bent = abs(found - (left + right) / 2) > tolerance
        # Two like jumps, one in each half, put the middle on the chord.
        steep = np.isfinite(left + right) & (abs(np.nan_to_num(right) - left) > 30 * tolerance)
        rough = np.any(bent | steep | (np.isnan(left) != np.isnan(right)), axis=0)
        x, y = np.insert(x, cells + 1, middle), np.insert(y, cells + 1, found, axis=1)
        halves = (cells + np.arange(len(cells)))[rough]
        cells = np.union1d(halves, halves + 1)
    return x, y
