"""The path of every interval call: check the input, pick table or kernel, assemble the result."""

import math
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from lookup import containers, registry, solver, standard
from lookup._evaluator import Route, Rows, Shortcut
from lookup.arrays import Numbers, Operand, Values, broadcast_shape, choose, unwrap
from lookup.keywords import Choice, Number, check_shapes, refuse
from lookup.polynomials import Polynomials
from lookup.registry.entries import Method, Model, Query
from lookup.result import Interval
from lookup.threads import thread_count

SOURCE = Choice("source", "where the limits come from", ("auto", "table", "exact"))

# Below this, in standard units, a table's absolute accuracy leaves too few digits of an upper
# limit, so "auto" asks the kernel.
SMALL_LIMIT = 1e-3

Limits = tuple[Operand, Operand]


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
        return registry.model(self.model_name).method(self.method_name)

    def values(self, arguments: dict[str, Values], options: dict[str, Values]) -> dict[str, Values]:
        """The arguments with the options split, after refusing a bad method, source or workers."""
        self.model.method(self.method_name)
        SOURCE.split(self.source)
        thread_count(self.workers)
        return arguments | self.model.split_options(options)


def interval(
    call: Call,
    arguments: dict[str, Values],
    options: dict[str, Values],
    shortcut: Shortcut | None = None,
) -> Interval:
    """`arguments` are the model's own and cl; `options` are its keywords, as the user gave them."""
    values = call.values(arguments, options)
    result = Interval(*containers.apply(partial(limits, call), values, 2))
    if shortcut and type(result.upper) is float and not math.isnan(result.upper):
        _remember(shortcut, call, values)
    return result


def _remember(shortcut: Shortcut, call: Call, values: dict[str, Values]) -> None:
    """Let later scalar calls with this method, source and level bypass Python."""
    model, method, kinds = call.model, call.method, registry.number_kinds(call.model_name)
    if values.keys() - {"cl", *model.table_axes()} or (call.table and call.table.options):
        return
    numbers = {name: float(value) for name, value in values.items()}
    (query,) = model.queries(method, numbers)
    table = _table(call, method)
    rows = next(iter(table.levels_at(query.cl)), None) if table else None
    # Loading a kernel imports SciPy, so one that has not been needed yet is left out.
    runner = solver.RUNNERS.get(query.kernel) if call.source != "table" else None
    ranges = []
    for name in model.table_axes():
        kind = method.limit(kinds[name]) if name else Number("", "", 0.0, 0.0)
        ranges.append((*kind.closed_range(), kind.whole))
    route = Route(rows, _small(call), runner, method.scaling, query.operands[3:], ranges)
    shortcut.add(method.name, call.source, query.cl, route)


def _small(call: Call) -> float:
    return SMALL_LIMIT if call.source == "auto" else 0.0


def checked_numbers(
    call: Call,
    values: dict[str, Values],
    unchecked: tuple[str, ...] = (),
    further: tuple[Number, ...] = (),
) -> Numbers:
    """Convert and check values: any of the model's own, and the `further` ones."""
    kinds = registry.number_kinds(call.model_name)
    if further:
        kinds = kinds | {number.name: number for number in further}
    numbers = {name: kinds[name].convert(value) for name, value in values.items()}
    check_shapes(numbers)
    for name, value in numbers.items():
        if name not in unchecked:
            kinds[name].check(value)
    if not unchecked:  # only a call without options leaves anything unchecked
        call.model.check_options(call.method, numbers)
    return numbers


def limits(call: Call, values: dict[str, Values]) -> Limits:
    """The limits for plain numbers and arrays, with options already split."""
    model = call.model
    # Whatever a table holds is valid, so its axes need checking only after a miss.
    without_options = len(values) == len(model.arguments) + 1
    deferred = model.axes[:2] if model.axes and without_options else ()
    return answer(call, checked_numbers(call, values, deferred), deferred)


