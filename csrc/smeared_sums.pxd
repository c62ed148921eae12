# The law of signal plus background counts, as sums over the signal's terms.
#
# Slopes here are s dF/ds and s^2 d2F/ds2, for a signal prior whose centre and width both scale
# with s. They come from differences of the background's tables, whatever the prior's shape.

from libc.math cimport NAN, log
from libc.stdlib cimport calloc, free

from roots cimport Slopes
from smeared_law cimport NEGLIGIBLE, Law, Prior, set_ratios


cdef enum:
    LOOKAHEAD = 2  # a sum for count k reads the signal's law up to k + LOOKAHEAD


ctypedef struct Background:
    # Each table runs from -LOOKAHEAD to last + LOOKAHEAD.
    double* exactly
    double* at_most
    double* more_than
    Py_ssize_t last
    Py_ssize_t mode
    double mean
    double variance


cdef inline Py_ssize_t spread_from_mode(
    double* terms, Py_ssize_t mode, Py_ssize_t last, Py_ssize_t n, double cut
) noexcept nogil:
    """Turn ratios into terms relative to the mode. Returns the last count above `cut`."""
    cdef double term = 1, ratio
    cdef Py_ssize_t k, end = mode
    while end < last and term > cut:
        end += 1
        term *= terms[end]
        terms[end] = term
    for k in range(end + 1, last + 1):
        terms[k] = 0
    term = 1
    for k in range(mode, -1, -1):
        # Still nothing as a probability, but likelihood ratios for n now survive underflow.
        if k == n and term < 1e-50:
            term = 1e-50
        ratio, terms[k] = terms[k], term
        term = term / ratio if k > 0 and term > NEGLIGIBLE else 0.0
    return end


cdef inline bint tabulate(
    Background* background, Prior prior, Py_ssize_t n, Py_ssize_t last, double cut
) noexcept nogil:
    """The background's law given at most `last` counts, where last >= n. False without memory.

    Terms above the mode are dropped once they have fallen by the factor `cut`.
    """
    cdef Py_ssize_t k, mode = 0, size = last + 1 + 2 * LOOKAHEAD
    cdef double* terms = <double*>calloc(3 * size, sizeof(double))
    if terms == NULL:
        return False
    terms += LOOKAHEAD
    set_ratios(prior, 0, last, terms)
    while mode < last and terms[mode + 1] >= 1:
        mode += 1
    last = max(n, spread_from_mode(terms, mode, last, n, cut))
    background[0] = Background(terms, terms + size, terms + 2 * size, last, mode, NAN, NAN)
    cdef double total = 0, shift = 0, square = 0, below = 0, above = 0
    for k in range(last + 1):
        total += terms[k]
        shift += (k - mode) * terms[k]
        square += (k - mode) * ((k - mode) * terms[k])
    cdef double norm = 1 / total
    background.mean = mode + shift * norm
    background.variance = square * norm - (shift * norm) ** 2
    for k in range(last + LOOKAHEAD + 1):
        terms[k] *= norm
        below += terms[k]
        background.at_most[k] = below
    for k in range(last, -LOOKAHEAD - 1, -1):
        background.more_than[k] = above
        above += terms[k]
    return True


cdef inline void release(Background* background, Law* signal) noexcept nogil:
    free(background.exactly - LOOKAHEAD)
    free(signal.terms)


cdef inline Slopes convolve(
    const Law* signal, const double* table, Py_ssize_t last, Py_ssize_t k
) noexcept nogil:
    """The sum over j of signal(j) table(k - j), for k - j from -LOOKAHEAD to `last`."""
    cdef Py_ssize_t j, start = max(signal.first, k - last), stop = min(signal.last, k + LOOKAHEAD)
    cdef double value = 0, slope = 0, curvature = 0, count = start, term, step
    if start > stop:
        return Slopes(0, 0, 0)
    cdef double previous = table[k - start + 1], previous_step = previous - table[k - start + 2]
    for j in range(start, stop + 1):
        term, step = signal.terms[j - signal.first], table[k - j] - previous
        previous = table[k - j]
        value += term * previous
        term *= count
        slope += term * step
        curvature += term * (count - 1) * (step - previous_step)
        previous_step = step
        count += 1
    return Slopes(value, slope, curvature)


cdef inline Slopes exactly(
    const Law* signal, const Background* background, Py_ssize_t k
) noexcept nogil:
    return convolve(signal, background.exactly, background.last, k)


cdef inline Slopes at_most(
    const Law* signal, const Background* background, Py_ssize_t k
) noexcept nogil:
    """For k up to the observed count."""
    return convolve(signal, background.at_most, background.last, k)


cdef inline Slopes more_than(
    const Law* signal, const Background* background, Py_ssize_t k
) noexcept nogil:
    cdef Slopes tail = convolve(signal, background.more_than, background.last, k)
    cdef Py_ssize_t j
    for j in range(max(signal.first, k + LOOKAHEAD + 1), signal.last + 1):
        tail.value += signal.terms[j - signal.first]
    tail.value += signal.beyond
    return tail


cdef inline Slopes log_gap(Slopes tail, double goal) noexcept nogil:
    """ln(tail / goal), with its slopes in ln s."""
    cdef double rate = tail.slope / tail.value
    return Slopes(log(tail.value / goal), rate, tail.curvature / tail.value + rate * (1 - rate))
