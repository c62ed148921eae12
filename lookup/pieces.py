"""One level's piecewise polynomials: as a file stores them, and as the evaluator wants them."""

import sys
from typing import Any, NamedTuple

import numpy as np

from lookup._chebyshev import to_powers
from lookup.arrays import Floats, Integers

ORDER = 8  # coefficients of each polynomial
QUANTUM = 2.0**-24  # the value of a stored coefficient of 1
MAX_COEFFICIENT = 2**52

_CELLS_PER_UNIT = 16.0
_MAX_CELLS = 2**20
_PIECE_BYTES = 2 * ORDER * 8


class Pieces(NamedTuple):
    """Row `rows[i]` has the next `counts[i]` pieces. Each runs up to the start of the next."""

    rows: Integers
    counts: Integers
    least: float
    greatest: float
    starts: Floats
    coefficients: Integers  # (limit, Chebyshev order, piece), in quanta

    def ends(self, last: float) -> Floats:
        ends = np.roll(self.starts, -1)
        ends[np.cumsum(self.counts) - 1] = last
        return ends

    def fault(self) -> str:
        """What would make evaluation unsafe, or "" if nothing does."""
        total = len(self.starts)
        if not (np.all((self.counts > 0) & (self.counts <= total)) and self.counts.sum() == total):
            return "its rows' counts of pieces do not add up"
        if np.any(self.starts[np.cumsum(self.counts) - self.counts] != self.least):
            return "a row does not begin at the start of the range"
        if not np.all(self.starts < self.ends(np.nextafter(self.greatest, np.inf))):
            return "its knots are out of order"
        if self.coefficients.min() < -MAX_COEFFICIENT or self.coefficients.max() > MAX_COEFFICIENT:
            return "a coefficient is out of range"
        return ""


class Layout(NamedTuple):
    """The fields of beltbook_rows in csrc/piecewise.h."""

    least: float
    greatest: float
    cells_per_unit: float
    first_cell: np.ndarray[Any, np.dtype[np.int32]]
    first_piece: np.ndarray[Any, np.dtype[np.int32]]
    spans: Floats
    coefficients: Floats


def _power_coefficients(pieces: Pieces) -> Floats:
    """(piece, power, limit), aligned so that each piece fills exactly two cache lines."""
    size = pieces.coefficients.size
    storage = np.empty(size + _PIECE_BYTES // 8)
    offset = -storage.__array_interface__["data"][0] % _PIECE_BYTES // 8
    powers = storage[offset : offset + size].reshape(-1, ORDER, 2)
    widths = pieces.ends(pieces.greatest) - pieces.starts
    to_powers(np.ascontiguousarray(pieces.coefficients), widths, QUANTUM, powers)
    return powers


def lay_out(pieces: Pieces, cells_per_unit: float = _CELLS_PER_UNIT) -> Layout:
    """Arrange pieces without a fault() for evaluation. Fewer cells make it smaller and slower."""
    row_count, width = len(pieces.rows), pieces.greatest - pieces.least
    if row_count == 1:
        cells_per_unit *= 8
    while row_count * width * cells_per_unit > _MAX_CELLS:
        cells_per_unit /= 2
    cells = int(width * cells_per_unit) + 1
    first_cell = np.full(pieces.rows[-1] + 1, -1, np.int32)
    first_cell[pieces.rows] = np.arange(row_count) * cells

    # A piece is first in the cells after the one it starts in, computed as the evaluator does.
    entry = ((pieces.starts - pieces.least) * cells_per_unit).astype(np.int64) + 1
    entry[np.cumsum(pieces.counts) - pieces.counts] = 0
    entry += np.repeat(first_cell[pieces.rows], pieces.counts)
    reach = np.diff(entry, append=row_count * cells)
    return Layout(
        pieces.least,
        pieces.greatest,
        cells_per_unit,
        first_cell,
        np.repeat(np.arange(len(entry), dtype=np.int32), reach),
        np.stack([pieces.starts, pieces.ends(sys.float_info.max)], axis=1),
        _power_coefficients(pieces),
    )
