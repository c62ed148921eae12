"""--model and --method, which name a standard table."""

import argparse

import lookup
from lookup import registry
from tablegen.spec import RANGE_KEYWORDS


def add_flags(parser: argparse.ArgumentParser) -> None:
    models = ", ".join(RANGE_KEYWORDS)
    parser.add_argument("--model", help=f"of a standard table: {models} (default: poisson)")
    parser.add_argument("--method", help="of a standard table (default: the model's default)")


def load(args: argparse.Namespace) -> lookup.Table:
    model = registry.model(args.model or "poisson")
    if model.axes is None:
        raise ValueError(f"the {model.name} model has no tables: its kernels answer directly")
    method = model.method(args.method or model.default_method)
    return lookup.load(lookup.table_path(model.name, method.name))
