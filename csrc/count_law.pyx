# The laws of counts as NumPy functions, for the analyses. Arguments are already checked.

import numpy as np

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, NAN, isnan
from libc.stdlib cimport free
from libc.string cimport memcpy

cimport poisson_law
from smeared_law cimport Law, fill_law, new_law, new_prior

cnp.import_array()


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


def smeared_pmf(double centre, double width, bint normal, Py_ssize_t last):
    """P(N = 0), ..., P(N = last) for a mean drawn from a gamma or cut-off normal prior."""
    cdef cnp.ndarray terms = np.zeros(last + 1)
    cdef Law law = new_law()
    fill_law(&law, new_prior(centre, width, normal), 0, last, False)
    if isnan(law.beyond):
        raise MemoryError
    memcpy(<double*>terms.data + law.first, law.terms, (law.last - law.first + 1) * sizeof(double))
    free(law.terms)
    return terms
