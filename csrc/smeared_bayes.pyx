# Credible intervals (flat prior) and CLs limits with an uncertain background and efficiency.
#
# Given that the background holds at most the n counts seen, both tails of the posterior are tails
# of the total count. The flat prior weights the efficiency's prior by 1 / efficiency; CLs does not.
#
# [1] A. L. Read, J. Phys. G 28 (2002) 2693.
# [2] D. A. van Dyk, Statist. Sci. 17 (2002), comment on Mandelkern's paper.

from libc.math cimport INFINITY, NAN, exp, log, sqrt
from scipy.special.cython_special cimport ndtri

from kernel cimport Limits, Query, export, larger, no_result, nonempty, smaller
from poisson_law cimport wilson_hilferty
from roots cimport Slopes, halley
from smeared_law cimport (
    LEAST_SIGNAL, NEGLIGIBLE, Law, Prior, fill_law, greatest_count, new_law, new_prior,
)
from smeared_sums cimport LOOKAHEAD, Background, at_most, log_gap, more_than, release, tabulate


cdef extern from *:
    """
    /* The positive half of the 16-point Gauss-Legendre rule. */
    static const double NODES[8] = {
        0.095012509837637441, 0.28160355077925892, 0.45801677765722737, 0.61787624440264377,
        0.755404408355003, 0.86563120238783176, 0.9445750230732326, 0.98940093499164994,
    };
    static const double WEIGHTS[8] = {
        0.18945061045506864, 0.18260341504492364, 0.16915651939500265, 0.14959598881657671,
        0.12462897125553407, 0.095158511682492605, 0.062253523938647456, 0.027152459411754176,
    };
    /* A normal prior is cut off below this share of its centre, or the posterior is improper. */
    #define LEAST_EFFICIENCY 0.01
    #define GREATEST_SIGNAL 1e12
    """
    const double NODES[8]
    const double WEIGHTS[8]
    const double LEAST_EFFICIENCY
    const double GREATEST_SIGNAL


ctypedef struct Posterior:
    Py_ssize_t n
    double alpha
    Background background
    Law signal
    Prior efficiency  # in units of its quoted value
    bint integrate  # over a normal prior, whose weighted form has no recurrence
    double spread  # of the posterior, roughly, relative to its mean


cdef Slopes known_efficiency_tail(Posterior* posterior, double s, bint upper) noexcept nogil:
    cdef Prior prior = Prior(s, 0, False)
    cdef Py_ssize_t first = <Py_ssize_t>larger(0, s - 10 * sqrt(s))
    if first > posterior.n:
        return Slopes(0 if upper else 1, 0, 0)
    return summed_tail(
        posterior, prior, first, min(posterior.n + LOOKAHEAD, greatest_count(prior)), upper
    )


cdef Slopes summed_tail(
    Posterior* posterior, Prior prior, Py_ssize_t first, Py_ssize_t last, bint upper
) noexcept nogil:
    fill_law(&posterior.signal, prior, first, last, not upper and posterior.alpha < 1e-3)
    if posterior.signal.terms == NULL:
        return Slopes(NAN, NAN, NAN)
    if upper:
        return at_most(&posterior.signal, &posterior.background, posterior.n)
    return more_than(&posterior.signal, &posterior.background, posterior.n)


