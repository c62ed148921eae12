# Profile-likelihood intervals for a count whose background and efficiency were measured [1].
#
# The background is b with a normal error, or comes from an off count y ~ Poisson(tau * beta).
# Everything follows from the pull t = 1 - n / (fitted mean). Half the profiled deviance at the
# signal s is the maximum over t of
#
#     s t - (r s t)^2 / 2 + n ln(1 - t) + B(t),
#
# with B = b t - (b_error t)^2 / 2 or y ln(1 + t / tau), so an error in t costs only its square.
# The fitted efficiency is 1 - r^2 s t times the measured one.
#
# [1] W. A. Rolke, A. M. Lopez and J. Conrad, Nucl. Instrum. Meth. A 551 (2005) 493.

from libc.math cimport INFINITY, log, log1p, sqrt
from scipy.special.cython_special cimport ndtri

from kernel cimport Limits, Query, export, join_labels, larger, no_result, nonempty, smaller
from roots cimport Slopes, halley, last_true

# Beside an error this large every count is negligible, and the limits are proportional to it.
cdef double DOMINANT_ERROR = 1e30


ctypedef struct Experiment:
    double n
    double b
    double variance  # of b
    double y
    double tau  # 0 unless the background comes from an off count
    double r  # the relative error of the efficiency
    double z
    double goal  # half the deviance at the limits
    double signal  # at which the efficiency is being fitted


ctypedef struct Pull:
    double t
    double rate  # its derivative in the signal, were the signal's variance fixed


cdef inline Pull normal_pull(const Experiment* e, double s) noexcept nogil:
    cdef double mean = s + e.b, variance = e.variance + (e.r * s) * (e.r * s)
    if e.n == 0:
        return Pull(1, 0) if mean >= variance else Pull(mean / variance, 1 / variance)
    cdef double root = sqrt((mean - variance) * (mean - variance) + 4 * e.n * variance)
    cdef double t = 2 * (mean - e.n) / (mean + variance + root)
    return Pull(t, (1 - t) / root)


cdef inline Pull known_efficiency_pull(const Experiment* e, double s) noexcept nogil:
    if e.n == 0:
        return Pull(1, 0)
    cdef double spare = e.n + e.y - (1 + e.tau) * s, linear = e.n + e.y + (e.tau - 1) * s
    cdef double root = sqrt(spare * spare + 4 * (1 + e.tau) * e.y * s)
    cdef double t = (
        2 * (e.y + e.tau * (s - e.n)) / (linear + root) if linear > 0 else (root - linear) / (2 * s)
    )
    return Pull(t, (1 - t) * (e.tau + t) / root if root > 0 else 0.0)


cdef Slopes efficiency_balance(double detected, void* context) noexcept nogil:
    cdef Experiment* e = <Experiment*>context
    cdef double variance = (e.r * e.signal) * (e.r * e.signal)
    cdef Pull pull = known_efficiency_pull(e, detected)
    return Slopes(detected - e.signal + variance * pull.t, 1 + variance * pull.rate, 0)


cdef inline Pull on_off_pull(Experiment* e, double s) noexcept nogil:
    cdef double variance = (e.r * s) * (e.r * s), best = larger(0, e.n - e.b), detected
    cdef Pull pull = known_efficiency_pull(e, s)
    if variance == 0:
        return pull
    if variance * known_efficiency_pull(e, 0).t >= s:
        return Pull(INFINITY, 0)  # the fitted efficiency would be negative
    e.signal = s
    detected = s - variance * pull.t / (1 + variance * pull.rate)
    if not smaller(s, best) <= detected <= larger(s, best):
        detected = 0.5 * (s + best)
    detected = halley(
        efficiency_balance, e, smaller(s, best), larger(s, best), detected,
        1e-8 * smaller(s, 1 + best),
    )
    pull = known_efficiency_pull(e, detected)
    if variance * pull.rate > 1:  # the pull is then less sensitive to rounding in this form
        pull.t = (s - detected) / variance
    return Pull(pull.t, pull.rate / (1 + variance * pull.rate))


cdef inline double count_term(double count, double x) noexcept nogil:
    """count * ln(1 + x). The slower log1p is needed only for a large count."""
    if count == 0:
        return 0
    return count * (log1p(x) if count > 64 else log(1 + x))


cdef inline Slopes half_deviance_at(Experiment* e, double s) noexcept nogil:
    cdef Pull pull = on_off_pull(e, s) if e.tau > 0 else normal_pull(e, s)
    cdef double t = pull.t, loss = e.r * e.r * s * t
    if t < -1e300:  # counts were seen where none can be
        return Slopes(INFINITY, -INFINITY, 0)
    if loss > 1:  # the efficiency has reached zero, which lies beyond any limit
        return Slopes(INFINITY, 0, 0)
    cdef double background = (
        count_term(e.y, t / e.tau) if e.tau > 0 else t * (e.b - 0.5 * e.variance * t)
    )
    return Slopes(
        s * t * (1 - 0.5 * loss) + count_term(e.n, -t) + background,
        t * (1 - loss),
        (1 - 2 * loss) * (1 - 2 * loss) * pull.rate - (e.r * t) * (e.r * t),
    )


cdef inline Slopes deviance_gap(double s, void* context) noexcept nogil:
    cdef Slopes at = half_deviance_at(<Experiment*>context, s)
    at.value -= (<Experiment*>context).goal
    return at


