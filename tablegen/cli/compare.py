"""`beltbook compare`: every method's interval for one observation."""

import argparse
import json
import textwrap
from collections.abc import Iterator
from typing import Any

from lookup.levels import CL, DEFAULT_CL
from lookup.result import format_limit, limit_texts
from tablegen.arguments import all_inputs, assignments, choose_model, percent
from tablegen.cli import flags
from tablegen.comparison import IMPROBABLE, Comparison, Row, compare

_MODELS = ("poisson", "gaussian")
_WIDTH = 79


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "examples: beltbook compare --n 0 --b 3; beltbook compare --x -1.9 --sigma 4"
    flags.add_keywords(parser, (*all_inputs(_MODELS), CL))
    parser.add_argument("--json", action="store_true", help="print every digit, as JSON")


def run(args: argparse.Namespace) -> None:
    given = flags.given(args, all_inputs(_MODELS))
    model = choose_model(_MODELS, given, None)
    arguments: dict[str, Any] = {x.name: given.get(x.name, x.default) for x in model.arguments}
    if None in arguments.values():
        raise ValueError("give the observation: a count as --n, or a measurement as --x")
    options = flags.given(args, model.keywords)
    cl = DEFAULT_CL if args.cl is None else args.cl
    comparison = compare(model, arguments, cl, options)
    if args.json:
        print(json.dumps({"model": model.name, "cl": cl} | arguments | options | _json(comparison)))
        return
    print(f"{percent(cl)} CL intervals for {assignments(arguments | options)}\n")
    print(*_table(comparison), sep="\n")
    for note in _notes(comparison):
        print("", *textwrap.wrap(note, _WIDTH, break_on_hyphens=False), sep="\n")


def _json(comparison: Comparison) -> dict[str, Any]:
    intervals = [
        {"method": row.method}
        | row.interval._asdict()
        | {"is_empty": row.interval.is_empty, "guarantees_coverage": row.guarantees_coverage}
        | ({"sensitivity": row.sensitivity} if comparison.improbable else {})
        for row in comparison.rows
    ]
    return {
        "goodness_of_fit": comparison.goodness_of_fit,
        "improbable": comparison.improbable,
        "intervals": intervals,
        "left_out": comparison.left_out,
    }


def _cells(row: Row) -> dict[str, str]:
    limits = limit_texts("", *row.interval)
    cells = dict(zip(("method", "lower", "upper"), (row.method, *limits), strict=True))
    cells["sensitivity"] = "-" if row.sensitivity is None else format_limit(row.sensitivity, 0)
    return cells | {"coverage": "guaranteed" if row.guarantees_coverage else "not guaranteed"}


def _table(comparison: Comparison) -> Iterator[str]:
    rows = [_cells(row) for row in comparison.rows]
    names = [name for name in rows[0] if name != "sensitivity" or comparison.improbable]
    lines = [names, *([row[name] for name in names] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for method, *numbers, coverage in lines:
        aligned = map(str.rjust, numbers, widths[1:])
        yield "  ".join([method.ljust(widths[0]), *aligned, coverage])


def _notes(comparison: Comparison) -> Iterator[str]:
    if comparison.improbable:
        fit = comparison.goodness_of_fit
        yield (
            f"This observation is improbable for every mu: its goodness of fit is "
            f"{f'{fit:.2g}' if fit else 'nearly 0'}, under {IMPROBABLE:.0%}. Check the model, and "
            "quote the sensitivity (the mean upper limit without signal) beside the limit."
        )
    for reason in dict.fromkeys(comparison.left_out.values()):
        methods = [name for name, why in comparison.left_out.items() if why == reason]
        yield f"Left out ({reason}): {', '.join(methods)}."
