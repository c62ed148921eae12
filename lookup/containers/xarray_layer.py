"""xarray: dimensions pair by name and coordinates by value, as in xarray's own arithmetic."""

import numpy as np
import xarray as xr

from lookup.arrays import Values
from lookup.containers import Elementwise


def apply(
    function: Elementwise, arguments: dict[str, Values], held: list[str], outputs: int
) -> list[Values]:
    def on_contents(*contents: Values) -> Values:
        results = function(arguments | dict(zip(held, contents, strict=True)))
        return results if outputs > 1 else results[0]

    # A plain array pairs by position, which would be ambiguous after any reordering.
    positional = any(np.ndim(value) for name, value in arguments.items() if name not in held)
    found = xr.apply_ufunc(
        on_contents,
        *(arguments[name] for name in held),
        output_core_dims=[()] * outputs,
        join="exact" if positional else xr.get_options()["arithmetic_join"],
        dask="allowed",
        keep_attrs="drop_conflicts",  # for the coordinates
    )
    results = list(found) if outputs > 1 else [found]
    for result in results:  # the name and attributes describe the input, not the result
        result.attrs = {}
        if isinstance(result, xr.DataArray):
            result.name = None
    return results
