"""The marginal posterior of a Poisson signal, after D. A. van Dyk, Statist. Sci. 17 (2002)."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lookup import containers
from lookup.analysis import posterior_likelihood as likelihood
from lookup.analysis.posterior_curves import LogCurve
from lookup.analysis.posterior_law import LogLaw
from lookup.arrays import Floats, Numbers, Values, as_double, is_array, unwrap
from lookup.keywords import InputError, Number, Pair, refuse
from lookup.levels import CL, DEFAULT_CL
from lookup.registry import uncertainty
from lookup.registry.entries import MAX_COUNT, unknown_name
from lookup.registry.poisson import MODEL
from lookup.result import Interval

METHODS = ("bayes", "bayes-upper", "bayes-central", "bayes-log")
_LEAST_DECAY = 0.01  # a tail that falls as a lower power of mu has most of its mass out of range

PRIOR = Pair(
    "prior",
    "gamma prior on the signal",
    (
        Number("prior_shape", "shape of the gamma prior on the signal", _LEAST_DECAY, MAX_COUNT),
        Number("prior_scale", "scale of that prior", 0.0, math.inf, above=True),
    ),
)
CALIBRATION = Pair(
    "calibration",
    "test events that measure the efficiency",
    (
        Number("calibration_detected", "test events detected", 0.0, 1e9, whole=True),
        Number("calibration_total", "test events made", 0.0, 1e9, whole=True),
    ),
)
_SIGNAL = Number("mu", "signal", -math.inf, math.inf)
_PROBABILITY = Number("q", "probability", 0.0, 1.0)
_SCALE_RANGE = 1e-12, 1e15  # of the prior's scale in counts, which keeps it within the curve


class Posterior:
    """The posterior law of the signal mu. Methods take arrays, as those of scipy.stats do."""

    def __init__(self, law: LogLaw | None, efficiency: float, description: str) -> None:
        self._law = law  # of ln(efficiency * mu); None if an input was NaN
        self._log_unit = math.log(efficiency)
        self._description = description

    def __repr__(self) -> str:
        return f"poisson.posterior({self._description})"

    def pdf(self, mu: Values) -> Values:
        """The density at mu."""
        return self._apply(self._pdf, _SIGNAL, mu)[0]

    def cdf(self, mu: Values) -> Values:
        """The probability below mu."""
        return self._apply(self._tails, _SIGNAL, mu, 2)[0]

    def sf(self, mu: Values) -> Values:
        """The probability above mu, accurate where it is small."""
        return self._apply(self._tails, _SIGNAL, mu, 2)[1]

    def ppf(self, q: Values) -> Values:
        """The signal with probability q below it."""
        return self._apply(self._ppf, _PROBABILITY, q)[0]

    def mean(self) -> float:
        """The posterior mean: infinite if a poorly known efficiency leaves too long a tail."""
        mean = self._law.mean_signal() if self._law else math.nan
        return float(self._signal(math.log(mean)))

    def geometric_mean(self) -> float:
        """exp E[ln mu], van Dyk's point estimate. It is finite for every proper posterior."""
        return float(self._signal(self._law.mean())) if self._law else math.nan

    def interval(self, cl: Values = DEFAULT_CL, method: str = "bayes") -> Interval:
        """The credible interval, for a method named as in `poisson.interval`.

        "bayes" is the shortest, "bayes-upper" starts at zero, "bayes-central" has equal tails,
        and "bayes-log" is the shortest in ln mu. None has guaranteed coverage.
        """
        if not isinstance(method, str) or method not in METHODS:
            raise InputError(unknown_name("posterior method", method, METHODS), "method")
        return Interval._make(self._apply(partial(self._limits, method), CL, cl, 2))

    def _apply(
        self, function: Callable[[LogLaw, Floats], Any], kind: Number, x: Values, outputs: int = 1
    ) -> tuple[Values, ...]:
        elementwise = partial(self._where_defined, function, kind, outputs)
        return containers.apply(elementwise, {kind.name: x}, outputs)

    def _where_defined(
        self, function: Callable[[LogLaw, Floats], Any], kind: Number, outputs: int, given: Numbers
    ) -> tuple[Values, ...]:
        x = np.asarray(as_double(kind.checked(given[kind.name])))
        results, defined = np.full((outputs, *x.shape), math.nan), ~np.isnan(x)
        if self._law and defined.any():
            results[:, defined] = function(self._law, x[defined])
        return tuple(unwrap(result) for result in results)

    def _signal(self, u: Any) -> Any:
        with np.errstate(over="ignore"):
            return np.exp(u - self._log_unit)

    def _log_signal(self, mu: Floats) -> Any:
        doubles = np.finfo(float)
        return np.log(np.clip(mu, doubles.smallest_subnormal, doubles.max)) + self._log_unit

    def _pdf(self, law: LogLaw, mu: Floats) -> Any:
        # At zero the density is a power of mu: with a pole, a limit, or a root.
        start, power = law.curve.pieces.edges[0], law.curve.slopes[0] - 1
        level = abs(power) < 1e-6
        u = np.maximum(self._log_signal(mu), start if level else -math.inf)
        with np.errstate(over="ignore"):
            density = np.exp(law.log_density(u) - u + self._log_unit)
        if not level:
            density[mu == 0] = 0 if power > 0 else math.inf
        return np.where((mu < 0) | np.isinf(mu), 0, density)

    def _tails(self, law: LogLaw, mu: Floats) -> Any:
        tails = law.tails(self._log_signal(mu))
        return np.where((mu <= 0) | np.isinf(mu), (mu > 0, mu <= 0), tails)

    def _ppf(self, law: LogLaw, q: Floats) -> Any:
        return self._signal(law.quantile(q, 1 - q))

    def _limits(self, method: str, law: LogLaw, cl: Floats) -> Any:
        if method in ("bayes", "bayes-log"):
            ends = np.transpose([law.shortest(1 - c, in_log=method == "bayes-log") for c in cl])
        else:
            below = (1 - cl) * (0.5 if method == "bayes-central" else 0)
            above = 1 - cl - below
            ends = law.quantile([below, 1 - above], [1 - below, above])
        lower, upper = self._signal(ends)
        return lower, np.maximum(upper, np.finfo(float).tiny)  # zero would mean the empty set


