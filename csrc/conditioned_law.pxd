# The law q(k; mu) of a count whose background part is known to be at most n, and the upper limit
# that likelihood-ratio ordering gives under it [1].
#
# With w_j = p(j; b) / P(B <= n), q(k; mu) is the sum over j <= n of w_j p(k - j; mu). One such
# sum gives all derivatives, through dq(k)/dmu = q(k - 1) - q(k) and the recurrence
#
#     (mu + b) q(k - 1) = k q(k) + b w_n p(k - 1 - n; mu).
#
# [1] B. P. Roe and M. B. Woodroofe, Phys. Rev. D 60 (1999) 053009.

from libc.math cimport INFINITY, NAN, exp, floor, log, log1p, sqrt
from libc.stdint cimport int64_t
from scipy.special.cython_special cimport ndtri

from cell_walk cimport WalkLimit
from kernel cimport larger, smaller
from poisson_law cimport at_most, half_deviance, hazard, left_ratio, log_pmf, pmf
from poisson_ranking cimport mean_at_deviance
from roots cimport Slopes, halley, last_true


ctypedef struct LogTerm:  # ln(q(k; mu) / w_n) and its derivatives in mu
    double mu
    double value
    double first
    double second
    double third


ctypedef struct Conditioned:
    double n
    double b
    double alpha
    double top_weight  # w_n
    double log_top  # ln p(n; b)
    double fitted_background  # at the latest maximum of q(k); at first, its mean
    double n_peak  # the maximum of ln(q(n; mu) / w_n)
    double k  # the count being examined
    double k_peak
    LogTerm latest
    double tie_count  # the latest tie, from which the next is guessed
    double tie
    double accepted_edge
    Slopes beyond_accepted  # outside_excess just above that edge
    double rejected_edge
    double next_count  # where the latest tie suggests that acceptance ends


cdef inline double falling_sum(double up, double down, double odds) noexcept nogil:
    """Binomial terms on one side of a given term, relative to it, where they only fall."""
    cdef double term = 1, total = 0
    while down > 0 and term > 1e-16:
        up += 1
        term *= odds * down / up
        total += term
        down -= 1
    return total


cdef inline LogTerm log_term(const Conditioned* law, double mu) noexcept nogil:
    """For k > n. Given k counts in all, the background is binomial; sum its shorter tail."""
    cdef double k = law.k, surplus = k - law.n, mean = mu + law.b
    cdef double log_top_term = log_pmf(surplus, mu), value, top_share, kept
    if law.n * mean < k * law.b:
        kept = 1 + falling_sum(surplus, law.n, mu / law.b)
        value, top_share = log_top_term + log(kept), 1 / kept
    else:
        value = log_pmf(k, mean) - law.log_top
        top_share = exp(log_top_term - value)
        kept = 1 - top_share * falling_sum(law.n, surplus, law.b / mu)
        value, top_share = value + log(kept), top_share / kept
    cdef double per_mu = 1 / mu, per_mean = 1 / mean
    cdef double lost = law.b * top_share * surplus * per_mu
    cdef double first = (k + lost) * per_mean - 1
    cdef double growth = (surplus - 1) * per_mu - 1 - first  # of ln(lost)
    cdef double second = (lost * growth - first - 1) * per_mean
    cdef double bend = growth * growth - (surplus - 1) * per_mu * per_mu - second
    return LogTerm(mu, value, first, second, (lost * bend - 2 * second) * per_mean)


cdef inline Slopes log_term_slope(double mu, void* context) noexcept nogil:
    cdef Conditioned* law = <Conditioned*>context
    law.latest = log_term(law, mu)
    return Slopes(law.latest.first, law.latest.second, law.latest.third)


cdef inline double observed_log_term(const Conditioned* law, double mu) noexcept nogil:
    return law.n * log1p(mu / law.b) - mu


cdef inline Slopes rank_gap(double mu, void* context) noexcept nogil:
    cdef Conditioned* law = <Conditioned*>context
    cdef LogTerm term = log_term(law, mu)
    cdef double per_mean = 1 / (mu + law.b)
    return Slopes(
        (term.value - law.k_peak) - (observed_log_term(law, mu) - law.n_peak),
        term.first + 1 - law.n * per_mean,
        term.second + law.n * per_mean * per_mean,
    )


cdef inline double tie_with_observed(Conditioned* law) noexcept nogil:
    """The signal at which count k ranks level with n."""
    cdef double guess = law.k - law.fitted_background, least = larger(0, law.n - law.b)
    cdef double best = halley(log_term_slope, law, INFINITY, 0, guess, 2e-3 * sqrt(guess))
    cdef LogTerm near = law.latest
    law.fitted_background = law.k - best
    cdef double step = best - near.mu
    law.k_peak = near.value + step * (near.first + step * (near.second / 2 + step * near.third / 6))
    guess = law.tie + 0.45 * (law.k - law.tie_count)
    if not least < guess < best:
        guess = 0.5 * (least + best)
    law.tie_count, law.tie = law.k, halley(rank_gap, law, least, best, guess, 3e-5 * sqrt(guess))
    return law.tie


