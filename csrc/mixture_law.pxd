# Noise that is standard normal, except for a fraction of outliers with a larger deviation.

from libc.math cimport INFINITY, exp, expm1, fabs, log, log1p

from kernel cimport larger
from normal_law cimport hazard, tail
from normal_posterior cimport credible_limit
from roots cimport Slopes, halley


cdef enum:
    LINEAR_BEYOND = 1000000000  # out here the log density is straight across any interval


ctypedef struct Mixture:
    double fraction
    double scale
    double wide  # the outliers' precision, 1 / scale^2
    double narrow  # what the core adds to it, 1 - wide
    double log_odds  # of the core against the outliers, at zero


cdef inline Mixture new_mixture(double fraction, double scale) noexcept nogil:
    cdef double wide = 1 / (scale * scale)
    return Mixture(fraction, scale, wide, 1 - wide, log((1 - fraction) * scale) - log(fraction))


cdef inline double mixture_tail(const Mixture* law, double z) noexcept nogil:
    return (1 - law.fraction) * tail(z) + law.fraction * tail(z / law.scale)


ctypedef struct Shares:
    # The probabilities that noise of a given size comes from the core, and from an outlier.
    double core
    double outlier
    double log_odds


cdef inline Shares shares(const Mixture* law, double z) noexcept nogil:
    cdef double log_odds = law.log_odds - 0.5 * (law.narrow * z) * z
    cdef double odds = exp(-fabs(log_odds)), likelier = 1 / (1 + odds)
    if log_odds > 0:
        return Shares(likelier, odds * likelier, log_odds)
    return Shares(odds * likelier, likelier, log_odds)


cdef inline double precision(const Mixture* law, Shares at) noexcept nogil:
    return law.wide + law.narrow * at.core


cdef inline Slopes score(const Mixture* law, double z, Shares at) noexcept nogil:
    """Minus the slope of the log density. It can rise, fall as outliers take over, and rise."""
    cdef double square = law.narrow * z * z, mixing = law.narrow * at.core * at.outlier
    return Slopes(
        z * precision(law, at),
        precision(law, at) - square * mixing,
        law.narrow * z * mixing * (square * (at.outlier - at.core) - 3),
    )


cdef inline double log_density_drop(
    const Mixture* law, double start, double step, Shares first, Shares last
) noexcept nogil:
    """log p(start) - log p(start + step), to full relative accuracy however small the step."""
    cdef double normal = step * (start + 0.5 * step), core = law.narrow * normal
    if core < 0.5:
        return law.wide * normal - log1p(first.core * expm1(-core))
    if last.log_odds > 0:
        return normal + log(last.core / first.core)
    if first.log_odds > 0:
        return law.wide * normal + first.log_odds + log(last.outlier / first.core)
    return law.wide * normal + log(last.outlier / first.outlier)


cdef inline double mills_ratio(const Mixture* law, double z, Shares at) noexcept nogil:
    """The tail over the density."""
    return at.core / hazard(z) + at.outlier * law.scale / hazard(z / law.scale)


ctypedef struct Survival:
    const Mixture* law
    double start
    Shares at_start
    double mills_ratio
    double log_alpha


cdef inline Slopes mixture_survival_deficit(double step, void* context) noexcept nogil:
    cdef Survival* given = <Survival*>context
    cdef double z = given.start + step
    cdef Shares at = shares(given.law, z)
    cdef double rate = 1 / mills_ratio(given.law, z, at)
    return Slopes(
        log_density_drop(given.law, given.start, step, given.at_start, at)
        + log(rate * given.mills_ratio) + given.log_alpha,
        rate,
        rate * (rate - z * precision(given.law, at)),
    )


cdef inline double excess_cut(const Mixture* law, double start, double alpha) noexcept nogil:
    """The step past `start` >= 0 that leaves a share alpha of the tail there."""
    cdef Shares at = shares(law, start)
    if start > LINEAR_BEYOND:
        return -log(alpha) / precision(law, at) / start
    cdef Survival given
    given.law, given.start, given.at_start = law, start, at
    given.mills_ratio, given.log_alpha = mills_ratio(law, start, at), log(alpha)
    cdef double outliers = at.outlier * law.scale / hazard(start / law.scale) / given.mills_ratio
    cdef double least = credible_limit(-start, alpha), guess = least
    if outliers > alpha:
        guess = larger(least, law.scale * credible_limit(-start / law.scale, alpha / outliers))
    return halley(mixture_survival_deficit, &given, 0, INFINITY, guess, 1e-5 * least)


cdef inline double mixture_cut(const Mixture* law, double probability) noexcept nogil:
    """The z with this probability, less than a half, above it."""
    return excess_cut(law, 0, 2 * probability)
