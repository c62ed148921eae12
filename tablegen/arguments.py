"""Arguments given by name: which model they belong to, and how they read in a heading."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from lookup import registry
from lookup.keywords import InputError, Keyword, show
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


def assignments(values: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        if isinstance(value, str):
            return value
        return f"({', '.join(map(show, value))})" if np.ndim(value) else show(value)

    return ", ".join(f"{name} = {shown(value)}" for name, value in values.items())
