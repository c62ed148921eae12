# Belts for a normal mean that rank outcomes by a likelihood ratio, and their conditional kin.
#
# Throughout, f and g cut off alpha and alpha / 2, and mu accepts the outcomes [mu - a, mu + b].
#
# [1] G. J. Feldman and R. D. Cousins, Phys. Rev. D 57 (1998) 3873.
# [2] B. P. Roe and M. B. Woodroofe, Phys. Rev. D 60 (1999) 053009.
# [3] M. Mandelkern and J. Schultz, J. High Energy Phys. 11 (2000) 036.
# [4] C. Giunti, Phys. Rev. D 59 (1999) 053001.

from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, exp, log, sqrt

from kernel cimport Limits, Query, export, larger, nonempty, smaller
from normal_law cimport cut, density, hazard, mean_excess, tail
from normal_posterior cimport Shortest, shortest_interval
from roots cimport Slopes, halley

cdef double NEGLIGIBLE = 11  # tail(this) is lost in rounding beside any alpha
cdef double LAST_STEP = 3e-5


ctypedef struct Outcome:
    double x
    double alpha


cdef Slopes negative_outcome_deficit(double b, void* context) noexcept nogil:
    """For x < 0 on the left edge, equal ranks mean a^2 = b^2 + x^2."""
    cdef Outcome* seen = <Outcome*>context
    cdef double a = sqrt(b * b + seen.x * seen.x), rate = b / a
    cdef double left = density(a), right = density(b)
    return Slopes(
        seen.alpha - tail(a) - tail(b),
        right + left * rate,
        -b * right + left * ((1 - rate * rate) / a - b * rate),
    )


cdef double unified_upper_below_zero(double x, double alpha) noexcept nogil:
    cdef Outcome seen = Outcome(x, alpha)
    cdef double b
    if x < -1e8:
        b = cut(alpha)
        return 0.5 * b * b / -x
    b = cut(alpha / (1 + exp(-0.5 * x * x) / (1 + 0.1 * x * x)))
    if x > -NEGLIGIBLE:
        b = halley(negative_outcome_deficit, &seen, 0, NEGLIGIBLE, b, LAST_STEP)
    return b * b / (sqrt(b * b + x * x) - x)


cdef Slopes positive_outcome_excess(double share, void* context) noexcept nogil:
    """For x on the right edge and the left one below zero. In mu / x^2, which cannot underflow."""
    cdef Outcome* seen = <Outcome*>context
    cdef double x = seen.x, square = x * x, inverse = 1 / share
    cdef double b = x - square * share, a = 0.5 * inverse - b
    cdef double rate = 0.5 * inverse * inverse - square, left = density(a), right = density(b)
    return Slopes(
        tail(a) + tail(b) - seen.alpha,
        left * rate + right * square,
        left * (a * rate * rate - inverse * inverse * inverse) + right * b * square * square,
    )


cdef double unified_lower_near_zero(double x, double alpha) noexcept nogil:
    """The lower limit for 0 < x < 2 g. Either tail alone gives a bound to start from."""
    cdef double one_tailed = x - cut(alpha)
    if one_tailed <= 0 or x * x / (2 * one_tailed) > NEGLIGIBLE + x:
        return one_tailed
    cdef double span = x + cut(alpha - tail(x))
    cdef double share = smaller(one_tailed / x, 0.5) / x
    if span > 1.5 * x:
        share = smaller(share, 1 / (span + sqrt(span * span - 2 * x * x)))
    cdef Outcome seen = Outcome(x, alpha)
    return x * x * halley(positive_outcome_excess, &seen, 0, 0.6 / x, share, LAST_STEP * share)


cdef Limits feldman_cousins(const Query* query) noexcept nogil:
    cdef double x = query.variable, alpha = 1 - query.cl
    if x < 0:
        return nonempty(0, unified_upper_below_zero(x, alpha), 0)
    cdef double g = cut(0.5 * alpha)
    if x < 2 * g:
        return nonempty(unified_lower_near_zero(x, alpha), x + g, 1)
    return nonempty(x - g, x + g, 2)


