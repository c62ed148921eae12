# The probability of a range of counts under the selected binomial law, for coverage.

from libc.math cimport INFINITY, isinf

from kernel cimport Limits, Query, export, larger
from selected_law cimport Selection, likeliest, log_mass, selection_of


cdef Limits surprisal(const Query* query) noexcept nogil:
    """Both ends are -ln P(row <= X <= extra[2]), given the selection, at logit p = extra[3]."""
    cdef Selection law = selection_of(query)
    cdef Selection part = Selection(law.n, query.row, query.extra[2])
    cdef double logit = query.extra[3], peak = likeliest(law, logit), value
    if part.low > part.high:
        value = INFINITY
    elif isinf(logit):
        value = 0 if part.low <= peak <= part.high else INFINITY
    else:
        value = larger(0, log_mass(law, peak, logit).value - log_mass(part, peak, logit).value)
    return Limits(value, value, 0)


KERNELS = {"surprisal": export(surprisal)}
