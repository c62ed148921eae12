# Poisson intervals conditioned on the background count being at most the observed total.
#
# [1] B. P. Roe and M. B. Woodroofe, Phys. Rev. D 60 (1999) 053009.
# [2] M. Mandelkern and J. Schultz, J. High Energy Phys. 11 (2000) 036.

from libc.float cimport DBL_MIN
from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint64_t
from scipy.special.cython_special cimport ndtri

from cell_walk cimport (
    BlockTails, Walk, WalkLimit, edge_is_accepted, limit_beyond_edge, new_walk, walk_down, walk_up,
)
from conditioned_law cimport UpperLimit, conditioned_upper
from kernel cimport Limits, Query, export, join_labels, larger, nonempty
from poisson_law cimport at_least, half_deviance, pmf
from poisson_ranking cimport tie
from roots cimport last_true

# An upper limit often leaves the ordinary law alpha outside the same block, give or take the
# chance of so much background. That is a rejected tie at b = 0, and is accepted for b > 0.
cdef double TIE = 1e-10
# Found numerically: the greatest count that the k-th upper limit accepts grows with k for b up to
# 4,000. Beyond that it can step back, but it always grows over two steps.
cdef double ORDERLY_BACKGROUND = 2000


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


cdef UpperLimit upper_limit(Setting given, double n) noexcept nogil:
    """The conditional upper limit on the signal, for the count n."""
    # Otherwise, by Chernoff's bound, the condition removes under 1e-13 of alpha.
    if given.b > n + 1 or half_deviance(n + 1, given.b) < 33 + given.z**2 / 2:
        return conditioned_upper(n, given.b, given.alpha)
    given.n = n
    cdef Walk walk = new_walk(n, given.alpha, unconditioned_tie, &given)
    cdef WalkLimit limit = walk_up(&walk, (sqrt(n + 0.25) + given.z) ** 2 - given.z**2 / 3)
    return UpperLimit(limit.mean - given.b, -2 - limit.branch, 0)


cdef inline double tie_drift(const Setting* given, double k, double mean) noexcept nogil:
    return 1.0 if k < 0 else mean * (1 - k / given.b) / (given.n - k) if k < given.b else 0.0


cdef inline int64_t lower_trends(
    const Walk* walk, double accepted_drift, double rejected_drift, double alpha_slope
) noexcept nogil:
    """Which of the probabilities that decide a downward walk gain on its alpha as b grows."""
    cdef BlockTails accepted = walk.accepted.tails, rejected = walk.rejected.tails
    cdef double beyond = accepted.before * walk.count / walk.accepted.mean
    return (
        4 * ((accepted.end - accepted.before) * accepted_drift > alpha_slope)
        + 2 * ((accepted.end - beyond) * accepted_drift > alpha_slope)
        + ((rejected.end - rejected.before) * rejected_drift > alpha_slope)
    )


cdef inline double count_near_lower_limit(const Setting* given) noexcept nogil:
    return larger(sqrt(given.n + 0.25) - given.z, 0) ** 2 - 0.25 * given.z**2


cdef Limits conditional(const Query* query) noexcept nogil:
    cdef Setting given = setting_of(query)
    cdef UpperLimit upper = upper_limit(given, given.n)
    cdef WalkLimit lower = WalkLimit(given.b, -1)
    cdef Walk walk
    if given.n > given.b:
        # The rivals need cl * P(B <= n) of the ordinary law.
        walk = new_walk(
            given.n, given.alpha + query.cl * at_least(given.n + 1, given.b), unconditioned_tie,
            &given,
        )
        lower = walk_down(&walk, count_near_lower_limit(&given))
        if lower.branch >= 0:
            lower.branch = 8 * lower.branch + lower_trends(
                &walk, tie_drift(&given, walk.count, walk.accepted.mean),
                tie_drift(&given, walk.count - 1, walk.rejected.mean),
                query.cl * pmf(given.n, given.b),
            )
    # A rejected zero stays outside, even where b is so near n that the limit is lost in rounding.
    cdef double least = 0.0 if lower.branch < 0 else larger(DBL_MIN, lower.mean - given.b)
    return nonempty(
        least, upper.mu, join_labels(join_labels(given.n > given.b, lower.branch), upper.branch)
    )


ctypedef struct Belt:  # the ordinary law, walked along the conditional upper limits
    Setting given
    Walk walk
    UpperLimit latest
    UpperLimit accepted
    UpperLimit rejected


cdef double upper_edge(double k, void* context) noexcept nogil:
    cdef Belt* belt = <Belt*>context
    belt.latest = UpperLimit(0, -1, 1) if k < 0 else upper_limit(belt.given, k)
    return belt.latest.mu + belt.given.b


cdef bint upper_edge_is_accepted(double k, void* context) noexcept nogil:
    cdef Belt* belt = <Belt*>context
    if edge_is_accepted(k, &belt.walk):
        belt.accepted = belt.latest
        return True
    belt.rejected = belt.latest
    return False


cdef double least_accepted_count(Belt* belt) noexcept nogil:
    """The least k whose upper limit, as a signal, accepts n. Zero signal must reject it."""
    cdef double count = last_true(
        upper_edge_is_accepted, belt, belt.given.n, -1, count_near_lower_limit(&belt.given)
    )
    cdef Belt before = belt[0]
    if belt.given.b > ORDERLY_BACKGROUND and count >= 2:
        if upper_edge_is_accepted(count - 2, belt):
            return last_true(upper_edge_is_accepted, belt, count - 2, -1, count - 3)
        belt[0] = before
    return count


cdef Limits conditional_modified(const Query* query) noexcept nogil:
    cdef Belt belt
    belt.given = setting_of(query)
    cdef double n = query.row, b = query.variable, alpha = belt.given.alpha
    cdef UpperLimit upper = upper_limit(belt.given, n)
    belt.walk = new_walk(n, alpha * (1 - TIE if b > 0 else 1 + TIE), upper_edge, &belt)
    if n <= b or upper_edge_is_accepted(-1, &belt):
        return nonempty(0, upper.mu, upper.branch)
    belt.walk.count = least_accepted_count(&belt)
    # The margin decides ties at the edges only: a root between them is for alpha itself.
    belt.walk.accepted.tails.excess += belt.walk.alpha - alpha
    belt.walk.alpha = alpha
    cdef WalkLimit lower = limit_beyond_edge(&belt.walk, -1)
    # Either neighbouring edge can jump there and back while lower.branch looks unchanged.
    cdef uint64_t edges = join_labels(belt.accepted.branch, belt.rejected.branch)
    edges = join_labels(
        edges, lower_trends(&belt.walk, belt.accepted.drift, belt.rejected.drift, 0)
    )
    return nonempty(
        lower.mean - b, upper.mu, join_labels(join_labels(edges, lower.branch), upper.branch)
    )


KERNELS = {
    "conditional": export(conditional),
    "conditional_modified": export(conditional_modified),
}
