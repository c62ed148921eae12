"""`beltbook export`: part of a table, in another format."""

import argparse
import sys
from pathlib import Path
from typing import Any

import lookup
from lookup import registry
from tablegen.cli import flags, standard_table
from tablegen.export import FORMATS, export, save
from tablegen.export.ranges import SUFFIXES
from tablegen.spec import RANGE_KEYWORDS


def _axis_names() -> list[str]:
    axes = filter(None, (registry.model(name).axes for name in RANGE_KEYWORDS))
    return [*dict.fromkeys(name for x in axes for name in (x.row, x.variable) if name)]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: beltbook export --format latex --cl 0.9 --n-max 10 --b 0 0.5 2.88"
    add = parser.add_argument
    add("--format", choices=FORMATS, help="(default: the one that the output's suffix names)")
    add("-o", "--output", metavar="PATH",
        help="a file (default: standard output); for hepdata, a .zip or a directory")  # fmt: skip
    standard_table.add_flags(parser)
    add("--table", metavar="PATH", help="a table file, in place of a standard table")
    flags.add_numbers(parser, "cl", "one or more of the table's levels (default: 0.9)")
    add("--decimals", type=int, help="of each limit (default: 2 to read, 6 for hepdata, else all)")
    add("--name", help="for c: the function is NAME_interval (default: beltbook_MODEL_METHOD)")
    group: Any = parser.add_argument_group("range: for each of the table's axes, values or ends")
    for axis in _axis_names():
        flags.add_numbers(group, axis, SUFFIXES[""].format(axis))
        for suffix, meaning in [*SUFFIXES.items()][1:]:
            group.add_argument(
                flags.flag(axis + suffix), type=flags.number, help=meaning.format(axis)
            )


def _format(args: argparse.Namespace) -> str:
    by_suffix = {entry.suffix: name for name, entry in FORMATS.items()}
    if chosen := args.format or by_suffix.get(Path(args.output or "").suffix.lower()):
        return str(chosen)
    raise ValueError(f"choose a --format: {', '.join(FORMATS)}")


def run(args: argparse.Namespace) -> None:
    chosen = _format(args)
    table = standard_table.load(args) if args.table is None else lookup.load(args.table)
    if args.model not in (None, table.model):
        raise ValueError(f"{args.table} is a {table.model} table, not a {args.model} one")
    names = [axis + suffix for axis in _axis_names() for suffix in SUFFIXES]
    choices = {name: getattr(args, name) for name in ("method", "cl", "decimals", "name", *names)}
    if args.output not in (None, "-"):
        save(table, chosen, args.output, **choices)
    elif FORMATS[chosen].lines:
        export(table, chosen, sys.stdout, **choices)
    else:
        raise ValueError("a HEPData submission is several files: give -o DIRECTORY or -o NAME.zip")
