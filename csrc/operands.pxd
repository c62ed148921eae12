# How compiled loops see their arguments, and the declarations of the table evaluator.

cimport numpy as cnp
from cpython.float cimport PyFloat_Check
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t


cdef extern from "piecewise_loop.h" nogil:
    ctypedef enum beltbook_scaling:
        BELTBOOK_UNSCALED
        BELTBOOK_RATIO

    ctypedef struct beltbook_rows:
        double last_row, least, greatest, cells_per_unit
        const int32_t* first_cell
        const int32_t* first_piece
        const double* spans
        const double* coefficients

    ctypedef struct table_level:
        beltbook_rows rows
        double first_row, cells_per_row

    ctypedef struct operand:
        const double* data
        ptrdiff_t stride

    double beltbook_scale_variable(beltbook_scaling, double, double)
    double beltbook_scale_limit(beltbook_scaling, double, double, double)
    int look_up_one(const beltbook_rows*, beltbook_scaling, double, double, double, double, double*)
    int look_up_many(
        const table_level*, beltbook_scaling, operand, operand, operand, double, ptrdiff_t,
        double*, double*,
    )


cdef inline operand as_operand(object value, Py_ssize_t size, double* storage) except *:
    """A float, kept in `storage`, or an aligned 1-D float64 array of `size` elements."""
    if PyFloat_Check(value):
        storage[0] = value
        return operand(storage, 0)
    cdef cnp.ndarray array = <cnp.ndarray?>value
    if not (
        cnp.PyArray_TYPE(array) == cnp.NPY_DOUBLE and cnp.PyArray_ISBEHAVED_RO(array)
        and array.ndim == 1 and array.shape[0] == size
    ):
        raise TypeError("an operand must be a float or a 1-D float64 array as long as the output")
    return operand(<double*>array.data, array.strides[0] // <ptrdiff_t>sizeof(double))


cdef inline void* flat_data(cnp.ndarray array, int item_type, Py_ssize_t size) except NULL:
    if not (
        cnp.PyArray_EquivTypenums(cnp.PyArray_TYPE(array), item_type)
        and cnp.PyArray_ISCARRAY_RO(array) and cnp.PyArray_SIZE(array) == size
    ):
        raise TypeError("expected a contiguous array of another type or size")
    return array.data
