"""The likelihood of a count, and of several. Published as lookup.poisson.*."""

import math
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.optimize import brentq

from lookup import calls, containers
from lookup.analysis.study import MU, Study, aligned, analyse
from lookup.arrays import Floats, Operand, Values, as_double, unwrap
from lookup.keywords import Choice, InputError
from lookup.levels import CL, DEFAULT_CL
from lookup.registry.poisson import DEFAULT_METHOD
from lookup.result import Interval

_CALL = calls.Call("poisson", DEFAULT_METHOD)
_METHOD = Choice("method", "summary of the posterior", ("bayes", "bayes-upper", "bayes-central"))

_BLOCK = 2**18  # terms of a sum over experiments that are held at once
_DEPTH = 50.0  # the posterior is dropped this far below its maximum, in the logarithm
_PANELS = 24
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


def _terms(mu: Floats, n: Floats, b: Floats, efficiency: Floats) -> Floats:
    with np.errstate(all="ignore"):  # b = 0 and overflow take the second form
        signal = efficiency * mu
        growth = np.log1p(signal / b)
        if not np.isfinite(growth).all():
            apart = np.log(efficiency) + np.log(mu) - np.log(np.where(b > 0, b, 1.0))
            growth = np.where(np.isfinite(growth), growth, apart)
        return np.where(n == 0, 0.0, n * growth) - signal


def _log_likelihood(study: Study) -> tuple[Floats]:
    efficiency = study.numbers.get("efficiency", 1.0)
    return (_terms(study.column("mu"), study.column("n"), study.column("b"), efficiency),)


def log_likelihood(mu: Values, n: Values, b: Values = 0.0, *, efficiency: Values = 1.0) -> Values:
    """log L(mu) - log L(0) = n log(1 + efficiency mu / b) - efficiency mu, for mu >= 0.

    Where b = 0, L(0) can vanish, so this is n log(efficiency mu) - efficiency mu instead. Those
    of independent experiments add. Subtract the maximum before exponentiating.
    """
    values = {"mu": mu, "n": n, "b": b}
    return analyse(_log_likelihood, 1, _CALL, values, {"efficiency": efficiency}, (MU,))[0]


def _root(function: Callable[[float], Values], low: float, high: float) -> float:
    return float(brentq(function, low, high, xtol=1e-20, rtol=1e-14, maxiter=500))


def _summed(terms: Callable[[Floats], Floats], points: Operand, experiments: int) -> Floats:
    """The sum over experiments at each point. `terms` gives a row of them for each in a column."""
    column = np.reshape(points, (-1, 1))
    total, step = np.empty(len(column)), 1 + _BLOCK // (1 + experiments)
    for start in range(0, len(column), step):
        total[start : start + step] = terms(column[start : start + step]).sum(axis=1)
    return total.reshape(np.shape(points))


class _Posterior:
    """The density proportional to exp(-s) prod (s + offset)^n, for the summed signal s >= 0.

    It is log-concave and has no singularity, so a few Gauss-Legendre panels integrate it.
    """

    def __init__(self, n: Floats, offsets: Floats) -> None:
        self.n, self.offsets = n[n > 0], offsets[n > 0]
        low, high = float(np.max(self.n - self.offsets, initial=0)), float(self.n.sum())
        if self._slope(low) <= 0 or self._slope(high) >= 0:
            self.mode = low if self._slope(low) <= 0 else high
        else:
            self.mode = _root(self._slope, low, high)

    def _slope(self, s: float) -> float:
        return float(np.sum(self.n / (s + self.offsets))) - 1

    def _log_density(self, s: Operand) -> Floats:
        """Relative to the mode, term by term, so that large counts lose no digits."""
        means = self.mode + self.offsets
        with np.errstate(divide="ignore", under="ignore"):
            gains = _summed(lambda x: self.n * np.log1p(x / means), s - self.mode, len(means))
        return np.asarray(gains - (s - self.mode))

    def _level_set(self, depth: float) -> tuple[float, float]:
        def height(s: float) -> float:
            return max(float(self._log_density(s)), -2 * _DEPTH) + depth

        far = self.mode + 2 * (_DEPTH + math.sqrt(_DEPTH * self.n.sum()))
        return 0.0 if height(0) >= 0 else _root(height, 0, self.mode), _root(height, self.mode, far)

    def _mass(self, low: Operand, high: Operand) -> Operand:
        half = 0.5 * (high - low)
        points = np.multiply.outer(half, 1 + _NODES) + np.expand_dims(low, -1)
        with np.errstate(under="ignore"):
            return half * (np.exp(self._log_density(points)) @ _WEIGHTS)

    @cached_property
    def _panels(self) -> tuple[Floats, Floats]:
        edges = np.linspace(*self._level_set(_DEPTH), _PANELS + 1)
        return edges, self._mass(edges[:-1], edges[1:])

    def _tail(self, s: float, above: bool) -> float:
        edges, masses = self._panels
        i = min(max(int(np.searchsorted(edges, s)) - 1, 0), _PANELS - 1)
        if above:
            return float((self._mass(s, edges[i + 1]) + masses[i + 1 :].sum()) / masses.sum())
        return float((masses[:i].sum() + self._mass(edges[i], s)) / masses.sum())

    def _quantile(self, tail: float, above: bool) -> float:
        edges, _ = self._panels
        return _root(lambda s: self._tail(s, above) - tail, edges[0], edges[-1])

    def _outside(self, depth: float) -> float:
        lower, upper = self._level_set(depth)
        return self._tail(lower, False) + self._tail(upper, True)

    def limits(self, method: str, alpha: float) -> tuple[float, float]:
        if method == "bayes-central":
            return self._quantile(alpha / 2, False), self._quantile(alpha / 2, True)
        upper = self._quantile(alpha, True)
        if method == "bayes-upper" or self._log_density(0.0) >= self._log_density(upper):
            return 0.0, upper
        return self._level_set(_root(lambda d: math.log(self._outside(d) / alpha), 0.01, 25))


