# Exact p-values for a signal and a background together, from counts on and off the source.
#
# Pairs of counts are ranked by their likelihood ratio to the best fit with a non-negative signal.
# Minus its logarithm, the misfit, is convex in the counts. So the rivals of the observed pair,
# which fit strictly better, fill one block of on counts for each off count, and the p-value is a
# sum of Poisson tails.
#
# Two pairs' misfits differ by a linear function of the logarithms of the two means. So a rival at
# every corner of a polygon in those coordinates is a rival throughout, which bounds the p-value.

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, NAN, exp, floor, isnan, log, sqrt

from kernel cimport larger, smaller
from poisson_law cimport at_least, at_most, half_deviance, pmf
from roots cimport last_true

cdef double TIE = 1e-10  # misfits this close count as equal
cdef double LEAST_MEAN = 1e-300  # stands in for zero, so that logarithms stay finite
cdef double UNDERFLOW_MISFIT = 760  # the p-value is below the least double
cdef double HOPELESS_MISFIT = 30
cdef double HOPELESS_P_VALUE = 2e-11  # Chernoff's bound at that misfit


ctypedef struct Corner:
    double on  # the means
    double off
    double on_shift  # their logarithms, less those of the first corner
    double off_shift
    double outside  # the probability of all but the rivals


ctypedef struct Ranking:
    double n_on
    double n_off
    double tau
    Corner[4] corners
    int size
    double goal  # the misfit that a rival must stay below, at the first corner
    double row  # the off count being examined


cdef inline double least_misfit(double n_on, double n_off, double tau) noexcept nogil:
    if n_on * tau >= n_off:
        return 0
    cdef double pooled = (n_on + n_off) / (1 + tau)
    return half_deviance(n_on, pooled) + half_deviance(n_off, tau * pooled)


cdef inline double least_half_deviance(double count, double low, double high) noexcept nogil:
    return half_deviance(count, larger(low, smaller(high, count)))


cdef inline double misfit(const Ranking* ranking, double n_on, double n_off) noexcept nogil:
    return (
        half_deviance(n_on, ranking.corners[0].on) + half_deviance(n_off, ranking.corners[0].off)
        - least_misfit(n_on, n_off, ranking.tau)
    )


cdef inline double best_on_count(const Ranking* ranking, double n_off) noexcept nogil:
    """The real count with the least misfit in a row."""
    cdef double on = ranking.corners[0].on
    return larger(0, smaller(on, on * (1 + ranking.tau) - n_off))


cdef bint row_may_hold_rivals(double n_off, void* context) noexcept nogil:
    cdef Ranking* ranking = <Ranking*>context
    # A deficit can fit well in rows that are far too improbable to matter.
    return (
        misfit(ranking, best_on_count(ranking, n_off), n_off) < ranking.goal
        and half_deviance(n_off, ranking.corners[0].off) < ranking.goal + 40
    )


cdef bint is_rival(double n_on, void* context) noexcept nogil:
    cdef Ranking* ranking = <Ranking*>context
    cdef double on_step = n_on - ranking.n_on, off_step = ranking.row - ranking.n_off, gain = 0
    cdef int i
    for i in range(1, ranking.size):
        gain = smaller(
            gain, on_step * ranking.corners[i].on_shift + off_step * ranking.corners[i].off_shift
        )
    return misfit(ranking, n_on, ranking.row) - gain < ranking.goal


cdef void sum_outside(Ranking* ranking) noexcept nogil:
    """Set each corner's probability of the pairs that are not rivals at all of them."""
    cdef double off = ranking.corners[0].off, reach = sqrt(2 * larger(0, ranking.goal) * off)
    cdef double middle = floor(off)
    cdef double first_row = last_true(row_may_hold_rivals, ranking, middle + 1, -1, off - reach)
    cdef double last_row = last_true(row_may_hold_rivals, ranking, middle, INFINITY, off + reach)
    cdef double centre, first = floor(ranking.corners[0].on), last = first
    cdef Corner* corner
    cdef int i
    for i in range(ranking.size):
        corner = &ranking.corners[i]
        corner.outside = at_most(first_row - 1, corner.off) + at_least(last_row + 1, corner.off)
    ranking.row = first_row
    while ranking.row <= last_row:
        centre = floor(best_on_count(ranking, ranking.row))
        first = last_true(is_rival, ranking, centre + 1, -1, first)
        last = last_true(is_rival, ranking, centre, INFINITY, last)
        for i in range(ranking.size):
            corner = &ranking.corners[i]
            corner.outside += pmf(ranking.row, corner.off) * (
                at_most(first - 1, corner.on) + at_least(last + 1, corner.on)
            )
        ranking.row += 1


