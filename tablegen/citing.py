"""BibTeX for a method's paper, for a table and for the standard set."""

import textwrap

from lookup import Table
from lookup.registry.references import Reference
from tablegen import describe
from tablegen.markup import latex
from tablegen.spec import edition

_AUTHOR = "{The beltbook developers}"


def _entry(kind: str, key: str, *, title: str, author: str, **more: str) -> str:
    # The inner braces keep a style from changing the case of names in the title.
    fields = {"author": author, "title": f"{{{latex(title)}}}"} | more
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    return f"@{kind}{{{key},\n{''.join(lines)}}}\n"


def paper_bibtex(paper: Reference) -> str:
    return _entry(
        "article",
        paper.key,
        title=paper.title,
        author=" and ".join(map(latex, paper.authors)),
        journal=latex(paper.journal),
        volume=paper.volume,
        pages=paper.page,
        year=str(paper.year),
    )


def bibtex(table: Table, method: str | None = None) -> str:
    """Two entries: the method's paper, and the table with its edition and hash.

    `method` names another method that shares the table, such as "cls".
    """
    options = describe.options_text(table)
    held = f"{table.model} {table.method}" + (options and f" ({options})")
    table_entry = _entry(
        "misc",
        f"beltbook-{table.model}-{table.method}-{table.sha256[:8]}",
        title=f"beltbook table {held}, edition {table.edition}",
        author=_AUTHOR,
        note=f"SHA-256 {' '.join(textwrap.wrap(table.sha256, 8))}",  # so that a line can break
        sha256=table.sha256,
    )
    return f"{paper_bibtex(table.entry(method).reference)}\n{table_entry}"


def edition_bibtex() -> str:
    """One entry for the standard set as a whole."""
    title = f"beltbook: confidence intervals for bounded parameters, edition {edition()}"
    return _entry("misc", f"beltbook-edition-{edition()}", title=title, author=_AUTHOR)
