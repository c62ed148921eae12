# How often the credible interval of student_bayes.pyx misses the mean, given s and sigma = 1.
#
# A limit equals the mean where t = mean / s +- d, d being the half-width at that same t. The
# measurement is then s d from the mean, so each such d gives one normal tail.

from libc.math cimport exp, log

from kernel cimport Limits, Query, export, larger, smaller
from normal_law cimport tail as normal_tail
from roots cimport Slopes, halley
from student_law cimport StudentLaw, beyond, density, student_law


ctypedef struct Crossing:
    StudentLaw law
    double cl
    double mean  # in units of s
    double sign  # of t - mean: 1 for the lower limit, -1 for the upper


cdef Slopes width_gap(double log_d, void* context) noexcept nogil:
    """Positive if the interval at t = mean + sign d is wider than d each way."""
    cdef Crossing* at = <Crossing*>context
    cdef double d = exp(log_d), t = at.mean + at.sign * d, alpha = 1 - at.cl
    cdef double outside = beyond(&at.law, t), own = beyond(&at.law, d)
    cdef double wanted = alpha * (outside if t < 0 else 1 - outside), growth = alpha
    if t > 0 and 0.5 * (alpha + at.cl * outside) < wanted:
        wanted, growth = 0.5 * (alpha + at.cl * outside), -0.5 * at.cl
    return Slopes(
        log(own / wanted),
        -d * (density(&at.law, d) / own + at.sign * growth * density(&at.law, t) / wanted),
        0,
    )


cdef double tail_at_crossing(
    Crossing* at, double s, double wider, double narrower, double guess
) noexcept nogil:
    """The normal tail at the crossing between two values of ln d."""
    guess = smaller(larger(guess, smaller(wider, narrower)), larger(wider, narrower))
    return normal_tail(s * exp(halley(width_gap, at, narrower, wider, guess, 1e-7)))


cdef Limits miss(const Query* query) noexcept nogil:
    """Both ends are the probability of a miss. The variable is mu / sigma, and the extras are s,
    the t at which the upper limit is least, and a typical half-width."""
    cdef double s = query.extra[0], guess = log(query.extra[2]), missed = 0
    # No half-width is below the least, and the normal tail is nothing beyond the greatest.
    cdef double least = log(0.25), greatest = log(8.5 / s), middle
    cdef Crossing at
    at.law, at.cl, at.mean, at.sign = student_law(query.row), query.cl, query.variable / s, 1
    if width_gap(greatest, &at).value < 0:
        missed = tail_at_crossing(&at, s, least, greatest, guess)
    at.sign, middle = -1, smaller(greatest, log(larger(0.25, at.mean - query.extra[1])))
    if width_gap(middle, &at).value < 0:
        missed += tail_at_crossing(&at, s, least, middle, guess)
        if middle < greatest and width_gap(greatest, &at).value > 0:
            missed -= tail_at_crossing(&at, s, greatest, middle, greatest)
    missed = larger(0, missed)
    return Limits(missed, missed, 0)


KERNELS = {"miss": export(miss)}
