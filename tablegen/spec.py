"""What a table is to hold, and the limits on that."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from lookup import calls, cl_from_sigma, registry, standard
from lookup.arrays import Numbers, Operand
from lookup.keywords import Number
from lookup.levels import CL, LEVEL_TOLERANCE
from lookup.registry.entries import Axes, Method, is_given
from lookup.registry.uncertainty import KEYWORDS as NUISANCE_KEYWORDS
from lookup.table_format import MAX_LEVELS, MAX_ROW, MAX_VARIABLE
from tablegen.arguments import distinct, single

# Rows times the width of the range. A level has up to about two pieces for each.
MAX_AREA = 500_000

_N_MAX = Number("n_max", "greatest count", 0.0, MAX_ROW, whole=True)
_B_MAX = Number("b_max", "greatest background", 0.0, MAX_VARIABLE)
_X_MAX = Number("x_max", "greatest |x| in standard errors", 1.0, 1000.0)
_DOF = Number("dof", "degrees of freedom", 1.0, MAX_ROW, whole=True)
RANGE_KEYWORDS = {"poisson": (_N_MAX, _B_MAX), "gaussian": (_X_MAX,), "student": (_DOF, _X_MAX)}


@dataclass(frozen=True)
class Spec:
    """Make one with specify(), which checks it."""

    model: str
    method: str
    options: dict[str, Any]
    levels: tuple[float, ...]
    rows: tuple[int, ...]
    least: float
    greatest: float

    @property
    def call(self) -> calls.Call:
        return calls.Call(self.model, self.method, "exact")

    @property
    def entry(self) -> Method:
        return self.call.method

    @property
    def axes(self) -> Axes:
        return self.call.model.table_axes()

    @property
    def file_name(self) -> str:
        words = [self.method]
        for name, value in sorted(self.options.items()):
            words += [name.replace("_", "-"), *(f"{x:.12g}" for x in np.atleast_1d(value))]
        return standard.file_name(self.model, "-".join(words))

    def numbers(self, cl: Operand, row: Operand, variable: Operand) -> Numbers:
        """The arguments of the call that the table answers at this point, in standard units."""
        model, axes = self.call.model, self.axes
        values = {number.name: 1.0 for number in model.arguments}
        values |= model.fixed_numbers(self.options)
        return values | {"cl": cl, axes.variable: variable} | ({axes.row: row} if axes.row else {})


@cache
def _standard() -> dict[str, Any]:
    return tomllib.loads(Path(standard.data_file("tables", "standard.toml")).read_text("utf-8"))


def edition() -> int:
    return int(_standard()["edition"])


def standard_levels() -> list[float]:
    return [*_standard()["levels"], *map(cl_from_sigma, _standard()["sigmas"])]


def standard_set() -> list[Spec]:
    return [
        specify(model, method.name)
        for model in _standard()["models"]
        for method in registry.methods(model)
        if not method.same_table_as
    ]


def standard_paths() -> list[Path]:
    return [standard.table_path(spec.model, spec.method) for spec in standard_set()]


def specify(
    model: str = "poisson",
    method: str | None = None,
    *,
    cl: float | Iterable[float] | None = None,
    **keywords: Any,
) -> Spec:
    """A table's specification. Whatever is left out is as in the standard set.

    The keywords are `n_max` and `b_max` (Poisson), `x_max` (Gaussian and Student), `dof` (Student;
    one or several), and the method's options, with those in the units of x as multiples of sigma.
    """
    entry = registry.model(model)
    entry.table_axes()
    ranges = {}
    for number in (_N_MAX, _B_MAX, _X_MAX, _DOF):
        if (value := keywords.pop(number.name, None)) is not None:
            if number not in RANGE_KEYWORDS[model]:
                able = " or ".join(k for k, v in RANGE_KEYWORDS.items() if number in v)
                raise ValueError(f"{number.name} does not apply to model {model}, but to {able}")
            ranges[number] = _checked(number, value, several=number is _DOF)
    default = _standard()["models"][model]
    first_row, last_row = default["rows"][0], ranges.get(_N_MAX, default["rows"][1:])[0]
    rows = ranges.get(_DOF, range(first_row, int(last_row) + 1))
    least, greatest = default["range"]
    if _X_MAX in ranges:
        least, greatest = -ranges[_X_MAX][0], ranges[_X_MAX][0]
    spec = Spec(
        model,
        entry.method(method or entry.default_method).name,
        {k: _plain(v) for k, v in keywords.items() if is_given(entry.keyword(k), v)},
        _distinct_levels(standard_levels() if cl is None else _checked(CL, cl, several=True)),
        tuple(map(int, rows)),
        float(least),
        float(ranges.get(_B_MAX, [greatest])[0]),
    )
    _check_size_and_options(spec)
    return spec


def _checked(number: Number, value: Any, *, several: bool) -> list[float]:
    return distinct(number, value).tolist() if several else [single(number, value)]


def _plain(option: Any) -> Any:
    """An option as it comes back from JSON."""
    return option if isinstance(option, str) else np.asarray(option, dtype=float).tolist()


def _distinct_levels(levels: list[float]) -> tuple[float, ...]:
    ordered = np.sort(levels)
    return tuple(ordered[np.diff(ordered, prepend=0) > 2 * LEVEL_TOLERANCE].tolist())


def _check_size_and_options(spec: Spec) -> None:
    if len(spec.levels) > MAX_LEVELS:
        raise ValueError(f"a table holds at most {MAX_LEVELS} levels; got {len(spec.levels)}")
    if (area := len(spec.rows) * (spec.greatest - spec.least)) > MAX_AREA:
        raise ValueError(
            f"the table is too large: {len(spec.rows)} rows times a range of "
            f"{spec.greatest - spec.least:g} is {area:.0f}, and the limit is {MAX_AREA}. "
            "Outside a table, intervals are computed exactly in microseconds"
        )
    for keyword in NUISANCE_KEYWORDS:
        if keyword.name in spec.options:
            raise ValueError(f"{keyword.name} cannot be fixed in a table: give it at look-up")
    for name, value in spec.call.model.split_options(spec.options).items():
        if np.ndim(value) or np.isnan(value):
            raise ValueError(f"{name} must be a single number in a table; got {value}")
    corner = spec.numbers(np.array(spec.levels), float(spec.rows[-1]), spec.greatest)
    spec.call.model.queries(spec.entry, calls.checked_numbers(spec.call, corner))
