# Student's t law for real degrees of freedom, accurate far into the tails.

from libc.math cimport INFINITY, M_PI, exp, expm1, fabs, log, log1p, sqrt

from beta_law cimport beta_fraction, fraction_converges
from gamma_ratio cimport log_gamma_ratio
from roots cimport Slopes, halley


ctypedef struct StudentLaw:
    double dof
    double peak  # the density at zero


cdef inline StudentLaw student_law(double dof) noexcept nogil:
    return StudentLaw(dof, exp(log_gamma_ratio(0.5 * dof, 0.5)) / sqrt(M_PI * dof))


cdef inline double log_relative_density(const StudentLaw* law, double t) noexcept nogil:
    return -0.5 * (law.dof + 1) * log1p(t * t / law.dof)


cdef inline double density(const StudentLaw* law, double t) noexcept nogil:
    return law.peak * exp(log_relative_density(law, t))


cdef inline double mills_ratio(const StudentLaw* law, double t) noexcept nogil:
    """P(T > t) over the density, for 0 <= t < 1e150."""
    cdef double shape = 0.5 * law.dof, inverse = 1 / (law.dof + t * t)
    cdef double x = law.dof * inverse, y = t * t * inverse
    if fraction_converges(shape, 0.5, x, y):
        return 0.5 * t / beta_fraction(shape, 0.5, x, y)
    return 0.5 / density(law, t) - 0.5 * t / beta_fraction(0.5, shape, y, x)


cdef inline double beyond(const StudentLaw* law, double t) noexcept nogil:
    """P(T > |t|)."""
    return density(law, t) * mills_ratio(law, fabs(t)) if fabs(t) < 1e150 else 0.0


# The search runs over steps in asinh(t / sqrt(dof)), where the law is log-concave. Working with
# steps keeps the distance accurate even where it is a tiny part of its start.
ctypedef struct TailDrop:
    const StudentLaw* law
    double start
    double radius  # sqrt(dof + start^2)
    double rate  # minus the slope of the tail's logarithm at the start
    double drop


cdef inline double stepped(double first, double second, double step) noexcept nogil:
    """first (cosh step - 1) + second sinh step."""
    cdef double grown = expm1(step)
    return 0.5 * grown * (first * grown + second * (grown + 2)) / (1 + grown)


cdef inline Slopes tail_drop_gap(double step, void* context) noexcept nogil:
    cdef TailDrop* goal = <TailDrop*>context
    cdef double dof = goal.law.dof
    cdef double t = goal.start + stepped(goal.start, goal.radius, step)
    cdef double widening = stepped(goal.radius, goal.start, step), radius = goal.radius + widening
    cdef double rate = radius / mills_ratio(goal.law, t)
    return Slopes(
        dof * log1p(widening / goal.radius) + log(rate / goal.rate) - goal.drop,
        rate,
        rate * (rate - dof * t / radius),
    )


cdef inline double distance_to_fraction(
    const StudentLaw* law, double start, double fraction
) noexcept nogil:
    """The u with P(T > start + u) = fraction * P(T > start), for start >= 0."""
    cdef double drop = -log(fraction), growth = expm1(drop / law.dof)
    if start > 1e30:  # the tail is a pure power
        return start * growth
    cdef double radius = sqrt(law.dof + start * start)
    cdef TailDrop goal = TailDrop(law, start, radius, radius / mills_ratio(law, start), drop)
    # The step at a constant rate, which is a little too long.
    cdef double added = growth * (growth + 2) * radius * radius
    cdef double distance = added / (start + sqrt(start * start + added))
    cdef double step = log1p((distance + radius * growth) / (start + radius))
    step = halley(tail_drop_gap, &goal, 0, INFINITY, step, 2e-5 * step / (1 + drop))
    return stepped(start, radius, step)


cdef inline double upper_quantile(const StudentLaw* law, double tail) noexcept nogil:
    """The t with P(T > t) = tail, below one half."""
    return distance_to_fraction(law, 0, 2 * tail)
