"""Awkward arrays: lists of any length and missing values, broadcast by awkward's own rules."""

from typing import Any

import awkward as ak
import numpy as np

from lookup.arrays import Values
from lookup.containers import Elementwise
from lookup.keywords import InputError


def apply(
    function: Elementwise, arguments: dict[str, Values], held: list[str], outputs: int
) -> list[Values]:
    arrays = {
        name: ak.to_packed(value)  # without the elements that a slice or mask left behind
        for name, value in arguments.items()
        if name in held or np.ndim(value)
    }

    def on_leaves(layouts: list[Any], **_: Any) -> tuple[Any, ...] | None:
        named = dict(zip(arrays, layouts, strict=False))
        for name, layout in named.items():
            if layout.is_record or layout.parameter("__array__") in ("string", "bytestring"):
                raise InputError(f"{name} must hold numbers, not {layout.form.type}", name)
        if not all(layout.is_numpy for layout in layouts):
            return None
        results = function(arguments | {name: layout.data for name, layout in named.items()})
        return tuple(ak.from_numpy(result, highlevel=False) for result in results)

    inputs = list(arrays.values())
    # ak.transform allows several outputs only with several inputs.
    found = ak.transform(
        on_leaves, *inputs, *inputs[: len(inputs) == 1], broadcast_parameters_rule="none"
    )
    return list(found) if outputs > 1 else [found]
