# Feldman-Cousins intervals for a count whose background and efficiency are smeared [1, 2].
#
# Count k is ranked by q(k|s) / q(k|best s), and joins the rivals of n where their ranks tie: at
# its edge. As in cell_walk.pxd, the probability outside the rivals just short of an edge falls as
# k moves away from n, so a limit is the last accepted edge or the one root in the cell beyond it.
# An edge costs two root searches here, so that probability is interpolated to find the last one.
#
# [1] R. D. Cousins and V. L. Highland, Nucl. Instrum. Meth. A 320 (1992) 331.
# [2] J. Conrad, O. Botner, A. Hallgren and C. Perez de los Heros, Phys. Rev. D 67 (2003) 012002.

from libc.math cimport INFINITY, NAN, cbrt, exp, fabs, floor, isnan, log, sqrt
from scipy.special.cython_special cimport ndtri

from kernel cimport Limits, Query, export, larger, no_result, nonempty, smaller
from roots cimport Slopes, halley
from smeared_law cimport LEAST_SIGNAL, Law, Prior, fill_law, greatest_count, new_law, new_prior
from smeared_sums cimport (
    LOOKAHEAD, Background, at_most, exactly, log_gap, more_than, release, tabulate,
)


cdef enum:
    LEAST_SKIP = 500  # fewer terms are quicker to run through than to jump over


ctypedef struct Fit:
    Py_ssize_t count
    double signal  # at which the count is likeliest
    double log_peak  # ln of its probability there


ctypedef struct Ranking:
    double alpha
    Background background
    Prior efficiency  # in units of its quoted value
    Law signal
    bint skipped  # whether `signal` leaves out counts that n needs
    Fit observed
    Fit rival
    # True value over first guess at the last edge, to correct the guess at the next.
    double fit_factor
    double tie_factor


cdef inline double signal_variance(const Ranking* ranking, double s) noexcept nogil:
    return s + (ranking.efficiency.width * s) ** 2


cdef inline double variance_at(const Ranking* ranking, double s) noexcept nogil:
    """Of the count, plus one so that guesses hold for the smallest counts too."""
    return ranking.background.variance + signal_variance(ranking, s) + 1


cdef void set_signal(Ranking* ranking, double s, Py_ssize_t k, bint for_tail) noexcept nogil:
    """Fill in the signal's law as far as count k needs it."""
    cdef Prior unit = ranking.efficiency
    cdef Py_ssize_t first = k - ranking.background.last
    # The long tail of a wide gamma prior can put rivals at a thousand times n.
    ranking.skipped = (
        first > ranking.observed.count + LEAST_SKIP and unit.width > 0.03 and not unit.normal
    )
    fill_law(
        &ranking.signal, Prior(s, s * unit.width, unit.normal), first if ranking.skipped else 0,
        k + LOOKAHEAD, for_tail and (ranking.skipped or ranking.alpha < 1e-3),
    )


cdef inline Slopes log_likelihood(const Ranking* ranking, double s, Py_ssize_t k) noexcept nogil:
    cdef Slopes at = exactly(&ranking.signal, &ranking.background, k)
    if ranking.signal.terms == NULL:
        return Slopes(NAN, NAN, NAN)
    if at.value < 1e-200:  # far from any limit, where only the slope's sign counts
        return Slopes(-460, 1 if s < k - ranking.background.mode else -1, 0)
    cdef double inverse = 1 / (at.value * s), rate = at.slope * inverse
    return Slopes(log(at.value), rate, at.curvature * inverse / s - rate * rate)


cdef Slopes likelihood_slope(double s, void* context) noexcept nogil:
    cdef Ranking* ranking = <Ranking*>context
    set_signal(ranking, s, ranking.rival.count, False)
    cdef Slopes at = log_likelihood(ranking, s, ranking.rival.count)
    ranking.rival.log_peak = at.value
    if at.curvature < 0:  # the top of the parabola, which spares one more step
        ranking.rival.log_peak -= 0.5 * at.slope * at.slope / at.curvature
    return Slopes(at.slope, at.curvature, 0)


