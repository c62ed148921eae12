"""--model and --method, which name a standard table."""

import argparse

import lookup
from tablegen.spec import RANGE_KEYWORDS


def add_flags(parser: argparse.ArgumentParser) -> None:
    models = ", ".join(RANGE_KEYWORDS)
    parser.add_argument("--model", help=f"of a standard table: {models} (default: poisson)")
    parser.add_argument("--method", help="of a standard table (default: the model's default)")


def load(args: argparse.Namespace) -> lookup.Table:
    return lookup.load(lookup.table_path(args.model or "poisson", args.method))
