# The contract between a kernel and the loop that runs it (runner.pyx).
#
# A kernel is a pure function of one valid query in standard units (sigma = 1, efficiency = 1).
# It never sees NaN. It returns upper = 0 for the empty set only, and NaN if it cannot answer.

from cpython.pycapsule cimport PyCapsule_New
from libc.float cimport DBL_MIN
from libc.math cimport NAN
from libc.stdint cimport int64_t, uint64_t


cdef enum:
    MAX_EXTRAS = 4


ctypedef struct Query:
    double row  # the count, or the degrees of freedom
    double variable  # the background, or x / sigma
    double cl
    double extra[MAX_EXTRAS]  # as the model's registry module lays them out


ctypedef struct Limits:
    double lower
    double upper
    # Both limits are smooth in `variable` while this label stays the same: tables put their
    # knots where it changes. A limit reaching zero needs no label; the fitter sees that itself.
    uint64_t branch


ctypedef Limits (*Kernel)(const Query*) noexcept nogil


cdef inline object export(Kernel kernel):
    """Wrap a kernel for a module's KERNELS dictionary."""
    return PyCapsule_New(<void*>kernel, "beltbook.kernel", NULL)


cdef inline uint64_t join_labels(uint64_t label, int64_t other) noexcept nogil:
    return (label + 1) * 0x9E3779B97F4A7C15ULL + <uint64_t>other


cdef inline double larger(double a, double b) noexcept nogil:
    # libm's fmax is a call; this is one instruction. A NaN in `b` comes through.
    return a if a > b else b


cdef inline double smaller(double a, double b) noexcept nogil:
    return a if a < b else b


cdef inline Limits clipped(double lower, double upper, uint64_t branch) noexcept nogil:
    """Limits cut off at zero: empty if `upper` is not positive."""
    return Limits(0.0 if lower <= 0 else lower, 0.0 if upper <= 0 else upper, branch)


cdef inline Limits nonempty(double lower, double upper, uint64_t branch) noexcept nogil:
    """Limits of a set that is never empty, even where its upper limit underflows."""
    return clipped(lower, larger(DBL_MIN, upper), branch)


cdef inline Limits no_result() noexcept nogil:
    return Limits(NAN, NAN, 0)
