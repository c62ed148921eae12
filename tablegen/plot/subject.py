"""What a figure is of: a model, its settings and some methods, all checked."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from inspect import signature
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from lookup import registry
from lookup.analysis.study import Rule, Study, call_and_rule
from lookup.arrays import Floats
from lookup.keywords import InputError, Number
from lookup.levels import CL
from lookup.registry.entries import Model, is_given
from tablegen.arguments import assignments, choose_model, percent, single

Methods = str | Rule | Sequence[str | Rule] | Mapping[str, str | Rule] | None

MU_MAX = Number("mu_max", "greatest mu to show", 0.0, above=True)


class Subject(NamedTuple):
    model: Model
    methods: dict[str, str | Rule]  # by label
    cl: float
    given: dict[str, Any]  # the model's arguments and options

    @property
    def module(self) -> ModuleType:
        return import_module(f"lookup.{self.model.name}")

    @property
    def observable(self) -> Number:
        return self.model.arguments[0]

    @property
    def options(self) -> dict[str, Any]:
        names = {keyword.name for keyword in self.model.keywords}
        return {name: value for name, value in self.given.items() if name in names}

    @property
    def arguments(self) -> dict[str, Any]:
        return {number.name: self.argument(number) for number in self.model.arguments}

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments besides the observation."""
        return {number.name: self.argument(number) for number in self.model.arguments[1:]}

    def argument(self, number: Number) -> Any:
        is_unit = self.model.axes and number.name == self.model.axes.unit
        if (value := self.given.get(number.name, 1.0 if is_unit else number.default)) is None:
            raise InputError(f"this figure needs {number.name} ({number.meaning})", number.name)
        return value

    def keywords(self, method: str | Rule) -> dict[str, Any]:
        return self.options | {"cl": self.cl, "method": method}

    def limits(self, method: str | Rule, observed: Any, **settings: Any) -> Floats:
        """The lower and upper limits, one row each."""
        settings = self.settings | settings
        if not callable(method):
            return np.array(self.module.interval(observed, **settings, **self.keywords(method)))
        call, rule = call_and_rule(self.model.name, method, "auto")
        return np.array(Study(call, settings | {"cl": self.cl}, rule).limits(np.asarray(observed)))

    def refuse_rules(self) -> None:
        if any(map(callable, self.methods.values())):
            raise InputError("this figure takes the names of methods, not rules", "method")

    def refuse_given(self, *names: str) -> None:
        for name in self.given.keys() & names:
            raise InputError(f"this figure cannot use {name}; leave it out", name)

    def refuse_options_unknown_to(self, function: Callable[..., Any]) -> None:
        self.refuse_given(*self.options.keys() - signature(function).parameters.keys())

    def title(self, heading: str, shown: dict[str, Any]) -> str:
        parts = [f"{percent(self.cl)} CL", assignments(shown | self.options)]
        return f"{heading}: {', '.join(filter(None, parts))}"


def extent(number: Number, value: Any, default: float) -> float:
    return float(default) if value is None else single(number, value)


def subject(
    candidates: Sequence[str],
    model_name: str | None,
    methods: Methods,
    cl: float,
    given: dict[str, Any],
    *,
    lists: bool = False,
) -> Subject:
    """With `lists`, each number may be a list of numbers."""
    given = {name: value for name, value in given.items() if value is not None}
    model = choose_model(candidates, given, model_name)
    arguments = {number.name for number in model.arguments}
    given = {k: v for k, v in given.items() if k in arguments or is_given(model.keyword(k), v)}
    options = {name: value for name, value in given.items() if name not in arguments}
    numbers = {name: given[name] for name in arguments & given.keys()}
    for name, value in (numbers | model.split_options(options)).items():
        for element in np.ravel(value).tolist() if lists else [value]:
            single(registry.number_kinds(model.name)[name], element)
    return Subject(model, _labelled(model, methods), single(CL, cl), given)


def _labelled(model: Model, methods: Methods) -> dict[str, str | Rule]:
    if methods is None:
        methods = [model.default_method] if model.default_method else []
    if isinstance(methods, str) or callable(methods):
        methods = [methods]
    if isinstance(methods, Mapping):
        labelled = {str(label): method for label, method in methods.items()}
    else:
        labelled = {}
        for method in dict.fromkeys(methods):
            name = method if isinstance(method, str) else getattr(method, "__name__", "rule")
            label = "rule" if name == "<lambda>" else name
            labelled[f"{label} {len(labelled) + 1}" if label in labelled else label] = method
    for method in labelled.values():
        if not callable(method):
            model.method(method)
    return labelled
