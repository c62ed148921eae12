# Neyman intervals for a normal mean with fixed tails.
#
# [1] M. Mandelkern and J. Schultz, J. Math. Phys. 41 (2000) 5701.
# [2] G. Casella, Statist. Sci. 17 (2002), comment on Mandelkern.

from libc.math cimport INFINITY, exp, expm1, log1p, sqrt

from kernel cimport Limits, Query, clipped, export, larger, nonempty
from normal_law cimport cut
from roots cimport Slopes, halley


cdef Limits classical(const Query* query) noexcept nogil:
    cdef double g = cut(0.5 * (1 - query.cl))
    return clipped(query.variable - g, query.variable + g, 0)


cdef Limits classical_upper(const Query* query) noexcept nogil:
    return clipped(0, query.variable + cut(1 - query.cl), 0)


cdef Limits max_likelihood(const Query* query) noexcept nogil:
    """All x <= 0 merge into one outcome. While it is accepted, alpha is on the right [1]."""
    cdef double x = query.variable, alpha = 1 - query.cl, g = cut(0.5 * alpha)
    if x <= 0:
        return nonempty(0, g, 0)
    if x >= 2 * g:
        return nonempty(x - g, x + g, 3)
    cdef double one_tailed = x - cut(alpha)
    if one_tailed < g:
        return nonempty(one_tailed, x + g, 1)
    return nonempty(g, x + g, 2)


ctypedef struct Widening:
    double f
    double plain  # the limit at constant variance, x + f


cdef Slopes edge_excess(double mu, void* context) noexcept nogil:
    cdef Widening* model = <Widening*>context
    cdef double rate = 1 / (mu * (mu + 1))
    return Slopes(
        mu - model.f * log1p(1 / mu) - model.plain,
        1 + model.f * rate,
        -model.f * (2 * mu + 1) * rate * rate,
    )


cdef Limits variance_function(const Query* query) noexcept nogil:
    """The root of mu - f s(mu) = x, where s(mu) = 1 + log(1 + 1 / mu) [2]."""
    cdef double f = cut(1 - query.cl), plain = query.variable + f, guess
    if plain < -40 * f:  # mu is negligible beside 1
        return nonempty(0, exp(plain / f), 0)
    if plain > 1e9:
        return nonempty(0, plain, 0)
    if plain < -1.5 * f:
        guess = 1 / expm1(-plain / f)
        guess /= 1 + guess * (1 + guess) / f
    else:  # log(1 + 1 / mu) is about 1 / (mu + 1/2)
        guess = 0.5 * (plain - 0.5 + sqrt((plain + 0.5) * (plain + 0.5) + 4 * f))
        guess = larger(0.15, guess)
    cdef Widening model = Widening(f, plain)
    return nonempty(0, halley(edge_excess, &model, 0, INFINITY, guess, 1e-5 * guess), 0)


KERNELS = {
    "classical": export(classical),
    "classical_upper": export(classical_upper),
    "max_likelihood": export(max_likelihood),
    "variance_function": export(variance_function),
}
