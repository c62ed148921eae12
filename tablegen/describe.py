"""What there is to say about a table, in plain text."""

from lookup import Table, registry
from lookup.keywords import show
from lookup.registry.entries import Axes, Method
from tablegen import markup


def axes_of(table: Table) -> Axes:
    return registry.model(table.model).table_axes()


def fixed_options(table: Table) -> dict[str, float]:
    """The options that the table was built for, with pairs as two numbers."""
    return registry.model(table.model).fixed_numbers(table.options)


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
