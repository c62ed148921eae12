# Turns a table's stored Chebyshev series into the power series that piecewise.h evaluates.

cimport numpy as cnp
from libc.float cimport DBL_MIN
from libc.stdint cimport int64_t

from kernel cimport larger
from operands cimport flat_data

cnp.import_array()


cdef enum:
    ORDER = 8

# shifted[k][j] is the coefficient of u^j in T_k(2u - 1). Their sums with whole numbers are exact.
cdef double[ORDER][ORDER] shifted


cdef void fill_shifted() noexcept:
    cdef int k, j
    shifted[0][0], shifted[1][0], shifted[1][1] = 1, -1, 2
    for k in range(2, ORDER):
        for j in range(k + 1):
            shifted[k][j] = -2 * shifted[k - 1][j] - shifted[k - 2][j]
            if j > 0:
                shifted[k][j] += 4 * shifted[k - 1][j - 1]


fill_shifted()


cdef inline void convert(
    const int64_t* series, Py_ssize_t stride, double width, double quantum, double* powers
) noexcept nogil:
    cdef double[ORDER] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef double inverse = 1 / larger(width, 1e-30), scale = quantum
    cdef int64_t any_bits = 0
    cdef int k, j
    for k in range(ORDER):
        any_bits |= series[k * stride]
        for j in range(ORDER):
            sums[j] += shifted[k][j] * series[k * stride]
    for j in range(ORDER):
        powers[2 * j] = sums[j] * scale
        scale *= inverse
    # The evaluator takes a positive constant term to mean "this limit is never zero here".
    powers[0] = larger(powers[0], DBL_MIN) if any_bits else 0.0


def to_powers(
    cnp.ndarray chebyshev not None, cnp.ndarray widths not None, double quantum,
    cnp.ndarray powers not None,
):
    """Fill (piece, power, limit) from (limit, order, piece), in the distance from each start."""
    cdef Py_ssize_t piece, size = cnp.PyArray_SIZE(widths)
    cdef const int64_t* series = <int64_t*>flat_data(chebyshev, cnp.NPY_INT64, 2 * ORDER * size)
    cdef const double* spans = <double*>flat_data(widths, cnp.NPY_DOUBLE, size)
    cdef double* out = <double*>flat_data(powers, cnp.NPY_DOUBLE, 2 * ORDER * size)
    cdef int limit
    with nogil:
        for piece in range(size):
            for limit in range(2):
                convert(
                    series + limit * ORDER * size + piece, size, spans[piece], quantum,
                    out + 2 * ORDER * piece + limit,
                )
