"""What the registry says about a model and its methods."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lookup.arrays import Numbers, Operand, Values
from lookup.keywords import InputError, Keyword, Number
from lookup.levels import CL
from lookup.registry.references import Reference

# What a query's unit does: beltbook_scaling in csrc/piecewise.h.
UNSCALED, PER_EFFICIENCY, SIGMA, RATIO = range(4)

MAX_COUNT = 1e7


def unknown_name(kind: str, name: object, known: Sequence[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(str(name).lower().replace("_", "-"), known, n=1)
    guess = f"; did you mean {close[0]!r}?" if close else "."
    return f"unknown {kind} {name!r}{guess} Choose from: {', '.join(known)}"


def is_given(keyword: Keyword, value: Values) -> bool:
    """False for None and for a plain value equal to the keyword's default."""
    plain = isinstance(value, (float, int, str))
    return value is not None and not (plain and value == keyword.default)


class Method(NamedTuple):
    """A registry entry: one construction of an interval."""

    name: str
    summary: str  # its definition, in a sentence or two of plain text
    reference: Reference
    kernel: str  # "MODULE.KEY", for KERNELS[KEY] in csrc/MODULE.pyx
    covers: bool  # whether coverage is at least cl, with none of the `inexact` options
    options: tuple[str, ...] = ()  # the model's keywords that it can use
    one_sided: bool = False
    max_count: float = MAX_COUNT  # of counts and backgrounds
    scaling: int = UNSCALED
    inexact: tuple[str, ...] = ()  # options under which coverage is no longer guaranteed
    variant_kernel: str = ""  # answers when options change the law, such as with uncertainties
    same_table_as: str = ""

    @property
    def citation(self) -> str:
        return str(self.reference)

    def limit(self, argument: Number) -> Number:
        """The argument with this method's own bound, if it is a count or a background."""
        if argument.least == 0 and self.max_count < argument.greatest <= MAX_COUNT:
            meaning = f"{argument.meaning}, for method {self.name!r}"
            return argument._replace(greatest=self.max_count, meaning=meaning, hint=None)
        return argument

    def guarantees_coverage(self, **options: Values) -> bool:
        """Whether the coverage is at least `cl` for every true value, given these options."""
        return self.covers and not any(np.any(options.get(name, 0)) for name in self.inexact)


class Query(NamedTuple):
    """A call as kernels and tables see it: Query in csrc/kernel.pxd, plus the unit."""

    kernel: str
    row: Operand
    variable: Operand
    unit: Operand
    cl: Operand  # NaN leaves an element to the call's other queries
    extras: tuple[Operand, ...] = ()
    tabulated: Any = False  # where the method's standard table applies: a bool, or a mask
    # Adjusts (lower, upper) afterwards. Applying it twice must change nothing more.
    finish: Callable[[Operand, Operand], tuple[Operand, Operand]] | None = None

    @property
    def operands(self) -> tuple[Operand, ...]:
        return (self.row, self.variable, self.unit, self.cl, *self.extras)


class Axes(NamedTuple):
    """Which arguments a model's tables run over."""

    row: str  # "" for a single row
    variable: str
    unit: str


class Model(NamedTuple):
    name: str
    summary: str
    arguments: tuple[Number, ...]  # positional, and common to all methods
    keywords: tuple[Keyword, ...]  # besides cl; each method lists those it can use
    methods: tuple[Method, ...]
    default_method: str | None
    # Checks what concerns several arguments at once, and says what to compute: the interval is
    # the hull of the queries' answers. Keywords left at their defaults are not in the numbers.
    queries: Callable[[Method, Numbers], Sequence[Query]]
    axes: Axes | None = None  # None if it has no tables

    def method(self, name: object) -> Method:
        if isinstance(name, str):
            for method in self.methods:
                if method.name == name:
                    return method
        if callable(name):
            raise InputError("method must be a name here; only coverage() takes a rule", "method")
        known = [method.name for method in self.methods]
        raise InputError(unknown_name(f"{self.name} method", name, known), "method")

    def table_axes(self) -> Axes:
        if self.axes is None:
            raise InputError(f"the {self.name} model has no tables: its kernels answer directly")
        return self.axes

    def keyword(self, name: str) -> Keyword:
        for keyword in self.keywords:
            if keyword.name == name:
                return keyword
        known = ", ".join(keyword.name for keyword in self.keywords) or "none"
        raise InputError(f"the {self.name} model has no option {name!r}; it has: {known}", name)

    def split_options(self, options: dict[str, Values]) -> dict[str, Values]:
        """The options that differ from their defaults, pairs as two numbers and words as one."""
        parts: dict[str, Values] = {}
        for name, value in options.items():
            keyword = self.keyword(name)
            if is_given(keyword, value):
                parts |= keyword.split(value)
        return parts

    def fixed_numbers(self, options: dict[str, Values]) -> dict[str, float]:
        """A table's options, split into single numbers."""
        return {name: float(value) for name, value in self.split_options(options).items()}

    def numbers(self) -> dict[str, Number]:
        """Every numeric input by name."""
        parts = [part for keyword in self.keywords for part in keyword.parts]
        return {number.name: number for number in (*self.arguments, CL, *parts)}

    def check_options(self, method: Method, numbers: Numbers) -> None:
        """Refuse options that the method cannot use, unless every value is the default."""
        for keyword in self.keywords:
            part = keyword.parts[0]
            if part.name not in numbers or keyword.name in method.options:
                continue
            value = numbers[part.name]
            if part.default is None or np.any((value != part.default) & ~np.isnan(value)):
                able = [other.name for other in self.methods if keyword.name in other.options]
                raise InputError(
                    f"method {method.name!r} cannot use {keyword.name}; "
                    f"these can: {', '.join(able)}",
                    keyword.name,
                )
