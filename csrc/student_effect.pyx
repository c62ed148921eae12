# The unified interval for delta = mu / sigma from a noncentral t statistic.
#
# The likelihood ratio R of [1] is written with c = t / sqrt(dof + t^2), m = dof + 1 and
# e = asinh(delta c / (2 sqrt m)), in forms that do not cancel for any t. Each t has a partner of
# equal rank on the other side of the peak of R. At a limit, alpha lies outside the two.
#
# [1] M. Woodroofe and T. Zhang, Statist. Sci. 17 (2002), comment on Mandelkern.

from libc.math cimport INFINITY, asinh, exp, expm1, log1p, sinh, sqrt
from scipy.special.cython_special cimport ndtri

from kernel cimport Limits, Query, export, larger, nonempty, smaller
from noncentral_t cimport ABOVE, BELOW, Side, Threshold, noncentral_tail, threshold
from roots cimport Slopes, halley
from student_law cimport StudentLaw, student_law


cdef enum Partner:  # where it lies; the limits have a kink at each change
    ABSENT
    NEGATIVE
    POSITIVE


ctypedef struct Rank:
    double dof
    double delta
    double goal  # the ln R to be matched


ctypedef struct Search:
    StudentLaw law
    Threshold observed
    double alpha
    double z  # the two-sided normal quantile of alpha
    Side side  # the tail that the observed t cuts off
    Partner partner
    double last_delta
    double last_gap
    double slope


cdef inline double log_rank(double dof, double delta, double t) noexcept nogil:
    cdef double m = dof + 1, squared = dof + t * t
    cdef double e = asinh(0.5 * delta * t / sqrt(m * squared))
    if t <= 0:
        return m * (e + 0.5 * expm1(2 * e)) - 0.5 * delta * delta
    return m * (e - 0.5 * (expm1(-2 * e) + log1p(t * t / dof))) - (
        0.5 * delta * delta * dof / squared
    )


cdef Slopes positive_rank_gap(double y, void* context) noexcept nogil:
    """ln R above its goal at t = sqrt(dof) sinh y >= 0."""
    cdef Rank* rank = <Rank*>context
    cdef double m = rank.dof + 1, delta = rank.delta, ratio = sinh(y)
    cdef double flat = 1 / (1 + ratio * ratio), c = ratio * sqrt(flat)
    cdef double root = sqrt(delta * delta * c * c + 4 * m)
    cdef double pull = 0.5 * delta * (delta * c + root) * flat
    return Slopes(
        log_rank(rank.dof, delta, sqrt(rank.dof) * ratio) - rank.goal,
        pull - m * c,
        pull * (delta * flat / root - 2 * c) - m * flat,
    )


cdef Slopes negative_rank_gap(double e, void* goal) noexcept nogil:
    cdef double grown = expm1(2 * e)
    return Slopes(e + 0.5 * grown - (<double*>goal)[0], 2 + grown, 2 + 2 * grown)


cdef double partner_of(Search* search, double delta) noexcept nogil:
    """The t of equal rank, or minus infinity if there is none."""
    cdef double dof = search.law.dof, m = dof + 1, t = search.observed.t
    cdef Rank rank = Rank(dof, delta, smaller(0, log_rank(dof, delta, t)))
    cdef double peak = asinh(delta / sqrt(m)), reach = sqrt(-2 * rank.goal / m), y, e, c
    cdef double above_zero = (rank.goal + 0.5 * delta * delta) / m
    search.partner = POSITIVE
    if search.side == BELOW:
        y = halley(positive_rank_gap, &rank, INFINITY, peak, peak + reach, 1e-5 * reach)
        return sqrt(dof) * sinh(smaller(y, 300))
    if above_zero > 0:
        y = larger(peak - reach, 0.1 * peak)
        return sqrt(dof) * sinh(halley(positive_rank_gap, &rank, 0, peak, y, 1e-5 * reach))
    e = halley(negative_rank_gap, &above_zero, -INFINITY, INFINITY, 0.5 * above_zero, 1e-5)
    c = 2 * sqrt(m) * sinh(e) / delta
    search.partner = NEGATIVE if c > -1 else ABSENT
    return c * sqrt(dof / ((1 - c) * (1 + c))) if c > -1 else -INFINITY


cdef Slopes level_gap(double delta, void* context) noexcept nogil:
    """How far delta is outside the interval, in normal deviates, with the slope of a secant."""
    cdef Search* search = <Search*>context
    cdef double dof = search.law.dof, t = partner_of(search, delta), gap, slope
    cdef double tails = noncentral_tail(dof, &search.observed, delta, search.side, search.alpha)
    cdef Threshold other
    if search.partner != ABSENT:
        other = threshold(&search.law, t)
        tails += noncentral_tail(dof, &other, delta, <Side>-search.side, search.alpha)
    gap = -ndtri(0.5 * larger(1e-300, tails)) - search.z
    slope = (gap - search.last_gap) / (delta - search.last_delta)
    if search.last_delta > 0 and slope * search.slope > 0:
        search.slope = slope
    search.last_delta, search.last_gap = delta, gap
    return Slopes(gap, search.slope, 0)


cdef Slopes deviance_gap(double delta, void* context) noexcept nogil:
    """The large-sample form of level_gap: sqrt(-2 ln R) - z."""
    cdef Search* search = <Search*>context
    cdef double dof = search.law.dof, m = dof + 1, t = search.observed.t
    cdef double deviate = sqrt(larger(0, -2 * log_rank(dof, delta, t)))
    cdef double c = t / sqrt(dof + t * t), e = asinh(0.5 * delta * c / sqrt(m))
    search.slope = (delta * search.observed.y - c * sqrt(m) * exp(-e)) / deviate
    if t < 0:
        search.slope = (delta - c * sqrt(m) * exp(e)) / deviate
    return Slopes(deviate - search.z, search.slope, 0)


cdef double limit(Search* search, Side side) noexcept nogil:
    cdef double dof = search.law.dof, t = larger(0, search.observed.t)
    cdef double best = t * sqrt(1 + 1 / dof), width = sqrt(1 + 0.5 * t * t / dof)
    cdef double far = INFINITY if side == BELOW else 0, delta = best - side * search.z * width
    search.side, search.last_delta = side, 0
    if side == BELOW or log_rank(dof, 0, t) < -0.5 * search.z * search.z:
        delta = larger(delta, 0.1 * best)
        delta = halley(deviance_gap, search, best, far, delta, 1e-3 * smaller(delta, width))
    if not delta > 0.01 * best or (side == ABOVE and delta < 0.1 * width):
        delta, search.slope = smaller(0.1 * width, 0.5 * best), -1 / width
    if side == BELOW:
        width = smaller(width, delta)
    return halley(level_gap, search, best, far, delta, 1e-10 * width)


cdef Limits effect_size(const Query* query) noexcept nogil:
    # Past these ends, the limits are constant and proportional to t, to the last digit.
    cdef double t = smaller(larger(query.variable, -1e25), 1e12)
    cdef double scale = query.variable / t if t > 1 else 1, lower = 0
    cdef Search search
    cdef int branch = 0
    search.law = student_law(query.row)
    search.observed = threshold(&search.law, t)
    search.alpha = 1 - query.cl
    search.z = -ndtri(0.5 * search.alpha)
    if t > 0 and 0.5 * search.observed.complement[0] < search.alpha:
        lower = limit(&search, ABOVE)
        branch = 2 + search.partner
    elif t > 0:
        branch = 1
    return nonempty(scale * lower, scale * limit(&search, BELOW), branch)


KERNELS = {"effect_size": export(effect_size)}
