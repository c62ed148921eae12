# Credible intervals for a Poisson signal under a flat prior, with a known background.
# The posterior's upper tail is T(mu) = P(N <= n; b + mu) / P(N <= n; b).
#
# [1] B. P. Roe and M. B. Woodroofe, Phys. Rev. D 63 (2001) 013009.
# [2] D. A. van Dyk, Statist. Sci. 17 (2002), comment on Mandelkern's paper.

from libc.math cimport INFINITY, exp, expm1, fabs, log, log1p, sqrt
from scipy.special.cython_special cimport ndtri

from kernel cimport Limits, Query, export, join_labels, larger, nonempty
from poisson_law cimport (
    at_least, at_most, left_ratio, log_ratio, mean_with_at_least, mean_with_at_most, pmf,
)
from roots cimport Slopes, halley


ctypedef struct Posterior:
    double n
    double b
    # For b <= n, the probability of more than n counts without signal. For b > n, where its
    # complement can underflow, left_ratio(n, b).
    double norm
    double goal  # of the root being sought


cdef inline Posterior posterior_of(const Query* query) noexcept nogil:
    cdef double n = query.row, b = query.variable
    return Posterior(n, b, left_ratio(n, b) if b > n else at_least(n + 1, b), 0)


cdef inline double density(const Posterior* posterior, double mu, double* log_tail) noexcept nogil:
    """The posterior density over T(mu), setting ln T(mu)."""
    cdef double n = posterior.n, b = posterior.b, ratio, tail
    if b > n:
        ratio = left_ratio(n, b + mu)
        log_tail[0] = log(ratio / posterior.norm) - mu
        if n > 0:
            log_tail[0] += n * (log1p(mu / b) if b > 64 else log(1 + mu / b))
        return 1 / ratio
    if b + mu > n:
        tail = at_most(n, b + mu)
        log_tail[0] = log(tail / (1 - posterior.norm))
    else:
        tail = at_least(n + 1, b + mu)
        log_tail[0] = log1p((posterior.norm - tail) / (1 - posterior.norm))
        tail = 1 - tail
    return pmf(n, b + mu) / tail


cdef Slopes log_tail_gap(double mu, void* context) noexcept nogil:
    cdef Posterior* posterior = <Posterior*>context
    cdef double log_tail
    cdef double rate = density(posterior, mu, &log_tail)
    return Slopes(
        posterior.goal - log_tail, rate, rate * (posterior.n / (posterior.b + mu) - 1 + rate)
    )


cdef double quantile(Posterior* posterior, double below, double above) noexcept nogil:
    """The signal with these posterior probabilities on either side."""
    cdef double n = posterior.n, b = posterior.b, norm = posterior.norm
    if n > 0 and b <= n:
        if below < above:
            return mean_with_at_least(n + 1, norm + below * (1 - norm)) - b
        return mean_with_at_most(n, above * (1 - norm)) - b
    posterior.goal = log1p(-below) if below < above else log(above)
    if n == 0:
        return -posterior.goal
    # The root of ln T's parabola at zero falls a little short; the factor centres the guess.
    cdef double rate = 1 / norm, bend = 0.8 * larger(0, rate * (n / b - 1 + rate))
    cdef double guess = -2 * posterior.goal / (rate + sqrt(rate * rate - 2 * bend * posterior.goal))
    return halley(log_tail_gap, posterior, 0, INFINITY, guess, 3e-5 * guess)


cdef Slopes equal_density_gap(double w, void* context) noexcept nogil:
    """Means with equal density are n w / (e^w - 1) and e^w times that: one root in w."""
    cdef Posterior* posterior = <Posterior*>context
    cdef double n = posterior.n, low = n * w / expm1(w), high = low + n * w
    cdef double term = pmf(n, low)
    cdef double outside = at_least(n + 1, low) + term * left_ratio(n, high)
    cdef double rate = n * term / outside
    cdef double low_slope = (low - low * high / n) / w
    return Slopes(log(posterior.goal / outside), rate, rate * ((n / low - 1) * low_slope + rate))


cdef Limits highest_density(Posterior* posterior, double cl) noexcept nogil:
    cdef double n = posterior.n, b = posterior.b, w, low
    if n > b:
        posterior.goal = 1 - cl + cl * posterior.norm
        w = -2 * ndtri(0.5 * posterior.goal) * sqrt(n + 1. / 6) / n
        # The guess is good to far better than this margin, which skips a root that would fail.
        if 1.2 * n * w / expm1(w) > b or n < 3:
            w = halley(equal_density_gap, posterior, 0, INFINITY, w, 3e-5 * w)
            low = n * w / expm1(w)
            if low > b:
                return nonempty(low - b, low + n * w - b, 1)
    return nonempty(0, quantile(posterior, cl, 1 - cl), 0)