cdef void add_corner(Ranking* ranking, double on, double beta) noexcept nogil:
    cdef Corner* corner = &ranking.corners[ranking.size]
    corner.on, corner.off = larger(LEAST_MEAN, on), larger(LEAST_MEAN, ranking.tau * beta)
    corner.on_shift = log(corner.on / ranking.corners[0].on)
    corner.off_shift = log(corner.off / ranking.corners[0].off)
    ranking.size += 1


cdef double start(Ranking* ranking, double mu, double beta) noexcept nogil:
    """Make this point the first corner, and give the observed pair's misfit there."""
    ranking.size = 0
    add_corner(ranking, mu + beta, beta)
    ranking.goal = misfit(ranking, ranking.n_on, ranking.n_off) - TIE
    return ranking.goal + TIE


cdef double p_value(Ranking ranking, double mu, double beta) noexcept nogil:
    if isnan(mu) or isnan(beta):
        return NAN
    if not start(&ranking, mu, beta) < UNDERFLOW_MISFIT:
        return 0
    sum_outside(&ranking)
    return smaller(1, ranking.corners[0].outside)


cdef class Observation:
    """Two counts and their exposure ratio, already checked."""

    cdef Ranking ranking

    def __init__(self, double n_on, double n_off, double tau):
        self.ranking.n_on, self.ranking.n_off, self.ranking.tau = n_on, n_off, tau

    def misfit(self, double mu, double beta):
        """ln L(best fit) - ln L(mu, beta)."""
        cdef Ranking ranking = self.ranking
        return start(&ranking, mu, beta)

    def fill_p_values(self, const double[:] mu, const double[:] beta, double[:] out):
        cdef Py_ssize_t i
        if not mu.shape[0] == beta.shape[0] == out.shape[0]:
            raise ValueError("the arrays differ in length")
        for i in range(out.shape[0]):
            with nogil:
                out[i] = p_value(self.ranking, mu[i], beta[i])
            PyErr_CheckSignals()

    def p_value_bound(self, double mu_low, double mu_high, double beta_low, double beta_high):
        """No less than any p-value in the box, and tight for a small box near the region."""
        cdef Ranking ranking = self.ranking
        cdef double least_on = mu_low + beta_low, sag = INFINITY, bound = 0
        cdef double least = (
            least_half_deviance(ranking.n_on, least_on, mu_high + beta_high)
            + least_half_deviance(ranking.n_off, ranking.tau * beta_low, ranking.tau * beta_high)
            - least_misfit(ranking.n_on, ranking.n_off, ranking.tau)
        )
        if least > HOPELESS_MISFIT:
            return HOPELESS_P_VALUE
        if not start(&ranking, mu_high, beta_high) < UNDERFLOW_MISFIT:
            return 1.0
        # In logarithms the side at mu_low sags below its chord. Lower the chord, or level it.
        if beta_low > 0:
            sag = log(beta_high / beta_low)**2 * smaller(0.25, mu_low * beta_high / least_on**2) / 8
        add_corner(&ranking, mu_high + beta_low, beta_low)
        if (mu_low + beta_high) * exp(-sag) > least_on:
            add_corner(&ranking, (mu_low + beta_high) * exp(-sag), beta_high)
            add_corner(&ranking, least_on * exp(-sag), beta_low)
        else:
            add_corner(&ranking, least_on, beta_high)
            add_corner(&ranking, least_on, beta_low)
        with nogil:
            sum_outside(&ranking)
        # A probability times exp(sum of means) is convex in the logarithms. With a tangent in
        # place of that sum, the bound is too, and so is greatest at a corner.
        cdef double on = sqrt(ranking.corners[0].on) * sqrt(ranking.corners[3].on)
        cdef double off = sqrt(ranking.corners[0].off) * sqrt(ranking.corners[3].off)
        cdef Corner corner
        cdef int i
        for i in range(ranking.size):
            corner = ranking.corners[i]
            bound = larger(
                bound,
                larger(LEAST_MEAN, corner.outside)
                * exp(half_deviance(on, corner.on) + half_deviance(off, corner.off)),
            )
        return bound