def answer(call: Call, numbers: Numbers, deferred: tuple[str, ...] = ()) -> Limits:
    """The limits for numbers that have been checked, apart from the `deferred` ones."""
    model, method = call.model, call.method
    table = _table(call, method)
    job = _Job(call, method, table, numbers, deferred)
    if table and table.options:
        fixed = table.options_for(numbers)
        bare = {name: value for name, value in numbers.items() if name not in fixed}
        tabled = model.queries(method, bare)[0]
        found = [job.answer(query, tabled) for query in model.queries(method, bare | fixed)]
    else:
        found = [job.answer(query, query) for query in model.queries(method, numbers)]
    return reduce(_hull, found)


def _table(call: Call, method: Method) -> Polynomials | None:
    if call.source == "exact":
        return None
    return call.table or standard.polynomials(call.model_name, method)


def _hull(one: Limits, other: Limits) -> Limits:
    return unwrap(np.fmin(one[0], other[0])), unwrap(np.fmax(one[1], other[1]))


class _Job(NamedTuple):
    call: Call
    method: Method
    table: Polynomials | None
    numbers: Numbers
    deferred: tuple[str, ...]

    def answer(self, query: Query, tabled: Query) -> Limits:
        """Answer `query`, asking the table the question `tabled`."""
        levels = []
        if self.table and tabled.tabulated is not False:
            if tabled.tabulated is not True:
                tabled = tabled._replace(cl=choose(tabled.tabulated, tabled.cl, math.nan))
            levels = self.table.levels_at(tabled.cl)
        small = _small(self.call)
        if shape := broadcast_shape(self.numbers.values()):
            found = self._many(query, tabled, levels, small, shape)
        else:
            found = self._one(query, tabled, levels, small)
        return query.finish(*found) if query.finish else found

    def _one(self, query: Query, tabled: Query, levels: list[Rows], small: float) -> Limits:
        scaling, (row, variable, unit) = self.method.scaling, tabled.operands[:3]
        if levels and (found := levels[0].one(scaling, row, variable, unit, small)):
            return found
        self._check_deferred()
        if self.call.source == "table":
            self._refuse_untabulated(query, math.nan)
        return solver.runner(query.kernel).scalar(scaling, query.operands)

    def _many(
        self, query: Query, tabled: Query, levels: list[Rows], small: float, shape: tuple[int, ...]
    ) -> Limits:
        scaling, workers = self.method.scaling, thread_count(self.call.workers)
        lower, upper = np.empty((2, *shape))  # one block, which the allocator can reuse
        flat = lower.reshape(-1), upper.reshape(-1)
        if levels:
            gaps = solver.look_up(tabled, shape, scaling, levels, small, *flat, workers)
        else:
            gaps = [solver.Gap(slice(0, upper.size), solver.OUTSIDE)]
        if any(gap.reasons != solver.SMALL for gap in gaps):
            self._check_deferred()
        if not levels:
            upper.fill(math.nan)
        if spans := [gap.span for gap in gaps if gap.reasons != solver.NOT_A_NUMBER]:
            if self.call.source == "table":
                self._refuse_untabulated(query, upper)
                lower[np.isnan(upper)] = math.nan
            else:
                solver.compute(query, shape, scaling, spans, *flat, workers)
        return lower, upper

    def _check_deferred(self) -> None:
        for name in filter(None, self.deferred):
            registry.number_kinds(self.call.model_name)[name].check(self.numbers[name])

    def _refuse_untabulated(self, query: Query, upper: Operand) -> None:
        missing = np.isnan(upper)
        for operand in query.operands:
            missing &= ~np.isnan(operand)
        asked = ", ".join(f"{name}={{{name}}}" for name in self.numbers)
        held = f"it holds {self.table.describe()}" if self.table else "the method has none"
        message = f"no table covers {asked}: {held}. Use source='auto' to compute it instead"
        refuse(missing, "source", message, **self.numbers)
