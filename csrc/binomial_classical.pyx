# Neyman intervals for a binomial p, given that the count was selected. Searches run over logit p.
# A lower limit is the mirror image of the upper limit for the failures.
#
# [1] C. J. Clopper and E. S. Pearson, Biometrika 26 (1934) 404.
# [2] H. Blaker, Canad. J. Statist. 28 (2000) 783.
# [3] M. Mandel and Y. Rinott, On statistical inference under selection bias (2007), section 2.1.

from libc.math cimport INFINITY, log

from beta_law cimport Proportion, beta_logit, from_logit, logit_scale, proportion, rough_beta_logit
from kernel cimport Limits, Query, export, larger, nonempty
from roots cimport Slopes, halley, last_true
from selected_law cimport (
    Selection, Tail, keeps_all, left_tail, log_tail, mirrored, right_tail, selection_of,
)


cdef double FAR = 40  # no limit has a logit beyond this: ln(n / alpha) is at most 33


ctypedef double (*UpperLogit)(Selection, double, double) noexcept nogil


ctypedef struct Goal:
    Tail observed
    Tail opposite
    double log_probability
    double logit


cdef inline double last_step(Selection law, double k) noexcept nogil:
    return 3e-5 * logit_scale(law.n - k, k + 1)


cdef Slopes tail_gap(double logit, void* context) noexcept nogil:
    cdef Goal* goal = <Goal*>context
    cdef Slopes gap = log_tail(&goal.observed, logit)
    gap.value -= goal.log_probability
    return gap


cdef double logit_with_at_most(Selection law, double k, double probability) noexcept nogil:
    if k == law.high:
        return INFINITY
    if keeps_all(law):
        return -beta_logit(law.n - k, k + 1, probability)
    cdef Goal goal
    cdef double guess = -rough_beta_logit(law.n - k, k + 1, probability)
    goal.observed, goal.log_probability = left_tail(law, k), log(probability)
    return halley(tail_gap, &goal, FAR, -FAR, guess, last_step(law, k))


cdef double equal_tailed(Selection law, double k, double alpha) noexcept nogil:
    return logit_with_at_most(law, k, 0.5 * alpha)


cdef bint outweighs_observed(double count, void* context) noexcept nogil:
    cdef Goal* goal = <Goal*>context
    cdef Tail tail = right_tail(goal.observed.law, count)
    return log_tail(&tail, goal.logit).value > goal.log_probability


cdef Slopes balance_gap(double logit, void* context) noexcept nogil:
    cdef Goal* goal = <Goal*>context
    cdef Slopes left = log_tail(&goal.observed, logit), right = log_tail(&goal.opposite, logit)
    return Slopes(
        left.value - right.value, left.slope - right.slope, left.curvature - right.curvature
    )


cdef Slopes both_tails_gap(double logit, void* context) noexcept nogil:
    cdef Goal* goal = <Goal*>context
    cdef Slopes left = log_tail(&goal.observed, logit), right = log_tail(&goal.opposite, logit)
    cdef Proportion share = proportion(right.value - left.value)
    cdef double gap = right.slope - left.slope
    return Slopes(
        left.value - share.log_y - goal.log_probability,
        left.slope + share.x * gap,
        share.y * (left.curvature + share.x * gap * gap) + share.x * right.curvature,
    )


cdef double blaker_upper(Selection law, double k, double alpha) noexcept nogil:
    """The greatest accepted p [2]. The accepted set can have holes, so bisection will not do.

    Coming down from the equal-tailed limit, p is accepted once the observed tail and the greatest
    opposite tail below it add up to more than alpha, and at the latest when the next opposite
    tail comes to equal the observed one.
    """
    if k == law.high:
        return INFINITY
    cdef Goal goal
    cdef double outer = equal_tailed(law, k, alpha), step = last_step(law, k)
    goal.observed, goal.log_probability, goal.logit = left_tail(law, k), log(0.5 * alpha), outer
    cdef double reflection = 2 * law.n * from_logit(outer) - k
    cdef double edge = last_true(outweighs_observed, &goal, k + 1, law.high + 1, reflection)
    goal.opposite = right_tail(law, edge)
    cdef double jump = halley(balance_gap, &goal, outer, -FAR, outer, step)
    if edge == law.high:  # no opposite tail remains, which gives the interval of [3]
        return larger(jump, logit_with_at_most(law, k, alpha))
    goal.opposite, goal.log_probability = right_tail(law, edge + 1), log(alpha)
    if both_tails_gap(jump, &goal).value <= 0:
        return jump
    return halley(both_tails_gap, &goal, outer, jump, jump, 0.1 * step)


cdef inline Limits two_sided(const Query* query, UpperLogit upper) noexcept nogil:
    cdef Selection law = selection_of(query)
    cdef double k = query.row, alpha = 1 - query.cl
    return nonempty(
        from_logit(-upper(mirrored(law), law.n - k, alpha)), from_logit(upper(law, k, alpha)), 0
    )


cdef Limits blaker(const Query* query) noexcept nogil:
    return two_sided(query, blaker_upper)


cdef Limits clopper_pearson(const Query* query) noexcept nogil:
    return two_sided(query, equal_tailed)


cdef Limits classical_upper(const Query* query) noexcept nogil:
    cdef double logit = logit_with_at_most(selection_of(query), query.row, 1 - query.cl)
    return nonempty(0, from_logit(logit), 0)


KERNELS = {
    "blaker": export(blaker),
    "classical_upper": export(classical_upper),
    "clopper_pearson": export(clopper_pearson),
}
