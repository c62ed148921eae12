"""The joint confidence region for signal and background. Published as lookup.onoff.region."""

import heapq
import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import gammainccinv

from lookup import containers
from lookup._onoff_ranking import Observation
from lookup.analysis.onoff_study import log_likelihood
from lookup.analysis.study import MU
from lookup.arrays import Operand, Values, as_double, is_array, unwrap
from lookup.keywords import InputError, Number, check_shapes
from lookup.levels import CL, DEFAULT_CL
from lookup.registry.onoff import N_OFF, N_ON, TAU
from lookup.result import Interval

_MAX_COUNT = 1e4
_ARGUMENTS = (
    *(count._replace(greatest=_MAX_COUNT, hint=None) for count in (N_ON, N_OFF)),
    TAU._replace(least=1e-3, greatest=1e3),
    CL,
)
_BETA = Number("beta", "true background on the source", 0.0)
_RESOLUTION = 1e-4  # of the projection, as a change in the log likelihood


class Point(NamedTuple):
    mu: float
    beta: float


class Bounds(NamedTuple):
    """A box that encloses the region, from mu = 0."""

    mu_max: float
    beta_min: float
    beta_max: float


class _Box(NamedTuple):
    mu_low: float
    mu_high: float
    beta_low: float
    beta_high: float


def _crossing(misfit: Callable[[float], float], level: float, best: float, side: int) -> float:
    """Where a convex misfit reaches `level` on one side of its minimum, or else zero."""
    far = 0.0 if side < 0 else best + 1
    while misfit(far) <= level:
        if side < 0:
            return 0.0
        far *= 2
    return float(brentq(lambda x: misfit(x) - level, best, far, xtol=1e-30, maxiter=500))


class Region:
    """The pairs (mu, beta) whose p-value exceeds 1 - cl. Made by `lookup.onoff.region`."""

    def __init__(self, n_on: float, n_off: float, tau: float, cl: float) -> None:
        self.n_on, self.n_off, self.tau, self.cl = n_on, n_off, tau, cl

    def __repr__(self) -> str:
        return (
            f"Region(n_on={self.n_on:g}, n_off={self.n_off:g}, tau={self.tau:g}, cl={self.cl:.10g})"
        )

    @property
    def _observation(self) -> Observation:
        return Observation(self.n_on, self.n_off, self.tau)

    @property
    def _is_undefined(self) -> bool:
        return math.isnan(self.n_on + self.n_off + self.tau + self.cl)

    @property
    def best_fit(self) -> Point:
        """The maximum of the likelihood over non-negative signals. The region contains it."""
        beta = self.n_off / self.tau
        if self.n_on >= beta:
            return Point(self.n_on - beta, beta)
        pooled = (self.n_on + self.n_off) / (1 + self.tau)
        return Point(math.nan if math.isnan(pooled) else 0.0, pooled)

    def p_value(self, mu: Values, beta: Values) -> Values:
        """The probability of counts that fit (mu, beta) no better than those observed."""
        return containers.apply(self._p_values, {"mu": mu, "beta": beta}, 1)[0]

    def contains(self, mu: Values, beta: Values) -> Values:
        """Whether each (mu, beta) is in the region. False for NaN."""
        return self.p_value(mu, beta) > 1 - self.cl

    def _p_values(self, values: dict[str, Values]) -> tuple[Operand]:
        numbers = {kind.name: as_double(kind.checked(values[kind.name])) for kind in (MU, _BETA)}
        check_shapes(numbers)
        mu, beta = np.broadcast_arrays(*numbers.values())
        found = np.full(mu.size, math.nan)
        if not self._is_undefined:
            self._observation.fill_p_values(mu.flatten(), beta.flatten(), found)
        return (unwrap(found.reshape(mu.shape)),)

    @cached_property
    def bounds(self) -> Bounds:
        """A box that is sure to enclose the region, with some room to spare."""
        if self._is_undefined:
            return Bounds(math.nan, math.nan, math.nan)
        # By Chernoff's bound, half of each count's deviance is stochastically below
        # ln 2 plus a unit exponential.
        level = 2 * math.log(2) + float(gammainccinv(2, 1 - self.cl))
        best, counts = self.best_fit, (self.n_on, self.n_off, self.tau)
        peak, misfit = log_likelihood(best.mu, *counts), self._observation.misfit

        def at_best_signal(beta: float) -> float:
            return misfit(max(0, self.n_on - beta), beta)

        return Bounds(
            _crossing(lambda mu: peak - log_likelihood(mu, *counts), level, best.mu, 1),
            *(_crossing(at_best_signal, level, best.beta, side) for side in (-1, 1)),
        )

    @cached_property
    def projection(self) -> Interval:
        """The range of mu over the region: an interval whose coverage is at least cl.

        Each limit errs outwards, by about 1e-4 of the interval's width at most.
        """
        if self._is_undefined:
            return Interval(math.nan, math.nan)
        lowest = self._foremost_box(lambda box: box.mu_low)
        highest = self._foremost_box(lambda box: -box.mu_high)
        return Interval(lowest.mu_low, highest.mu_high)

    def _foremost_box(self, rank: Callable[[_Box], float]) -> _Box:
        """Branch and bound, since a grid would miss the spikes and islands of the region."""
        bound = self._observation.p_value_bound
        queue = [(0.0, 0, _Box(0.0, *self.bounds))]
        while True:
            _, height, box = heapq.heappop(queue)
            if bound(*box) <= 1 - self.cl:
                continue
            if not (halves := self._halves(box)):
                return box
            for half in halves:
                heapq.heappush(queue, (rank(half), height - 1, half))

    def _halves(self, box: _Box) -> tuple[_Box, ...]:
        """Split the side along which rankings change more, unless both are resolved."""
        mu, beta = 0.5 * (box.mu_low + box.mu_high), 0.5 * (box.beta_low + box.beta_high)
        on_slope, on_noise = 1 - self.n_on / (mu + beta), self._noise(mu + beta)
        off_slope, off_noise = self.tau - self.n_off / beta, self.tau * self._noise(self.tau * beta)
        along_mu = (box.mu_high - box.mu_low) * (abs(on_slope) + on_noise)
        along_beta = (box.beta_high - box.beta_low) * (
            abs(on_slope + off_slope) + on_noise + off_noise
        )
        if max(along_mu, along_beta) < _RESOLUTION:
            return ()
        if along_mu > along_beta:
            return box._replace(mu_high=mu), box._replace(mu_low=mu)
        return box._replace(beta_high=beta), box._replace(beta_low=beta)

    def _noise(self, mean: float) -> float:
        """A count's relative scatter. A single event matters while it is likelier than 1 - cl."""
        return 1 / min(math.sqrt(mean), max(mean, 1 - self.cl))


def region(n_on: float, n_off: float, tau: float, *, cl: float = DEFAULT_CL) -> Region:
    """The joint confidence region for the signal mu and the background beta.

    Parameters
    ----------
    n_on, n_off, tau, cl
        As in `interval`, but single numbers: counts up to 1e4, and tau from 1e-3 to 1e3.

    Notes
    -----
    Pairs of counts are ranked by their likelihood ratio to the best fit with mu >= 0, and their
    probabilities are summed exactly. Coverage is at least cl. The edge is ragged, and the region
    need not be connected.
    """
    numbers = []
    for kind, value in zip(_ARGUMENTS, (n_on, n_off, tau, cl), strict=True):
        numbers.append(kind._replace(meaning=f"{kind.meaning}, for a region").checked(value))
        if is_array(numbers[-1]):
            raise InputError(f"a region takes a single {kind.name}, not an array", kind.name)
    return Region(*numbers)
