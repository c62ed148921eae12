"""Dask arrays: one task a chunk, and nothing computed until the user asks."""

import math
from functools import partial
from operator import getitem

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from lookup.arrays import Values
from lookup.containers import Elementwise
from lookup.keywords import InputError, check_shapes


def apply(
    function: Elementwise, arguments: dict[str, Values], held: list[str], outputs: int
) -> list[Values]:
    arrays = {
        name: da.asanyarray(value)
        for name, value in arguments.items()
        if name in held or np.ndim(value)
    }
    scalars = {name: value for name, value in arguments.items() if name not in arrays}
    # Unknown lengths, which are NaN, are left to Dask.
    check_shapes({name: array for name, array in arrays.items() if not math.isnan(array.size)})
    ndim = max(array.ndim for array in arrays.values())
    # A run on no elements refuses bad scalars now, and tells whether the chunks come out masked.
    empty = {name: meta_from_array(array, ndim=1) for name, array in arrays.items()}
    meta = meta_from_array(function(arguments | empty)[0], ndim=ndim, dtype=float)

    axes = tuple(range(ndim))
    indexed = [part for array in arrays.values() for part in (array, axes[ndim - array.ndim :])]
    task = partial(_on_chunks, function, scalars, tuple(arrays))
    together = da.blockwise(task, axes, *indexed, meta=meta, token="beltbook")
    return [together.map_blocks(getitem, output, meta=meta) for output in range(outputs)]


def _on_chunks(
    function: Elementwise, scalars: dict[str, Values], names: tuple[str, ...], *chunks: Values
) -> tuple[Values, ...]:
    try:
        results = function(scalars | dict(zip(names, chunks, strict=True)))
    except InputError as error:
        if error.index:
            error.add_note("The index counts from the start of a Dask chunk.")
        raise
    return tuple(np.asanyarray(result) for result in results)
