"""Runs a kernel on plain arrays, for analyses that have already checked their input."""

from lookup import solver
from lookup.arrays import Floats, Operand, unwrap
from lookup.registry.entries import UNSCALED, Query


def limits(
    kernel: str, row: Operand, variable: Operand, cl: Operand, *extras: Operand
) -> tuple[Floats, Floats]:
    """The kernel's two results, in the operands' broadcast shape."""
    query = Query(kernel, unwrap(row), unwrap(variable), 1.0, unwrap(cl), (*map(unwrap, extras),))
    return solver.labelled_limits(query, UNSCALED)[:2]
