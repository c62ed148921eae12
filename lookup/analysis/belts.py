"""The belt of either model: read from a table where it is stored, else found by inversion."""

import math
from functools import partial
from importlib import import_module

import numpy as np

from lookup import calls
from lookup.analysis.results import Belt
from lookup.analysis.stored_belt import StoredBelt
from lookup.analysis.study import MU, Study, analyse
from lookup.arrays import Floats, Values

_INVERTERS = {"poisson": "counts", "gaussian": "measurements"}


def belt(
    call: calls.Call,
    values: dict[str, Values],
    options: dict[str, Values],
    stored: StoredBelt | None = None,
) -> Belt:
    ends = analyse(partial(_ends, stored), 2, call, values, options, (MU,))
    if call.model.arguments[0].whole and type(ends[0]) is float:
        return Belt(*(int(end) if math.isfinite(end) else end for end in ends))
    return Belt(*ends)


def _ends(stored: StoredBelt | None, study: Study) -> tuple[Floats, ...]:
    invert = import_module(f"lookup.analysis.{_INVERTERS[study.call.model_name]}").belt
    if study.call.table:
        study = study.with_numbers(**study.call.table.options_for(study.numbers))
    if stored is None:
        return tuple(invert(study))
    ends = stored.read(study)
    if (missing := np.flatnonzero(np.isnan(ends[0]))).size:
        ends[:, missing] = invert(study.select(missing))
    return tuple(ends)
