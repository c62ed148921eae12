"""Masked arrays: the result is masked wherever any argument is."""

from functools import reduce

import numpy as np

from lookup.arrays import Operand, Values, is_array
from lookup.containers import Elementwise
from lookup.keywords import Number, check_shapes


def apply(
    function: Elementwise, arguments: dict[str, Values], held: list[str], outputs: int
) -> list[Values]:
    numbers = {
        name: _numbers(name, value)
        for name, value in arguments.items()
        if name in held or np.ndim(value)
    }
    check_shapes(numbers)
    mask = reduce(np.logical_or, (np.ma.getmaskarray(arguments[name]) for name in held))
    # Blank the other arrays too: an exposure map is often zero where only the counts are masked.
    blanked = {
        name: np.where(mask, np.nan, value)
        for name, value in numbers.items()
        if is_array(value) or np.ma.is_masked(arguments[name])
    }
    results = function(arguments | numbers | blanked)
    if np.ndim(results[0]) == 0:
        return [np.ma.masked if mask else result for result in results]
    return [
        np.ma.masked_array(result, np.broadcast_to(mask, result.shape).copy(), fill_value=np.nan)
        for result in results
    ]


def _numbers(name: str, value: Values) -> Operand:
    if np.ma.is_masked(value) and value.dtype == object:
        value = value.filled(np.nan)
    return Number(name, name).convert(value)
