"""The path of every interval call: check the input, pick table or kernel, assemble the result."""

import math
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from lookup import containers, registry, solver, standard
from lookup._evaluator import Shortcut
from lookup.arrays import Numbers, Operand, Values, broadcast_shape, choose, unwrap
from lookup.keywords import Choice, Number, check_shapes, refuse
from lookup.registry.entries import Method, Model, Query
from lookup.result import Interval
from lookup.polynomials import Polynomials
from lookup.threads import thread_count

SOURCE = Choice("source", "where the limits come from", ("auto", "table", "exact"))


class Call(NamedTuple):
    """Everything about an interval call except its numbers."""

    model_name: str
    method_name: str
    source: str = "auto"
    workers: int = 1
    table: Polynomials | None = None  # in place of the standard one

    @property
    def model(self) -> Model:
        return registry.model(self.model_name)

    @property
    def method(self) -> Method:
        return self.model.method(self.method_name)


def interval(
    call: Call,
    arguments: dict[str, Values],
    options: dict[str, Values],
    shortcut: Shortcut | None = None,
) -> Interval:
    """`arguments` are the model's own and cl; `options` are its keywords, as the user gave them."""
    method = call.method
    SOURCE.split(call.source)
    thread_count(call.workers)
    values = arguments | call.model.split_options(options)
    result = Interval._make(containers.apply(partial(limits, call), values, 2))
    if shortcut and call.source != "exact" and type(result.upper) is float:
        table = call.table or standard.polynomials(call.model_name, method)
        for rows in table.loaded_levels() if table and not table.options else ():
            shortcut.add(method.name, method.scaling, rows)
    return result


@cache
def number_kinds(model_name: str) -> dict[str, Number]:
    return registry.model(model_name).numbers()


def checked_numbers(
    call: Call,
    values: dict[str, Values],
    unchecked: tuple[str, ...] = (),
    further: tuple[Number, ...] = (),
) -> Numbers:
    """Convert and check values: any of the model's own, and the `further` ones."""
    kinds = number_kinds(call.model_name)
    if further:
        kinds = kinds | {number.name: number for number in further}
    numbers = {name: kinds[name].convert(value) for name, value in values.items()}
    check_shapes(numbers)
    for name, value in numbers.items():
        if name not in unchecked:
            kinds[name].check(value)
    call.model.check_options(call.method, numbers)
    return numbers


def limits(call: Call, values: dict[str, Values]) -> tuple[Operand, Operand]:
    """The limits for plain numbers and arrays, with options already split."""
    model = call.model
    # Whatever a table holds is valid, so its axes need checking only after a miss.
    plain = len(values) == len(model.arguments) + 1
    deferred = model.axes[:2] if model.axes and plain else ()
    return answer(call, checked_numbers(call, values, deferred), deferred)


def answer(call: Call, numbers: Numbers, deferred: tuple[str, ...] = ()) -> tuple[Operand, Operand]:
    """The limits for numbers that have been checked, apart from the `deferred` ones."""
    model, method, table = call.model, call.method, call.table
    if table is None and call.source != "exact":
        table = standard.polynomials(model.name, method)
    job = _Job(call, method, table, numbers, deferred)
    if table and table.options:
        found = job.answer_with_fixed_options(table)
    else:
        found = [job.answer(query, query) for query in model.queries(method, numbers)]
    if len(found) == 1:
        return found[0]
    lowers, uppers = zip(*found, strict=True)
    return unwrap(reduce(np.fmin, lowers)), unwrap(reduce(np.fmax, uppers))


class _Job(NamedTuple):
    call: Call
    method: Method
    table: Polynomials | None
    numbers: Numbers
    deferred: tuple[str, ...]

    def check_deferred(self) -> None:
        for name in filter(None, self.deferred):
            number_kinds(self.call.model_name)[name].check(self.numbers[name])

    def answer_with_fixed_options(self, table: Polynomials) -> list[tuple[Operand, Operand]]:
        model = self.call.model
        fixed = table.options_for(self.numbers)
        bare = {name: value for name, value in self.numbers.items() if name not in fixed}
        exact = model.queries(self.method, bare | fixed)
        tabled = model.queries(self.method, bare)[0]
        return [self.answer(query, tabled) for query in exact]

    def answer(self, query: Query, tabled: Query) -> tuple[Operand, Operand]:
        """Answer `query`, asking the table the question `tabled`."""
        shape = broadcast_shape(list(self.numbers.values()))
        scaling, source = self.method.scaling, self.call.source
        levels = []
        if self.table and source != "exact" and tabled.tabulated is not False:
            tabled = tabled._replace(cl=choose(tabled.tabulated, tabled.cl, math.nan))
            levels = self.table.levels_at(tabled.cl)
        if not (levels or shape or source == "table"):
            self.check_deferred()
            found = solver.runner(query.kernel).scalar(scaling, query.operands)
            return query.finish(*found) if query.finish else found

        lower, upper = np.empty(shape), np.empty(shape)
        flat = lower.reshape(-1), upper.reshape(-1)
        workers = thread_count(self.call.workers)
        if levels:
            gaps = solver.look_up(
                solver.spread(tabled, shape), scaling, levels, *flat,
                leave_small=source == "auto", workers=workers,
            )  # fmt: skip
        else:
            lower[...] = upper[...] = math.nan
            gaps = [solver.Gap(slice(0, upper.size), solver.OUTSIDE)]
        if any(gap.reasons != solver.SMALL for gap in gaps):
            self.check_deferred()
        if spans := [gap.span for gap in gaps if gap.reasons != solver.NOT_A_NUMBER]:
            if source == "table":
                self.refuse_untabulated(query, upper)
            else:
                solver.compute(solver.spread(query, shape), scaling, spans, *flat, workers)
        found = unwrap(lower), unwrap(upper)
        return query.finish(*found) if query.finish else found

    def refuse_untabulated(self, query: Query, upper: Operand) -> None:
        missing = np.isnan(upper)
        for operand in query.operands:
            missing &= ~np.isnan(operand)
        asked = ", ".join(f"{name}={{{name}}}" for name in self.numbers)
        held = f"it holds {self.table.describe_range()}" if self.table else "the method has none"
        message = f"no table covers {asked}: {held}. Use source='auto' to compute it instead"
        refuse(missing, "source", message, **self.numbers)
