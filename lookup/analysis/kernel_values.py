"""Runs a kernel on plain arrays, for analyses that have already checked their input."""

import math

import numpy as np

from lookup import solver
from lookup.arrays import Floats, Operand, broadcast_shape, unwrap
from lookup.registry.entries import UNSCALED, Query


def limits(
    kernel: str, row: Operand, variable: Operand, cl: Operand, *extras: Operand
) -> tuple[Floats, Floats]:
    """The kernel's two results, in the operands' broadcast shape."""
    query = Query(kernel, unwrap(row), unwrap(variable), 1.0, unwrap(cl), (*map(unwrap, extras),))
    shape = broadcast_shape(query.operands)
    lower, upper = np.empty(shape), np.full(shape, math.nan)
    flat, everything = (lower.reshape(-1), upper.reshape(-1)), [slice(0, upper.size)]
    solver.compute(query, shape or (1,), UNSCALED, everything, *flat, 1)
    return lower, upper
