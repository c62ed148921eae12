"""`beltbook publish`: tables as a static web site."""

import argparse
import sys

from tablegen.cli import flags


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: beltbook publish -o site"
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="where the site goes")
    flags.add_table_paths(parser)


def run(args: argparse.Namespace) -> None:
    from tablegen.site import publish

    print(publish(args.output, flags.table_paths(args), progress=sys.stderr.isatty()))