def posterior(
    n: float,
    b: float = 0.0,
    *,
    b_error: float = 0.0,
    efficiency: float = 1.0,
    efficiency_error: float = 0.0,
    error_model: str = "gamma",
    prior: tuple[float, float] | None = None,
    calibration: tuple[float, float] | None = None,
) -> Posterior:
    """The posterior law of the signal, averaged over background and efficiency.

    Parameters
    ----------
    n, b, b_error, efficiency, efficiency_error, error_model
        Single numbers, as in `poisson.interval`: the mean count is efficiency * mu + b.
        n, b and b_error may be up to 1e7.
    prior
        (shape, scale) of a gamma prior on mu, whose scale may be infinite. None is flat.
    calibration
        (detected, total) test events, in place of `efficiency` and its error. This is van Dyk's
        model: the efficiency has the law Beta(detected + 1, total - detected + 1) and thins the
        background too, so the mean count is efficiency * (mu + b).

    Returns
    -------
    Posterior
        With `pdf`, `cdf`, `sf`, `ppf`, `mean`, `geometric_mean` and `interval`.
    """
    options = {"b_error": b_error, "efficiency": efficiency, "efficiency_error": efficiency_error}
    values = {"n": n, "b": b} | MODEL.split_options(options | {"error_model": error_model})
    for pair, value in ((PRIOR, prior), (CALIBRATION, calibration)):
        values |= {} if value is None else pair.split(value)
    numbers = _single_numbers(values)
    description = _describe(numbers, error_model)
    if any(map(math.isnan, numbers.values())):
        return Posterior(None, 1.0, description)
    return Posterior(_law(numbers), numbers.get("efficiency", 1.0), description)


def _single_numbers(values: dict[str, Values]) -> Numbers:
    limited_error = uncertainty.B_ERROR._replace(greatest=MAX_COUNT)
    own = {part.name: part for part in (*PRIOR.parts, *CALIBRATION.parts, limited_error)}
    kinds = MODEL.numbers() | own
    numbers = {name: kinds[name].checked(value) for name, value in values.items()}
    for name, value in numbers.items():
        if is_array(value):
            raise InputError(
                f"{name} must be a single number, as a posterior describes one experiment; got "
                f"shape {value.shape}. poisson.interval takes arrays",
                name,
            )
    return numbers


