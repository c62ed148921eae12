# Equal-tailed credible intervals for a binomial p seen after selection, under a beta prior.
#
# With one p behind every trial, the posterior of logit p is log-concave, but it can be a cliff on
# one side and a long slope on the other. It is integrated over Chebyshev panels that grow outward
# from the mode. Their nodes include both ends, so that no cliff hides at an edge.
#
# [1] M. Mandel and Y. Rinott, On statistical inference under selection bias (2007), section 3.

from libc.math cimport M_PI, cos, exp, fabs, log, sqrt

from beta_law cimport Proportion, beta_logit, from_logit, proportion
from kernel cimport Limits, Query, export, larger, no_result, nonempty, smaller
from roots cimport Slopes, bracketed_root, halley
from selected_law cimport Selection, keeps_all, log_mass, selection_of


cdef enum:
    DEGREE = 24
    MAX_PANELS = 200  # on each side of the mode


cdef double[2 * DEGREE] COSINES = [cos(M_PI * i / DEGREE) for i in range(2 * DEGREE)]


ctypedef struct Posterior:
    Selection law
    double k
    double a
    double b
    double log_peak
    int first  # of the edges; the mode is at MAX_PANELS
    int last
    double edges[2 * MAX_PANELS + 1]
    double masses[2 * MAX_PANELS]  # between an edge and the next
    double total


ctypedef struct Panel:
    double integral[DEGREE + 2]  # Chebyshev coefficients of the mass from the start, over [-1, 1]
    double error  # of the density
    double end_density


cdef Slopes log_density(const Posterior* posterior, double logit) noexcept nogil:
    cdef Proportion p = proportion(logit)
    cdef Slopes mass = log_mass(posterior.law, posterior.k, logit)
    cdef double a = posterior.a, b = posterior.b
    return Slopes(
        a * p.log_x + b * p.log_y - mass.value,
        a * p.y - b * p.x - mass.slope,
        -(a + b) * p.x * p.y - mass.curvature,
    )


cdef Slopes score(double logit, void* posterior) noexcept nogil:
    cdef Slopes at = log_density(<Posterior*>posterior, logit)
    return Slopes(at.slope, at.curvature, 0)


cdef double mass_up_to(double u, void* panel) noexcept nogil:
    cdef double* series = (<Panel*>panel).integral
    cdef double current = 0, previous = 0
    cdef int i
    for i in range(DEGREE + 1, 0, -1):
        current, previous = series[i] + 2 * u * current - previous, current
    return series[0] + u * current - previous


cdef Panel fit_panel(const Posterior* posterior, double start, double end) noexcept nogil:
    cdef double[DEGREE + 1] values
    cdef double[DEGREE + 3] series
    cdef double half = 0.5 * (end - start), logit
    cdef Panel panel
    cdef int i, j
    for j in range(DEGREE + 1):
        logit = start + half * (1 + COSINES[j])
        values[j] = exp(log_density(posterior, logit).value - posterior.log_peak)
    for i in range(DEGREE + 1):
        series[i] = 0.5 * (values[0] + values[DEGREE] * COSINES[i % 2 * DEGREE])
        for j in range(1, DEGREE):
            series[i] += values[j] * COSINES[i * j % (2 * DEGREE)]
        series[i] *= (1.0 if i == DEGREE else 2.0) / DEGREE
    series[DEGREE + 1] = series[DEGREE + 2] = panel.integral[0] = 0
    for i in range(1, DEGREE + 2):
        panel.integral[i] = fabs(half) * (series[i - 1] - series[i + 1]) / (2 * i)
    panel.integral[0] = -mass_up_to(-1, &panel)
    panel.error, panel.end_density = fabs(series[DEGREE - 1]) + fabs(series[DEGREE]), values[0]
    return panel