cdef inline Slopes outside_excess(const Conditioned* law, double mu, double* last) noexcept nogil:
    """The probability outside n + 1 .. k, minus alpha. Sets `last` to q(k; mu)."""
    cdef double signal = law.k - law.n, j = law.n, weight = law.top_weight, heavier = 0
    cdef double per_b = 1 / law.b, mean = mu + law.b, right = 0, at_k = 0
    cdef double least_signal = mu - 12 * sqrt(mu)  # terms below it could underflow
    while signal < least_signal:
        heavier += weight
        weight *= j * per_b
        j, signal = j - 1, signal + 1
    cdef double term = pmf(signal, mu), negligible = 1e-16 * law.alpha
    cdef double lost = law.b * law.top_weight * term * signal / mu
    while term > negligible or signal < mu:
        right += term * heavier
        at_k += term * weight
        heavier += weight
        weight *= j * per_b
        j, signal = j - 1, signal + 1
        term *= mu / signal
    cdef double at_n = law.top_weight * exp(observed_log_term(law, mu))
    last[0] = at_k
    return Slopes(
        at_n * left_ratio(law.n, mean) + right - law.alpha,
        at_k - at_n,
        (law.k * at_k + lost - law.n * at_n) / mean - (at_k - at_n),
    )


cdef inline Slopes cell_excess(double mu, void* law) noexcept nogil:
    cdef double last
    return outside_excess(<Conditioned*>law, mu, &last)


cdef inline bint tie_is_accepted(double k, void* context) noexcept nogil:
    cdef Conditioned* law = <Conditioned*>context
    cdef double last
    law.k = k
    cdef double edge = tie_with_observed(law)
    cdef Slopes excess = outside_excess(law, edge, &last)
    # From one tie to the next, the outside loses about the mean of q(n) and q(k).
    cdef double outside = excess.value + last + law.alpha
    law.next_count = k + log(outside / law.alpha) * outside / (last - 0.5 * excess.slope)
    if excess.value + last <= 0:
        law.rejected_edge = edge
        return False
    law.accepted_edge, law.beyond_accepted = edge, excess
    return True


cdef inline void guess_last_tie(Conditioned* law) noexcept nogil:
    """Borrow the fall in likelihood at the limit from the same construction for a normal law."""
    cdef double n = law.n, b = law.b, mean = law.fitted_background
    cdef double kept = larger(1e-12, at_most(n, b))
    cdef double reach = ndtri(smaller(law.alpha * kept, 0.5 - 0.5 * (1 - law.alpha) * kept))
    cdef double deficit = ndtri(kept) if kept < 0.5 else 0.0
    cdef double fall = 0.5 * (reach * reach - deficit * deficit)
    cdef double variance = mean - b * law.top_weight * (n - mean)
    law.tie = mean_at_deviance(n, fall + (half_deviance(n, b) if n < b else 0.0)) - b
    cdef double spread = sqrt(2 * fall * (law.tie + larger(0, variance)))
    law.tie_count = law.tie + mean + spread + fall / 3 + 1


cdef inline double last_accepted_count(Conditioned* law) noexcept nogil:
    """The guess can be several counts off, so take one Newton step before searching."""
    guess_last_tie(law)
    cdef double k = larger(law.n + 1, floor(law.tie_count + 0.5))
    cdef bint accepted = tie_is_accepted(k, law)
    cdef double guess = smaller(larger(law.next_count - 0.5, law.n), 2 * k - law.n)
    if accepted:
        return last_true(tie_is_accepted, law, k, INFINITY, guess)
    return last_true(tie_is_accepted, law, law.n, k, guess)


cdef inline WalkLimit conditioned_upper(double n, double b, double alpha) noexcept nogil:
    """The greatest accepted signal, for b > 0: the walk of cell_walk.pxd under this law."""
    cdef Conditioned law
    law.n, law.b, law.alpha, law.rejected_edge = n, b, alpha, NAN
    law.accepted_edge, law.beyond_accepted = NAN, Slopes(NAN, NAN, NAN)
    law.top_weight, law.log_top = hazard(n, b), log_pmf(n, b)
    law.fitted_background = smaller(n, b * (1 - law.top_weight))
    law.n_peak = half_deviance(n, b) if n > b else 0.0
    law.k = last_accepted_count(&law)
    cdef double edge = law.accepted_edge
    cdef Slopes at = law.beyond_accepted
    if not at.value > 0:
        return WalkLimit(edge, 2 * <int64_t>law.k)
    cdef double guess = edge - at.value / at.slope
    if not edge < guess < law.rejected_edge:
        guess = 0.5 * (edge + law.rejected_edge)
    return WalkLimit(
        halley(cell_excess, &law, law.rejected_edge, edge, guess, 3e-5), 2 * <int64_t>law.k + 1
    )