cdef Limits conditional(const Query* query) noexcept nogil:
    """Conditioning on noise <= x [2] gives the unified lower limit at the level cl Phi(x)."""
    cdef double x = query.variable, alpha = 1 - query.cl, lower
    cdef Shortest bayes = shortest_interval(x, alpha)
    if x <= 0:
        return nonempty(0, bayes.upper, 0)
    if bayes.two_sided and x >= 2 * bayes.reach:
        return nonempty(x - bayes.reach, bayes.upper, 3)
    lower = unified_lower_near_zero(x, alpha + query.cl * tail(x))
    return nonempty(larger(DBL_MIN, lower), bayes.upper, 1 + bayes.two_sided)


cdef inline Slopes moving_cut(double probability, double weight, double v) noexcept nogil:
    """cut(probability) as a function of v, where probability = constant + weight Phi(v)."""
    cdef double z = cut(probability), rate = -weight * exp(0.5 * (z - v) * (z + v))
    return Slopes(z, rate, rate * (z * rate - v))


ctypedef struct RightEdge:
    # The outcome x on the right edge of a region, and the last trial b as a function of `at`.
    double x
    double alpha
    double at
    Slopes b


cdef inline double mean_at(const RightEdge* edge, double root) noexcept nogil:
    """x - b at the root, which is too close to the last trial to need another evaluation."""
    cdef double step = root - edge.at
    return edge.x - (edge.b.value + step * (edge.b.slope + 0.5 * step * edge.b.curvature))


cdef inline Slopes overshoot(RightEdge* edge, double v, Slopes a, Slopes b) noexcept nogil:
    """How far the region with left edge v reaches beyond x."""
    edge.at, edge.b = v, b
    return Slopes(v + a.value + b.value - edge.x, 1 + a.slope + b.slope, a.curvature + b.curvature)


cdef Slopes one_sided_overshoot(double v, void* context) noexcept nogil:
    cdef RightEdge* edge = <RightEdge*>context
    cdef double alpha = edge.alpha, below = tail(-v), above = 1 - below if v < 2 else tail(v)
    return overshoot(
        edge, v, moving_cut(alpha * below, alpha, v), moving_cut(alpha * above, -alpha, v)
    )


cdef Slopes two_sided_overshoot(double v, void* context) noexcept nogil:
    cdef RightEdge* edge = <RightEdge*>context
    cdef double half = 0.5 * edge.alpha, weight = 0.5 - half, shift = weight * tail(v)
    return overshoot(
        edge, v, moving_cut(half + shift, -weight, v), moving_cut(half - shift, weight, v)
    )


cdef Limits conditional_modified(const Query* query) noexcept nogil:
    """The left edge v inverts the Bayesian upper limit, and the right edge completes cl [3].

    The right edge rises until the Bayesian interval turns two-sided, at v = turn, and may then
    dip. The least mu to accept x lies before the turn if x is below the edge there. Otherwise it
    is the only crossing after it.
    """
    cdef double x = query.variable, alpha = 1 - query.cl
    cdef Shortest bayes = shortest_interval(x, alpha)
    cdef double one_tailed = x - cut(alpha) if x > 0 else 0
    if one_tailed <= 0:
        return nonempty(0, bayes.upper, bayes.two_sided)
    cdef double v = 0.5 * one_tailed + log(alpha) / one_tailed
    if v < -NEGLIGIBLE:
        return nonempty(one_tailed, bayes.upper, bayes.two_sided)
    cdef RightEdge edge
    edge.x, edge.alpha = x, alpha
    cdef double turn = cut(alpha / (1 + alpha))
    if x <= 2 * turn + cut(alpha * alpha / (1 + alpha)):
        v = halley(one_sided_overshoot, &edge, -2 * NEGLIGIBLE, turn, smaller(v, turn), LAST_STEP)
        return nonempty(mean_at(&edge, v), bayes.upper, bayes.two_sided)
    cdef double g = cut(0.5 * alpha)
    if x - 2 * g > NEGLIGIBLE:
        return nonempty(x - g, bayes.upper, 2)
    v = halley(two_sided_overshoot, &edge, turn, x, x - 2 * g, LAST_STEP)
    return nonempty(mean_at(&edge, v), bayes.upper, 2)


cdef inline Slopes half_square_shift(double x) noexcept nogil:
    """(m - x)^2 / 2 for the posterior mean m. Giunti's log rank is this minus (x - mu)^2 / 2."""
    cdef double shift = hazard(-x), mean = x + shift, square = shift * shift
    return Slopes(0.5 * square, -square * mean, square * (mean * (2 * mean + shift) - 1))


