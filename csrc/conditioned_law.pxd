# The law q(k; mu) of a count whose background part is known to be at most n, and the upper limit
# that likelihood-ratio ordering gives under it [1].
#
# With w_j = p(j; b) / P(B <= n), q(k; mu) is the sum over j <= n of w_j p(k - j; mu). One such
# sum gives all derivatives, through dq(k)/dmu = q(k - 1) - q(k) and the recurrence
#
#     (mu + b) q(k - 1) = k q(k) + b w_n p(k - 1 - n; mu).
#
# As b grows, a tie can be accepted, rejected and accepted again. So that tables miss no such
# stretch, the branch label also says which way each deciding probability is heading. A drift is
# the derivative in b of a total mean mu + b.
#
# [1] B. P. Roe and M. B. Woodroofe, Phys. Rev. D 60 (1999) 053009.

from libc.math cimport INFINITY, exp, floor, log, log1p, sqrt
from libc.stdint cimport int64_t
from libc.string cimport memset
from scipy.special.cython_special cimport ndtri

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
    double lost  # b w_n p(k - 1 - n; mu) / q(k; mu)
    double lost_slope


ctypedef struct Outside:  # the probability outside a block of rivals, minus alpha
    Slopes excess
    double b_slope  # at a fixed total mean


ctypedef struct UpperLimit:
    double mu
    int64_t branch
    double drift


ctypedef struct Edge:  # a tie that was examined
    double mu
    double drift
    Outside short_of_k  # for the rivals n + 1 .. k - 1
    Outside through_k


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
    double tie_count  # of the latest edge, from which the next is guessed
    Edge edge
    Edge accepted
    Edge rejected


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
    cdef double third = (lost * bend - 2 * second) * per_mean
    return LogTerm(mu, value, first, second, third, lost, lost * growth)


cdef inline double lost_at(LogTerm near, double mu) noexcept nogil:
    return near.lost + near.lost_slope * (mu - near.mu)


cdef inline Slopes log_term_slope(double mu, void* context) noexcept nogil:
    cdef Conditioned* law = <Conditioned*>context
    law.latest = log_term(law, mu)
    return Slopes(law.latest.first, law.latest.second, law.latest.third)


cdef inline double observed_log_term(const Conditioned* law, double mu) noexcept nogil:
    return law.n * log1p(mu / law.b) - mu


cdef inline Slopes rank_gap(double mu, void* context) noexcept nogil:
    cdef Conditioned* law = <Conditioned*>context
    law.latest = log_term(law, mu)
    cdef LogTerm term = law.latest
    cdef double per_mean = 1 / (mu + law.b)
    return Slopes(
        (term.value - law.k_peak) - (observed_log_term(law, mu) - law.n_peak),
        term.first + 1 - law.n * per_mean,
        term.second + law.n * per_mean * per_mean,
    )


cdef inline void find_tie(Conditioned* law) noexcept nogil:
    """Put the edge at the signal at which count k ranks level with n."""
    cdef double guess = law.k - law.fitted_background, least = larger(0, law.n - law.b)
    cdef double best = halley(log_term_slope, law, INFINITY, 0, guess, 2e-3 * sqrt(guess))
    cdef LogTerm near = law.latest
    law.fitted_background = law.k - best
    cdef double step = best - near.mu
    law.k_peak = near.value + step * (near.first + step * (near.second / 2 + step * near.third / 6))
    guess = law.edge.mu + 0.45 * (law.k - law.tie_count)
    if not least < guess < best:
        guess = 0.5 * (least + best)
    cdef double mu = halley(rank_gap, law, least, best, guess, 3e-5 * sqrt(guess))
    cdef double rank_lost = lost_at(law.latest, mu) - lost_at(near, best) + larger(0, law.b - law.n)
    cdef double rank_slope = (law.k - law.n + lost_at(law.latest, mu)) / (mu + law.b)
    law.tie_count, law.edge.mu, law.edge.drift = law.k, mu, rank_lost / (law.b * rank_slope)


cdef inline Slopes sum_outside(double mu, void* context) noexcept nogil:
    """Set both of the edge's outside probabilities at mu, and give that through k."""
    cdef Conditioned* law = <Conditioned*>context
    cdef double signal = law.k - law.n, j = law.n, weight = law.top_weight, heavier = 0
    cdef double per_b = 1 / law.b, mean = mu + law.b, right = 0, at_k = 0, reaching = 0
    cdef double least_signal = mu - 12 * sqrt(mu)  # terms below it could underflow
    while signal < least_signal:
        heavier += weight
        weight *= j * per_b
        j, signal = j - 1, signal + 1
    cdef double term = pmf(signal, mu), negligible = 1e-16 * law.alpha
    cdef double one_short = law.top_weight * term * signal / mu
    while term > negligible or signal < mu:
        right += term * heavier
        at_k += term * weight
        reaching += term
        heavier += weight
        weight *= j * per_b
        j, signal = j - 1, signal + 1
        term *= mu / signal
    cdef double at_n = law.top_weight * exp(observed_log_term(law, mu))
    cdef double before_k = (law.k * at_k + law.b * one_short) / mean
    cdef double outside = at_n * left_ratio(law.n, mean) + right
    cdef Outside* through = &law.edge.through_k
    cdef Outside* short_of = &law.edge.short_of_k
    through.excess = Slopes(
        outside - law.alpha, at_k - at_n, before_k - at_k + at_n * (1 - law.n / mean)
    )
    through.b_slope = law.top_weight * (outside - reaching)
    short_of.excess = Slopes(through.excess.value + at_k, before_k - at_n, 0)
    short_of.b_slope = through.b_slope + law.top_weight * at_k - one_short
    return through.excess


