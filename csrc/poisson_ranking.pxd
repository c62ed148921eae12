# Where Poisson likelihood ratios take given values.

from libc.math cimport INFINITY, exp, sqrt

from poisson_law cimport half_deviance, log_ratio
from roots cimport Slopes, halley


cdef inline double tie(double k, double k_reference, double n, double n_reference) noexcept nogil:
    """The mean at which p(k; mean) / p(k; k_reference) equals the same ratio for n."""
    if k > n:  # one order for both, so that intervals which meet at a tie meet exactly
        k, k_reference, n, n_reference = n, n_reference, k, k_reference
    cdef double gain = k * log_ratio(n_reference, k_reference) if k > 0 else 0.0
    return n_reference * exp((gain - (n_reference - k_reference)) / (n - k))


cdef inline Slopes deviance_gap(double mean, void* goal) noexcept nogil:
    cdef double k = (<double*>goal)[0]
    return Slopes(half_deviance(k, mean) - (<double*>goal)[1], 1 - k / mean, k / (mean * mean))


cdef inline double mean_at_deviance(double k, double half) noexcept nogil:
    """The mean above k at which half_deviance(k, mean) is `half`."""
    if k == 0 or half <= 0:
        return half if half > 0 else k
    cdef double[2] goal = [k, half]
    cdef double guess = k + half * (2. / 3) + sqrt(half * (2 * k + half / 9))
    return halley(deviance_gap, goal, k, INFINITY, guess, 3e-5 * sqrt(guess))
