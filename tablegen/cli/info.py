"""`beltbook info`: what a table holds and how to cite it."""

import argparse
import textwrap

import lookup
from lookup import standard
from lookup.polynomials import levels_text
from tablegen import citing, describe, markup
from tablegen.cli import flags, standard_table
from tablegen.spec import edition

_HEADING_WIDTH = 16
_LINE_WIDTH = 100


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: beltbook info --method feldman-cousins --bibtex >> paper.bib"
    flags.add_table_paths(parser)
    standard_table.add_flags(parser)
    parser.add_argument("--bibtex", action="store_true", help="print only the BibTeX")


def _description(table: lookup.Table, method: str | None) -> str:
    facts = describe.facts(table, table.entry(method)) | {
        "range": table.polynomials.describe_range(),
        "levels": levels_text(table.levels),
        "measured error": f"{table.max_error:.1e}",
        "format version": str(table.file.metadata.format_version),
    }
    lines = [f"{'file':{_HEADING_WIDTH}}{markup.plain(str(table.path))}"]
    for heading, text in facts.items():
        lines += textwrap.wrap(
            text,
            _LINE_WIDTH,
            initial_indent=heading.ljust(_HEADING_WIDTH),
            subsequent_indent=" " * _HEADING_WIDTH,
        )
    return "\n".join(lines) + "\n"


def _listing(tables: list[lookup.Table]) -> str:
    lines = [f"Standard tables, edition {edition()}, in {standard.table_path('poisson').parent}"]
    width = max(len(table.method) for table in tables)
    previous = ""
    for table in tables:
        if table.model != previous:
            previous = table.model
            lines += ["", f"{table.model}: {table.polynomials.describe_range()}"]
            lines += [f"  cl: {levels_text(table.levels)}"]
        covers = "covers" if describe.covers(table, table.entry()) else ""
        citation = markup.plain(table.citation)
        lines.append(f"  {table.method:{width}}  {table.sha256[:8]}  {covers:6}  {citation}")
    return "\n".join(lines) + "\n"


def run(args: argparse.Namespace) -> None:
    named = args.model or args.method
    if named and args.paths:
        raise ValueError("give either a path, or --model and --method for a standard table")
    tables = [standard_table.load(args)] if named else [*map(lookup.load, flags.table_paths(args))]
    if named or args.paths:
        descriptions = [_description(table, args.method) for table in tables]
        # BibTeX refuses a repeated entry, and tables can share a paper.
        both = "\n".join(citing.bibtex(table, args.method) for table in tables)
        entries = [f"{entry}\n" for entry in dict.fromkeys(both.strip().split("\n\n"))]
    else:
        descriptions, entries = [_listing(tables)], [citing.edition_bibtex()]
    print(*(entries if args.bibtex else descriptions + entries), sep="\n", end="")
