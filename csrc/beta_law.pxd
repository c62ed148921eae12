# The beta law in terms of logit x, where its density is log-concave and both ends keep their
# relative accuracy.
#
# [1] A. R. DiDonato and A. H. Morris, ACM Trans. Math. Softw. 18 (1992) 360.
# [2] M. Abramowitz and I. A. Stegun, Handbook of Mathematical Functions, 26.5.22.

from libc.math cimport INFINITY, NAN, exp, fabs, log, log1p, sqrt
from scipy.special.cython_special cimport ndtri

from gamma_ratio cimport log_gamma_ratio
from kernel cimport larger, smaller
from roots cimport Slopes, halley


ctypedef struct Proportion:
    double x
    double y  # 1 - x
    double log_x
    double log_y


ctypedef struct BetaLaw:
    double a
    double b
    double log_norm  # ln B(a, b)


cdef inline double from_logit(double logit) noexcept nogil:
    cdef double odds = exp(-fabs(logit))
    return (odds if logit < 0 else 1) / (1 + odds)


cdef inline Proportion proportion(double logit) noexcept nogil:
    cdef double odds = exp(-fabs(logit)), major = 1 / (1 + odds), log_major = -log1p(odds)
    if logit < 0:
        return Proportion(odds * major, major, logit + log_major, log_major)
    return Proportion(major, odds * major, log_major, log_major - logit)


cdef inline BetaLaw beta_law(double a, double b) noexcept nogil:
    cdef double least = smaller(a, b), greatest = larger(a, b)
    return BetaLaw(a, b, log_gamma_ratio(1, least - 1) - log_gamma_ratio(greatest, least))


cdef inline bint fraction_converges(double a, double b, double x, double y) noexcept nogil:
    """If not, it does with a and b, and x and y, exchanged."""
    return x * (b + 1) < y * (a + 1)


cdef inline double beta_fraction(double a, double b, double x, double y) noexcept nogil:
    """x^a y^b / (B(a, b) I_x(a, b)), by the continued fraction BFRAC of [1] in Steed's form."""
    cdef double offset = a * y - b * x + 1, inverse = 1 / (a + 1), total = a * offset * inverse
    cdef double numerator, denominator, shared, previous, ratio = 0, change = 0
    cdef int m
    for m in range(1, 100000):
        shared = m * (b - m) * x * inverse
        numerator = (a + (m - 1)) * (a + b + (m - 1)) * shared * x * inverse
        inverse = 1 / (a + (2 * m + 1))
        denominator = m + shared + (a + m) * (offset + m * (1 + y)) * inverse
        previous, ratio = ratio, 1 / (denominator + numerator * ratio)
        change = numerator * ratio * (1 if m == 1 else -previous * change)
        total += change
        if not fabs(change) > 1e-16 * total:
            return total
    return NAN


cdef inline Slopes log_beta_cdf(const BetaLaw* law, double logit) noexcept nogil:
    """ln I_x(a, b), with its derivatives in logit x."""
    cdef Proportion at = proportion(logit)
    cdef double log_density = law.a * at.log_x + law.b * at.log_y - law.log_norm
    cdef double value, rate, density, above
    if fraction_converges(law.a, law.b, at.x, at.y):
        rate = beta_fraction(law.a, law.b, at.x, at.y)
        value = log_density - log(rate)
    else:
        density = exp(log_density)
        above = density / beta_fraction(law.b, law.a, at.y, at.x)
        value, rate = log1p(-above), density / (1 - above)
    return Slopes(value, rate, rate * (law.a * at.y - law.b * at.x - rate))


cdef inline double logit_scale(double a, double b) noexcept nogil:
    """A distance in logit x over which the law changes noticeably, and at most 1."""
    return sqrt(smaller(1, 1 / a + 1 / b))


cdef inline double rough_beta_logit(double a, double b, double probability) noexcept nogil:
    """Near the logit of a quantile, for shapes of at least 1 [2]."""
    cdef double z = -ndtri(probability), skew = (z * z - 3) / 6
    cdef double of_a = 1 / (2 * a - 1), of_b = 1 / (2 * b - 1), h = 2 / (of_a + of_b)
    return log(a / b) - 2 * (
        z * sqrt(h + skew) / h - (of_b - of_a) * (skew + 5. / 6 - 2 / (3 * h))
    )


ctypedef struct BetaGoal:
    BetaLaw law
    double log_probability


cdef inline Slopes beta_cdf_gap(double logit, void* context) noexcept nogil:
    cdef BetaGoal* goal = <BetaGoal*>context
    cdef Slopes gap = log_beta_cdf(&goal.law, logit)
    gap.value -= goal.log_probability
    return gap


cdef inline double beta_logit(double a, double b, double probability) noexcept nogil:
    """The logit of the quantile at a probability below one half."""
    cdef BetaGoal goal
    goal.law, goal.log_probability = beta_law(a, b), log(probability)
    # The density is below exp(a logit) / B, so this is never above the root.
    cdef double guess = (goal.log_probability + log(a) + goal.law.log_norm) / a
    if a >= 1 and b >= 1:
        guess = larger(guess, rough_beta_logit(a, b, probability))
    return halley(beta_cdf_gap, &goal, -INFINITY, INFINITY, guess, 3e-5 * logit_scale(a, b))
