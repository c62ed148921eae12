"""Turns choices such as b, or b_min, b_max and b_step, into values along one axis of a table."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from lookup import Table, registry
from lookup.arrays import Floats
from lookup.keywords import Number, show
from tablegen.arguments import distinct, single

SUFFIXES = {"": "values of {}", "_min": "least {}", "_max": "greatest {}", "_step": "step in {}"}

# Defaults that fit a page. The observation runs down it, and the other axis across.
_PAGE_ROWS, _PAGE_COLUMNS = 21, 6
_PAGE_REACH, _PAGE_STEP = 5.0, 1.0
_SIGNED_PAGE_REACH, _SIGNED_PAGE_STEP = 3.0, 0.2
# A header has no page to fit.
_HEADER_ROWS, _HEADER_REACH = 51, 20.0


class Request(NamedTuple):
    """What the user asked of one axis."""

    name: str
    values: Floats | None
    least: float | None
    greatest: float | None
    step: float | None


def finite(name: str, value: Any) -> Floats:
    return distinct(Number(name, "a choice of export"), value)


def _single(name: str, value: Any) -> float | None:
    return None if value is None else single(Number(name, "a choice of export"), value)


def take_request(name: str, choices: dict[str, Any]) -> Request:
    """Takes this axis's choices out of `choices`."""
    listed, *ranged = (choices.pop(name + suffix, None) for suffix in SUFFIXES)
    least, greatest, step = map(_single, (name + suffix for suffix in [*SUFFIXES][1:]), ranged)
    if listed is not None and (least, greatest, step) != (None, None, None):
        raise ValueError(f"give either the values of {name} or a range for it, not both")
    if step is not None and step <= 0:
        raise ValueError(f"{name}_step must be above 0; got {show(step)}")
    if least is not None and greatest is not None and least > greatest:
        raise ValueError(f"{name}_min ({show(least)}) is above {name}_max ({show(greatest)})")
    return Request(name, None if listed is None else finite(name, listed), least, greatest, step)


def _refuse_outside(table: Table, name: str, outside: Any) -> None:
    if len(outside):
        raise ValueError(
            f"{name} = {show(outside[0])} is outside the table, which holds "
            f"{table.polynomials.describe_range()}; `beltbook build` makes tables with other ranges"
        )


def _check_ends(table: Table, request: Request, first: float, last: float) -> None:
    for suffix, end in (("_min", request.least), ("_max", request.greatest)):
        if end is not None and not first <= end <= last:
            _refuse_outside(table, request.name + suffix, [end])


def rows(table: Table, request: Request, *, for_page: bool) -> Floats:
    held = table.file.rows.astype(float)
    if request.values is not None:
        _refuse_outside(table, request.name, np.setdiff1d(request.values, held))
        return request.values
    _check_ends(table, request, held[0], held[-1])
    first = held[0] if request.least is None else request.least
    last = held[-1] if request.greatest is None else request.greatest
    step = request.step or 1
    if first % 1 or last % 1 or step % 1:
        raise ValueError(f"{request.name}_min, _max and _step must be whole numbers")
    chosen: Floats = held[(held >= first) & (held <= last) & ((held - first) % step == 0)]
    if not len(chosen):
        _refuse_outside(table, request.name, [first])
    if request.greatest is not None:
        return chosen
    if not for_page:
        return chosen[:_HEADER_ROWS]
    if request.name == registry.model(table.model).arguments[0].name:
        return chosen[:_PAGE_ROWS]
    if request.step or len(chosen) <= _PAGE_COLUMNS:
        return chosen
    spread = np.rint(np.geomspace(1, len(chosen), _PAGE_COLUMNS)).astype(int) - 1
    return np.unique(np.take(chosen, spread))


def _ends(table: Table, request: Request, reach: float) -> tuple[float, float]:
    """An end that was left out is `reach` from zero or from the other end, or mirrors that."""
    first, last = table.file.metadata.variable_min, table.file.metadata.variable_max
    _check_ends(table, request, first, last)
    least, greatest = request.least, request.greatest
    if greatest is None:
        greatest = reach + max(first, least or 0.0, 0.0)
    if least is None:
        least = -greatest if greatest > 0 else greatest - reach
    return max(least, first), min(greatest, last)


def _listed_variable(table: Table, name: str, values: Floats) -> Floats:
    first, last = table.file.metadata.variable_min, table.file.metadata.variable_max
    _refuse_outside(table, name, values[(values < first) | (values > last)])
    return values


def variable_span(table: Table, request: Request) -> Floats:
    """The least and the greatest value."""
    if request.values is not None:
        return _listed_variable(table, request.name, request.values)[[0, -1]]
    return np.array(_ends(table, request, _HEADER_REACH))


def variable_grid(table: Table, request: Request, max_count: int) -> Floats:
    if request.values is not None:
        return _listed_variable(table, request.name, request.values)
    signed = table.file.metadata.variable_min < 0
    reach, step = (_SIGNED_PAGE_REACH, _SIGNED_PAGE_STEP) if signed else (_PAGE_REACH, _PAGE_STEP)
    # In exact decimals: limits can jump at a whole b, so 30 steps of 0.1 must be 3.
    decimals = (*_ends(table, request, reach), request.step or step)
    least, greatest, stride = (Fraction(repr(value)) for value in decimals)
    count = (greatest - least) // stride + 1
    if count > max_count:
        raise ValueError(
            f"{request.name}_step = {show(decimals[2])} gives more than the {max_count:,} "
            "intervals that this format allows; take a larger step or a shorter range"
        )
    scale = least.denominator * stride.denominator
    start, increment = int(least * scale), int(stride * scale)
    return np.array([(start + i * increment) / scale for i in range(count)])
