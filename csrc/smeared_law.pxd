# The law of a Poisson count whose mean is itself uncertain: gamma distributed, or normal and cut
# off at zero. Terms come from the ratios of neighbours, so none is needed before it underflows.
#
# [1] W. Gautschi, SIAM Rev. 9 (1967) 24: stability of three-term recurrences.
# [2] NIST DLMF 8.17.22: the continued fraction of the incomplete beta function.

from libc.math cimport M_PI, M_SQRT1_2, NAN, erfc, exp, fabs, log, log1p, sqrt
from libc.stdlib cimport free, malloc
from scipy.special.cython_special cimport erfcx, gammaln

from poisson_law cimport log_pmf, stirling_error


cdef extern from *:
    """
    /* Smaller terms count as zero, so that no product of two is subnormal. */
    #define NEGLIGIBLE 1e-150
    /* Stands for no signal, where slopes are still wanted. */
    #define LEAST_SIGNAL 1e-40
    """
    const double NEGLIGIBLE
    const double LEAST_SIGNAL


ctypedef struct Prior:
    double centre
    double width
    bint normal


ctypedef struct Law:
    double* terms  # terms[i] is the probability of first + i
    Py_ssize_t capacity
    Py_ssize_t first
    Py_ssize_t last
    double beyond  # the probability of more than `last`


cdef inline Prior new_prior(double centre, double width, bint normal) noexcept nogil:
    if centre + width < 1e-90:
        return Prior(0, 0, False)
    if width <= 1e-14 * centre:
        return Prior(centre, 0, False)
    return Prior(centre, width, normal)


cdef inline double gamma_scale(Prior prior) noexcept nogil:
    return prior.width * prior.width / prior.centre if prior.width > 0 else 0.0


cdef inline Py_ssize_t greatest_count(Prior prior) noexcept nogil:
    """A count beyond which less than about 1e-20 of the probability lies."""
    cdef double reach = 10 * sqrt(prior.centre + prior.width * prior.width) + 25
    return <Py_ssize_t>(prior.centre + reach + (0 if prior.normal else 36 * gamma_scale(prior)))


cdef inline double gamma_log_term(Prior prior, double k) noexcept nogil:
    """For k = 0, for a prior without width, or for k far above both 1 and the shape."""
    cdef double scale = gamma_scale(prior)
    if scale == 0:
        return log_pmf(k, prior.centre)
    cdef double shape = prior.centre / scale, shifted = k + shape - 1
    if k == 0:
        return -shape * log1p(scale)
    return (
        (k + 0.5) * log1p((shape - 1) / k) + (shape - 1) * (log(shifted) - 1)
        + stirling_error(shifted) - stirling_error(k) - gammaln(shape)
        - k * log1p(1 / scale) - shape * log1p(scale)
    )


cdef inline double gamma_tail_ratio(Prior prior, double k) noexcept nogil:
    """P(N >= k) / P(N = k), for k above the centre [2]."""
    cdef double scale = gamma_scale(prior), p = scale / (1 + scale), c = prior.centre / (1 + scale)
    cdef double lower = 1 / (1 - (c + p * k) / (k + 1)), upper = 1, ratio = lower, m = 0, part
    while m < 1e5:
        m += 1
        part = m * (c - p * m) / ((k + 2 * m - 1) * (k + 2 * m))
        lower, upper = 1 / (1 + part * lower), 1 + part / upper
        ratio *= lower * upper
        part = -(k + m) * (c + p * (k + m)) / ((k + 2 * m) * (k + 2 * m + 1))
        lower, upper = 1 / (1 + part * lower), 1 + part / upper
        ratio *= lower * upper
        if fabs(lower * upper - 1) < 1e-14:
            return ratio
    return NAN


cdef inline double gamma_ratios(
    Prior prior, Py_ssize_t first, Py_ssize_t last, double* ratios
) noexcept nogil:
    cdef double scale = gamma_scale(prior), p = scale / (1 + scale), c = prior.centre / (1 + scale)
    cdef double start = first
    cdef int i
    for i in range(<int>(last - first)):
        ratios[i + 1] = (c + p * (start + i)) / (start + i + 1)
    return gamma_log_term(prior, first)


cdef inline void normal_ratios_upwards(
    double c, double variance, double first_ratio, Py_ssize_t last, double* ratios
) noexcept nogil:
    cdef double before = 1, term = first_ratio, inverse
    cdef Py_ssize_t k
    for k in range(1, last + 1):
        ratios[k] = term / before
        if not 1e-100 < term < 1e100:
            before, term = before / term, 1
        inverse = 1.0 / (k + 1)
        before, term = term, c * inverse * term + variance * inverse * before


