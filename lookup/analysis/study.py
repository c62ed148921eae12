"""A method with its settings, as the analysis functions use it, and their shared plumbing."""

import inspect
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lookup import calls, containers, registry
from lookup.arrays import (
    Floats,
    Numbers,
    Operand,
    Values,
    as_double,
    broadcast_shape,
    is_array,
    unwrap,
)
from lookup.keywords import InputError, Number
from lookup.registry.entries import is_given

MU = Number("mu", "true value", 0.0)
MU_MAX = Number("mu_max", "greatest true value", 0.0)

# A user's own method: takes one observation and gives (lower, upper).
Rule = Callable[..., Any]
# The options that say how observations are distributed, and so mean something beside a rule.
_LAW_OPTIONS = ("extra_sigma", "contamination", "selected")


class Study(NamedTuple):
    """`numbers` are floats, or flat float64 arrays of one length, checked and free of NaN."""

    call: calls.Call
    numbers: Numbers
    rule: Rule | None = None

    @property
    def size(self) -> int:
        return max((len(x) for x in self.numbers.values() if is_array(x)), default=1)

    def column(self, name: str) -> Floats:
        return np.broadcast_to(self.numbers[name], self.size)

    def settings(self) -> Numbers:
        """What the method is told besides the observation."""
        known = registry.number_kinds(self.call.model_name)
        return {name: value for name, value in self.numbers.items() if name in known}

    @property
    def is_uniform(self) -> bool:
        return not any(map(is_array, self.settings().values()))

    def with_numbers(self, **numbers: Operand) -> "Study":
        return self._replace(numbers=self.numbers | numbers)

    def exact(self) -> "Study":
        return self._replace(call=self.call._replace(source="exact"))

    def select(self, which: Any) -> "Study":
        return self.with_numbers(
            **{name: unwrap(x[which]) for name, x in self.numbers.items() if is_array(x)}
        )

    def each(self, analysis: Callable[["Study"], tuple[float, ...]]) -> tuple[Floats, ...]:
        """The results of an analysis that takes one element at a time."""
        return tuple(np.transpose([analysis(self.select(i)) for i in range(self.size)]))

    def in_order_of_mu(
        self, analysis: Callable[["Study"], tuple[Floats, ...]]
    ) -> tuple[Floats, ...]:
        """The results of an analysis that needs mu sorted."""
        order = np.argsort(self.column("mu"))
        found = analysis(self.select(order))
        results = np.empty((len(found), len(order)))
        results[:, order] = found
        return tuple(results)

    def by_setting(self, analysis: Callable[["Study"], tuple[Floats, ...]]) -> tuple[Floats, ...]:
        """The results of an analysis that needs a uniform study."""
        parts = [(positions, analysis(part)) for positions, part in self._uniform_parts()]
        results = np.empty((len(parts[0][1]), self.size))
        for positions, found in parts:
            results[:, positions] = found
        return tuple(results)

    def _uniform_parts(self) -> Iterator[tuple[Any, "Study"]]:
        """(positions, the study of those) for each distinct combination of settings."""
        varying = {name: x for name, x in self.settings().items() if is_array(x)}
        if not varying:
            yield slice(None), self
            return
        order = np.lexsort(list(varying.values()))
        changes = np.any([np.diff(x[order]) != 0 for x in varying.values()], axis=0)
        for positions in np.split(order, np.flatnonzero(changes) + 1):
            shared = {name: float(x[positions[0]]) for name, x in varying.items()}
            yield positions, self.select(positions).with_numbers(**shared)

    def limits(self, observed: Floats) -> tuple[Floats, Floats]:
        """The intervals that the method or rule reports for these observations."""
        if self.rule:
            return self._rule_limits(self.rule, observed)
        observable = self.call.model.arguments[0].name
        return calls.answer(self.call, self.settings() | {observable: observed})

    def _rule_limits(self, rule: Rule, observed: Floats) -> tuple[Floats, Floats]:
        observable, setting = self.call.model.arguments[:2]
        ask = _bound(rule, self.numbers[setting.name], self.numbers["cl"])
        limits = np.empty((observed.size, 2))
        for i, value in enumerate(observed.astype(int if observable.whole else float).ravel()):
            answer = ask(value.item())
            if np.shape(answer) != (2,) or not answer[0] <= answer[1]:
                raise ValueError(
                    f"a rule must return (lower, upper); at {observable.name}={value} "
                    f"it gave {answer!r}"
                )
            limits[i] = answer
        return limits[:, 0].reshape(observed.shape), limits[:, 1].reshape(observed.shape)


def _bound(rule: Rule, setting: float, cl: float) -> Callable[[float], Any]:
    """Passes b or sigma, and cl, only to a rule that has a place for them."""
    signature = inspect.signature(rule)
    level = {"cl": cl} if "cl" in signature.parameters else {}
    for args, keywords in (((setting,), level), ((), level), ((setting, cl), {})):
        try:
            signature.bind(0, *args, **keywords)
        except TypeError:
            continue
        return lambda observed: rule(observed, *args, **keywords)
    raise TypeError(f"a rule takes (observation, b or sigma, cl) or fewer, not {signature}")


Analysis = Callable[[Study], tuple[Floats, ...]]


def analyse(
    analysis: Analysis,
    outputs: int,
    call: calls.Call,
    values: dict[str, Values],
    options: dict[str, Values],
    further: tuple[Number, ...] = (),
    rule: Rule | None = None,
) -> tuple[Values, ...]:
    """Run an elementwise analysis on user input. `further` describes the values not the model's."""
    values = call.values(values, options)
    for name, value in options.items() if rule else ():
        if name not in _LAW_OPTIONS and is_given(call.model.keyword(name), value):
            truth = ", and give the real value as true_efficiency" * (name == "efficiency")
            message = f"your own rule cannot use {name}; apply it inside the rule{truth}"
            raise InputError(message, name)
    task = partial(_analyse_arrays, analysis, outputs, call, further, rule)
    return containers.apply(task, values, outputs)


def _analyse_arrays(
    analysis: Analysis,
    outputs: int,
    call: calls.Call,
    further: tuple[Number, ...],
    rule: Rule | None,
    values: dict[str, Values],
) -> tuple[Operand, ...]:
    numbers = calls.checked_numbers(call, values, further=further)
    shape = broadcast_shape(list(numbers.values()))
    results = np.full((outputs, math.prod(shape)), math.nan)
    usable = np.ones(results.shape[1], dtype=bool)
    for name, value in numbers.items():
        if is_array(value):
            numbers[name] = value = np.broadcast_to(value, shape).astype(np.float64).ravel()
        usable &= ~np.isnan(value)
    if usable.any():
        which = slice(None) if usable.all() else usable
        results[:, which] = analysis(Study(call, numbers, rule).select(which))
    return tuple(unwrap(result.reshape(shape)) for result in results)


def aligned(call: calls.Call, values: dict[str, Values]) -> tuple[Floats, ...]:
    """The values, checked and broadcast together in float64."""
    numbers = calls.checked_numbers(call, values)
    return tuple(np.broadcast_arrays(*(as_double(numbers[name]) for name in values)))


def call_and_rule(
    model_name: str, method: str | Rule, source: str
) -> tuple[calls.Call, Rule | None]:
    """A rule borrows the default method's entry, which says what options describe the law."""
    if not callable(method):
        return calls.Call(model_name, method, source), None
    call = calls.Call(model_name, "", source)
    return call._replace(method_name=call.model.default_method or ""), method
