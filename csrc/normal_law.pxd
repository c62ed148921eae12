# The standard normal law, accurate far into its tails.

from libc.math cimport M_SQRT1_2, erfc, exp
from scipy.special.cython_special cimport erfcx, ndtri


cdef inline double density(double z) noexcept nogil:
    return 0.3989422804014327 * exp(-0.5 * z * z)


cdef inline double tail(double z) noexcept nogil:
    """P(Z > z)."""
    return 0.5 * erfc(M_SQRT1_2 * z)


cdef inline double cut(double probability) noexcept nogil:
    """The z with this probability above it."""
    return -ndtri(probability)


cdef inline double hazard(double z) noexcept nogil:
    """density(z) / tail(z), which is also the mean of Z given Z > z."""
    if z < 0:
        return density(z) / tail(z)
    if z > 1e8:
        return z
    return 0.7978845608028654 / erfcx(M_SQRT1_2 * z)


cdef inline double mean_excess(double z) noexcept nogil:
    """hazard(z) - z; by Laplace's continued fraction where that difference cancels."""
    if z < 30:
        return hazard(z) - z
    return 1 / (z + 2 / (z + 3 / (z + 4 / (z + 5 / (z + 6 / z)))))
