"""Fits both limits of a block of rows with Chebyshev pieces, and checks the result."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from lookup.arrays import Floats
from lookup.pieces import MAX_COEFFICIENT, ORDER, QUANTUM, Pieces
from lookup.table_format import MAX_DATASET_BYTES, TOLERANCE
from tablegen import knots
from tablegen.knots import Segments
from tablegen.sampling import Sampler, Samples, worst_error
from tablegen.spec import Spec

MAX_PIECES = MAX_DATASET_BYTES // (2 * ORDER * 8)

_FIT_TOLERANCE = 6e-7  # leaves room for the error between the points that are checked
_FEW_ROWS = 64
_SCAN_STEP = 1 / 8
_FLICKER_WIDTH = 1e-4
_NEAR_ZERO = np.array([0, 5e-324, 2.0**-40, 2.0**-30, 2.0**-20, 2.0**-10])

# Odd positions are the nodes of the fit. Even ones, where its error peaks, check it.
_POSITIONS = -np.cos(np.linspace(0, np.pi, 2 * ORDER + 1))
_BASIS = chebyshev.chebvander(_POSITIONS, ORDER - 1)
_FROM_NODES = _BASIS[1::2].T * np.array([1] + [2] * (ORDER - 1))[:, None] / ORDER


class FitError(ArithmeticError):
    """The kernel could not be tabulated to the promised accuracy."""


class Fitted(NamedTuple):
    pieces: Pieces
    error: float


def fit_rows(spec: Spec, cl: float, rows: tuple[int, ...]) -> Fitted:
    # Small tables can afford more room, and need it: they have few pieces for the check to sample.
    goal = _FIT_TOLERANCE if len(spec.rows) > _FEW_ROWS else _FIT_TOLERANCE / 2
    fitted = _fit_to(spec, cl, rows, goal)
    if fitted.error > 0.8 * TOLERANCE:  # it peaked between the points that the fit looks at
        fitted = _fit_to(spec, cl, rows, goal / 2)
    if not fitted.error <= TOLERANCE:
        raise FitError(f"{spec.file_name} is off by {fitted.error:.2g} at cl={cl}")
    return fitted


def _fit_to(spec: Spec, cl: float, rows: tuple[int, ...], goal: float) -> Fitted:
    sample = Sampler(spec, cl)
    scan = _Scan(sample, np.array(rows, dtype=float))
    pending = knots.split_at_knots(sample, scan.whole_rows(), scan.points, scan.samples)
    done: list[Segments] = []
    coefficients: list[NDArray[np.int64]] = []
    while len(pending.row):
        if len(pending.row) + sum(map(len, coefficients)) > MAX_PIECES:
            raise FitError(f"{spec.file_name} needs more than {MAX_PIECES} pieces at cl={cl}")
        accepted, fitted, pending = _fit_or_split(sample, scan, pending, goal)
        done.append(accepted)
        coefficients.append(fitted)

    segments = knots.join(done)
    order = np.lexsort((segments.start, segments.row))
    pieces = Pieces(
        np.array(rows, dtype=np.int64),
        np.unique(segments.row, return_counts=True)[1].astype(np.int64),
        spec.least,
        spec.greatest,
        segments.start[order],
        np.concatenate(coefficients)[order].transpose(1, 2, 0),
    )
    if fault := pieces.fault():
        raise FitError(f"{spec.file_name} at cl={cl} cannot be stored: {fault}")
    error = worst_error(sample, pieces, np.random.default_rng(rows[0]), len(order) + 1000)
    return Fitted(pieces, error)


class _Scan:
    """The kernel on a regular grid, whole numbers included, with more points beside zero."""

    def __init__(self, sample: Sampler, rows: Floats) -> None:
        least, greatest = sample.spec.least, sample.spec.greatest
        step = _SCAN_STEP if len(rows) > 1 or least == 0 else _SCAN_STEP / 16
        regular = np.arange(np.floor(least), greatest, step)
        grid = np.concatenate([regular, _NEAR_ZERO, -_NEAR_ZERO[1:], [greatest]])
        self.rows, self.grid = rows, np.unique(np.clip(grid, least, greatest))
        self.points = np.broadcast_to(self.grid, (len(rows), len(self.grid)))
        self.samples = sample(rows[:, None], self.points)

    def whole_rows(self) -> Segments:
        first, last = self.points[:, 0], self.points[:, -1]
        return Segments(self.rows, first, last, last)

    def errors(self, segments: Segments, coefficients: Floats) -> Floats:
        """Each polynomial's largest error at the grid points in its segment."""
        first = np.searchsorted(self.grid, segments.start)
        counts = np.searchsorted(self.grid, segments.last, side="right") - first
        owner = np.repeat(np.arange(len(counts)), counts)
        place = np.arange(len(owner)) + (first - np.cumsum(counts) + counts)[owner]
        widths = np.maximum(segments.end - segments.start, 1e-30)[owner]
        position = 2 * (self.grid[place] - segments.start[owner]) / widths - 1
        fitted = chebyshev.chebval(position, coefficients[owner].T, tensor=False).T
        truth = self.samples.limits[np.searchsorted(self.rows, segments.row)[owner], place]
        worst = np.zeros(len(counts))
        np.maximum.at(worst, owner, abs(fitted - truth).max(axis=1))
        return worst


