"""Uncertain background and efficiency: the keywords, what is refused, and which kernel answers.

Kernels with errors take the extras (b_error, efficiency_error / efficiency, error model).
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from lookup.arrays import Numbers, Operand, as_double, choose, unwrap
from lookup.keywords import Choice, Number, refuse
from lookup.levels import CL
from lookup.registry.entries import Method, Query

EFFICIENCY = Number("efficiency", "signal efficiency or exposure", 0.0, default=1.0, above=True)
EFFICIENCY_ERROR = Number("efficiency_error", "standard error of the efficiency", 0.0, default=0.0)
B_ERROR = Number("b_error", "standard error of the background", 0.0, default=0.0)
ERROR_MODEL = Choice("error_model", "shape of the errors' priors", ("gamma", "normal"))

KEYWORDS = (B_ERROR, EFFICIENCY, EFFICIENCY_ERROR, ERROR_MODEL)
ERRORS = (B_ERROR.name, EFFICIENCY_ERROR.name)

MAX_SMEARED = 1e4  # of n, b and b_error
MAX_GAMMA_RELATIVE = 0.5
MAX_CUT_NORMAL_RELATIVE = 0.15
ROUNDING = 1 + 1e-6  # lets a value on a bound pass, even as a quotient of float32 numbers
_SAFE_RELATIVE = 0.16  # under every bound that depends on the level, which spares loading SciPy
_RELATIVE = "efficiency_error / efficiency"


def relative_error(numbers: Numbers) -> Operand:
    """efficiency_error / efficiency. An infinite quotient is refused later, like any large one."""
    error, efficiency = numbers.get("efficiency_error", 0.0), numbers.get("efficiency", 1.0)
    with np.errstate(over="ignore", under="ignore"):
        return as_double(error) / as_double(efficiency)


class Case(NamedTuple):
    """The numbers of a call, in float64."""

    n: Operand
    b: Operand
    b_error: Operand
    relative: Operand  # efficiency_error / efficiency
    cl: Operand
    normal: bool

    @classmethod
    def of(cls, numbers: Numbers) -> "Case":
        n, b, cl = (as_double(numbers[name]) for name in ("n", "b", "cl"))
        b_error = as_double(numbers.get("b_error", 0.0))
        return cls(n, b, b_error, relative_error(numbers), cl, bool(numbers.get("error_model")))


class Fault(NamedTuple):
    """A reason to refuse the elements at which `bad` holds."""

    bad: Any
    argument: str
    cause: str  # to be formatted with the values
    values: Numbers


Rule = Callable[[Case], Iterator[Fault]]


def _holds(condition: Any) -> bool:
    return condition if isinstance(condition, bool) else bool(condition.any())


def _inverse_z(tail: Operand) -> Operand:
    from scipy.special import ndtri

    return unwrap(-1 / ndtri(tail))


def _size(case: Case) -> Iterator[Fault]:
    uncertain = (case.b_error > 0) | (case.relative > 0)
    for name, value in (("n", case.n), ("b", case.b), ("b_error", case.b_error)):
        cause = f"with errors smeared over a prior, {name} must be at most {MAX_SMEARED:g}"
        yield Fault(uncertain & (value > MAX_SMEARED), name, cause + "; got {x}", {"x": value})


def _gamma_prior(case: Case) -> Iterator[Fault]:
    if case.normal:
        return
    background = {"b": case.b, "b_error": case.b_error}
    yield Fault(
        (case.b == 0) & (case.b_error > 0),
        "b_error",
        "no gamma prior has mean zero and a width; got b={b} with b_error={b_error}",
        background,
    )
    yield Fault(
        case.b_error > ROUNDING * case.b,
        "b_error",
        "a gamma prior with b_error above b piles up at zero, so that more uncertainty can look "
        "like more signal; got b={b} with b_error={b_error}",
        background,
    )
    yield Fault(
        case.relative > ROUNDING * MAX_GAMMA_RELATIVE,
        "efficiency_error",
        f"{_RELATIVE} must be at most {MAX_GAMMA_RELATIVE} with a gamma prior, or the limit "
        "reflects only the prior's shape near zero efficiency; got {relative}",
        {"relative": case.relative},
    )


def _normal_prior(case: Case) -> Iterator[Fault]:
    if case.normal and _holds(case.relative > _SAFE_RELATIVE):
        greatest = _inverse_z(0.1 * (1 - case.cl))
        yield Fault(
            case.relative > ROUNDING * greatest,
            "efficiency_error",
            f"{_RELATIVE} must be at most {{greatest}} with a normal prior at cl={{cl}}, or over "
            "a tenth of 1 - cl lies at negative efficiencies; got {relative}",
            {"relative": case.relative, "cl": case.cl, "greatest": np.floor(1e6 * greatest) / 1e6},
        )


def _proper_posterior(case: Case) -> Iterator[Fault]:
    if case.normal:
        bad = case.relative > ROUNDING * MAX_CUT_NORMAL_RELATIVE
        cause = (
            "a normal prior on the efficiency leaves the posterior improper, and cutting it off "
            f"near zero is harmless only if {_RELATIVE} is at most {MAX_CUT_NORMAL_RELATIVE}"
        )
    else:
        bad = case.relative >= 1
        cause = f"the posterior is improper once {_RELATIVE} reaches 1"
    yield Fault(bad, "efficiency_error", cause + "; got {relative}", {"relative": case.relative})


def _finite_profile(case: Case) -> Iterator[Fault]:
    if _holds(case.relative > _SAFE_RELATIVE):
        bound = _inverse_z(0.5 * (1 - case.cl))
        yield Fault(
            case.relative >= bound,
            "efficiency_error",
            f"the profile likelihood sets no upper limit at cl={{cl}} unless {_RELATIVE} is "
            "below {bound}; got {relative}",
            {"relative": case.relative, "cl": case.cl, "bound": np.floor(1e6 * bound) / 1e6},
        )


class Treatment(NamedTuple):
    """How a method takes errors."""

    kernel: str
    rules: tuple[Rule, ...]
    hull: bool = False  # with the interval without errors, so that an error never tightens it


FLAT_PRIOR_RULES = (_proper_posterior, _gamma_prior)
SMEARING_RULES = (_gamma_prior, _normal_prior)
_BAYESIAN = (*FLAT_PRIOR_RULES, _size)
_SMEARED = (*SMEARING_RULES, _size)
_PROFILED = (_finite_profile,)

TREATMENTS = {
    "feldman-cousins": Treatment("smeared_unified.feldman_cousins_raw", _SMEARED, hull=True),
    "feldman-cousins-raw": Treatment("smeared_unified.feldman_cousins_raw", _SMEARED),
    "cls": Treatment("smeared_bayes.cls", _SMEARED),
    "bayes": Treatment("smeared_bayes.bayes", _BAYESIAN),
    "bayes-upper": Treatment("smeared_bayes.bayes_upper", _BAYESIAN),
    "bayes-central": Treatment("smeared_bayes.bayes_central", _BAYESIAN),
    "bayes-log": Treatment("smeared_bayes.bayes_log", _BAYESIAN),
    "rolke": Treatment("profile.rolke", _PROFILED),
    "rolke-unbounded": Treatment("profile.rolke_unbounded", _PROFILED),
}


def _first_fault(rules: tuple[Rule, ...], case: Case) -> Fault | None:
    return next((fault for rule in rules for fault in rule(case) if _holds(fault.bad)), None)


def _setting_for_profile(case: Case) -> str:
    """A setting at which a profile likelihood bounds the signal despite these errors."""
    greatest = float(np.nanmax(case.relative))
    level = math.erf(1 / (math.sqrt(2) * greatest))
    digits = 2 - math.floor(math.log10(1 - level))
    level = (math.ceil(level * 10**digits) - 1) / 10**digits
    if level >= CL.least:
        return f"cl={level} or lower"
    allowed = math.floor(1000 * _inverse_z(0.5 * (1 - np.nanmax(case.cl)))) / 1000
    return f"{_RELATIVE} reduced to {allowed}"


def _remedies(rules: tuple[Rule, ...], case: Case) -> str:
    """Changes that make the whole call valid."""
    flipped = case._replace(normal=not case.normal)
    other_model = f"error_model={ERROR_MODEL.choices[flipped.normal]!r}"
    found = []
    if not _first_fault(rules, flipped):
        found.append(other_model)
    elif not _first_fault(_SMEARED, case):
        found.append("method='feldman-cousins'")
    elif not _first_fault(_SMEARED, flipped):
        found.append(f"method='feldman-cousins' with {other_model}")
    if not _first_fault(_PROFILED, case):
        found.append("method='rolke'")
    elif not found or rules == _PROFILED:
        found.append(f"method='rolke' with {_setting_for_profile(case)}")
    return ", or ".join(found)


def check(rules: tuple[Rule, ...], case: Case) -> None:
    """Refuse the first element that breaks a rule, saying what would work."""
    if fault := _first_fault(rules, case):
        message = f"{fault.cause}. poisson.interval would work with {_remedies(rules, case)}"
        refuse(fault.bad, fault.argument, message, **fault.values)


def refuse_infinite_profile(relative: Operand, cl: Operand) -> None:
    """Refuse a relative efficiency error at which a profile likelihood sets no upper limit."""
    case = Case(0.0, 0.0, 0.0, as_double(relative), as_double(cl), False)
    if fault := _first_fault(_PROFILED, case):
        message = f"{fault.cause}. It does with {_setting_for_profile(case)}"
        refuse(fault.bad, fault.argument, message, **fault.values)


def with_errors(method: Method, known: Query, numbers: Numbers) -> list[Query]:
    """The queries that answer a call, given the one that would if it had no errors."""
    if not any(name in numbers for name in ERRORS):
        return [known]
    case = Case.of(numbers)
    size = np.maximum(case.b_error, case.relative)  # NaN if either is
    exact = known._replace(cl=choose(size == 0, known.cl, math.nan))
    if not _holds(size > 0):
        return [exact]
    treatment = TREATMENTS[method.name]
    check(treatment.rules, case)
    if treatment.hull:
        exact = known._replace(cl=choose(size >= 0, known.cl, math.nan))
    uncertain = known._replace(
        kernel=treatment.kernel,
        cl=choose(size > 0, known.cl, math.nan),
        extras=(case.b_error, case.relative, float(case.normal)),
        tabulated=False,
    )
    return [exact, uncertain] if treatment.hull or _holds(size == 0) else [uncertain]
