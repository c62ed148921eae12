"""Lets functions of plain arrays take masked arrays and other containers, and return the same."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lookup.arrays import Values

# Takes the arguments by name, and returns a fixed number of floats or float arrays.
Elementwise = Callable[[dict[str, Values]], tuple[Values, ...]]

_PLAIN = frozenset({float, int, np.ndarray, list, tuple, np.float64, np.int64})


def apply(function: Elementwise, arguments: dict[str, Values], outputs: int) -> tuple[Any, ...]:
    """Call `function`, which must pickle, on the contents of the arguments."""
    if _PLAIN.issuperset(map(type, arguments.values())):
        return function(arguments)
    if any(isinstance(value, np.ma.MaskedArray) for value in arguments.values()):
        return _apply_masked(function, arguments)
    return function(arguments)


def _apply_masked(function: Elementwise, arguments: dict[str, Values]) -> tuple[Any, ...]:
    mask, filled = np.False_, dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, np.ma.MaskedArray):
            mask = mask | np.ma.getmaskarray(value)
            filled[name] = np.where(np.ma.getmask(value), np.nan, value.data)
    return tuple(
        np.ma.masked_array(result, np.broadcast_to(mask, np.shape(result)).copy())
        for result in function(filled)
    )
