# Python's handle on the table evaluator in piecewise.h, for arrays and for scalars.

cimport numpy as cnp
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_Check
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_CheckExact
from cpython.object cimport PyTypeObject
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_SET_ITEM
from libc.math cimport NAN, floor
from libc.stdint cimport int32_t

from operands cimport (
    BELTBOOK_UNSCALED, as_operand, beltbook_rows, beltbook_scaling, flat_data, look_up_many,
    look_up_one, operand, table_level,
)

cnp.import_array()


cdef extern from "Python.h":
    object PyType_GenericAlloc(PyTypeObject*, Py_ssize_t)


cdef extern from "numpy/arrayobject.h":
    PyTypeObject PyFloatingArrType_Type, PyIntegerArrType_Type, PyTimedeltaArrType_Type
    bint PyObject_TypeCheck(object, PyTypeObject*)


cdef enum:
    MAX_ROUTES = 1024  # a scan over cl must not grow the cache without end


cdef class Rows:
    """One level of a table. `layout` is a lookup.pieces.Layout, whose indices are trusted."""

    cdef table_level level
    cdef readonly double cl
    cdef object layout  # keeps alive the arrays that `level` points into

    def __init__(self, double cl, layout):
        cdef Py_ssize_t pieces = len(layout.spans), count = len(layout.first_cell)
        self.cl, self.layout = cl, layout
        self.level.rows = beltbook_rows(
            count - 1, layout.least, layout.greatest, layout.cells_per_unit,
            <int32_t*>flat_data(layout.first_cell, cnp.NPY_INT32, count),
            <int32_t*>flat_data(layout.first_piece, cnp.NPY_INT32, len(layout.first_piece)),
            <double*>flat_data(layout.spans, cnp.NPY_DOUBLE, 2 * pieces),
            <double*>flat_data(layout.coefficients, cnp.NPY_DOUBLE, 16 * pieces),
        )
        (held,) = (layout.first_cell >= 0).nonzero()
        self.level.first_row = held[0]
        consecutive = held[0] + len(held) == count
        self.level.cells_per_row = len(layout.first_piece) // len(held) if consecutive else 0

    def one(self, beltbook_scaling scaling, double row, double variable, double unit, double small):
        """(lower, upper), or None where fill() would write NaN."""
        cdef double[2] limits
        if look_up_one(&self.level.rows, scaling, row, variable, unit, small, limits):
            return None
        return limits[0], limits[1]

    def fill(
        self, beltbook_scaling scaling, row, variable, unit, double small,
        cnp.ndarray lower not None, cnp.ndarray upper not None,
    ):
        """Write the limits, NaN where the table has none, and return the reasons for those."""
        cdef Py_ssize_t size = cnp.PyArray_SIZE(lower)
        cdef double[3] storage
        cdef operand rows = as_operand(row, size, &storage[0])
        cdef operand variables = as_operand(variable, size, &storage[1])
        cdef operand units = as_operand(unit, size, &storage[2])
        cdef double* lowers = <double*>flat_data(lower, cnp.NPY_DOUBLE, size)
        cdef double* uppers = <double*>flat_data(upper, cnp.NPY_DOUBLE, size)
        cdef int misses
        if units.stride == 0 and size > 0 and units.data[0] == 1:
            scaling = BELTBOOK_UNSCALED
        with nogil:
            misses = look_up_many(
                &self.level, scaling, rows, variables, units, small, size, lowers, uppers
            )
        return misses


cdef inline double scalar_or_nan(object value) except? -1:
    cdef int overflow
    cdef long long whole
    if PyLong_CheckExact(value):
        whole = PyLong_AsLongLongAndOverflow(value, &overflow)
        return NAN if overflow else <double>whole
    if PyFloat_Check(value):
        return PyFloat_AS_DOUBLE(value)
    if PyObject_TypeCheck(value, &PyFloatingArrType_Type) or (
        PyObject_TypeCheck(value, &PyIntegerArrType_Type)
        and not PyObject_TypeCheck(value, &PyTimedeltaArrType_Type)
    ):
        return value
    return NAN


cdef inline bint is_default(object value, object default) except -1:
    if value is default:
        return True
    if type(default) is str:
        return type(value) is str and <str>value == <str>default
    return scalar_or_nan(value) == scalar_or_nan(default)


cdef inline object new_pair(type result, object first, object second):
    # A named tuple's own constructor costs more than the whole look-up.
    pair = PyType_GenericAlloc(<PyTypeObject*>result, 2)
    Py_INCREF(first)
    PyTuple_SET_ITEM(pair, 0, first)
    Py_INCREF(second)
    PyTuple_SET_ITEM(pair, 1, second)
    return pair


cdef class Route:
    """How one method answers scalars at one level: from `rows`, failing that from `runner`.

    Either may be None. `ranges` has (least, greatest, whole) for the row, variable and unit.
    """

    cdef Rows rows
    cdef object runner
    cdef beltbook_scaling scaling
    cdef double small
    cdef tuple settings
    cdef double[3] least, greatest
    cdef bint[3] whole

    def __init__(
        self, Rows rows, double small, runner, beltbook_scaling scaling, tuple settings not None,
        ranges,
    ):
        self.rows, self.small, self.runner = rows, small, runner
        self.scaling, self.settings = scaling, settings
        for i in range(3):
            self.least[i], self.greatest[i], self.whole[i] = ranges[i]

    cdef object answer(self, type result, const double* given):
        cdef double[2] limits
        cdef int i
        if self.rows is not None and not look_up_one(
            &self.rows.level.rows, self.scaling, given[0], given[1], given[2], self.small, limits
        ):
            return new_pair(result, limits[0], limits[1])
        if self.runner is None:
            return None
        for i in range(3):
            if not self.least[i] <= given[i] <= self.greatest[i] or (
                self.whole[i] and floor(given[i]) < given[i]
            ):
                return None
        operands = (given[0], given[1], given[2]) + self.settings
        lower, upper = self.runner.scalar(self.scaling, operands)
        return new_pair(result, lower, upper)


cdef class Shortcut:
    """Answers plain scalar calls like ones already made, and gives None for all others.

    It never refuses and never loads: whatever it declines takes the general path.
    """

    cdef dict routes
    cdef type result
    cdef tuple defaults

    def __init__(self, type result not None, tuple defaults not None):
        if not issubclass(result, tuple):
            raise TypeError("the result must be a kind of tuple")
        self.routes, self.result, self.defaults = {}, result, defaults

    def add(self, method, source, double cl, Route route not None):
        if len(self.routes) >= MAX_ROUTES:
            self.routes = {}
        self.routes[method, source, cl] = route

    def find(self, method, source, cl, row, variable, unit, tuple others not None, /):
        """`others` are the call's remaining keywords, which must equal their defaults."""
        cdef Py_ssize_t i
        if not (
            type(method) is str and type(source) is str and PyFloat_Check(cl)
            and len(others) == len(self.defaults)
        ):
            return None
        for i in range(len(others)):
            if not is_default(others[i], self.defaults[i]):
                return None
        cdef Route route = self.routes.get((method, source, cl))
        if route is None:
            return None
        cdef double[3] given = [scalar_or_nan(row), scalar_or_nan(variable), scalar_or_nan(unit)]
        return route.answer(self.result, given)