cdef inline bint tie_is_accepted(double k, void* context) noexcept nogil:
    cdef Conditioned* law = <Conditioned*>context
    law.k = k
    find_tie(law)
    sum_outside(law.edge.mu, law)
    if law.edge.short_of_k.excess.value > 0:
        law.accepted = law.edge
        return True
    law.rejected = law.edge
    return False


cdef inline bint is_rising(Outside outside, double drift) noexcept nogil:
    return outside.b_slope + outside.excess.slope * drift > 0


cdef inline int64_t cell_label(const Conditioned* law) noexcept nogil:
    if law.n == 0:  # nothing depends on b
        return 0
    return (
        8 * <int64_t>law.k + 4 * is_rising(law.accepted.short_of_k, law.accepted.drift)
        + 2 * is_rising(law.accepted.through_k, law.accepted.drift)
        + is_rising(law.rejected.short_of_k, law.rejected.drift)
    )


cdef inline void guess_last_tie(Conditioned* law) noexcept nogil:
    """Borrow the fall in likelihood at the limit from the same construction for a normal law."""
    cdef double n = law.n, b = law.b, mean = law.fitted_background
    cdef double kept = larger(1e-12, at_most(n, b))
    cdef double reach = ndtri(smaller(law.alpha * kept, 0.5 - 0.5 * (1 - law.alpha) * kept))
    cdef double deficit = ndtri(kept) if kept < 0.5 else 0.0
    cdef double fall = 0.5 * (reach * reach - deficit * deficit)
    cdef double variance = mean - b * law.top_weight * (n - mean)
    law.edge.mu = mean_at_deviance(n, fall + (half_deviance(n, b) if n < b else 0.0)) - b
    cdef double spread = sqrt(2 * fall * (law.edge.mu + larger(0, variance)))
    law.tie_count = law.edge.mu + mean + spread + fall / 3 + 1


cdef inline double last_accepted_count(Conditioned* law) noexcept nogil:
    """The guess can be several counts off, so take one Newton step before searching."""
    guess_last_tie(law)
    cdef double k = larger(law.n + 1, floor(law.tie_count + 0.5))
    cdef bint accepted = tie_is_accepted(k, law)
    # From one tie to the next, the outside loses about the mean of q(n) and q(k).
    cdef Slopes short_of = law.edge.short_of_k.excess, through = law.edge.through_k.excess
    cdef double outside = short_of.value + law.alpha
    cdef double loss = short_of.value - through.value - 0.5 * through.slope
    cdef double step = log(outside / law.alpha) * outside / loss - 0.5
    cdef double guess = k + smaller(larger(step, law.n - k), k - law.n)
    if accepted:
        return last_true(tie_is_accepted, law, k, INFINITY, guess)
    return last_true(tie_is_accepted, law, law.n, k, guess)


cdef inline UpperLimit conditioned_upper(double n, double b, double alpha) noexcept nogil:
    """The greatest accepted signal, for b > 0: the walk of cell_walk.pxd under this law."""
    cdef Conditioned law
    memset(&law, 0, sizeof(law))
    law.n, law.b, law.alpha = n, b, alpha
    law.top_weight, law.log_top = hazard(n, b), log_pmf(n, b)
    law.fitted_background = smaller(n, b * (1 - law.top_weight))
    law.n_peak = half_deviance(n, b) if n > b else 0.0
    law.k = last_accepted_count(&law)
    cdef double inner = law.accepted.mu, outer = law.rejected.mu
    cdef Slopes at = law.accepted.through_k.excess
    if not at.value > 0:
        return UpperLimit(inner, 2 * cell_label(&law), law.accepted.drift)
    cdef double guess = inner - at.value / at.slope
    if not inner < guess < outer:
        guess = 0.5 * (inner + outer)
    cdef double root = halley(sum_outside, &law, outer, inner, guess, 3e-5)
    cdef Outside there = law.edge.through_k
    return UpperLimit(root, 2 * cell_label(&law) + 1, -there.b_slope / there.excess.slope)