cdef void fit_rival(Ranking* ranking, Py_ssize_t k) noexcept nogil:
    cdef const Background* background = &ranking.background
    if k <= background.mode:
        ranking.rival = Fit(k, 0, log(background.exactly[k]))
        return
    cdef double rough = larger(k - background.mean, 0.5 * (k - background.mode))
    cdef double guess = smaller(rough * ranking.fit_factor, k + 0.5)
    cdef double scale = sqrt(signal_variance(ranking, guess))
    ranking.rival.count = k
    cdef double best = halley(likelihood_slope, ranking, k + 1, LEAST_SIGNAL, guess, 3e-4 * scale)
    ranking.rival.signal = larger(0, best)
    ranking.fit_factor = best / rough if best > 2 else 1.0


cdef Slopes rank_gap(double s, void* context) noexcept nogil:
    """ln of the higher count's rank over the lower one's, which rises with s."""
    cdef Ranking* ranking = <Ranking*>context
    cdef Fit low = ranking.observed, high = ranking.rival
    if high.count < low.count:
        low, high = high, low
    set_signal(ranking, s, high.count, False)
    cdef Slopes at_high = log_likelihood(ranking, s, high.count)
    if ranking.skipped:
        set_signal(ranking, s, low.count, False)
    cdef Slopes at_low = log_likelihood(ranking, s, low.count)
    return Slopes(
        (at_high.value - high.log_peak) - (at_low.value - low.log_peak),
        at_high.slope - at_low.slope,
        at_high.curvature - at_low.curvature,
    )


cdef double edge(Ranking* ranking, Py_ssize_t k) noexcept nogil:
    fit_rival(ranking, k)
    cdef Fit low = ranking.observed, high = ranking.rival
    if high.count < low.count:
        low, high = high, low
    cdef double span = high.signal - low.signal
    if span < 1e-7:  # both are likeliest without signal, or so nearly that the tie is at span^2
        return larger(LEAST_SIGNAL, low.signal)
    # Two parabolas cross here, the lower with its top below zero if its count is a deficit.
    cdef double deficit = larger(0, ranking.background.mode - low.count)
    cdef double widths = cbrt(variance_at(ranking, high.signal) / variance_at(ranking, low.signal))
    cdef double rough = span / ((span + deficit) * (1 + widths))
    cdef double guess = low.signal + span * smaller(rough * ranking.tie_factor, 0.9)
    cdef double last_step = 5e-4 * smaller(guess, sqrt(signal_variance(ranking, guess)))
    cdef double least = larger(LEAST_SIGNAL, low.signal)
    cdef double tie = larger(least, halley(rank_gap, ranking, least, high.signal, guess, last_step))
    ranking.tie_factor = larger(0.01, (tie - low.signal) / (span * rough))
    return tie


ctypedef struct Rivals:
    Ranking* ranking
    Py_ssize_t first
    Py_ssize_t last


cdef inline Rivals rivals_short_of(Ranking* ranking, Py_ssize_t k) noexcept nogil:
    cdef Py_ssize_t n = ranking.observed.count
    return Rivals(ranking, n + 1, k - 1) if k > n else Rivals(ranking, k + 1, n - 1)


cdef Slopes outside(Rivals rivals, double s) noexcept nogil:
    cdef Ranking* ranking = rivals.ranking
    set_signal(ranking, s, rivals.last, True)
    cdef Slopes above = more_than(&ranking.signal, &ranking.background, rivals.last)
    if ranking.skipped:
        set_signal(ranking, s, rivals.first - 1, False)
    cdef Slopes below = at_most(&ranking.signal, &ranking.background, rivals.first - 1)
    return Slopes(
        above.value + below.value, above.slope + below.slope, above.curvature + below.curvature
    )


cdef Slopes outside_gap(double log_s, void* context) noexcept nogil:
    cdef Rivals* rivals = <Rivals*>context
    return log_gap(outside(rivals[0], exp(log_s)), rivals.ranking.alpha)


ctypedef struct Probe:
    double count
    double edge
    double outside  # just short of the edge
    double score  # that probability as a two-sided number of standard deviations


cdef inline Probe probe_at(Ranking* ranking, Py_ssize_t k, double s) noexcept nogil:
    cdef double rest = outside(rivals_short_of(ranking, k), s).value
    return Probe(k, s, rest, -ndtri(0.5 * larger(1e-300, rest)))


cdef double limit_beyond_edge(Ranking* ranking, Probe accepted, Probe rejected) noexcept nogil:
    cdef Rivals rivals = rivals_short_of(ranking, <Py_ssize_t>rejected.count)
    cdef double excess = outside(rivals, accepted.edge).value - ranking.alpha
    if excess <= 0:
        return accepted.edge
    cdef double share = excess / (excess + ranking.alpha - rejected.outside)
    cdef double guess = accepted.edge + share * (rejected.edge - accepted.edge)
    guess = larger(LEAST_SIGNAL, guess)
    cdef double scale = smaller(1, sqrt(signal_variance(ranking, guess)) / guess)
    return exp(halley(
        outside_gap, &rivals, log(rejected.edge), log(accepted.edge), log(guess), 3e-4 * scale
    ))


