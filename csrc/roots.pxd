# Bracketed searches. Each ends after a bounded number of steps, with NaN if it failed.
#
# [1] T. R. Chandrupatla, Adv. Eng. Softw. 28 (1997) 145.

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, NAN, fabs, floor, isnan

from kernel cimport larger, smaller


ctypedef struct Slopes:
    double value
    double slope
    double curvature  # 0 turns Halley's method into Newton's


ctypedef Slopes (*Smooth)(double, void*) noexcept nogil
ctypedef double (*Plain)(double, void*) noexcept nogil
ctypedef bint (*Predicate)(double, void*) noexcept nogil


cdef enum:
    MAX_STEPS = 2200  # enough to bisect the whole range of doubles


cdef inline double halley(
    Smooth function, void* context, double negative_end, double positive_end, double x,
    double last_step,
) noexcept nogil:
    """The root between the ends at which `function` is negative and positive, starting from x.

    The ends are not evaluated, and one may be infinite. Stops after a step below `last_step`,
    which leaves an error of about its cube (its square without the curvature), in units of the
    scale on which the function bends.
    """
    cdef Slopes at
    cdef double step, bend, following, span, previous = INFINITY
    cdef int _attempt
    for _attempt in range(MAX_STEPS):
        at = function(x, context)
        if at.value < 0:
            negative_end = x
        elif at.value > 0:
            positive_end = x
        else:
            return x if at.value == 0 else NAN
        step = at.value / at.slope
        bend = 0.5 * step * at.curvature / at.slope
        if fabs(bend) < 0.5:
            step /= 1 - bend
        following = x - step
        if fabs(step) <= last_step and fabs(bend) < 1e-3 and fabs(at.slope) < INFINITY:
            return following
        span = positive_end - negative_end
        if not (
            (following > negative_end) != (following > positive_end)
            and following != negative_end and following != positive_end
            and (fabs(step) < 0.9 * previous or fabs(span) == INFINITY)
        ):
            if fabs(span) < INFINITY:
                following = negative_end + 0.5 * span
                if following == negative_end or following == positive_end:
                    return following
            elif following == x:
                return x
            elif (span > 0) == (at.value < 0):
                following = x + 1 + fabs(x)
            else:
                following = x - 1 - fabs(x)
        previous = fabs(following - x)
        x = following
    return NAN


cdef inline double bracketed_root(
    Plain function, void* context, double a, double at_a, double b, double at_b, double tolerance
) noexcept nogil:
    """A root between a and b, where the values differ in sign, without derivatives [1]."""
    cdef double c, at_c, x, at_x, best, margin, xi, phi, t = 0.5
    cdef int _attempt
    if at_a == 0 or at_b == 0:
        return a if at_a == 0 else b
    for _attempt in range(MAX_STEPS):
        x = a + t * (b - a)
        at_x = function(x, context)
        if isnan(at_x):
            return NAN
        if (at_x > 0) == (at_a > 0):
            c, at_c = a, at_a
        else:
            c, at_c, b, at_b = b, at_b, a, at_a
        a, at_a = x, at_x
        best = a if fabs(at_a) < fabs(at_b) else b
        margin = (2 * DBL_EPSILON * fabs(best) + 0.5 * tolerance) / fabs(b - a)
        if at_a == 0 or not margin < 0.5:
            return best
        xi, phi, t = (a - b) / (c - b), (at_a - at_b) / (at_c - at_b), 0.5
        if phi * phi < xi and (1 - phi) * (1 - phi) < 1 - xi:
            t = (
                at_a / (at_b - at_a) * at_c / (at_b - at_c)
                + (c - a) / (b - a) * at_a / (at_c - at_a) * at_b / (at_c - at_b)
            )
        t = smaller(larger(t, margin), 1 - margin)
    return NAN


cdef inline double last_true(
    Predicate holds, void* context, double true_at, double false_at, double guess
) noexcept nogil:
    """The whole number nearest to `false_at` at which a monotone predicate holds.

    The ends are not evaluated; `false_at` may be infinite, and on either side. The last probe
    that holds is the answer, and the last that fails is its neighbour.
    """
    cdef double direction = 1.0 if false_at > true_at else -1.0
    cdef double stride = 1, probe = floor(guess + 0.5)
    if not direction * (probe - true_at) > 0:
        probe = true_at + direction
    elif not direction * (false_at - probe) > 0:
        probe = false_at - direction
    while fabs(false_at - true_at) > 1:
        if fabs(probe) > 1 / DBL_EPSILON:
            return NAN
        if holds(probe, context):
            true_at = probe
            probe += direction * stride
        else:
            false_at = probe
            probe -= direction * stride
        stride *= 2
        if (probe - true_at) * (false_at - probe) <= 0:
            probe = floor(0.5 * (true_at + false_at))
    return true_at