def _describe(numbers: Numbers, error_model: str) -> str:
    shown = {name: f"{value:.15g}" for name, value in numbers.items()}
    if "error_model" in shown:
        shown["error_model"] = repr(error_model)
    for pair in (PRIOR, CALIBRATION):
        if pair.parts[0].name in shown:
            shown[pair.name] = f"({', '.join(shown.pop(part.name) for part in pair.parts)})"
    return ", ".join(f"{name}={value}" for name, value in shown.items())


def _signal_prior(numbers: Numbers) -> tuple[float, float]:
    """Its shape, and its scale in counts."""
    shape, scale = numbers.get("prior_shape", 1.0), numbers.get("prior_scale", math.inf)
    in_counts = scale * numbers.get("efficiency", 1.0)
    least, greatest = _SCALE_RANGE
    refuse(
        scale < math.inf and not (least <= in_counts <= greatest / max(shape, 1)),
        "prior",
        f"the prior's scale times the efficiency must be at least {least:g}, and that and its "
        f"mean at most {greatest:g}, unless the scale is math.inf; "
        "got prior=({shape}, {scale})",
        shape=shape, scale=scale,
    )  # fmt: skip
    return shape, in_counts


def _calibrated_efficiency(numbers: Numbers, tail_power: float) -> likelihood.Nuisance:
    detected, total = (numbers[part.name] for part in CALIBRATION.parts)
    if numbers.get("efficiency", 1.0) != 1 or numbers.get("efficiency_error", 0.0) != 0:
        raise InputError(
            "calibration measures the efficiency, so give it without efficiency and "
            "efficiency_error",
            "calibration",
        )
    refuse(
        detected > total,
        "calibration",
        "calibration is (detected, total), but {detected} test events of {total} were detected",
        detected=detected, total=total,
    )  # fmt: skip
    refuse(
        detected + 1 < tail_power + _LEAST_DECAY,
        "calibration",
        "the posterior is improper, or all but: with {detected} test events detected, the "
        "efficiency may be so near zero that the count excludes no signal. Detect at least "
        "{needed}, or give a prior with a finite scale",
        detected=detected, needed=math.ceil(tail_power + _LEAST_DECAY - 1),
    )  # fmt: skip
    return likelihood.calibrated(detected, total)


def _measured_efficiency(case: uncertainty.Case, tail_power: float) -> likelihood.Nuisance:
    r = case.relative
    if case.normal:  # the cut may weigh no more than it does with a flat prior
        cut, widest = likelihood.LEAST_EFFICIENCY, uncertainty.MAX_CUT_NORMAL_RELATIVE
        gain = -2 * math.log(cut) * (tail_power - 1) / (1 - cut) ** 2
        improper = tail_power > 1 and gain * r * r > 1 - (r / widest) ** 2
    else:
        improper = (tail_power + _LEAST_DECAY) * r * r > 1
    refuse(
        improper,
        "prior",
        "the posterior is improper, or all but: with efficiency_error / efficiency = {relative}, "
        "the count cannot exclude the large signals that a prior of shape {shape} and infinite "
        "scale favours. Give the prior a finite scale",
        shape=tail_power, relative=r,
    )  # fmt: skip
    return likelihood.measured(1.0, r, case.normal, likelihood.LEAST_EFFICIENCY * (tail_power > 0))


def _law(numbers: Numbers) -> LogLaw:
    case = uncertainty.Case.of(numbers | {"cl": DEFAULT_CL})
    shape, scale = _signal_prior(numbers)
    tail_power = shape if scale == math.inf else 0.0  # of mu, in the prior's mass below mu
    rules = uncertainty.FLAT_PRIOR_RULES if tail_power else uncertainty.SMEARING_RULES
    uncertainty.check(rules, case)
    calibrated = CALIBRATION.parts[0].name in numbers
    log_likelihood = likelihood.log_likelihood(
        case.n,
        likelihood.measured(case.b, case.b_error, case.normal),
        _calibrated_efficiency(numbers, tail_power)
        if calibrated
        else _measured_efficiency(case, tail_power),
        thins_background=calibrated,
    )

    def log_density(u: Floats) -> Floats:
        if scale == math.inf:
            return log_likelihood(u) + shape * u
        return log_likelihood(u) + likelihood.log_gamma_shape(u - math.log(shape * scale), shape)

    return LogLaw(LogCurve.fit(log_density, likelihood.LEAST_LOG, likelihood.GREATEST_LOG, 1e-9))
