"""Belts, coverage and sensitivity for a continuous measurement, worked out in units of sigma."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import ndtr

from lookup import registry
from lookup.analysis import crossings
from lookup.analysis.results import BAND_PROBABILITIES, BAND_SIGMAS
from lookup.analysis.study import Study
from lookup.arrays import Floats, Operand
from lookup.keywords import refuse
from lookup.registry.gaussian import noise
from lookup.table_format import TOLERANCE

MAX_MU = 1e9  # in sigma; beyond it a double no longer resolves the belt to 1e-7

_REACH = 9.0  # standard deviations of the noise that hold all but 1e-18 of it
_NODES_PER_SIGMA, _RULE_NODES_PER_SIGMA = 64, 256
_MAX_RULE_NODES = 2_000_000
_EXACT_TOLERANCE = 1e-8
_FAR_NODES = 2.0 ** np.arange(0, 1000, 4)


def _by_setting(analysis: Callable[[Study], tuple[Floats, ...]], study: Study) -> Floats:
    """Run `analysis` with sigma = 1 on each group of like settings, and stack its results."""
    sigma = study.numbers["sigma"]
    kinds = registry.number_kinds("gaussian")
    with np.errstate(over="ignore"):
        scaled = {
            name: value / sigma
            for name, value in study.numbers.items()
            if name not in kinds or (kinds[name].in_units and name != "sigma")
        }
    for name in scaled.keys() - kinds.keys():
        message = f"{name} must be at most {MAX_MU:g} sigma; got {{value}}"
        refuse(scaled[name] > MAX_MU, name, message, value=study.numbers[name])
    # A rule may depend on the unit, so it keeps its sigma, and _limits() converts for it.
    standard = study.with_numbers(**scaled, sigma=sigma if study.rule else 1.0)
    return np.array(standard.by_setting(analysis))


def _limits(study: Study, x: Floats) -> tuple[Floats, Floats]:
    if study.rule is None:
        return study.limits(x)
    sigma = study.numbers["sigma"]
    lower, upper = study.limits(x * sigma)
    return lower / sigma, upper / sigma


def _limit(study: Study, which: int, x: Floats) -> Floats:
    return _limits(study, x)[which]


def _noise(study: Study, mu: Operand) -> list[tuple[Operand, Operand]]:
    return noise(study.call.method, study.settings() | {"sigma": 1.0}, mu)


def _nodes(study: Study, mu: Floats) -> Floats:
    """Dense wherever a limit can bend or turn, and reaching every plausible observation."""
    # The deviations at a large mu, where they have settled to constants.
    deviations = [float(deviation) for _, deviation in _noise(study, MAX_MU)]
    if study.rule:
        reach = _REACH * max(deviations)
        centres = np.unique(np.round(mu / reach))
        blocks = np.unique(centres[:, None] + np.arange(-2, 2))
        per_block = int(reach * _RULE_NODES_PER_SIGMA)
        too_many = len(blocks) * per_block > _MAX_RULE_NODES
        message = "mu and the noise spread x over too many sigma to sample a rule every sigma / 256"
        refuse(too_many, "mu", message)
        return np.ravel(reach * (blocks[:, None] + np.arange(per_block) / per_block))
    core = np.arange(-10 * _NODES_PER_SIGMA, 10 * _NODES_PER_SIGMA + 1) / _NODES_PER_SIGMA
    scales = {round(deviation, 6) for deviation in deviations}
    outer = 10 * max(scales) * 1.25 ** np.arange(1, 4 + np.log(1 + mu.max() / 10) / np.log(1.25))
    # A variance that grows towards mu = 0 spreads observations much farther down.
    widest = max(np.max(sd, initial=1.0, where=np.isfinite(sd)) for _, sd in _noise(study, mu))
    below = -np.append(outer[:12], _REACH * widest)
    return np.unique(np.concatenate([*(core * scale for scale in scales), outer, below]))


def _sampled(study: Study, nodes: Floats) -> tuple[Floats, tuple[Floats, Floats]]:
    """The nodes, with more wherever a limit turns, and the limits there."""
    limits = _limits(study, nodes)
    for _ in range(3):
        with np.errstate(invalid="ignore"):
            steps = np.diff(limits, axis=1)
            if not np.any(steps < -2 * TOLERANCE):
                break
            turns = np.flatnonzero(np.any(steps[:, 1:] * steps[:, :-1] < 0, axis=0))
        nodes = np.union1d(nodes, np.linspace(nodes[turns], nodes[turns + 2], 33))
        limits = _limits(study, nodes)
    return nodes, limits


def _crossings(study: Study, nodes: Floats, levels: Floats) -> list[crossings.Crossings]:
    """Of the lower limit, and of the upper."""
    nodes, limits = _sampled(study, nodes)
    tolerance = _EXACT_TOLERANCE if study.call.source == "exact" else TOLERANCE
    return [
        crossings.of_curve(partial(_limit, study, i), nodes, limits[i], levels, side, tolerance)
        for i, side in enumerate(crossings.SIDES)
    ]


def _probability_below(study: Study, found: crossings.Crossings, mu: Operand) -> Floats:
    """`mu` is the true value for each crossing, or for all."""
    beyond = sum(weight * ndtr((mu - found.place) / sd) for weight, sd in _noise(study, mu))
    return found.probability_below(np.asarray(beyond))


def _belt(study: Study) -> tuple[Floats, Floats]:
    mu = study.column("mu")
    nodes = _nodes(study, mu)
    far = _FAR_NODES[max(-nodes[0], nodes[-1]) < _FAR_NODES]
    above = far if "prior_mean" in study.numbers else far[:2]  # a narrow prior shifts the belt up
    # Where a limit is nearly flat, a table's small error in it would be a large one in x.
    lower, upper = _crossings(study.exact(), np.concatenate([-far[::-1], nodes, above]), mu)
    return upper.first(), lower.last()


def _coverage(study: Study) -> tuple[Floats]:
    mu = study.column("mu")
    lower, upper = (
        _probability_below(study, found, mu[found.level])
        for found in _crossings(study, _nodes(study, mu), mu)
    )
    return (np.clip(lower - upper, 0, 1),)


def _least_coverage(study: Study) -> tuple[float, float]:
    """Scan, then close in on the deepest dips, which are often kinks or jumps."""
    mu_max = study.numbers["mu_max"]
    nodes = _nodes(study, np.array([mu_max]))
    mu = np.unique(np.clip([0, 1e-12, *nodes, mu_max], 0, mu_max))
    (values,) = _coverage(study.with_numbers(mu=mu))
    padded = np.pad(values, 1, constant_values=np.inf)
    dips = np.flatnonzero((values <= padded[:-2]) & (values <= padded[2:]))
    dips = dips[np.argsort(values[dips])[:4]]
    left, right = mu[np.maximum(dips - 1, 0)], mu[np.minimum(dips + 1, len(mu) - 1)]
    best = min(zip(values[dips], mu[dips], strict=True))
    for _ in range(5):
        mu = np.linspace(left, right, 65, axis=1)
        values = study.with_numbers(mu=mu.ravel()).in_order_of_mu(_coverage)[0].reshape(mu.shape)
        rows, at = np.arange(len(mu)), values.argmin(axis=1)
        best = min(best, *zip(values[rows, at], mu[rows, at], strict=True))
        left, right = mu[rows, np.maximum(at - 1, 0)], mu[rows, np.minimum(at + 1, 64)]
    return best


def _sensitivity(study: Study) -> tuple[Floats, ...]:
    # Far from the bound, so that a variance which diverges at mu = 0 has its nominal value.
    law = _noise(study, 1e300)
    z = np.linspace(-8, 8, 16 * 512 + 1)
    x = np.unique(np.concatenate([z * deviation for _, deviation in law]))
    upper = _limit(study, 1, x)
    density = sum(w * np.exp(-0.5 * (x / sd) ** 2) / (sd * np.sqrt(2 * np.pi)) for w, sd in law)
    weighted = upper * density
    mean = np.sum(np.diff(x) * (weighted[1:] + weighted[:-1])) / 2
    if len(law) == 1 and np.all(np.diff(upper) > -2 * TOLERANCE):
        quantiles = _limit(study, 1, np.array(BAND_SIGMAS) * law[0][1])
    else:
        quantiles = _quantiles_of_upper(study, upper.max())
    return tuple(np.array([mean, *quantiles])[:, None])


def _quantiles_of_upper(study: Study, greatest: float) -> Floats:
    nodes, (_, upper) = _sampled(study, _nodes(study, np.zeros(1)))
    wanted = np.array(BAND_PROBABILITIES)
    left, right = np.zeros(len(wanted)), np.full(len(wanted), greatest)
    for _ in range(7):
        levels = np.unique(np.linspace(left, right, 33))
        curve = partial(_limit, study, 1)
        found = crossings.of_curve(curve, nodes, upper, levels, "left", _EXACT_TOLERANCE)
        reached = np.maximum.accumulate(_probability_below(study, found, 0.0))
        at = np.minimum(np.searchsorted(reached, wanted), len(levels) - 1)
        left, right = levels[np.maximum(at - 1, 0)], levels[at]
    return right


def _in_units(found: Floats, study: Study) -> tuple[Floats, ...]:
    with np.errstate(over="ignore"):
        return tuple(found * study.numbers["sigma"])


def belt(study: Study) -> tuple[Floats, ...]:
    return _in_units(_by_setting(lambda part: part.in_order_of_mu(_belt), study), study)


def coverage(study: Study) -> tuple[Floats, ...]:
    return tuple(_by_setting(lambda part: part.in_order_of_mu(_coverage), study))


def min_coverage(study: Study) -> tuple[Floats, Floats]:
    least, mu = _by_setting(lambda part: part.each(_least_coverage), study.exact())
    return least, mu * study.numbers["sigma"]


def sensitivity(study: Study) -> tuple[Floats, ...]:
    """The mean, and the quantiles at BAND_PROBABILITIES."""
    return _in_units(_by_setting(_sensitivity, study), study)
