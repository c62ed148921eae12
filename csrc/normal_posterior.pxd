# Credible limits for a normal mean under a flat prior on mu >= 0.

from libc.math cimport INFINITY, log, sqrt

from normal_law cimport cut, hazard, tail
from roots cimport Slopes, halley


cdef enum:
    # Below minus this, tail(-x) nears underflow and x + cut(...) loses digits.
    FAR_BELOW_ZERO = 30


ctypedef struct FarTail:
    double depth  # -x
    double hazard  # there
    double log_alpha


cdef inline Slopes log_survival_deficit(double mu, void* context) noexcept nogil:
    cdef FarTail* far = <FarTail*>context
    cdef double rate = hazard(far.depth + mu)
    return Slopes(mu * (far.depth + 0.5 * mu) + log(rate / far.hazard) + far.log_alpha, rate, 1)


cdef inline double far_credible_limit(double x, double log_alpha) noexcept nogil:
    """The mu with posterior probability alpha above it, for x <= -FAR_BELOW_ZERO."""
    cdef FarTail far = FarTail(-x, hazard(-x), log_alpha)
    cdef double linear = -log_alpha / far.hazard
    cdef double guess = 2 * linear / (1 + sqrt(1 + 2 * linear / far.hazard))
    return halley(log_survival_deficit, &far, 0, INFINITY, guess, 1e-5 * guess)


cdef inline double credible_limit(double x, double alpha) noexcept nogil:
    """The mu with posterior probability alpha above it, for alpha above 1e-100."""
    if x <= -FAR_BELOW_ZERO:
        return far_credible_limit(x, log(alpha))
    return x + cut(alpha * tail(-x))


ctypedef struct Shortest:
    double upper
    double reach  # upper - x
    double beyond  # tail(reach)
    bint two_sided


cdef inline Shortest shortest_interval(double x, double alpha) noexcept nogil:
    """The interval of highest posterior density: x +- reach if two-sided, else from zero."""
    cdef Shortest found
    cdef double above
    found.two_sided = False
    if x <= -FAR_BELOW_ZERO:
        found.upper = far_credible_limit(x, log(alpha))
        found.reach, found.beyond = found.upper - x, 0
        return found
    if x <= 0:
        found.beyond = alpha * tail(-x)
    else:
        above = tail(x)
        found.beyond = alpha * (1 - above)
        if above < found.beyond:
            found.two_sided, found.beyond = True, 0.5 * (above + found.beyond)
    found.reach = cut(found.beyond)
    found.upper = x + found.reach
    return found
