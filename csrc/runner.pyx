# Runs any kernel on scalars or arrays: NaN, units and failures are handled here, once.

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport NAN, copysign, fabs, floor, isinf, isnan
from libc.stdint cimport uint64_t

from kernel cimport MAX_EXTRAS, Kernel, Limits, Query
from operands cimport (
    BELTBOOK_RATIO, as_operand, beltbook_scale_limit, beltbook_scale_variable, beltbook_scaling,
    flat_data, operand,
)

cnp.import_array()


cdef extern from *:
    """
    #include <time.h>
    static double seconds_now(void) {
        struct timespec now;
        timespec_get(&now, TIME_UTC);
        return now.tv_sec + 1e-9 * now.tv_nsec;
    }
    """
    double seconds_now() nogil


cdef enum:
    FIXED_OPERANDS = 4  # row, variable, unit, cl; the extras follow
    MAX_OPERANDS = FIXED_OPERANDS + MAX_EXTRAS


cdef double FAR = 1e280  # stands in for an x / sigma that overflows


cdef inline double in_units(
    double limit, beltbook_scaling scaling, double unit, double far_x
) noexcept nogil:
    """So far out, a limit has either settled or is in proportion to x."""
    if far_x != 0 and limit > 1e100:
        return limit / FAR * fabs(far_x) / (unit if scaling == BELTBOOK_RATIO else 1)
    return beltbook_scale_limit(scaling, limit, unit, limit)


cdef inline bint run(
    Kernel kernel, beltbook_scaling scaling, const double* values, int count, Limits* limits
) noexcept nogil:
    """Set the limits, NaN for NaN input. False if the kernel failed on a valid query."""
    cdef Query query
    cdef double unit = values[2]
    cdef int i
    for i in range(count):
        if isnan(values[i]):
            limits[0] = Limits(NAN, NAN, 0)
            return True
    query.row, query.cl = values[0], values[3]
    query.variable = beltbook_scale_variable(scaling, values[1], unit)
    cdef bint far = isinf(query.variable)
    if far:
        query.variable = copysign(FAR, query.variable)
    for i in range(MAX_EXTRAS):
        query.extra[i] = values[FIXED_OPERANDS + i] if FIXED_OPERANDS + i < count else 0.0
    limits[0] = kernel(&query)
    if not 0 <= limits.lower <= limits.upper:
        return False
    limits.lower = in_units(limits.lower, scaling, unit, values[1] if far else 0)
    limits.upper = in_units(limits.upper, scaling, unit, values[1] if far else 0)
    return True


cdef class Runner:
    """Operands are (row, variable, unit, cl, *extras), already checked."""

    cdef Kernel kernel
    cdef str name

    def __init__(self, str name, capsule):
        self.kernel = <Kernel>PyCapsule_GetPointer(capsule, "beltbook.kernel")
        self.name = name

    cdef int count_operands(self, tuple operands) except -1:
        if not FIXED_OPERANDS <= len(operands) <= MAX_OPERANDS:
            raise TypeError(f"a kernel cannot take {len(operands)} operands")
        return len(operands)

    cdef object failure(self, const double* values, int count):
        return ArithmeticError(
            f"kernel {self.name} found no interval for {[values[i] for i in range(count)]}; "
            "this is a fault in beltbook, please report it"
        )

    def scalar(self, beltbook_scaling scaling, tuple operands not None):
        cdef double[MAX_OPERANDS] values
        cdef int i, count = self.count_operands(operands)
        cdef Limits limits
        cdef bint answered
        for i in range(count):
            values[i] = operands[i]
        with nogil:
            answered = run(self.kernel, scaling, values, count, &limits)
        if not answered:
            raise self.failure(values, count)
        return limits.lower, limits.upper

    def fill(
        self, beltbook_scaling scaling, tuple operands not None, cnp.ndarray lower not None,
        cnp.ndarray upper not None, cnp.ndarray branch, Py_ssize_t start,
    ):
        """Answer the elements from `start` whose upper limit is NaN.

        Returns where it stopped, early after about 50 ms so that the caller can be interrupted.
        """
        cdef Py_ssize_t index = start, size = cnp.PyArray_SIZE(lower)
        cdef int i, count = self.count_operands(operands), done = 0
        cdef double[MAX_OPERANDS] storage, values
        cdef operand[MAX_OPERANDS] inputs
        for i in range(count):
            inputs[i] = as_operand(operands[i], size, &storage[i])
        cdef double* lowers = <double*>flat_data(lower, cnp.NPY_DOUBLE, size)
        cdef double* uppers = <double*>flat_data(upper, cnp.NPY_DOUBLE, size)
        cdef uint64_t* branches = NULL
        if branch is not None:
            branches = <uint64_t*>flat_data(branch, cnp.NPY_UINT64, size)
        cdef Limits limits
        cdef bint answered = True, overdue = False
        cdef double began = seconds_now()
        with nogil:
            while index < size and answered and not overdue:
                if isnan(uppers[index]):
                    for i in range(count):
                        values[i] = inputs[i].data[index * inputs[i].stride]
                    answered = run(self.kernel, scaling, values, count, &limits)
                    lowers[index], uppers[index] = limits.lower, limits.upper
                    if branches != NULL:
                        branches[index] = limits.branch
                    done += 1
                    # Only large counts are slow enough to need a look at the clock each time.
                    if done % 16 == 0 or values[0] > 256 or values[1] > 256:
                        overdue = fabs(seconds_now() - began) > 0.05
                index += 1
        if not answered:
            raise self.failure(values, count)
        return index


def first_outside(cnp.ndarray values not None, double least, double greatest, bint whole):
    """The index of the first value that is out of range or wrongly fractional, else -1."""
    cdef Py_ssize_t index, size = cnp.PyArray_SIZE(values)
    cdef operand given = as_operand(values, size, NULL)
    cdef double value
    for index in range(size):
        value = given.data[index * given.stride]
        if value < least or value > greatest or (whole and floor(value) < value):
            return index
    return -1
