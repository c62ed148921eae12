# The laws of counts as NumPy functions, for the analyses. Arguments are already checked.

import numpy as np

cimport cython
from libc.math cimport INFINITY, NAN, isnan
from libc.stdlib cimport free

cimport poisson_law
from smeared_law cimport Law, Prior, fill_law, greatest_count, new_law, new_prior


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


def smeared_pmf(double centre, double width, bint normal, Py_ssize_t at_most_terms):
    """The probabilities of 0, 1, ... for a mean drawn from a gamma or cut-off normal prior."""
    cdef Prior prior = new_prior(centre, width, normal)
    cdef Law law = new_law()
    cdef Py_ssize_t k, last = at_most_terms - 1
    if prior.width < 1e-3 * at_most_terms and prior.width <= prior.centre:
        last = min(last, greatest_count(prior))
    try:
        fill_law(&law, prior, 0, last, False)
        if isnan(law.beyond):
            raise MemoryError
        terms = np.zeros(law.last + 1)
        terms[law.first:] = [law.terms[k] for k in range(law.last - law.first + 1)]
        return terms
    finally:
        free(law.terms)
