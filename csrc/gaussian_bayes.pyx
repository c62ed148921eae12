# Credible intervals for a normal mean mu >= 0.
#
# [1] B. P. Roe and M. B. Woodroofe, Phys. Rev. D 63 (2001) 013009.
# [2] G. Casella, Statist. Sci. 17 (2002), comment on Mandelkern.

from scipy.special.cython_special cimport log_ndtr, ndtri_exp

from kernel cimport Limits, Query, export, nonempty
from normal_law cimport cut, tail
from normal_posterior cimport (
    FAR_BELOW_ZERO, Shortest, credible_limit, far_credible_limit, shortest_interval,
)


cdef inline Limits as_limits(double x, Shortest found) noexcept nogil:
    return nonempty(x - found.reach if found.two_sided else 0, found.upper, found.two_sided)


cdef Limits bayes(const Query* query) noexcept nogil:
    return as_limits(query.variable, shortest_interval(query.variable, 1 - query.cl))


cdef Limits bayes_upper(const Query* query) noexcept nogil:
    return nonempty(0, credible_limit(query.variable, 1 - query.cl), 0)


cdef Limits bayes_frequentist(const Query* query) noexcept nogil:
    """The upper limit is raised to the classical one with tail alpha', the extra [1]."""
    cdef double x = query.variable, alpha_prime = query.extra[0]
    cdef Shortest found = shortest_interval(x, 1 - query.cl)
    cdef Limits limits = as_limits(x, found)
    if alpha_prime <= found.beyond:
        return nonempty(limits.lower, x + cut(alpha_prime), limits.branch + 2)
    return limits


cdef Limits exponential_prior(const Query* query) noexcept nogil:
    """The prior's rate, the extra, only shifts the posterior [2]."""
    return nonempty(0, credible_limit(query.variable - query.extra[0], 1 - query.cl), 0)


cdef Limits exponential_calibrated(const Query* query) noexcept nogil:
    """The same at the credibility whose least coverage is cl [2]."""
    cdef double rate = query.extra[0], x = query.variable - rate, z = cut(1 - query.cl) + rate
    if z < 20:
        return nonempty(0, credible_limit(x, tail(z)), 0)
    cdef double log_alpha = log_ndtr(-z)
    if x <= -FAR_BELOW_ZERO:
        return nonempty(0, far_credible_limit(x, log_alpha), 0)
    return nonempty(0, x - ndtri_exp(log_alpha + log_ndtr(x)), 0)


KERNELS = {
    "bayes": export(bayes),
    "bayes_upper": export(bayes_upper),
    "bayes_frequentist": export(bayes_frequentist),
    "exponential_prior": export(exponential_prior),
    "exponential_calibrated": export(exponential_calibrated),
}
