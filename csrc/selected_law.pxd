# A binomial count that is seen only between `low` and `high`, as a function of logit p.
#
# Sums start at their greatest term and are kept relative to a reference count, so that they
# neither underflow nor lose digits when the selection itself is very improbable.

from libc.math cimport exp, floor, log

from beta_law cimport BetaLaw, Proportion, beta_law, from_logit, log_beta_cdf, proportion
from gamma_ratio cimport log_gamma_ratio
from kernel cimport Query, larger, smaller
from roots cimport Slopes


ctypedef struct Selection:
    double n
    double low
    double high


cdef inline Selection selection_of(const Query* query) noexcept nogil:
    return Selection(query.variable, query.extra[0], query.extra[1])


cdef inline Selection mirrored(Selection law) noexcept nogil:
    """The law of the failures."""
    return Selection(law.n, law.n - law.high, law.n - law.low)


cdef inline bint keeps_all(Selection law) noexcept nogil:
    return law.low == 0 and law.high == law.n


cdef inline double likeliest(Selection law, double logit) noexcept nogil:
    return smaller(larger(floor((law.n + 1) * from_logit(logit)), law.low), law.high)


cdef inline Slopes sums_upward(double n, double start, double steps, double odds) noexcept nogil:
    """The terms after `start` relative to it, summed with weights 1, distance and distance^2."""
    cdef Slopes sums = Slopes(0, 0, 0)
    cdef double term = 1, distance = 0
    while distance < steps and term > 1e-18:
        term *= odds * (n - start - distance) / (start + distance + 1)
        distance += 1
        sums.value += term
        sums.slope += term * distance
        sums.curvature += term * distance * distance
    return sums


cdef inline Slopes log_mass(Selection law, double reference, double logit) noexcept nogil:
    """ln [P(low <= X <= high) / P(X = reference)]. Its derivatives are the selected law's mean,
    less the reference, and its variance."""
    cdef double n = law.n, odds = exp(logit), peak = likeliest(law, logit)
    cdef Slopes up = sums_upward(n, peak, law.high - peak, odds)
    cdef Slopes down = sums_upward(n, n - peak, peak - law.low, 1 / odds)
    cdef double total = 1 + up.value + down.value, mean = (up.slope - down.slope) / total
    cdef double shift = peak - reference, value = log(total)
    if shift != 0:
        value += shift * logit - (
            log_gamma_ratio(reference + 1, shift) + log_gamma_ratio(n - reference + 1, -shift)
        )
    return Slopes(value, shift + mean, (up.curvature + down.curvature) / total - mean * mean)


ctypedef struct Tail:
    Selection law  # mirrored, with the count, for a right tail
    double count
    double sign
    BetaLaw beta  # gives the tail directly if nothing is selected out


cdef inline Tail left_tail(Selection law, double count) noexcept nogil:
    """X <= count, for low <= count < high."""
    cdef Tail tail
    tail.law, tail.count, tail.sign = law, count, 1
    tail.beta = beta_law(law.n - count, count + 1)
    return tail


cdef inline Tail right_tail(Selection law, double count) noexcept nogil:
    """X >= count, for low < count <= high."""
    cdef Tail tail = left_tail(mirrored(law), law.n - count)
    tail.sign = -1
    return tail


cdef inline Slopes log_tail(const Tail* tail, double logit) noexcept nogil:
    cdef Selection law = tail.law
    cdef double count = tail.count, gap
    cdef Slopes inside, outside
    cdef Proportion share
    logit *= tail.sign
    if keeps_all(law):
        inside = log_beta_cdf(&tail.beta, -logit)
        return Slopes(inside.value, -tail.sign * inside.slope, inside.curvature)
    inside = log_mass(Selection(law.n, law.low, count), count, logit)
    outside = log_mass(Selection(law.n, count + 1, law.high), count, logit)
    share, gap = proportion(outside.value - inside.value), outside.slope - inside.slope
    return Slopes(
        share.log_y,
        -tail.sign * share.x * gap,
        -share.x * (share.y * gap * gap + outside.curvature - inside.curvature),
    )
