# The Poisson law as NumPy ufuncs, for the analysis functions. Arguments are already checked.

cimport cython
from libc.math cimport INFINITY, NAN, isnan

cimport poisson_law


@cython.ufunc
cdef double at_most(double k, double mean) noexcept nogil:
    """P(N <= k), for any whole or infinite k."""
    if isnan(k) or isnan(mean):
        return NAN
    if mean == 0 or k == INFINITY:
        return k >= 0
    return poisson_law.at_most(k, mean)


@cython.ufunc
cdef double pmf(double k, double mean) noexcept nogil:
    if mean == 0:
        return k == 0
    return poisson_law.pmf(k, mean)