cdef Slopes integrated_tail(Posterior* posterior, double s, bint upper) noexcept nogil:
    """The mean over z, the efficiency's distance from its centre in standard deviations."""
    cdef double r = posterior.efficiency.width, reach = sqrt(46 - 2 * log(posterior.alpha))
    cdef double start = larger(-reach, (LEAST_EFFICIENCY - 1) / r), total = 0
    cdef double half, efficiency, z, weight
    cdef Slopes mean = Slopes(0, 0, 0), at
    cdef int i
    while start < reach:
        # A panel must resolve the prior, 1 / efficiency, and the Poisson law while it reaches n.
        efficiency = 1 + r * start
        half = smaller(2.5, efficiency / r)
        if s * efficiency - 10 * sqrt(s * efficiency) < posterior.n + 1:
            half = smaller(half, (2 * sqrt(s * efficiency) + 2) / (r * s))
        for i in range(16):
            z = start + half * (1 + (NODES[i // 2] if i % 2 else -NODES[i // 2]))
            weight = half * WEIGHTS[i // 2] * exp(-0.5 * z * z) / (1 + r * z)
            at = known_efficiency_tail(posterior, s * (1 + r * z), upper)
            total += weight
            mean.value += weight * at.value
            mean.slope += weight * at.slope
            mean.curvature += weight * at.curvature
        start += 2 * half
    return Slopes(mean.value / total, mean.slope / total, mean.curvature / total)


cdef Slopes tail(Posterior* posterior, double s, bint upper) noexcept nogil:
    """The posterior probability above or below s, with slopes as in smeared_sums."""
    cdef Prior unit = posterior.efficiency
    if unit.width == 0:
        return known_efficiency_tail(posterior, s, upper)
    if posterior.integrate:
        return integrated_tail(posterior, s, upper)
    cdef Prior prior = Prior(s * unit.centre, s * unit.width, unit.normal)
    return summed_tail(posterior, prior, 0, posterior.n + LOOKAHEAD, upper)


ctypedef struct Quantile:
    Posterior* posterior
    double probability
    bint upper
    double s  # where the tail was last evaluated
    Slopes at


cdef Slopes log_tail_gap(double log_s, void* context) noexcept nogil:
    cdef Quantile* goal = <Quantile*>context
    goal.s = exp(log_s)
    goal.at = tail(goal.posterior, goal.s, goal.upper)
    return log_gap(goal.at, goal.probability)


cdef double solve(Quantile* goal, double guess) noexcept nogil:
    cdef double least = log(LEAST_SIGNAL), most = log(GREATEST_SIGNAL)
    if goal.upper:
        least, most = most, least
    return exp(halley(log_tail_gap, goal, least, most, log(guess), 1e-4 * goal.posterior.spread))


cdef double rough_quantile(const Posterior* posterior, double share, bint upper) noexcept nogil:
    cdef double shape = posterior.spread ** -2, z = -ndtri(share) if upper else ndtri(share)
    cdef double mean = posterior.n + 1 - posterior.background.mean
    return mean * larger(wilson_hilferty(shape, z) / shape, share ** (1 / shape) / 3)


cdef double quantile(Posterior* posterior, double probability, bint upper) noexcept nogil:
    """The signal with this probability above or below it."""
    cdef Quantile goal = Quantile(posterior, probability, upper, NAN, Slopes(NAN, NAN, NAN))
    return solve(&goal, rough_quantile(posterior, probability, upper))


ctypedef struct Shortest:
    Quantile upper_end
    double power  # of s, by which the density is multiplied
    double upper


cdef void match_upper(Shortest* ends, double below) noexcept nogil:
    ends.upper_end.probability = ends.upper_end.posterior.alpha - below
    ends.upper = solve(&ends.upper_end, ends.upper)


cdef Slopes density_gap(double lower, void* context) noexcept nogil:
    """ln of the density at `lower` over that at the upper end which leaves alpha outside."""
    cdef Shortest* ends = <Shortest*>context
    cdef Posterior* posterior = ends.upper_end.posterior
    cdef Slopes near = tail(posterior, lower, False)
    if near.value >= (1 - 1e-6) * posterior.alpha:
        return Slopes(INFINITY, NAN, 0)
    match_upper(ends, near.value)
    if near.slope <= 0:
        return Slopes(-INFINITY, NAN, 0)
    cdef Slopes far = ends.upper_end.at
    cdef double s = ends.upper_end.s, far_rate = far.curvature / (far.slope * s)
    cdef double log_densities = log(-near.slope * s / (far.slope * lower))
    log_densities -= far_rate * (ends.upper - s)
    return Slopes(
        log_densities + ends.power * log(lower / ends.upper),
        (near.curvature / near.slope + ends.power) / lower
        - (far_rate + ends.power / ends.upper) * exp(log_densities),
        0,
    )


cdef Limits highest_density(Posterior* posterior, double power) noexcept nogil:
    cdef double alpha = posterior.alpha
    cdef Shortest ends = Shortest(
        Quantile(posterior, alpha, True, NAN, Slopes(NAN, NAN, NAN)), power,
        rough_quantile(posterior, alpha, True),
    )
    if power == 0 and posterior.background.mode == posterior.n:  # the density only falls
        return upper_limit(posterior)
    if power == 0 and density_gap(LEAST_SIGNAL, &ends).value >= 0:
        return nonempty(0, ends.upper, 0)
    cdef double guess = INFINITY, lower = quantile(posterior, 0.5 * alpha, False)
    while 1e-20 < lower < 0.1 * guess:  # a root far below its guess needs a finer last step
        guess = lower
        lower = halley(density_gap, &ends, 0, ends.upper, guess, 1e-6 * guess * posterior.spread)
    match_upper(&ends, tail(posterior, larger(LEAST_SIGNAL, lower), False).value)
    return nonempty(lower, ends.upper, 0)


cdef Limits shortest(Posterior* posterior) noexcept nogil:
    return highest_density(posterior, 0)


cdef Limits shortest_in_log(Posterior* posterior) noexcept nogil:
    return highest_density(posterior, 1)  # [2]


cdef Limits upper_limit(Posterior* posterior) noexcept nogil:
    return nonempty(0, quantile(posterior, posterior.alpha, True), 0)


cdef Limits equal_tails(Posterior* posterior) noexcept nogil:
    cdef double half = 0.5 * posterior.alpha
    return nonempty(quantile(posterior, half, False), quantile(posterior, half, True), 0)


ctypedef Limits (*Summary)(Posterior*) noexcept nogil


cdef Limits summarise(const Query* query, Summary summary, bint weighted) noexcept nogil:
    cdef Posterior posterior
    cdef double r = query.extra[1]
    cdef bint normal = query.extra[2] != 0
    cdef Prior background = new_prior(query.variable, query.extra[0], normal)
    posterior.n, posterior.alpha, posterior.signal = <Py_ssize_t>query.row, 1 - query.cl, new_law()
    if not tabulate(&posterior.background, background, posterior.n, posterior.n, NEGLIGIBLE):
        return no_result()
    posterior.efficiency, posterior.integrate = new_prior(1, r, normal), weighted and normal
    if weighted and not normal:  # the weight lowers the shape by one and keeps the scale
        posterior.efficiency = new_prior(1 - r * r, r * sqrt(1 - r * r), False)
    cdef double mean = posterior.n + 1 - posterior.background.mean
    posterior.spread = smaller(1, sqrt((mean + posterior.background.variance) / mean ** 2 + r * r))
    cdef Limits limits = summary(&posterior)
    release(&posterior.background, &posterior.signal)
    return limits


cdef Limits bayes(const Query* query) noexcept nogil:
    return summarise(query, shortest, True)


cdef Limits bayes_upper(const Query* query) noexcept nogil:
    return summarise(query, upper_limit, True)


cdef Limits bayes_central(const Query* query) noexcept nogil:
    return summarise(query, equal_tails, True)


cdef Limits bayes_log(const Query* query) noexcept nogil:
    return summarise(query, shortest_in_log, True)


cdef Limits cls(const Query* query) noexcept nogil:
    return summarise(query, upper_limit, False)  # [1]


KERNELS = {
    "bayes": export(bayes),
    "bayes_central": export(bayes_central),
    "bayes_log": export(bayes_log),
    "bayes_upper": export(bayes_upper),
    "cls": export(cls),
}
