"""`beltbook poisson`, `gaussian`, `student`, `binomial` and `onoff`: one interval."""

import argparse
import json
import math

from lookup import calls, registry
from lookup.arrays import Numbers
from lookup.levels import CL
from tablegen.arguments import percent
from tablegen.cli import flags


def configure(parser: argparse.ArgumentParser) -> None:
    model = registry.model(parser.get_default("command"))
    required = [number.name for number in model.arguments if number.default is None]
    flags.add_keywords(parser, (*model.arguments, CL), required)
    default = f" (default: {model.default_method})" if model.default_method else ""
    parser.add_argument(
        "--method",
        default=model.default_method,
        required=model.default_method is None,
        help=", ".join(method.name for method in model.methods) + default,
    )
    flags.add_keywords(parser, (*model.keywords, calls.SOURCE) if model.axes else model.keywords)
    parser.add_argument("--json", action="store_true", help="print every digit, as JSON")


def run(args: argparse.Namespace) -> None:
    model = registry.model(args.command)
    inputs = (*model.arguments, CL)
    arguments: Numbers = {number.name: number.default for number in inputs} | flags.given(
        args, inputs
    )
    options = flags.given(args, model.keywords)
    call = calls.Call(model.name, args.method, getattr(args, "source", None) or "auto")
    found = calls.interval(call, arguments, options)
    if math.isnan(found.upper):
        raise ValueError("an argument is NaN, so there is no interval")
    covers = call.method.guarantees_coverage(**options)
    if args.json:
        about = {"is_empty": found.is_empty, "method": args.method, "guarantees_coverage": covers}
        print(json.dumps(found._asdict() | about | arguments | options))
    else:
        caveat = "" if covers else ", coverage not guaranteed"
        print(f"{found}  ({args.method}, {percent(arguments['cl'])} CL{caveat})")