cdef inline void normal_ratios_downwards(
    double c, double variance, Py_ssize_t last, double* ratios
) noexcept nogil:
    """Starts so far above `last` that the error of the starting ratio has died away [1]."""
    cdef Py_ssize_t k, start = <Py_ssize_t>((sqrt(last + 1) - 12 * sqrt(variance) / c) ** 2) + 12
    cdef double term = 1, inverse = 1 / variance
    cdef double after = 2 * variance / (sqrt(c * c + 4 * (start + 1) * variance) - c)
    for k in range(start, 0, -1):
        if not 1e-100 < term < 1e100:
            after, term = after / term, 1
        after, term = term, (k + 1) * inverse * after - c * inverse * term
        if k <= last:
            ratios[k] = after / term


cdef inline double normal_ratios(Prior prior, Py_ssize_t last, double* ratios) noexcept nogil:
    """The terms obey (k + 1) T(k + 1) = c T(k) + width^2 T(k - 1)."""
    cdef double variance = prior.width * prior.width, c = prior.centre - variance
    cdef double x = c / prior.width, z = prior.centre / prior.width
    cdef double kept = 1 - 0.5 * erfc(M_SQRT1_2 * z) if z < 8.5 else 1.0
    cdef double log_first = 0.5 * variance - prior.centre, first_ratio = c, scaled
    if x < 8.5:
        scaled = 0.5 * erfcx(<double>(-M_SQRT1_2 * x))  # Phi(x) exp(x^2 / 2)
        log_first = log(scaled / kept) - 0.5 * z * z
        first_ratio += prior.width / (sqrt(2 * M_PI) * scaled)
    if -x * sqrt(last + 1) <= 5:  # rounding errors grow by the exponential of twice this
        normal_ratios_upwards(c, variance, first_ratio, last, ratios)
    else:
        normal_ratios_downwards(c, variance, last, ratios)
    return log_first


cdef inline double set_ratios(
    Prior prior, Py_ssize_t first, Py_ssize_t last, double* ratios
) noexcept nogil:
    """Set ratios[i] = T(first + i) / T(first + i - 1) for i > 0, and return ln T(first).

    For a normal prior `first` must be 0.
    """
    if prior.normal:
        return normal_ratios(prior, last, ratios)
    return gamma_ratios(prior, first, last, ratios)


cdef inline Law new_law() noexcept nogil:
    return Law(NULL, 0, 0, -1, NAN)


cdef inline bint reserve(Law* law, Py_ssize_t size) noexcept nogil:
    if size > law.capacity:
        free(law.terms)
        law.capacity = size + size // 2 + 64
        law.terms = <double*>malloc(law.capacity * sizeof(double))
    return law.terms != NULL


cdef inline void fill_law(
    Law* law, Prior prior, Py_ssize_t first, Py_ssize_t last, bint exact_tail
) noexcept nogil:
    """Set the terms from `first` to `last` or further, leaving out negligible ones at both ends.

    `beyond` is accurate only to about 1e-11, unless `exact_tail` is set. That is required if
    counts below `first` matter. Without memory the law is left empty, and `beyond` NaN.
    """
    exact_tail = exact_tail and last > prior.centre
    if exact_tail and prior.normal:
        last = max(last, greatest_count(prior))
    if not reserve(law, last - first + 1):
        law.first, law.last, law.beyond = 0, -1, NAN
        return
    cdef double* terms = law.terms
    cdef double log_term = set_ratios(prior, first, last, terms), term = 1, total
    cdef Py_ssize_t i, skipped = 0, size = last - first + 1
    while log_term < -340 and skipped + 1 < size:
        skipped += 1
        term *= terms[skipped]
        if not 1e-20 < term < 1e20 or skipped + 1 == size:
            log_term, term = log_term + log(term), 1
    total = term = terms[0] = exp(log_term)
    size -= skipped
    for i in range(1, size):
        term *= terms[skipped + i]
        if term < NEGLIGIBLE:
            size = i
            break
        terms[i] = term
        total += term
    law.first = first + skipped
    law.last = law.first + size - 1
    if not exact_tail:
        law.beyond = 1 - total if total < 1 else 0.0
    elif prior.normal or law.last < last:
        law.beyond = 0
    else:
        law.beyond = term * (gamma_tail_ratio(prior, last) - 1)