cdef Limits bayes(const Query* query) noexcept nogil:
    cdef Posterior posterior = posterior_of(query)
    return highest_density(&posterior, query.cl)


cdef Limits bayes_upper(const Query* query) noexcept nogil:
    cdef Posterior posterior = posterior_of(query)
    return nonempty(0, quantile(&posterior, query.cl, 1 - query.cl), 0)


cdef Limits bayes_central(const Query* query) noexcept nogil:
    cdef Posterior posterior = posterior_of(query)
    cdef double tail = 0.5 * (1 - query.cl)
    return nonempty(quantile(&posterior, tail, 1 - tail), quantile(&posterior, 1 - tail, tail), 0)


cdef Limits bayes_frequentist(const Query* query) noexcept nogil:
    """`bayes`, its upper limit raised to the one-sided limit at alpha' = extra[0] [1]."""
    cdef Posterior posterior = posterior_of(query)
    cdef Limits limits = highest_density(&posterior, query.cl)
    cdef double one_sided = quantile(&posterior, 1 - query.extra[0], query.extra[0])
    if one_sided > limits.upper:
        limits.upper, limits.branch = one_sided, join_labels(limits.branch, 1)
    return limits


ctypedef struct LogInterval:
    Posterior* posterior
    double w  # ln(upper / lower)
    double growth  # e^w - 1
    double lower


cdef Slopes log_density_gap(double lower, void* context) noexcept nogil:
    cdef LogInterval* ends = <LogInterval*>context
    cdef double n = ends.posterior.n, b = ends.posterior.b, width = lower * ends.growth
    cdef double near = 1 / (b + lower), far = (1 + ends.growth) / (b + lower + width)
    return Slopes(
        width - ends.w - n * log_ratio(b + lower + width, b + lower),
        ends.growth - n * (far - near),
        n * (far * far - near * near),
    )


cdef void match_log_densities(LogInterval* ends, double w) noexcept nogil:
    """Set the lower end at which mu times the density is the same as at e^w times it."""
    cdef double n = ends.posterior.n, b = ends.posterior.b
    ends.w, ends.growth = w, expm1(w)
    cdef double least = w / ends.growth, most = (n + 1) * least
    cdef double excess = n + 1 - b, mode = 0.5 * (excess + sqrt(excess * excess + 4 * b))
    cdef double guess = larger(mode, 1) * least
    if n == 0 or b == 0:
        ends.lower = most
    else:
        ends.lower = halley(log_density_gap, ends, least, most, guess, 1e-6 * guess)


cdef inline double mass_near_zero(const Posterior* posterior, double mu) noexcept nogil:
    """The posterior probability below mu, over which the density must be nearly flat."""
    cdef double n = posterior.n, b = posterior.b, total = 0, x, unused
    for x in (0.21132486540518713, 0.7886751345948129):  # Gauss-Legendre
        total += exp(n * log1p(x * mu / b) - x * mu)
    return 0.5 * mu * total * density(posterior, 0, &unused)


cdef Slopes log_interval_gap(double w, void* context) noexcept nogil:
    cdef LogInterval* ends = <LogInterval*>context
    match_log_densities(ends, w)
    cdef double lower_tail, upper_tail
    cdef double rate = density(ends.posterior, ends.lower, &lower_tail)
    density(ends.posterior, ends.lower * (1 + ends.growth), &upper_tail)
    cdef double below = -expm1(lower_tail)
    cdef double n = ends.posterior.n, b = ends.posterior.b
    if n == 0:
        below = -expm1(-ends.lower)
    elif ends.lower * (fabs(n - b) + sqrt(n)) < 0.003 * b:  # the two tails agree in most digits
        below = mass_near_zero(ends.posterior, ends.lower)
    cdef double outside = below + exp(upper_tail)
    return Slopes(log(ends.posterior.goal / outside), ends.lower * rate * (1 - below) / outside, 0)


cdef Limits bayes_log(const Query* query) noexcept nogil:
    """The highest density in ln(mu) [2]."""
    cdef Posterior posterior = posterior_of(query)
    cdef double tail = 0.5 * (1 - query.cl)
    cdef double w = log(quantile(&posterior, 1 - tail, tail) / quantile(&posterior, tail, 1 - tail))
    cdef LogInterval ends
    ends.posterior, posterior.goal = &posterior, 1 - query.cl
    match_log_densities(&ends, halley(log_interval_gap, &ends, 0, INFINITY, w, 1e-7 * w))
    return nonempty(ends.lower, ends.lower * (1 + ends.growth), 0)


KERNELS = {
    "bayes": export(bayes),
    "bayes_central": export(bayes_central),
    "bayes_frequentist": export(bayes_frequentist),
    "bayes_log": export(bayes_log),
    "bayes_upper": export(bayes_upper),
}
