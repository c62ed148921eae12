# The likelihood-ratio ordering of outcomes under contaminated noise.
#
# An outcome's cost is minus the log of its likelihood ratio: the drop in log density from its
# distance to the best fit to its distance to mu. At a depth s below zero its slope is
# score(s + mu) - score(s), the integral over a sliding window of a function with a single
# minimum. So going down from mu the cost rises, falls at most once, and rises again.

from libc.math cimport INFINITY, sqrt, tanh

from kernel cimport larger
from mixture_law cimport Mixture, Shares, log_density_drop, mixture_tail, score, shares
from roots cimport Slopes, Smooth, bracketed_root, halley


ctypedef struct Ranking:
    Mixture law
    double steepest  # where the score falls fastest; 0 if it never falls
    double mu
    bint turns
    double peak  # the depths at which the cost turns, and its values there
    double trough
    double peak_cost
    double trough_cost
    # The last rejected set: its cost, and the edges that start the next searches.
    double level
    double reach
    double[3] depths
    bint inner  # whether the first edge below mu is at a positive outcome
    bint near  # whether there is an edge before the peak
    bint far  # whether there is one after the trough


cdef inline double cost(const Mixture* law, double depth, double step) noexcept nogil:
    return log_density_drop(law, depth, step, shares(law, depth), shares(law, depth + step))


cdef inline double inflection_gap(double square, void* log_odds) noexcept nogil:
    return square * tanh(0.25 * square - 0.5 * (<double*>log_odds)[0]) - 3


cdef inline Ranking new_ranking(Mixture law) noexcept nogil:
    cdef Ranking ranking
    ranking.law, ranking.steepest = law, 0
    ranking.peak = ranking.trough = ranking.reach = 0
    ranking.depths[0] = ranking.depths[1] = ranking.depths[2] = 0
    if law.narrow == 0 or law.fraction == 1:
        return ranking
    cdef double low = larger(0, 2 * law.log_odds), high = low + 6
    cdef double z = sqrt(bracketed_root(
        inflection_gap, &law.log_odds, low, -3, high, inflection_gap(high, &law.log_odds), 1e-9
    ) / law.narrow)
    if score(&law, z, shares(&law, z)).slope < 0:
        ranking.steepest = z
    return ranking


cdef inline double refine(
    Smooth function, void* context, double negative_end, double positive_end, double guess
) noexcept nogil:
    if not (guess - negative_end) * (positive_end - guess) > 0:
        guess = 0.5 * (negative_end + positive_end)
    return halley(function, context, negative_end, positive_end, guess, 1e-5)


cdef inline Slopes cost_slope(double depth, void* context) noexcept nogil:
    cdef Ranking* ranking = <Ranking*>context
    # A narrower window would cancel, and moves the turning points too little to change the cost.
    cdef double z = depth + larger(1e-6, ranking.mu)
    cdef Slopes first = score(&ranking.law, depth, shares(&ranking.law, depth))
    cdef Slopes last = score(&ranking.law, z, shares(&ranking.law, z))
    return Slopes(
        last.value - first.value, last.slope - first.slope, last.curvature - first.curvature
    )


cdef inline Slopes cost_curvature(double depth, void* context) noexcept nogil:
    cdef Slopes at = cost_slope(depth, context)
    return Slopes(at.slope, at.curvature, 0)


cdef inline void rank_for(Ranking* ranking, double mu) noexcept nogil:
    """Find the turning points of the cost for this mean."""
    ranking.mu, ranking.turns = mu, False
    if ranking.steepest == 0:
        return
    cdef double falling = larger(0.7 * ranking.steepest, ranking.steepest - 0.5 * mu)
    if cost_slope(falling, ranking).value >= 0:
        falling = refine(
            cost_curvature, ranking, larger(0, ranking.steepest - mu), ranking.steepest, falling
        )
        if cost_slope(falling, ranking).value >= 0:
            return
    cdef double beyond = 2 * ranking.steepest
    while cost_slope(beyond, ranking).value < 0:
        beyond *= 2
    ranking.turns = True
    ranking.peak = refine(cost_slope, ranking, falling, 0, ranking.peak)
    ranking.trough = refine(cost_slope, ranking, falling, beyond, ranking.trough)
    ranking.peak_cost = cost(&ranking.law, ranking.peak, mu)
    ranking.trough_cost = cost(&ranking.law, ranking.trough, mu)


ctypedef struct Stretch:
    const Mixture* law
    double depth
    Shares at_depth
    double level


cdef inline Slopes excess_cost_by_step(double step, void* context) noexcept nogil:
    cdef Stretch* given = <Stretch*>context
    cdef Shares at = shares(given.law, given.depth + step)
    cdef Slopes rate = score(given.law, given.depth + step, at)
    cdef double drop = log_density_drop(given.law, given.depth, step, given.at_depth, at)
    return Slopes(drop - given.level, rate.value, rate.slope)


cdef inline double step_costing(
    const Mixture* law, double depth, double level, double guess
) noexcept nogil:
    """The inverse of `cost` in its step, which is at least that for normal noise."""
    cdef Stretch given
    given.law, given.depth, given.at_depth, given.level = law, depth, shares(law, depth), level
    cdef double least = 2 * level / (depth + sqrt(depth * depth + 2 * level))
    return halley(excess_cost_by_step, &given, 0, INFINITY, larger(least, guess), 1e-5 * least)


cdef inline Slopes excess_cost_by_depth(double depth, void* context) noexcept nogil:
    cdef Ranking* ranking = <Ranking*>context
    cdef const Mixture* law = &ranking.law
    cdef Shares first = shares(law, depth), last = shares(law, depth + ranking.mu)
    cdef Slopes here = score(law, depth, first), there = score(law, depth + ranking.mu, last)
    return Slopes(
        log_density_drop(law, depth, ranking.mu, first, last) - ranking.level,
        there.value - here.value,
        there.slope - here.slope,
    )


cdef inline double tail_past_edge(
    Ranking* ranking, int edge, double cheaper, double dearer
) noexcept nogil:
    """The probability below the edge of the rejected set that lies between two depths."""
    ranking.depths[edge] = refine(
        excess_cost_by_depth, ranking, cheaper, dearer, ranking.depths[edge]
    )
    return mixture_tail(&ranking.law, ranking.depths[edge] + ranking.mu)


cdef inline double probability_above(Ranking* ranking, double level) noexcept nogil:
    """The probability of the outcomes that cost at least `level` > 0."""
    ranking.level = level
    ranking.reach = step_costing(&ranking.law, 0, level, ranking.reach)
    ranking.inner = ranking.reach <= ranking.mu
    ranking.near = not ranking.turns or level < ranking.peak_cost
    ranking.far = ranking.turns and (level > ranking.trough_cost or not ranking.near)
    cdef double right = mixture_tail(&ranking.law, ranking.reach), total = right
    cdef double deepest = 12 * ranking.law.scale  # no probability to speak of lies below
    cdef bint ends = cost(&ranking.law, deepest, ranking.mu) > level
    if ranking.inner:
        total += right
    elif ranking.turns and ranking.near:
        total += tail_past_edge(ranking, 0, 0, ranking.peak)
    elif ranking.near and ends:
        total += tail_past_edge(ranking, 0, 0, deepest)
    if ranking.near and ranking.far:
        total -= tail_past_edge(ranking, 1, ranking.trough, ranking.peak)
    if ranking.far and ends and ranking.trough < deepest:
        total += tail_past_edge(ranking, 2, ranking.trough, deepest)
    return total
