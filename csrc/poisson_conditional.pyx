# Poisson intervals conditioned on the background count being at most the observed total.
#
# [1] B. P. Roe and M. B. Woodroofe, Phys. Rev. D 60 (1999) 053009.
# [2] M. Mandelkern and J. Schultz, J. High Energy Phys. 11 (2000) 036.

from libc.math cimport sqrt
from scipy.special.cython_special cimport ndtri

from cell_walk cimport Walk, WalkLimit, new_walk, walk_down, walk_up
from conditioned_law cimport conditioned_upper
from kernel cimport Limits, Query, export, join_labels, larger, nonempty
from poisson_law cimport at_least, half_deviance
from poisson_ranking cimport tie


ctypedef struct Setting:
    double n
    double b
    double alpha
    double z  # for guesses, which treat 2 sqrt(N) as a unit normal


cdef inline Setting setting_of(const Query* query) noexcept nogil:
    return Setting(query.row, query.variable, 1 - query.cl, -ndtri(0.5 * (1 - query.cl)))


cdef double unconditioned_tie(double k, void* context) noexcept nogil:
    """For n > b. Up to n, conditioning only rescales the law and leaves these ties alone."""
    cdef Setting* given = <Setting*>context
    return given.b if k < 0 else tie(k, larger(k, given.b), given.n, given.n)


cdef WalkLimit upper_limit(Setting given, double n) noexcept nogil:
    """The conditional upper limit on the signal, for the count n."""
    # Otherwise, by Chernoff's bound, the condition removes under 1e-13 of alpha.
    if given.b > n + 1 or half_deviance(n + 1, given.b) < 33 + given.z**2 / 2:
        return conditioned_upper(n, given.b, given.alpha)
    given.n = n
    cdef Walk walk = new_walk(n, given.alpha, unconditioned_tie, &given)
    cdef WalkLimit limit = walk_up(&walk, (sqrt(n + 0.25) + given.z) ** 2 - given.z**2 / 3)
    limit.mean -= given.b
    return limit


cdef inline double count_near_lower_limit(const Setting* given) noexcept nogil:
    return larger(sqrt(given.n + 0.25) - given.z, 0) ** 2 - 0.25 * given.z**2


cdef Limits conditional(const Query* query) noexcept nogil:
    cdef Setting given = setting_of(query)
    cdef WalkLimit lower = WalkLimit(given.b, -1), upper = upper_limit(given, given.n)
    cdef Walk walk
    if given.n > given.b:
        # The rivals need cl * P(B <= n) of the ordinary law.
        walk = new_walk(
            given.n, given.alpha + query.cl * at_least(given.n + 1, given.b), unconditioned_tie,
            &given,
        )
        lower = walk_down(&walk, count_near_lower_limit(&given))
    return nonempty(
        lower.mean - given.b, upper.mean,
        join_labels(join_labels(given.n > given.b, lower.branch), upper.branch),
    )


KERNELS = {
    "conditional": export(conditional),
}
