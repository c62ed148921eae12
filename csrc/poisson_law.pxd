# The Poisson law: terms, tails and their inverses, accurate far into the tails at any count.
# SciPy's incomplete gamma function is not, for shapes above about 1e5. Counts are doubles.
#
# [1] C. Loader, Fast and accurate computation of binomial probabilities (2000).
# [2] NIST DLMF 8.12: Temme's uniform expansion of the incomplete gamma function.

from libc.math cimport INFINITY, M_PI, exp, fabs, log, log1p, sqrt
from scipy.special.cython_special cimport erfcx, ndtri

from kernel cimport larger
from roots cimport Slopes, halley


cdef extern from "gamma_constants.h":
    enum: EXACT_FACTORIALS
    enum: TEMME_ORDERS
    enum: TEMME_POWERS
    const double FACTORIAL[EXACT_FACTORIALS]
    const double TEMME[TEMME_ORDERS][TEMME_POWERS]


cdef inline double stirling_error(double k) noexcept nogil:
    """ln k! minus Stirling's formula, for k >= EXACT_FACTORIALS."""
    cdef double x = 1 / k, y = x * x
    return x * (1. / 12 - y * (1. / 360 - y * (1. / 1260 - y * (1. / 1680 - y * (1. / 1188)))))


cdef inline double log_ratio(double a, double b) noexcept nogil:
    """ln(a / b). The slower log1p is needed only where a large count will multiply the result."""
    if b > 64 and fabs(a - b) < 0.5 * b:
        return log1p((a - b) / b)
    return log(a / b)


cdef inline double half_deviance(double k, double mean) noexcept nogil:
    """ln p(k; k) - ln p(k; mean)."""
    return mean if k == 0 else mean - k - k * log_ratio(mean, k)


cdef inline double log_pmf(double k, double mean) noexcept nogil:
    if k == 0:
        return -mean
    if k < EXACT_FACTORIALS:
        return k * log(mean) - mean - log(FACTORIAL[<int>k])
    return -half_deviance(k, mean) - stirling_error(k) - 0.5 * log(2 * M_PI * k)  # [1]


cdef inline double pmf(double k, double mean) noexcept nogil:
    if k <= 0:
        return exp(-mean) if k == 0 else 0.0
    if k < EXACT_FACTORIALS:
        return exp(k * log(mean) - mean) / FACTORIAL[<int>k]
    return exp(-half_deviance(k, mean) - stirling_error(k)) / sqrt(2 * M_PI * k)


cdef inline bint sums_are_slow(double k, double mean) noexcept nogil:
    return k >= 100 and 0.6 * k < mean < 1.55 * k


cdef inline double expanded_ratio(double k, double mean, double side) noexcept nogil:
    """P(N < k) / p(k) for side = 1, P(N >= k) / p(k) for side = -1, where sums_are_slow [2]."""
    cdef double eta = sqrt(larger(0, 2 * half_deviance(k, mean) / k))
    cdef double inverse = 1 / k, series = 0, coefficient
    cdef int order, power
    if mean < k:
        eta = -eta
    for power in range(TEMME_POWERS - 1, -1, -1):
        coefficient = 0
        for order in range(TEMME_ORDERS - 1, -1, -1):
            coefficient = coefficient * inverse + TEMME[order][power]
        series = series * eta + coefficient
    return exp(stirling_error(k)) * (
        sqrt(0.5 * M_PI * k) * erfcx(<double>(side * eta * sqrt(0.5 * k))) + side * series
    )


cdef inline double left_ratio(double k, double mean) noexcept nogil:
    """P(N <= k) / p(k), for mean >= k."""
    cdef double term = 1, total = 1, inverse = 1 / mean
    if sums_are_slow(k, mean):
        return 1 + expanded_ratio(k, mean, 1)
    while k > 0 and term > 1e-17:
        term *= k * inverse
        total += term
        k -= 1
    return total


cdef inline double right_ratio(double k, double mean) noexcept nogil:
    """P(N >= k) / p(k), for mean <= k."""
    cdef double term = 1, total = 1
    if sums_are_slow(k, mean):
        return expanded_ratio(k, mean, -1)
    while term > 1e-17:
        k += 1
        term *= mean / k
        total += term
    return total


cdef inline double at_most(double k, double mean) noexcept nogil:
    """P(N <= k)."""
    if k < 0:
        return 0
    if mean > k:
        return pmf(k, mean) * left_ratio(k, mean)
    return 1 - pmf(k + 1, mean) * right_ratio(k + 1, mean)


cdef inline double at_least(double k, double mean) noexcept nogil:
    """P(N >= k)."""
    if k <= 0:
        return 1
    if mean < k:
        return pmf(k, mean) * right_ratio(k, mean)
    return 1 - pmf(k - 1, mean) * left_ratio(k - 1, mean)


cdef inline double hazard(double k, double mean) noexcept nogil:
    """p(k) / P(N <= k)."""
    return 1 / left_ratio(k, mean) if mean > k else pmf(k, mean) / at_most(k, mean)


ctypedef struct TailGoal:
    double k
    double probability


cdef inline Slopes left_tail_gap(double mean, void* context) noexcept nogil:
    cdef TailGoal* goal = <TailGoal*>context
    cdef double term = pmf(goal.k, mean)
    cdef double tail = term * left_ratio(goal.k, mean) if mean > goal.k else at_most(goal.k, mean)
    cdef double rate = term / tail
    return Slopes(log(goal.probability / tail), rate, rate * (goal.k / mean - 1 + rate))


cdef inline Slopes right_tail_gap(double mean, void* context) noexcept nogil:
    cdef TailGoal* goal = <TailGoal*>context
    cdef double term = pmf(goal.k, mean)
    cdef double tail = term * right_ratio(goal.k, mean) if mean < goal.k else at_least(goal.k, mean)
    cdef double rate = term * goal.k / (mean * tail)
    return Slopes(log(tail / goal.probability), rate, rate * ((goal.k - 1) / mean - 1 - rate))


cdef inline double wilson_hilferty(double shape, double z) noexcept nogil:
    """Roughly the quantile of Gamma(shape) at z standard deviations."""
    cdef double root = 1 - 1 / (9 * shape) + z / (3 * sqrt(shape))
    return shape * root * root * root


cdef inline double mean_with_at_most(double k, double probability) noexcept nogil:
    """The mean at which P(N <= k) is `probability`, itself not near 1."""
    if k == 0:
        return -log(probability)
    cdef TailGoal goal = TailGoal(k, probability)
    cdef double guess = wilson_hilferty(k + 1, -ndtri(probability))
    return halley(left_tail_gap, &goal, 0, INFINITY, guess, 3e-5 * sqrt(guess))


cdef inline double mean_with_at_least(double k, double probability) noexcept nogil:
    """The mean at which P(N >= k) is `probability`, itself not near 1. Zero for k = 0."""
    if k <= 1:
        return -log1p(-probability) if k == 1 else 0.0
    cdef TailGoal goal = TailGoal(k, probability)
    cdef double guess = wilson_hilferty(k, ndtri(probability))
    if guess < 0.15 * k and k < EXACT_FACTORIALS:
        guess = exp(log(probability * FACTORIAL[<int>k]) / k)  # the tail's first term alone
    return halley(right_tail_gap, &goal, 0, INFINITY, guess, 3e-5 * guess / sqrt(k))
