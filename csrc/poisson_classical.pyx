# Neyman intervals for the total Poisson mean, shifted by the background.
#
# [1] F. Garwood, Biometrika 28 (1936) 437.
# [2] M. Mandelkern, Statist. Sci. 17 (2002) 149, Table 2.

from libc.math cimport floor, sqrt
from libc.stdint cimport int64_t
from scipy.special.cython_special cimport ndtri

from cell_walk cimport Walk, new_walk, walk_up
from kernel cimport Limits, Query, clipped, export, join_labels, larger, nonempty
from poisson_law cimport mean_with_at_least, mean_with_at_most


cdef Limits classical_upper(const Query* query) noexcept nogil:
    return clipped(0, mean_with_at_most(query.row, 1 - query.cl) - query.variable, 0)


cdef Limits garwood(const Query* query) noexcept nogil:
    cdef double tail = 0.5 * (1 - query.cl), b = query.variable
    return clipped(
        mean_with_at_least(query.row, tail) - b, mean_with_at_most(query.row, tail) - b, 0
    )


cdef double right_tail_edge(double k, void* alpha) noexcept nogil:
    return mean_with_at_least(k, 0.5 * (<double*>alpha)[0])


cdef double classical_upper_mean(double n, double alpha) noexcept nogil:
    """The right tail holds at most alpha / 2, and the left one what remains [2]."""
    cdef Walk walk = new_walk(n, alpha, right_tail_edge, &alpha)
    cdef double z = -ndtri(0.5 * alpha)
    return walk_up(&walk, (sqrt(n + 0.5) + z) ** 2).mean


cdef Limits classical(const Query* query) noexcept nogil:
    cdef double alpha = 1 - query.cl, b = query.variable
    return clipped(
        right_tail_edge(query.row, &alpha) - b, classical_upper_mean(query.row, alpha) - b, 0
    )


cdef Limits max_likelihood(const Query* query) noexcept nogil:
    """The counts up to b merge into one outcome. While it is accepted, alpha is on the right."""
    cdef double n = query.row, b = query.variable, alpha = 1 - query.cl, merged = floor(b)
    cdef double switch = larger(0, classical_upper_mean(merged, alpha) - b)
    if n <= merged:
        return nonempty(0, switch, join_labels(0, <int64_t>merged))
    cdef double upper = classical_upper_mean(n, alpha) - b
    cdef double one_tailed = mean_with_at_least(n, alpha) - b
    if one_tailed <= switch:
        return nonempty(one_tailed, upper, 1)
    cdef double two_tailed = right_tail_edge(n, &alpha) - b
    if two_tailed >= switch:
        return nonempty(two_tailed, upper, 2)
    return nonempty(switch, upper, join_labels(3, <int64_t>merged))


KERNELS = {
    "classical": export(classical),
    "classical_upper": export(classical_upper),
    "garwood": export(garwood),
    "max_likelihood": export(max_likelihood),
}