cdef inline double guess_beside_excess(const Experiment* e, double side) noexcept nogil:
    """Roughly a limit for n >= b: the errors added in quadrature to the count's own reach."""
    cdef double best = e.n - e.b, z2 = e.z * e.z, room = 1 - e.r * e.r * z2
    cdef double reach = e.z * sqrt(e.n + z2 / 36) + side * z2 / 3
    cdef double spread = room * (reach * reach + z2 * e.variance) + (1 - room) * best * best
    return (best + side * sqrt(spread)) / room


cdef double lower_limit(Experiment* e) noexcept nogil:
    cdef double best = e.n - e.b
    e.goal = 0.5 * e.z * e.z
    if best <= 0 or half_deviance_at(e, 0).value <= e.goal:
        return 0
    cdef double guess = guess_beside_excess(e, -1)
    if not 0 < guess < best:
        guess = 0.02 * best
    return halley(deviance_gap, e, best, 0, guess, 2e-4 * smaller(guess + e.b, best - guess))


cdef double upper_limit(Experiment* e, bint bounded) noexcept nogil:
    """Zero if no signal fits well enough, which only an unbounded fit allows."""
    cdef double best = larger(0, e.n - e.b), rise, guess
    cdef Slopes at_zero
    e.goal = 0.5 * e.z * e.z
    if e.n > e.b:
        guess = guess_beside_excess(e, 1)
    else:
        at_zero = half_deviance_at(e, 0)
        if bounded:
            e.goal += at_zero.value
        rise = e.goal - at_zero.value
        if rise <= 0:
            return 0
        guess = 2 * rise / (
            at_zero.slope + sqrt(at_zero.slope**2 + 2 * rise * larger(0, at_zero.curvature))
        )
        if not guess < INFINITY:
            guess = 1
    return halley(deviance_gap, e, best, INFINITY, guess, 2e-4 * (guess - best))


cdef inline double upper_for_count(Experiment e, double n, bint bounded) noexcept nogil:
    e.n = n
    return upper_limit(&e, bounded)


cdef inline double extrapolated_upper(const Experiment* e, bint bounded) noexcept nogil:
    """For n = 0, where the likelihood has no maximum to expand about."""
    return 2 * upper_for_count(e[0], 1, bounded) - upper_for_count(e[0], 2, bounded)


cdef Limits bounded_limits(Experiment* e) noexcept nogil:
    cdef double upper = upper_limit(e, True)
    if e.n > 0:
        return nonempty(lower_limit(e), upper, e.n > e.b)
    cdef double extrapolated = extrapolated_upper(e, True)
    if extrapolated > upper:
        return nonempty(0, extrapolated, 1 + (e.b > 1) + (e.b > 2))
    return nonempty(0, upper, 0)


cdef bint leaves_no_signal(double n, void* context) noexcept nogil:
    cdef Experiment e = (<Experiment*>context)[0]
    e.n = n
    return n < e.b and half_deviance_at(&e, 0).value >= 0.5 * e.z * e.z


cdef Limits unbounded_limits(Experiment* e) noexcept nogil:
    cdef double upper = extrapolated_upper(e, False) if e.n == 0 else upper_limit(e, False)
    if upper <= 0:
        e.n = 1 + last_true(leaves_no_signal, e, e.n, INFINITY, e.b - e.z * sqrt(e.b + e.variance))
        upper = upper_limit(e, False)
    return nonempty(lower_limit(e), upper, join_labels(0, <long long>e.n))


ctypedef Limits (*Construction)(Experiment*) noexcept nogil


cdef inline Limits solve(Construction construction, Experiment e, double cl) noexcept nogil:
    e.z = -ndtri(0.5 * (1 - cl))
    return construction(&e) if e.r * e.z < 1 else no_result()


cdef inline Limits with_normal_errors(Construction construction, const Query* query) noexcept nogil:
    """The extras are b_error and r."""
    cdef double error = smaller(query.extra[0], DOMINANT_ERROR)
    cdef Limits limits = solve(
        construction,
        Experiment(query.row, query.variable, error * error, 0, 0, query.extra[1], 0, 0, 0),
        query.cl,
    )
    if error == DOMINANT_ERROR:
        limits.upper *= query.extra[0] / error
    return limits


cdef inline Limits with_off_count(Construction construction, const Query* query) noexcept nogil:
    """The variable is the off count, and the extras are tau and r."""
    cdef double y = query.variable, tau = query.extra[0]
    return solve(
        construction,
        Experiment(query.row, y / tau, y / (tau * tau), y, tau, query.extra[1], 0, 0, 0),
        query.cl,
    )


cdef Limits rolke(const Query* query) noexcept nogil:
    return with_normal_errors(bounded_limits, query)


cdef Limits rolke_unbounded(const Query* query) noexcept nogil:
    return with_normal_errors(unbounded_limits, query)


cdef Limits on_off(const Query* query) noexcept nogil:
    return with_off_count(bounded_limits, query)


cdef Limits on_off_unbounded(const Query* query) noexcept nogil:
    return with_off_count(unbounded_limits, query)


KERNELS = {
    "rolke": export(rolke),
    "rolke_unbounded": export(rolke_unbounded),
    "on_off": export(on_off),
    "on_off_unbounded": export(on_off_unbounded),
}