cdef double walk(
    Ranking* ranking, double start, Probe rejected, double z, double guess
) noexcept nogil:
    """The limit between count `start`, whose neighbour is always accepted, and `rejected`."""
    cdef double direction = 1.0 if rejected.count > start else -1.0, k, near, far, root
    cdef Probe accepted = Probe(start, NAN, 1, 0), previous = accepted, latest
    cdef int probes = 0
    ranking.fit_factor = ranking.tie_factor = 1
    while fabs(rejected.count - accepted.count) > 1:
        near, far = direction * accepted.count + 1, direction * rejected.count - 1
        k = direction * smaller(far, larger(near, floor(direction * guess)))
        latest = probe_at(ranking, <Py_ssize_t>k, edge(ranking, <Py_ssize_t>k))
        if isnan(latest.edge + latest.outside):
            return NAN
        if latest.outside > ranking.alpha:
            accepted = latest
        else:
            rejected = latest
        # The score is nearly linear in the square root of the count.
        root = sqrt(k + 1)
        root += (root - sqrt(previous.count + 1)) * (z - latest.score) / (
            latest.score - previous.score
        )
        guess, previous, probes = root * fabs(root) - 1, latest, probes + 1
        if rejected.count == INFINITY:
            guess = guess if k - 1 < guess < 3 * k + 8 else 3 * k + 8
        elif not near - 2 < direction * guess < far + 2 or probes > 8 and probes % 2:
            guess = 0.5 * (accepted.count + rejected.count)
    return limit_beyond_edge(ranking, accepted, rejected)


cdef double rough_rival(const Ranking* ranking, double z) noexcept nogil:
    """The count z standard deviations from the mean at which n is as far the other way."""
    cdef double s = ranking.observed.signal, b = ranking.background.mean
    cdef double sd = sqrt(variance_at(ranking, s))
    cdef double deficit = larger(0, b - ranking.observed.count)
    s = larger(0, s + z * sd * sd / (sd + 0.5 * deficit))
    sd = sqrt(variance_at(ranking, s))
    return ranking.observed.signal + b + z * sd * (1 + sd / (sd + deficit))


cdef double lower_limit(Ranking* ranking, double z) noexcept nogil:
    if ranking.observed.signal == 0:
        return 0
    # Counts too unlikely to matter, even without signal, are taken as rivals from s = 0.
    cdef Py_ssize_t least = 0
    while ranking.background.at_most[least] < 1e-22:
        least += 1
    cdef Probe origin = probe_at(ranking, least - 1, LEAST_SIGNAL)
    if origin.outside > ranking.alpha:
        return 0
    return walk(ranking, ranking.observed.count, origin, z, rough_rival(ranking, -z))


cdef double upper_limit(Ranking* ranking, double z) noexcept nogil:
    cdef Py_ssize_t start = max(ranking.observed.count, ranking.background.mode - 1)
    return walk(ranking, start, Probe(INFINITY, NAN, 0, NAN), z, rough_rival(ranking, z))


cdef Limits feldman_cousins_raw(const Query* query) noexcept nogil:
    cdef Ranking ranking
    cdef Py_ssize_t n = <Py_ssize_t>query.row
    cdef bint normal = query.extra[2] != 0
    cdef Prior background = new_prior(query.variable, query.extra[0], normal)
    cdef double alpha = 1 - query.cl, z = -ndtri(0.5 * alpha)
    cdef Py_ssize_t last = max(n, greatest_count(background))
    if not tabulate(&ranking.background, background, n, last, 1e-11 * alpha):
        return no_result()
    ranking.alpha, ranking.signal = alpha, new_law()
    ranking.efficiency = new_prior(1, query.extra[1], normal)
    ranking.observed.count, ranking.fit_factor = n, 1
    fit_rival(&ranking, n)
    ranking.observed = ranking.rival
    cdef Limits limits = nonempty(lower_limit(&ranking, z), upper_limit(&ranking, z), 0)
    release(&ranking.background, &ranking.signal)
    return limits


KERNELS = {"feldman_cousins_raw": export(feldman_cousins_raw)}
