"""`beltbook build`: the standard set, or one custom table."""

import argparse
import sys
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext

from lookup import registry
from lookup.keywords import Keyword
from lookup.registry.uncertainty import KEYWORDS as NUISANCE_KEYWORDS
from lookup.threads import thread_count
from tablegen import tasks
from tablegen.build import build
from tablegen.cli import flags
from tablegen.spec import RANGE_KEYWORDS, specify, standard_set


def _keywords() -> list[Keyword]:
    options = [keyword for name in RANGE_KEYWORDS for keyword in registry.model(name).keywords]
    ranges = [number for numbers in RANGE_KEYWORDS.values() for number in numbers]
    return [k for k in (*ranges, *options) if k not in NUISANCE_KEYWORDS and k.name != "dof"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With -o alone, builds the standard set. Any other choice builds one table, standard "
        "in whatever is left out. Example: beltbook build -o mine --cl 0.8 --n-max 50"
    )
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="where tables go")
    parser.add_argument("--model", help=f"{', '.join(RANGE_KEYWORDS)} (default: poisson)")
    parser.add_argument("--method", help="default: the model's default")
    flags.add_numbers(parser, "cl", "one or more confidence levels")
    flags.add_numbers(parser, "dof", "one or more degrees of freedom, for the Student model")
    flags.add_keywords(parser, _keywords())
    parser.add_argument("--workers", type=int, default=-1, help="processes (default: all cores)")


def run(args: argparse.Namespace) -> None:
    chosen = {name: getattr(args, name) for name in ("model", "method", "cl", "dof")}
    chosen = {name: value for name, value in chosen.items() if value is not None}
    chosen |= flags.given(args, _keywords())
    specs = [specify(**chosen)] if chosen else standard_set()
    workers = thread_count(args.workers)
    try:
        with tasks.processes(workers) if workers > 1 else nullcontext() as executor:
            paths = build(specs, args.output, executor=executor, progress=sys.stderr.isatty())
    except BrokenExecutor:
        raise OSError("a worker process was killed, perhaps for lack of memory") from None
    print(*paths, sep="\n")
