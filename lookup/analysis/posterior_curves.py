"""Adaptive Chebyshev pieces, for functions and integrals that span many orders of magnitude."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from lookup.arrays import Floats

Indices = NDArray[np.intp]

_DEGREE = 24
_NODES = chebyshev.chebpts2(_DEGREE + 1)  # with both ends, so that no steep edge goes unseen
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE)).T
_WEIGHTS = _TO_COEFFICIENTS @ chebyshev.chebval(1, chebyshev.chebint(np.eye(_DEGREE + 1), lbnd=-1))
_MAX_HALVINGS = 40
_ROUNDING = 2e-14  # of a logarithm, relative to its size
_GOLDEN = (math.sqrt(5) - 1) / 2


class Panels(NamedTuple):
    """Stretches of several functions at once, with each function's values at the nodes."""

    low: Floats
    high: Floats
    owner: Indices
    values: Floats

    def integrals(self) -> Floats:
        areas: Floats = 0.5 * (self.high - self.low) * (self.values @ _WEIGHTS)
        return areas


def resolve(
    function: Callable[[Floats, Indices], Floats],
    low: Floats,
    high: Floats,
    owner: Indices,
    tolerance: Callable[[Floats, Indices], Floats],
    crowd: int,
) -> Panels:
    """Halve panels until their last coefficients are within `tolerance`; sort them by position.

    Only rounding noise keeps more than `crowd` panels of one function failing, so those pass.
    """
    done = []
    for halvings in range(_MAX_HALVINGS + 1):
        middle = 0.5 * (low + high)
        values = function(middle[:, None] + 0.5 * (high - low)[:, None] * _NODES, owner)
        error = abs(values @ _TO_COEFFICIENTS[:, -2:]).max(axis=1)
        split = (error > tolerance(values, owner)) & (halvings < _MAX_HALVINGS)
        split &= np.bincount(owner, split)[owner] <= crowd
        done.append((low[~split], high[~split], owner[~split], values[~split]))
        if not split.any():
            break
        low, high = np.append(low[split], middle[split]), np.append(middle[split], high[split])
        owner = np.tile(owner[split], 2)
    columns = [np.concatenate(column) for column in zip(*done, strict=True)]
    order = np.argsort(columns[0])
    return Panels._make(column[order] for column in columns)


class Piecewise(NamedTuple):
    edges: Floats
    coefficients: Floats  # a column for each piece

    @classmethod
    def through(cls, panels: Panels) -> "Piecewise":
        coefficients = np.ascontiguousarray((panels.values @ _TO_COEFFICIENTS).T)
        return cls(np.append(panels.low, panels.high[-1]), coefficients)

    def locate(self, x: Any) -> Any:
        return np.searchsorted(self.edges[1:-1], x, side="right")

    def at(self, x: Any) -> Any:
        """The value at x, or at the nearer end if x lies outside."""
        x = np.clip(x, self.edges[0], self.edges[-1])
        piece = self.locate(x)
        low, high = self.edges[piece], self.edges[piece + 1]
        twice = 4 * (x - low) / (high - low) - 2
        later, last = 0.0, 0.0
        for row in self.coefficients[:0:-1]:  # Clenshaw's sum, without gathering all rows at once
            later, last = last, row[piece] + twice * last - later
        return self.coefficients[0][piece] + 0.5 * twice * last - later

    def integral(self) -> "Piecewise":
        """The integral from the start of each piece."""
        whole = chebyshev.chebint(self.coefficients, lbnd=-1)
        return Piecewise(self.edges, 0.5 * np.diff(self.edges) * whole)


class LogCurve(NamedTuple):
    """The logarithm of a function, less its maximum, against the logarithm of its argument.

    It goes on as a straight line, which is a power law, beyond both ends.
    """

    pieces: Piecewise
    slopes: tuple[float, float]

    @classmethod
    def fit(
        cls, function: Callable[[Floats], Floats], low: float, high: float, accuracy: float
    ) -> "LogCurve":
        peak = -math.inf

        def tolerance(values: Floats, _: Indices) -> Floats:
            nonlocal peak
            peak = max(peak, values.max())
            depth = peak - values.max(axis=1)
            allowed = accuracy * (1 + 0.1 * depth) + _ROUNDING * abs(values).min(axis=1)
            rise = np.ptp(values, axis=1)  # a parabola hides under 1% of it between the nodes
            hides_peak = (depth < 50 + 0.01 * rise) & (rise > 200)
            return np.where(hides_peak, -1, allowed)

        edges = np.linspace(low, high, 9)
        panels = resolve(
            lambda x, _: function(x), edges[:-1], edges[1:], np.zeros(8, np.intp), tolerance, 128
        )
        pieces = Piecewise.through(panels._replace(values=panels.values - peak))
        left, right = np.diff(pieces.at(np.array([[low, low + 1], [high - 1, high]]))).ravel()
        return cls(pieces, (float(left), float(right)))

    def mirrored(self) -> "LogCurve":
        edges, coefficients = self.pieces
        signs = (-1.0) ** np.arange(len(coefficients))
        pieces = Piecewise(-edges[::-1], signs[:, None] * coefficients[:, ::-1])
        return LogCurve(pieces, (-self.slopes[1], -self.slopes[0]))

    def at(self, x: Any) -> Any:
        low, high = self.pieces.edges[[0, -1]]
        left, right = self.slopes
        return self.pieces.at(x) + left * np.minimum(x - low, 0) + right * np.maximum(x - high, 0)


def _peaks(function: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """Golden sections: SciPy's minimisers need a bracket, and a peak here can lie at an end."""
    best = low + _GOLDEN * (high - low)
    at_best = function(best)
    for _ in range(64):
        on_left = best - low > high - best
        trial = best + (1 - _GOLDEN) * (np.where(on_left, low, high) - best)
        at_trial = function(trial)
        better = at_trial > at_best
        worse = np.where(better, best, trial)
        low, high = np.where(better == on_left, (low, worse), (worse, high))
        best, at_best = np.where(better, (trial, at_trial), (best, at_best))
    return best


def log_integral(
    log_integrand: Callable[[Floats, Floats], Floats], x: Floats, low: float, high: float
) -> Floats:
    """ln of the integral of exp(log_integrand(v, x)) over v, in which it has a single peak."""
    shape, x = x.shape, x.reshape(-1, 1)
    peak = _peaks(lambda v: log_integrand(v, x), np.full(x.shape, low), np.full(x.shape, high))
    top = log_integrand(peak, x)
    each = np.arange(x.size)

    def reach(direction: int) -> Floats:
        ladder = np.clip(peak + direction * np.geomspace(1e-9, high - low, 32), low, high)
        matters = log_integrand(ladder[:, :-1], x) > top - 36
        ends: Floats = ladder[each, matters.sum(axis=1)]
        return ends

    panels = resolve(
        lambda v, i: np.exp(np.minimum(log_integrand(v, x[i]) - top[i], 30)),
        np.append(reach(-1), peak),
        np.append(peak, reach(1)),
        np.tile(each, 2),
        lambda _, i: 1e-10 + _ROUNDING * abs(top[i, 0]),
        16,
    )
    total: Floats = top[:, 0] + np.log(np.bincount(panels.owner, panels.integrals()))
    return total.reshape(shape)
