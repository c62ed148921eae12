# Intervals for a mean measured with normal noise that has outliers [1].
# The extras are the outliers' fraction, which is positive, and their scale.
#
# [1] L. Wasserman, Statist. Sci. 17 (2002), comment on Mandelkern.

from libc.math cimport INFINITY, NAN, log
from libc.stdint cimport uint64_t

from kernel cimport Limits, Query, clipped, export, join_labels, larger, nonempty, smaller
from mixture_law cimport (
    LINEAR_BEYOND, Mixture, excess_cut, mixture_cut, mixture_tail, new_mixture, precision, shares,
)
from mixture_ranking cimport Ranking, cost, new_ranking, probability_above, rank_for, step_costing
from roots cimport bracketed_root

cdef double FINEST_STRIDE = 1e-3
cdef double TOLERANCE = 1e-13
cdef int MAX_STRIDES = 100000


cdef inline Mixture noise(const Query* query) noexcept nogil:
    return new_mixture(query.extra[0], query.extra[1])


cdef Limits classical(const Query* query) noexcept nogil:
    cdef Mixture law = noise(query)
    cdef double g = mixture_cut(&law, 0.5 * (1 - query.cl))
    return clipped(query.variable - g, query.variable + g, 0)


cdef Limits classical_upper(const Query* query) noexcept nogil:
    cdef Mixture law = noise(query)
    return clipped(0, query.variable + mixture_cut(&law, 1 - query.cl), 0)


cdef Limits bayes(const Query* query) noexcept nogil:
    cdef Mixture law = noise(query)
    cdef double x = query.variable, alpha = 1 - query.cl
    if x <= 0:
        return nonempty(0, excess_cut(&law, -x, alpha), 0)
    cdef double above = mixture_tail(&law, x), beyond = alpha * (1 - above)
    if above >= beyond:
        return nonempty(0, x + mixture_cut(&law, beyond), 0)
    cdef double reach = mixture_cut(&law, 0.5 * (above + beyond))
    return nonempty(x - reach, x + reach, 1)


ctypedef struct Test:
    # Tests the means fit + side * distance, on one side of the best fit max(x, 0).
    Ranking ranking
    double alpha
    double fit
    double depth  # of x below zero
    double side


cdef inline double support_at_cost_of(Test* test, double distance) noexcept nogil:
    """log(p-value / alpha) for the mean last ranked, had x the cost that it has at `distance`."""
    cdef double level = cost(&test.ranking.law, test.depth, distance)
    return log(probability_above(&test.ranking, level) / test.alpha)


cdef double support(double distance, void* context) noexcept nogil:
    """Positive if the mean is accepted."""
    cdef Test* test = <Test*>context
    rank_for(&test.ranking, test.fit + test.side * distance)
    return support_at_cost_of(test, distance)


ctypedef struct Trial:
    double distance
    double support


cdef inline Trial trial(Test* test, double distance) noexcept nogil:
    return Trial(distance, support(distance, test))


cdef double boundary(Test* test, Trial accepted, Trial rejected) noexcept nogil:
    return bracketed_root(
        support, test, accepted.distance, accepted.support, rejected.distance, rejected.support,
        TOLERANCE * rejected.distance,
    )


cdef double lower_distance(Test* test, double f, double g) noexcept nogil:
    """Below x the p-value rises with the mean, so there is one root, between f and g."""
    cdef Trial near = trial(test, f), far = trial(test, smaller(g, test.fit))
    if near.support <= 0:
        return near.distance
    return far.distance if far.support >= 0 else boundary(test, near, far)


cdef Trial summit(Test* test, double low, Trial best, double high) noexcept nogil:
    """Golden-section search of a local maximum, which may be a cusp, for an accepted mean."""
    cdef Trial probe
    cdef double end
    while best.support <= 0 and high - low > TOLERANCE * high:
        end = high if high - best.distance > best.distance - low else low
        probe = trial(test, best.distance + 0.381966 * (end - best.distance))
        if probe.support > best.support:
            probe, best = best, probe
        if probe.distance < best.distance:
            low = probe.distance
        else:
            high = probe.distance
    return best


cdef double upper_distance(Test* test, double bound) noexcept nogil:
    """The greatest accepted distance, which may lie beyond a hole.

    The costs of x and of any given noise both rise with the mean. So the p-value over a stride is
    at most that of the far end's ranking at the near end's cost, which clears whole strides on
    the way down from `bound`. Where not even the finest is cleared, local maxima are searched.
    """
    cdef Trial here = trial(test, bound), before = Trial(bound, -INFINITY), after, top
    cdef double stride = 0.05, ceiling, rate
    cdef bint cleared_before = True
    cdef int _attempt
    if here.support >= 0:
        return bound
    for _attempt in range(MAX_STRIDES):
        ceiling = support_at_cost_of(test, here.distance / (1 + stride))
        rate = larger(1e-9, ceiling - here.support) / stride
        if ceiling > 0 and stride > FINEST_STRIDE:
            stride = larger(FINEST_STRIDE, -0.7 * here.support / rate)
            continue
        after = trial(test, here.distance / (1 + stride))
        if after.support > 0:
            return boundary(test, after, here)
        if (ceiling > 0 or not cleared_before) and before.support < here.support >= after.support:
            top = summit(test, after.distance, here, before.distance)
            if top.support > 0:
                return boundary(test, top, here if top.distance < here.distance else before)
            after = trial(test, after.distance)
        before, here, cleared_before = here, after, ceiling <= 0
        stride = larger(FINEST_STRIDE, smaller(smaller(1, 4 * stride), -0.9 * here.support / rate))
    return NAN


cdef uint64_t shape(Test* test, double distance) noexcept nogil:
    """Labels the rejected set at a limit: its pieces, and which of their edges x is."""
    support(distance, test)
    cdef Ranking* ranking = &test.ranking
    cdef bint near = ranking.near, far = ranking.far
    cdef int edge = test.depth > 0
    if edge and ranking.turns:
        # Where x is at a turning point, comparing costs would leave the label to rounding.
        near, far = near or test.depth < ranking.trough, far or test.depth > ranking.peak
        if near and far:
            edge += (test.depth > ranking.peak) + (test.depth > ranking.trough)
    return 8 * edge + 4 * ranking.inner + 2 * near + far


cdef Limits feldman_cousins(const Query* query) noexcept nogil:
    """The hull of the accepted means."""
    cdef Mixture law = noise(query)
    cdef double x = query.variable, alpha = 1 - query.cl, f = mixture_cut(&law, alpha)
    if x < -LINEAR_BEYOND:
        return nonempty(0, cost(&law, 0, f) / precision(&law, shares(&law, x)) / -x, 0)
    cdef double g = mixture_cut(&law, 0.5 * alpha)
    if x - g > 12 * law.scale:  # negative outcomes no longer happen
        return nonempty(x - g, x + g, 0)
    cdef Test test
    test.ranking, test.alpha, test.side = new_ranking(law), alpha, 1
    test.fit, test.depth = larger(0, x), larger(0, -x)
    cdef double bound = step_costing(&law, test.depth, cost(&law, 0, g), 0)
    cdef double distance = upper_distance(&test, bound), upper = test.fit + distance
    cdef uint64_t branch = shape(&test, distance)
    if x <= f:
        return nonempty(0, upper, join_labels(branch, -1))
    test.side = -1
    distance = lower_distance(&test, f, g)
    return nonempty(x - distance, upper, join_labels(branch, shape(&test, distance)))


KERNELS = {
    "classical": export(classical),
    "classical_upper": export(classical_upper),
    "bayes": export(bayes),
    "feldman_cousins": export(feldman_cousins),
}
