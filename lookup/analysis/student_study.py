"""How the Student intervals behave over repeated experiments."""

import sys

import numpy as np
from scipy import special
from scipy.optimize import elementwise

from lookup import student
from lookup.analysis import kernel_values
from lookup.analysis.study import Study, analyse
from lookup.arrays import Floats, Operand, Values
from lookup.calls import Call
from lookup.keywords import Number
from lookup.levels import DEFAULT_CL
from lookup.registry.student import DEFAULT_METHOD, MODEL

_DELTA = Number("delta", "true mean over sigma", 0.0)
_NEGLECTED = 1e-13  # of the law of s, at each end
_PANELS = 22
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_BATCH = 512  # integrals at a time, to bound the memory


def effect_size_floor(dof: Values, *, cl: Values = DEFAULT_CL) -> Values:
    """The value delta_0 that the upper limit of `effect_size` falls to as x / s goes to -inf.

    No data can exclude a mu / sigma below it, since a tiny s explains any negative x / s.
    """
    return student.effect_size(-sys.float_info.max, 1.0, dof, cl=cl, source="exact").upper


def coverage(
    delta: Values, dof: Values, *, cl: Values = DEFAULT_CL, method: str = DEFAULT_METHOD
) -> Values:
    """The probability that the interval holds the true value, when mu / sigma is `delta`.

    For "bayes" it is integrated over s, to about 1e-9. For "effect-size" it is cl, by
    construction. All numeric arguments broadcast together.
    """
    call = Call(MODEL.name, MODEL.method(method).name)
    return analyse(_coverage, 1, call, {"delta": delta, "dof": dof, "cl": cl}, {}, (_DELTA,))[0]


def _coverage(study: Study) -> tuple[Floats]:
    if study.call.method.covers:
        return (study.column("cl"),)
    delta, dof, cl = study.column("delta"), study.numbers["dof"], study.numbers["cl"]
    landmarks = _upper_limit_landmarks(study.call.method.kernel, dof, cl)
    columns = np.array(np.broadcast_arrays(delta, dof, cl, *landmarks))
    batches = np.array_split(columns, 1 + study.size // _BATCH, axis=1)
    return (1 - np.concatenate([_mean_miss(*batch) for batch in batches]),)


def _upper_limit_landmarks(kernel: str, dof: Operand, cl: Operand) -> tuple[Floats, ...]:
    """The t of the least upper limit, that limit, and the t at which the lower one leaves zero."""

    def upper(t: Floats, dof: Floats, cl: Floats) -> Floats:
        return kernel_values.limits(kernel, dof, t, cl)[1]

    def falling(asinh_t: Floats, dof: Floats, cl: Floats) -> Values:
        t = np.sinh(asinh_t)
        u = upper(t, dof, cl)
        return np.log1p(-cl) + (dof + 1) / 2 * np.log1p(u * (u - 2 * t) / (dof + t * t))

    kink = -special.stdtrit(dof, (1 - cl) / (2 - cl))
    bracket = np.arcsinh(-100 * np.sqrt(dof)), np.arcsinh(kink)
    turn = np.sinh(elementwise.find_root(falling, bracket, args=(dof, cl)).x)
    return turn, upper(turn, dof, cl), kink


def _mean_miss(
    delta: Floats, dof: Floats, cl: Floats, turn: Floats, least_upper: Floats, kink: Floats
) -> Values:
    """The mean over ln s, by Gauss-Legendre panels that end at the integrand's two corners."""
    least, greatest = (
        np.sqrt(quantile(dof / 2, _NEGLECTED) / (dof / 2))
        for quantile in (special.gammaincinv, special.gammainccinv)
    )
    with np.errstate(over="ignore"):
        corners = np.log(np.clip([delta / (2 * kink), delta / least_upper], least, greatest))
    start, stop = np.arcsinh(np.log([least, greatest]) * np.sqrt(dof))
    edges = np.sinh(np.linspace(start, stop, _PANELS + 1)) / np.sqrt(dof)
    # Upper limits start to miss as the root of the distance from the second corner.
    distances = np.sort([*edges, *corners], axis=0) - corners[1]
    roots = np.sign(distances) * np.sqrt(abs(distances))
    half_widths = np.diff(roots, axis=0) / 2
    nodes = roots[:-1] + half_widths * (1 + _NODES[:, None, None])
    log_s = corners[1] + nodes * abs(nodes)
    density = np.exp(dof * (log_s - np.expm1(2 * log_s) / 2))
    weights = _WEIGHTS[:, None, None] * half_widths * abs(nodes) * density
    miss = kernel_values.limits("student_coverage.miss", dof, delta, cl, np.exp(log_s), turn, kink)
    return np.average(miss[1], axis=(0, 1), weights=weights)
