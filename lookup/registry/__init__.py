"""Every model and method. A method is one kernel in csrc and one entry in its model's module."""

from functools import cache
from importlib import import_module

from lookup.keywords import InputError, Number
from lookup.registry.entries import Method, Model, unknown_name

MODEL_NAMES = ("poisson", "gaussian", "student", "binomial", "onoff")


@cache
def model(name: str) -> Model:
    if name not in MODEL_NAMES:
        raise InputError(unknown_name("model", name, MODEL_NAMES), "model")
    found: Model = import_module(f"lookup.registry.{name}").MODEL
    return found


@cache
def number_kinds(model_name: str) -> dict[str, Number]:
    return model(model_name).numbers()


def methods(model_name: str) -> tuple[Method, ...]:
    """The methods of "poisson", "gaussian", "student", "binomial" or "onoff"."""
    return model(model_name).methods
