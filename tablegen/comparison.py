"""Every method's interval for one observation."""

from contextlib import suppress
from importlib import import_module
from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from lookup.keywords import InputError
from lookup.registry.entries import Model, is_given
from lookup.result import Interval

# Below this goodness of fit, Feldman and Cousins (1998) advise giving the sensitivity.
IMPROBABLE = 0.01


class Row(NamedTuple):
    method: str
    interval: Interval
    guarantees_coverage: bool
    sensitivity: float | None = None  # the mean upper limit without signal, if the fit is poor


class Comparison(NamedTuple):
    rows: list[Row]
    left_out: dict[str, str]  # the reason for each method
    goodness_of_fit: float

    @property
    def improbable(self) -> bool:
        return self.goodness_of_fit < IMPROBABLE


def compare(
    model: Model, arguments: dict[str, float], cl: float, options: dict[str, Any]
) -> Comparison:
    """`arguments` are all of the model's own, the observation first."""
    options = {k: v for k, v in options.items() if is_given(model.keyword(k), v)}
    for name, value in (arguments | {"cl": cl} | model.split_options(options)).items():
        if np.isnan(model.numbers()[name].checked(value)):
            raise InputError(f"{name} is NaN, so there is no interval", name)
    module = import_module(f"lookup.{model.name}")
    observed, *settings = arguments.values()
    rows, left_out, refusals = [], {}, []
    for method in model.methods:
        if unusable := [name for name in options if name not in method.options]:
            left_out[method.name] = f"cannot use {', '.join(unusable)}"
            continue
        try:
            interval = module.interval(observed, *settings, cl=cl, method=method.name, **options)
            rows.append(Row(method.name, interval, method.guarantees_coverage(**options)))
        except InputError as error:
            refusals.append(error)
            left_out[method.name] = str(error)
    if not rows:
        raise refusals[0] if refusals else InputError(f"no method can use {' with '.join(options)}")
    law = options.keys() & signature(module.goodness_of_fit).parameters
    goodness = module.goodness_of_fit(observed, *settings, **{name: options[name] for name in law})
    comparison = Comparison(rows, left_out, goodness)
    for i, row in enumerate(rows if comparison.improbable else ()):
        with suppress(InputError):  # it may need counts beyond the method's range
            mean = module.sensitivity(*settings, cl=cl, method=row.method, **options).mean
            rows[i] = row._replace(sensitivity=mean)
    return comparison
