"""The law of u = ln(signal), from the logarithm of its density."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import brentq, elementwise
from scipy.special import expit

from lookup.analysis.posterior_curves import LogCurve, Panels, Piecewise, resolve
from lookup.arrays import Floats

_LEAST_MASS = 1e-280  # smaller tails are not resolved


def _density_panels(curve: LogCurve, weight: Any) -> Panels:
    edges = curve.pieces.edges
    return resolve(
        lambda u, _: np.exp(curve.at(u)) * weight(u),
        edges[:-1],
        edges[1:],
        np.arange(edges.size - 1),
        lambda values, _: 1e-9 * values.min(axis=1) + 1e-10 * _LEAST_MASS,
        256,
    )


class _Tail:
    """The probability below u. The one above is this for the mirrored curve."""

    def __init__(self, curve: LogCurve) -> None:
        panels = _density_panels(curve, np.ones_like)
        self.within = Piecewise.through(panels).integral()
        self.start, self.rate = panels.low[0], curve.slopes[0]
        outside = panels.values[0, 0] / self.rate if panels.values[0, 0] else 0.0
        self.before = np.cumsum(np.append(outside, panels.integrals()))

    def mass(self, u: Any) -> Any:
        inside = self.before[self.within.locate(u)] + np.maximum(self.within.at(u), 0)
        outside = self.before[0] * np.exp(abs(self.rate) * np.minimum(u - self.start, 0))
        return np.where(u < self.start, outside, inside)

    def _excess(self, u: Any, goal: Any) -> Any:
        return self.mass(u) / goal - 1

    def inverse(self, mass: Any) -> Any:
        goal = np.maximum(mass, _LEAST_MASS)
        piece = np.clip(np.searchsorted(self.before, goal) - 1, 0, self.before.size - 2)
        low, high = self.within.edges[piece], self.within.edges[piece + 1]
        margin = 1e-6 * (high - low)  # rounding can put the root just outside its piece
        excess: Callable[..., Any] = self._excess
        bracket = low - margin, high + margin
        inside = elementwise.find_root(excess, bracket, args=(goal,), tolerances={"xatol": 1e-14}).x
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            outside = self.start + np.log(mass / self.before[0]) / self.rate
        return np.where(mass == 0, -np.inf, np.where(goal <= self.before[0], outside, inside))


class LogLaw:
    def __init__(self, curve: LogCurve) -> None:
        self.curve = curve
        self._below, self._above = _Tail(curve), _Tail(curve.mirrored())
        self._total = self._below.before[-1] + self._above.before[0]

    def log_density(self, u: Any) -> Any:
        return self.curve.at(u) - math.log(self._total)

    def tails(self, u: Any) -> Floats:
        """The probabilities below and above u, each accurate where it is small."""
        below, above = self._below.mass(u) / self._total, self._above.mass(-u) / self._total
        return np.where(below < above, (below, 1 - below), (1 - above, above))

    def quantile(self, below: Any, above: Any) -> Any:
        """The u with these probabilities on either side."""
        below, above = np.broadcast_arrays(below, above)
        # The unbounded left tail can hold most of the mass, and only its own side inverts it.
        left = (below < above) | (below * self._total <= self._below.before[0])
        u = np.empty(below.shape)
        if left.any():
            u[left] = self._below.inverse(below[left] * self._total)
        if not left.all():
            u[~left] = -self._above.inverse(above[~left] * self._total)
        return u

    def mean(self) -> float:
        low, high = self.curve.pieces.edges[[0, -1]]
        inside = _density_panels(self.curve, lambda u: u - low + 1).integrals().sum()
        left, right = self._below, self._above
        outside = left.before[0] * (1 - 1 / left.rate)
        outside += right.before[0] * (high - low + 1 + 1 / right.rate)
        return float(low - 1 + (inside + outside) / self._total)

    def mean_signal(self) -> float:
        right = self._above
        outside = 0.0
        if right.before[0] > 0:
            if right.rate < 1 + 1e-6:  # within the error of the fitted slope
                return math.inf
            outside = right.before[0] * math.exp(-right.start) * right.rate / (right.rate - 1)
        inside = _density_panels(self.curve, np.exp).integrals().sum()
        return float((inside + outside) / self._total)

    def shortest(self, alpha: float, *, in_log: bool) -> Floats:
        """The ends of the interval that leaves alpha outside and is shortest in u or the signal."""

        def ends(log_odds: Any) -> Any:
            below, above = alpha * expit(log_odds), alpha * expit(-log_odds)
            return self.quantile([below, 1 - above], [1 - below, above])

        def gap(log_odds: Any) -> Any:
            u = ends(log_odds)
            near, far = self.curve.at(u) - (0 if in_log else u)
            return near - far

        # A prior with a pole at zero can give two modes, so every local minimum is a candidate.
        grid = np.arange(-50.0, 30.0, 0.5)
        rising = gap(grid) >= 0
        (cells,) = np.nonzero(~rising[:-1] & rising[1:])
        found = [ends(brentq(gap, grid[i], grid[i + 1], xtol=1e-10)) for i in cells]
        if not in_log and rising[0]:
            found.append(ends(-math.inf))
        with np.errstate(over="ignore"):
            best: Floats = min(found, key=lambda u: np.ptp(u if in_log else np.exp(u)))
        return best
