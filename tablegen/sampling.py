"""A table's kernel as a function of (row, variable), and how far polynomials stray from it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lookup import solver
from lookup._evaluator import Rows
from lookup.arrays import Floats
from lookup.pieces import Pieces, lay_out
from lookup.registry.entries import UNSCALED
from lookup.table_format import TOLERANCE
from tablegen.spec import Spec

JUMP_WIDTH = 1e-9  # this near a jump, the value on either side will do

ZERO_FLAGS = np.uint64(3)


class Samples(NamedTuple):
    limits: Floats  # (..., lower or upper)
    labels: NDArray[np.uint64]  # the kernel's branch, with ZERO_FLAGS set for limits at zero


class Sampler(NamedTuple):
    spec: Spec
    cl: float

    def __call__(self, rows: Floats, variables: Floats) -> Samples:
        rows, variables = np.broadcast_arrays(rows, variables)
        method = self.spec.entry
        numbers = self.spec.numbers(self.cl, rows.ravel(), variables.ravel())
        (query,) = self.spec.call.model.queries(method, numbers)
        lower, upper, branch = solver.labelled_limits(query, method.scaling)
        labels = branch << np.uint64(2) | (lower == 0) | (upper == 0) * np.uint64(2)
        limits = np.stack([lower, upper], axis=-1)
        return Samples(limits.reshape(*rows.shape, 2), labels.reshape(rows.shape))


def worst_error(sample: Sampler, pieces: Pieces, random: np.random.Generator, size: int) -> float:
    """The largest difference from the kernel, at `size` points of each of three kinds.

    They are spread evenly over the range, spread evenly over the pieces, and at whole numbers.
    """
    chosen = random.integers(len(pieces.starts), size=size)
    widths = pieces.ends(pieces.greatest) - pieces.starts
    anywhere = random.uniform(pieces.least, pieces.greatest, 2 * size)
    anywhere[size:] = np.clip(np.round(anywhere[size:]), pieces.least, pieces.greatest)
    variables = np.append(pieces.starts[chosen] + widths[chosen] * random.random(size), anywhere)
    rows = np.append(
        np.repeat(pieces.rows, pieces.counts)[chosen], random.choice(pieces.rows, 2 * size)
    ).astype(float)

    found = np.empty((2, len(rows)))
    Rows(sample.cl, lay_out(pieces)).fill(UNSCALED, rows, variables, 1.0, 0.0, found[0], found[1])
    errors = abs(found.T - sample(rows, variables).limits)
    (off,) = np.nonzero((errors.max(axis=1) > TOLERANCE) & (variables % 1 != 0))
    # A limit can have a square-root tip at a jump, so look right beside it too.
    step = np.spacing(variables[off])
    for shift in (-JUMP_WIDTH, -step, step, JUMP_WIDTH):
        beside = np.clip(variables[off] + shift, pieces.least, pieces.greatest)
        errors[off] = np.minimum(errors[off], abs(found.T[off] - sample(rows[off], beside).limits))
    return float(errors.max())
