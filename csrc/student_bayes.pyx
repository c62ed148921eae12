# The shortest credible interval for a non-negative mean whose sigma is estimated.
#
# [1] M. Woodroofe and T. Zhang, Statist. Sci. 17 (2002), comment on Mandelkern.

from kernel cimport Limits, Query, export, nonempty
from student_law cimport StudentLaw, beyond, distance_to_fraction, student_law, upper_quantile


cdef Limits bayes(const Query* query) noexcept nogil:
    cdef StudentLaw law = student_law(query.row)
    cdef double t = query.variable, alpha = 1 - query.cl, half_width
    if t <= 0:
        return nonempty(0, distance_to_fraction(&law, -t, alpha), 0)
    cdef double outside = beyond(&law, t)
    cdef double one_sided = alpha * (1 - outside), two_sided = 0.5 * (alpha + query.cl * outside)
    if one_sided <= two_sided:
        return nonempty(0, t + upper_quantile(&law, one_sided), 0)
    half_width = upper_quantile(&law, two_sided)
    return nonempty(t - half_width, t + half_width, 1)


KERNELS = {"bayes": export(bayes)}
