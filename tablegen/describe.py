"""What there is to say about a table, in plain text."""

from lookup import Table, registry
from lookup.keywords import InputError, show
from lookup.registry.entries import Axes, Method
from tablegen import markup


def method_of(table: Table, name: str | None = None) -> Method:
    """The table's method, or the one called `name` if it shares the table, as `cls` does."""
    method = registry.model(table.model).method(name or table.method)
    if table.method not in (method.name, method.same_table_as):
        raise InputError(f"this table holds method {table.method!r}, not {name!r}", "method")
    return method


def axes_of(table: Table) -> Axes:
    axes = registry.model(table.model).axes
    assert axes is not None
    return axes


def fixed_options(table: Table) -> dict[str, float]:
    """The options that the table was built for, with pairs as two numbers."""
    parts = registry.model(table.model).split_options(table.options)
    return {name: float(value) for name, value in parts.items()}


def options_text(table: Table) -> str:
    kinds, unit = registry.model(table.model).numbers(), axes_of(table).unit
    return ", ".join(
        f"{name} = {show(value)}" + (f" {unit}" if kinds[name].in_units else "")
        for name, value in fixed_options(table).items()
    )


def covers(table: Table, method: Method) -> bool:
    return method.guarantees_coverage(**fixed_options(table))


def citation(table: Table, method: Method) -> str:
    return markup.plain(table.citation if method.name == table.method else method.citation)


def levels_text(levels: tuple[float, ...]) -> str:
    """With enough digits to ask for each level again."""
    return ", ".join(f"{level:.13g}" for level in levels)


def range_text(table: Table) -> str:
    return table.polynomials.describe_range().partition(" and cl in ")[0]


def facts(table: Table, method: Method) -> dict[str, str]:
    """What holds for every part of the table, by heading."""
    return {
        "model": f"{table.model}: {registry.model(table.model).summary}",
        "method": method.name,
        "definition": method.summary,
        "options": options_text(table) or "defaults",
        "coverage": "guaranteed" if covers(table, method) else "not guaranteed",
        "citation": citation(table, method),
        "edition": str(table.edition),
        "sha256": table.sha256,
    }
