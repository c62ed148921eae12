# The tails of T = (Z + delta) / S, with Z standard normal, dof S^2 chi-squared and delta >= 0.
# Library versions lose the small tails, or return NaN there.
#
# [1] R. V. Lenth, Appl. Statist. 38 (1989) 185: the series.

from libc.math cimport M_PI, exp, expm1, fabs, log1p, sqrt
from scipy.special.cython_special cimport gammainc, gammaincc

from beta_law cimport beta_fraction
from kernel cimport larger, smaller
from normal_law cimport tail as normal_tail
from poisson_law cimport at_least, at_most
from student_law cimport StudentLaw, beyond


cdef enum Side:
    BELOW = -1
    ABOVE = 1


# What the series needs of t, whatever delta is. Its even and odd terms are incomplete beta
# functions I_x(a, dof / 2), with a rising in whole steps from 1/2 and from 1.
ctypedef struct Threshold:
    double t
    double x  # t^2 / (dof + t^2)
    double y  # 1 - x
    double complement[2]  # 1 - I_x at the first a
    double decrement[2]  # what I_x loses in the first step


cdef inline Threshold threshold(const StudentLaw* law, double t) noexcept nogil:
    cdef Threshold at
    cdef double power = exp(-0.5 * law.dof * log1p(t * t / law.dof))
    at.t, at.x, at.y = t, t * t / (law.dof + t * t), law.dof / (law.dof + t * t)
    at.complement[0], at.complement[1] = 2 * beyond(law, t), power
    at.decrement[0] = 2 * law.peak * sqrt(law.dof * at.x) * power
    at.decrement[1] = 0.5 * law.dof * at.x * power
    return at


cdef inline double series_tail(
    double dof, const Threshold* at, double delta, Side side
) noexcept nogil:
    """Every term is positive, except below a negative t, where the error is about 1e-16 [1]."""
    cdef double mean = 0.5 * delta * delta, b = 0.5 * dof, j = 0, a, rest, weight_step
    cdef double[2] weight, weights, complement, decrement, of_complements, of_decrements, inverse
    cdef int i
    weight[0] = exp(-mean)
    weight[1] = weight[0] * delta * sqrt(2 / M_PI)
    for i in range(2):
        complement[i], decrement[i] = at.complement[i], at.decrement[i]
        weights[i] = of_complements[i] = of_decrements[i] = 0
    inverse[1] = 1
    while j <= mean or weight[0] > 1e-20:
        weight_step = inverse[1]
        inverse[0], inverse[1] = 1 / (j + 1.5), 1 / (j + 2)
        for i in range(2):
            weights[i] += weight[i]
            of_complements[i] += weight[i] * complement[i]
            of_decrements[i] += weights[i] * decrement[i]
            complement[i] += decrement[i]
            decrement[i] *= at.x * (j + 0.5 * (i + 1) + b) * inverse[i]
        weight[0] *= mean * weight_step
        weight[1] *= mean * inverse[0]
        j += 1
    if side == ABOVE:
        return 0.5 * (of_complements[0] + of_complements[1])
    if at.t < 0:
        return larger(0, 0.5 * (of_complements[0] - of_complements[1]))
    for i in range(2):  # summed by parts, which leaves I_x at the last a
        a, rest = j + 0.5 * (i + 1), 1 - complement[i]
        if rest < 1e-2:
            rest = a * decrement[i] / beta_fraction(a, b, at.x, at.y)
        of_decrements[i] += weights[i] * rest
    return normal_tail(delta) + 0.5 * (of_decrements[0] + of_decrements[1])


cdef inline double mean_over_scale(double dof, double t, double delta, Side side) noexcept nogil:
    """The trapezoid rule in ln S, for a t at which the normal factor is the smoother one."""
    cdef double step = smaller(0.12, 0.5 / sqrt(2 * dof)), log_s, excess, weight
    cdef double total = 0, weights = 0
    cdef int direction, node
    for direction in range(-1, 2, 2):
        node, weight = (1 + direction) // 2, 1
        while weight > 1e-20:
            log_s = direction * node * step
            excess = expm1(log_s)
            weight = exp(dof * (log_s - excess - 0.5 * excess * excess))
            total += weight * normal_tail(side * (t - delta + t * excess))
            weights += weight
            node += 1
    return total / weights


cdef inline double gamma_tail(double shape, double x, Side side) noexcept nogil:
    if shape > 101:  # where the Poisson tails hold for any real count
        return at_least(shape, x) if side == BELOW else at_most(shape - 1, x)
    return gammainc(shape, x) if side == BELOW else gammaincc(shape, x)


cdef inline double mean_over_noise(double dof, double t, double delta, Side side) noexcept nogil:
    """The trapezoid rule in Z, for a t at which the law of S is the smoother one."""
    cdef double step = 0.78 / sqrt(1 + 3 * dof / (t * t)), z, s, total = 0
    cdef int node, last = <int>(9 / step)
    for node in range(-last, last + 1):
        z = node * step
        s = (delta + z) / t
        total += exp(-0.5 * z * z) * gamma_tail(0.5 * dof, 0.5 * dof * s * s, <Side>-side)
    return total * step / sqrt(2 * M_PI)


cdef inline double noncentral_tail(
    double dof, const Threshold* at, double delta, Side side, double alpha
) noexcept nogil:
    """P(T < t), or P(T > t) for t >= 0, with an error that is negligible beside alpha."""
    if at.t < 0 and delta > 9:
        return 0
    if at.t < 0 and alpha < 3e-7:
        return mean_over_scale(dof, at.t, delta, side)
    if delta <= 28:  # beyond, the series is long and its first terms underflow
        return series_tail(dof, at, delta, side)
    if fabs(at.t) < sqrt(2 * dof):
        return mean_over_scale(dof, at.t, delta, side)
    return mean_over_noise(dof, at.t, delta, side)