cdef int add_panels(Posterior* posterior, double width, double tail) noexcept nogil:
    """Go the way of `width` until what remains is nothing beside `tail`. The last edge, or -1."""
    cdef int edge = MAX_PANELS, direction = 1 if width > 0 else -1, _attempt
    # Rounding in the density grows with the exponents.
    cdef double tolerance = 1e-10 + 1e-14 * (posterior.law.n + posterior.a + posterior.b)
    cdef double start, allowed, mass
    cdef Panel panel
    for _attempt in range(MAX_PANELS):
        start = posterior.edges[edge]
        panel = fit_panel(posterior, start, start + width)
        allowed = tolerance * larger(panel.end_density, tail)
        if not panel.error <= allowed:
            width *= 0.5
            continue
        mass = mass_up_to(1, &panel)
        posterior.masses[edge if direction > 0 else edge - 1] = mass
        posterior.total += mass
        edge += direction
        posterior.edges[edge] = start + width
        if panel.end_density < 1e-11 * tail:
            return edge
        if panel.error < 0.03 * allowed:
            width *= 2
    return -1


cdef bint integrate(Posterior* posterior, const Query* query, double tail) noexcept nogil:
    cdef Selection law = selection_of(query)
    cdef double k = query.row, a = query.extra[2], b = query.extra[3]
    posterior.law, posterior.k, posterior.a, posterior.b, posterior.total = law, k, a, b, 0
    cdef double mode = halley(score, posterior, 60, -60, log((a + k) / (b + law.n - k)), 1e-6)
    cdef Slopes peak = log_density(posterior, mode)
    cdef double width = 2 / sqrt(larger(1, -peak.curvature))
    posterior.log_peak, posterior.edges[MAX_PANELS] = peak.value, mode
    posterior.first = add_panels(posterior, -width, tail)
    posterior.last = add_panels(posterior, width, tail)
    return posterior.first >= 0 and posterior.last >= 0


cdef double quantile(const Posterior* posterior, double tail, int direction) noexcept nogil:
    """The logit that cuts off `tail` below it (direction 1) or above it (-1)."""
    cdef int edge = posterior.first if direction > 0 else posterior.last
    cdef double wanted = tail * posterior.total, mass
    while True:
        mass = posterior.masses[edge if direction > 0 else edge - 1]
        if mass >= wanted:
            break
        wanted -= mass
        edge += direction
    cdef double start = posterior.edges[edge], end = posterior.edges[edge + direction]
    cdef Panel panel = fit_panel(posterior, start, end)
    panel.integral[0] -= wanted
    cdef double u = bracketed_root(mass_up_to, &panel, -1, -wanted, 1, mass - wanted, 1e-14)
    return start + 0.5 * (end - start) * (1 + u)


cdef Limits fresh_p(const Query* query) noexcept nogil:
    cdef double a = query.extra[2] + query.row, b = query.extra[3] + (query.variable - query.row)
    cdef double tail = 0.5 * (1 - query.cl)
    return nonempty(from_logit(beta_logit(a, b, tail)), from_logit(-beta_logit(b, a, tail)), 0)


cdef Limits same_p(const Query* query) noexcept nogil:
    cdef double tail = 0.5 * (1 - query.cl)
    cdef Posterior posterior
    if keeps_all(selection_of(query)):
        return fresh_p(query)
    if not integrate(&posterior, query, tail):
        return no_result()
    return nonempty(
        from_logit(quantile(&posterior, tail, 1)), from_logit(quantile(&posterior, tail, -1)), 0
    )


cdef Limits same_p_cdf(const Query* query) noexcept nogil:
    """Both ends are the posterior probability below the logit that stands in place of cl."""
    cdef Posterior posterior
    cdef Panel panel
    cdef double logit = query.cl, mass = 0
    cdef int edge
    if not integrate(&posterior, query, 1e-8):
        return no_result()
    if logit >= posterior.edges[posterior.last]:
        return Limits(1, 1, 0)
    for edge in range(posterior.first, posterior.last):
        if posterior.edges[edge + 1] <= logit:
            mass += posterior.masses[edge]
        elif posterior.edges[edge] < logit:
            panel = fit_panel(&posterior, posterior.edges[edge], logit)
            mass += mass_up_to(1, &panel)
    mass = smaller(1, larger(0, mass / posterior.total))
    return Limits(mass, mass, 0)


KERNELS = {"fresh_p": export(fresh_p), "same_p": export(same_p), "same_p_cdf": export(same_p_cdf)}
