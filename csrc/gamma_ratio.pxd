# Ratios of gamma functions. A difference of log-gammas loses up to eight digits at large arguments.

from libc.math cimport log, log1p
from scipy.special.cython_special cimport gamma

from poisson_law cimport EXACT_FACTORIALS, FACTORIAL, stirling_error


cdef inline double small_gamma(double x) noexcept nogil:
    return FACTORIAL[<int>x - 1] if x == <int>x and 1 <= x <= EXACT_FACTORIALS else gamma(x)


cdef inline double log_gamma_ratio(double x, double step) noexcept nogil:
    """ln Gamma(x + step) - ln Gamma(x), both arguments being positive."""
    cdef double end = x + step, edge = EXACT_FACTORIALS
    if x < edge and end < 2 * edge:
        return log(small_gamma(end) / small_gamma(x))
    if x < edge:
        return log(small_gamma(edge) / small_gamma(x)) + log_gamma_ratio(edge, end - edge)
    if step < 0:
        return -log_gamma_ratio(end, -step)
    return (
        (x - 0.5) * log1p(step / x) + step * (log(end) - 1)
        + (stirling_error(end) - stirling_error(x))
    )
