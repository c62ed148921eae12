# Poisson intervals by likelihood-ratio ordering: count k is ranked by p(k; mean) / p(k; m_k).
#
# [1] G. J. Feldman and R. D. Cousins, Phys. Rev. D 57 (1998) 3873: m_k = max(k, b).
# [2] C. Giunti, Phys. Rev. D 59 (1999) 053001: m_k is b plus the posterior mean of the signal.

from libc.math cimport INFINITY, sqrt
from scipy.special.cython_special cimport ndtri

from cell_walk cimport Block, Walk, WalkLimit, block_root, new_walk, walk_down, walk_up
from kernel cimport Limits, Query, export, join_labels, larger, nonempty
from poisson_law cimport half_deviance, hazard
from poisson_ranking cimport mean_at_deviance, tie
from roots cimport Plain


ctypedef struct Ranking:
    double n
    double b
    Plain reference  # m_k as a function of k, given a pointer to b
    double n_reference


cdef double best_fit(double k, void* b) noexcept nogil:
    return larger(k, (<double*>b)[0])


cdef double posterior_mean(double k, void* b) noexcept nogil:
    return k + 1 + (<double*>b)[0] * hazard(k, (<double*>b)[0])


cdef double tie_with_n(double k, void* context) noexcept nogil:
    cdef Ranking* ranking = <Ranking*>context
    if k < 0:
        return ranking.b
    return tie(k, ranking.reference(k, &ranking.b), ranking.n, ranking.n_reference)


cdef inline Limits ranked_limits(
    const Query* query, Plain reference, Ranking* ranking, Walk* upwards
) noexcept nogil:
    cdef double n = query.row, b = query.variable, alpha = 1 - query.cl
    ranking[0] = Ranking(n, b, reference, reference(n, &b))
    upwards[0] = new_walk(n, alpha, tie_with_n, ranking)
    cdef Walk downwards = upwards[0]
    cdef WalkLimit lower = WalkLimit(b, -1)
    # The guesses treat 2 sqrt(N) as a unit normal; they only save steps.
    cdef double z = -ndtri(0.5 * alpha), root_n = sqrt(n + 0.25)
    cdef double near_b = sqrt(b + 0.75) + 0.5 * z - 0.25 / sqrt(z)
    if n > b:
        lower = walk_down(&downwards, larger(root_n - z, 0) ** 2 - 0.25 * z * z)
    cdef WalkLimit upper = walk_up(upwards, larger((root_n + z) ** 2 - z * z / 3, near_b * near_b))
    return nonempty(
        lower.mean - b, upper.mean - b, join_labels(join_labels(n > b, lower.branch), upper.branch)
    )


cdef Limits feldman_cousins_raw(const Query* query) noexcept nogil:
    cdef Ranking ranking
    cdef Walk upwards
    return ranked_limits(query, best_fit, &ranking, &upwards)


cdef Limits feldman_cousins(const Query* query) noexcept nogil:
    """As published [1]: the upper limit is its supremum over all backgrounds from b upwards.

    The raw limit falls with b except where an island is born, when the first rejected edge
    reaches the far root of its block. Later islands peak lower, so the next one decides.
    """
    cdef Ranking ranking
    cdef Walk upwards
    cdef Limits limits = ranked_limits(query, best_fit, &ranking, &upwards)
    cdef double n = query.row, edge = upwards.rejected.mean
    if edge - ranking.n_reference <= limits.upper:  # edges rise more slowly than b
        return limits
    cdef Block rivals = Block(n + 1, upwards.count, upwards.alpha)
    cdef double island = block_root(&rivals, edge, INFINITY, edge, upwards.rejected.tails)
    cdef double peak = island - mean_at_deviance(
        n, half_deviance(n, island) - half_deviance(upwards.count + 1, island)
    )
    if peak > limits.upper:
        limits.upper, limits.branch = peak, join_labels(limits.branch, 1)
    return limits


cdef Limits giunti(const Query* query) noexcept nogil:
    cdef Ranking ranking
    cdef Walk upwards
    return ranked_limits(query, posterior_mean, &ranking, &upwards)


KERNELS = {
    "feldman_cousins": export(feldman_cousins),
    "feldman_cousins_raw": export(feldman_cousins_raw),
    "giunti": export(giunti),
}