def _fit_or_split(
    sample: Sampler, scan: _Scan, segments: Segments, goal: float
) -> tuple[Segments, NDArray[np.int64], Segments]:
    """The segments that one polynomial fits, their coefficients, and the parts of the others."""
    start, last, width = segments.start, segments.last, segments.end - segments.start
    points = np.minimum(start[:, None] + 0.5 * (_POSITIONS + 1) * width[:, None], last[:, None])
    at = sample(segments.row[:, None], points)
    middle = knots.between(start, last)
    indivisible = (middle <= start) | (middle >= last) | (width < 1e-30)

    stored = _interpolate(at.limits, as_constant=indivisible)
    rounded = QUANTUM * stored.astype(np.float64)
    errors = abs(np.einsum("pk,slk->spl", _BASIS, rounded) - at.limits).max(axis=(1, 2))
    fits = np.maximum(errors, scan.errors(segments, rounded)) <= goal
    # Rounding makes labels flicker right beside a knot, where only the values matter.
    changes = np.sum(at.labels[:, 1:] != at.labels[:, :-1], axis=1)
    flickers = (width <= knots.KINK_WIDTH) | ((changes > 2) & (width <= _FLICKER_WIDTH))
    smooth = (changes == 0) | (fits & flickers)
    accepted = (fits & smooth) | indivisible

    too_wide, hides_knot = ~accepted & smooth, ~accepted & ~smooth
    halves = segments.select(too_wide).cut(
        np.arange(too_wide.sum()), np.nextafter(middle[too_wide], -np.inf), middle[too_wide]
    )
    hidden = Samples(at.limits[hides_knot], at.labels[hides_knot])
    parts = knots.split_at_knots(sample, segments.select(hides_knot), points[hides_knot], hidden)
    return segments.select(accepted), stored[accepted], knots.join([halves, parts])


def _interpolate(limits: Floats, as_constant: NDArray[np.bool_]) -> NDArray[np.int64]:
    """(segment, limit, order) coefficients in quanta, from limits at the _POSITIONS."""
    exact = np.einsum("kp,spl->slk", _FROM_NODES, limits[:, 1::2])
    exact[as_constant] = 0
    exact[as_constant, :, 0] = limits[as_constant, 0]
    if not np.all(abs(exact) < MAX_COEFFICIENT * QUANTUM):
        raise FitError(f"limits as large as {limits.max():.3g} cannot be tabulated")
    stored: NDArray[np.int64] = np.rint(exact / QUANTUM).astype(np.int64)
    # All zeros mean a limit that is exactly zero, so one that is merely small keeps a quantum.
    positive = np.where(as_constant[:, None], limits[:, 0] > 0, limits.any(axis=1))
    stored[..., 0] += positive & ~stored.any(axis=2)
    return stored
