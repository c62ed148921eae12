"""Arguments given by name: their checks, their model, and how they read in a heading."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from lookup import registry
from lookup.arrays import Floats
from lookup.keywords import InputError, Keyword, Number, show
from lookup.registry.entries import Model


def inputs(model: Model) -> tuple[Keyword, ...]:
    return (*model.arguments, *model.keywords)


def all_inputs(candidates: Sequence[str]) -> list[Keyword]:
    return [keyword for name in candidates for keyword in inputs(registry.model(name))]


def choose_model(candidates: Sequence[str], given: Collection[str], named: str | None) -> Model:
    """The `named` model, or else the first candidate that takes every `given` name."""
    if named is not None:
        if registry.model(named).name not in candidates:
            raise InputError(f"the model must be {' or '.join(candidates)} here; got {named!r}")
        candidates = [named]
    models = [registry.model(name) for name in candidates]
    for model in models:
        if set(given) <= {keyword.name for keyword in inputs(model)}:
            return model
    taken = "; ".join(
        f"{model.name} takes {', '.join(keyword.name for keyword in inputs(model))}"
        for model in models
    )
    raise InputError(f"{', '.join(given)} cannot be used so: {taken}")


def single(number: Number, value: Any) -> float:
    checked = number.checked(value)
    if np.ndim(checked) or np.isnan(checked):
        raise InputError(f"{number.name} must be one number here; got {value}", number.name)
    return float(checked)


def distinct(number: Number, value: Any) -> Floats:
    """One or several numbers, in order and without repeats."""
    given = list(value) if np.iterable(value) and not isinstance(value, str) else value
    values: Floats = np.unique(number.checked(given)).astype(float) + 0.0  # which turns -0 into 0
    if values.size == 0 or np.isnan(values).any():
        raise InputError(f"{number.name} needs a number; got {value!r}", number.name)
    return values


def percent(cl: float) -> str:
    return f"{100 * cl:.8g}%"


def assignments(values: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, str):
            return value
        return f"({', '.join(map(show, value))})" if np.ndim(value) else show(value)

    return ", ".join(f"{name} = {shown(value)}" for name, value in values.items())