cdef inline Slopes right_reach(double a, double alpha) noexcept nogil:
    return moving_cut(alpha - tail(a), 1, a)


ctypedef struct LeftEdge:
    double x
    double alpha
    double mean  # of the posterior at x


cdef Slopes giunti_rank_gap_above(double mu, void* context) noexcept nogil:
    """The log rank of the right edge minus that of x, on the left edge."""
    cdef LeftEdge* edge = <LeftEdge*>context
    cdef double a = mu - edge.x
    cdef Slopes b = right_reach(a, edge.alpha), shift = half_square_shift(mu + b.value)
    cdef double rate = 1 + b.slope, pull = shift.slope - b.value
    return Slopes(
        (mu - edge.mean) * (0.5 * (mu + edge.mean) - edge.x)
        + shift.value - 0.5 * b.value * b.value,
        a + shift.slope + pull * b.slope,
        1 - b.slope * b.slope + shift.curvature * rate * rate + pull * b.curvature,
    )


ctypedef struct GiuntiRightEdge:
    RightEdge edge
    double shift  # half_square_shift(x)


cdef Slopes giunti_rank_gap_below(double a, void* context) noexcept nogil:
    """The log rank of x, on the right edge, minus that of the left edge."""
    cdef GiuntiRightEdge* right = <GiuntiRightEdge*>context
    cdef Slopes b = right_reach(a, right.edge.alpha)
    cdef Slopes shift = half_square_shift(right.edge.x - b.value - a)
    cdef double rate = 1 + b.slope, pull = shift.slope - b.value
    right.edge.at, right.edge.b = a, b
    return Slopes(
        0.5 * (a - b.value) * (a + b.value) + right.shift - shift.value,
        a + shift.slope + pull * b.slope,
        1 - b.slope * b.slope - shift.curvature * rate * rate + pull * b.curvature,
    )


cdef double giunti_upper(double x, double alpha, double f, double g) noexcept nogil:
    cdef LeftEdge edge = LeftEdge(x, alpha, mean_excess(-x))
    cdef double shift = edge.mean - x, spread = g * g - f * f
    cdef double square = f * f + spread * exp(-0.5 * shift * shift / spread)
    cdef double a = shift if shift > 1e8 else sqrt(shift * shift + square)
    cdef double guess = edge.mean + 0.5 * square / (0.5 * a + 0.5 * shift)
    return halley(
        giunti_rank_gap_above, &edge, larger(0, x + g), INFINITY, guess,
        LAST_STEP * smaller(1, guess),
    )


cdef double giunti_lower(double x, double alpha, double f, double g) noexcept nogil:
    cdef double a, mu = x - f
    if mu <= 0:
        return 0
    if x > 2 * g:
        a = sqrt(g * g + half_square_shift(x - 2 * g).value)
    else:  # the posterior mean at a left edge far below zero is about -1 / edge
        mu = smaller(mu, sqrt(f * f + 2))
        a = 0.5 * (mu + (f * f + 2) / mu)
        if a > 2 * NEGLIGIBLE:
            return mu
    cdef GiuntiRightEdge right
    right.edge.x, right.edge.alpha, right.shift = x, alpha, half_square_shift(x).value
    return mean_at(&right.edge, halley(giunti_rank_gap_below, &right, g, INFINITY, a, LAST_STEP))


cdef Limits giunti(const Query* query) noexcept nogil:
    """The likelihood is compared with its value at the posterior mean, not at the best fit [4]."""
    cdef double x = query.variable, alpha = 1 - query.cl, g = cut(0.5 * alpha)
    cdef double unshifted = 6  # from here half_square_shift is below 1e-16
    if x - 2 * g > unshifted:
        return nonempty(x - g, x + g, 0)
    cdef double f = cut(alpha)
    cdef double upper = x + g if x > unshifted else giunti_upper(x, alpha, f, g)
    return nonempty(giunti_lower(x, alpha, f, g), upper, 0)


KERNELS = {
    "feldman_cousins": export(feldman_cousins),
    "conditional": export(conditional),
    "conditional_modified": export(conditional_modified),
    "giunti": export(giunti),
}
