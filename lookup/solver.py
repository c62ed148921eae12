"""Answers a checked query: from a table where it reaches, and from the kernel elsewhere."""

import math
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

import numpy as np

from lookup._evaluator import Rows
from lookup._runner import Runner
from lookup.arrays import Floats, Labels, Operand, broadcast_shape, chunks, is_array
from lookup.levels import LEVEL_TOLERANCE
from lookup.registry.entries import Query
from lookup.threads import Stop, run_over

# Why a table left an element unanswered: the flags in csrc/piecewise_loop.h.
OUTSIDE, NOT_A_NUMBER, SMALL = 1, 2, 4

# Threads take small shares of kernel work, whose cost varies, and large shares of look-ups.
_KERNEL_SHARES, _LOOKUP_SHARES = 32, 2
_LEAST_THREADED_LOOKUP = 200_000


class Gap(NamedTuple):
    """A stretch of the flattened result that holds unanswered elements."""

    span: slice
    reasons: int


RUNNERS: dict[str, Runner] = {}  # of the kernels loaded so far


def runner(kernel: str) -> Runner:
    if kernel not in RUNNERS:
        module, _, key = kernel.partition(".")
        RUNNERS[kernel] = Runner(kernel, import_module(f"lookup._{module}").KERNELS[key])
    return RUNNERS[kernel]


def look_up(
    query: Query,
    shape: tuple[int, ...],
    scaling: int,
    levels: Sequence[Rows],
    small: float,
    lower: Floats,
    upper: Floats,
    workers: int,
) -> list[Gap]:
    """Fill the flat arrays from the table; NaN where it has no answer or one under `small`."""
    operands = _spread(query.operands[:4], shape)
    gaps = []

    def fill(share: slice, stop: Stop) -> None:
        for span, (row, variable, unit, cl) in chunks(operands, share.start, share.stop):
            stop.check()
            if is_array(cl):
                reasons = _look_up_levels(
                    levels, scaling, row, variable, unit, cl, small, lower[span], upper[span]
                )
            else:
                reasons = levels[0].fill(
                    scaling, row, variable, unit, small, lower[span], upper[span]
                )
            if reasons:
                gaps.append(Gap(span, reasons))

    threads = workers if lower.size >= _LEAST_THREADED_LOOKUP else 1
    run_over([slice(0, lower.size)], fill, threads, _LOOKUP_SHARES)
    return gaps


def _look_up_levels(
    levels: Sequence[Rows],
    scaling: int,
    row: Operand,
    variable: Operand,
    unit: Operand,
    cl: Floats,
    small: float,
    lower: Floats,
    upper: Floats,
) -> int:
    lower[:] = upper[:] = math.nan
    reasons, answered = 0, 0
    for rows in levels:
        (at,) = np.nonzero(abs(cl - rows.cl) <= LEVEL_TOLERANCE)
        row_at, variable_at, unit_at = (x[at] if is_array(x) else x for x in (row, variable, unit))
        limits = np.empty((2, at.size))
        reasons |= rows.fill(scaling, row_at, variable_at, unit_at, small, limits[0], limits[1])
        lower[at], upper[at] = limits
        answered += at.size
    return reasons | OUTSIDE if answered < cl.size else reasons


def compute(
    query: Query,
    shape: tuple[int, ...],
    scaling: int,
    spans: Sequence[slice],
    lower: Floats,
    upper: Floats,
    workers: int,
    branch: Labels | None = None,
) -> None:
    """Run the kernel on the elements within `spans` whose upper limit is still NaN."""
    kernel, whole = runner(query.kernel), _spread(query.operands, shape)

    def fill(share: slice, stop: Stop) -> None:
        for span, operands in chunks(whole, share.start, share.stop):
            labels = None if branch is None else branch[span]
            done = 0
            while done < span.stop - span.start:
                stop.check()
                done = kernel.fill(scaling, operands, lower[span], upper[span], labels, done)

    run_over(spans, fill, workers, _KERNEL_SHARES)


def _spread(operands: tuple[Operand, ...], shape: tuple[int, ...]) -> tuple[Operand, ...]:
    """The operands, made to span `shape` even if an argument that they lack gave it."""
    if broadcast_shape(operands) == shape:
        return operands
    return (np.broadcast_to(operands[0], shape), *operands[1:])


def labelled_limits(query: Query, scaling: int) -> tuple[Floats, Floats, Labels]:
    """The kernel's limits for every element, with the branch labels that fitting needs."""
    shape = broadcast_shape(query.operands)
    lower, upper, branch = np.empty(shape), np.full(shape, math.nan), np.zeros(shape, np.uint64)
    flat, everything = (lower.reshape(-1), upper.reshape(-1)), [slice(0, upper.size)]
    compute(query, shape or (1,), scaling, everything, *flat, 1, branch.reshape(-1))
    if query.finish:
        lower, upper = query.finish(lower, upper)
    return lower, upper, branch