class Combination:
    """Independent counts of one signal. Made by `lookup.poisson.combine`."""

    def __init__(self, n: Floats, b: Floats, efficiency: Floats) -> None:
        self.n, self.b, self.efficiency = n, b, efficiency
        self._is_undefined = bool(np.isnan(n + b + efficiency).any())

    def __repr__(self) -> str:
        return f"Combination(experiments={len(self.n)}, best_fit={self.best_fit:.6g})"

    def log_likelihood(self, mu: Values) -> Values:
        """The sum of `lookup.poisson.log_likelihood` over the experiments, for each mu."""
        return containers.apply(self._log_likelihood, {"mu": mu}, 1)[0]

    def _log_likelihood(self, values: dict[str, Values]) -> tuple[Operand]:
        terms = partial(_terms, n=self.n, b=self.b, efficiency=self.efficiency)
        with np.errstate(over="ignore"):
            total = _summed(terms, as_double(MU.checked(values["mu"])), len(self.n))
        return (unwrap(total + math.nan if self._is_undefined else total),)

    @cached_property
    def _shares(self) -> Floats:
        """The efficiencies relative to the greatest, since their own sum could overflow."""
        with np.errstate(under="ignore"):
            return np.asarray(np.maximum(self.efficiency / self.efficiency.max(), 1e-280))

    @cached_property
    def _posterior(self) -> _Posterior:
        return _Posterior(self.n, self.b * (self._shares.sum() / self._shares))

    def _to_mu(self, summed_signal: float) -> float:
        return summed_signal / float(self._shares.sum()) / float(self.efficiency.max())

    @property
    def best_fit(self) -> float:
        """The non-negative signal with the greatest likelihood."""
        return math.nan if self._is_undefined else self._to_mu(self._posterior.mode)

    def interval(self, cl: Values = DEFAULT_CL, method: str = "bayes") -> Interval:
        """The credible interval under a flat prior: "bayes", "bayes-upper" or "bayes-central".

        These mean what they do in `lookup.poisson.interval`. Coverage is not guaranteed.
        """
        _METHOD.split(method)
        return Interval._make(containers.apply(partial(self._limits, method), {"cl": cl}, 2))

    def _limits(self, method: str, values: dict[str, Values]) -> tuple[Operand, Operand]:
        levels = np.asarray(CL.checked(values["cl"]), dtype=np.float64)
        found = np.full((*levels.shape, 2), math.nan)
        for cl in () if self._is_undefined else np.unique(levels[~np.isnan(levels)]):
            found[levels == cl] = [self._to_mu(s) for s in self._posterior.limits(method, 1 - cl)]
        return unwrap(found[..., 0]), unwrap(found[..., 1])


def combine(n: Values, b: Values, efficiency: Values = 1.0) -> Combination:
    """The joint likelihood of independent counts n ~ Poisson(efficiency * mu + b).

    Parameters
    ----------
    n, b, efficiency
        One entry for each experiment, or a single number for all. Masked entries are left out.

    Notes
    -----
    Adding up the counts instead loses information, unless b / efficiency is the same throughout.
    """
    columns = containers.apply(
        partial(aligned, _CALL), {"n": n, "b": b, "efficiency": efficiency}, 3
    )
    if np.ndim(columns[0]) > 1:
        raise InputError(
            f"the experiments must lie along one axis; got shape {np.shape(columns[0])}. "
            "Use numpy.ravel to combine them all",
            "n",
        )
    masked = isinstance(columns[0], np.ma.MaskedArray)
    kept = [column.compressed() if masked else np.array(column, ndmin=1) for column in columns]
    if not kept[0].size:
        raise InputError("there are no experiments to combine", "n")
    return Combination(*kept)
