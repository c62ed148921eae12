"""`beltbook batch`: append intervals to every row of a CSV file."""

import argparse
import codecs
import io
import os
import sys
from typing import Any

from tqdm import tqdm

from lookup import calls, registry
from lookup.keywords import Keyword, Pair
from lookup.levels import CL
from lookup.threads import thread_count
from tablegen import batch, columns, files
from tablegen.arguments import all_inputs
from tablegen.cli import flags
from tablegen.delimited import DELIMITERS
from tablegen.numerals import MARKS

# Bytes that are not valid text pass through the user's columns unchanged.
_UNDECODABLE = "surrogateescape"


def _keywords() -> list[Keyword]:
    return [CL, *all_inputs(registry.MODEL_NAMES)]


def _assignment(text: str) -> tuple[str, str]:
    keyword, equals, heading = text.partition("=")
    known = {name for x in registry.MODEL_NAMES for name in columns.column_names(registry.model(x))}
    if not equals or columns.key(keyword) not in known:
        raise argparse.ArgumentTypeError(f"expected KEYWORD=HEADING, such as b=bkg; got {text!r}")
    return heading, columns.key(keyword)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown text encoding {name!r}") from None
    return name


def _delimiter(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: beltbook batch counts.csv -o limits.csv --cl 0.95"
    add = parser.add_argument
    add("input", metavar="IN.csv", help="the file to read, or - for standard input")
    add("-o", "--output", metavar="OUT.csv", help="the file to write (default: standard output)")
    add("--model", choices=registry.MODEL_NAMES, help="(default: the one that the columns fit)")
    add("--column", type=_assignment, action="append", default=[], metavar="KEYWORD=HEADING",
        help="read a keyword from a column with another name")  # fmt: skip
    add("--keep", action="append", default=[], metavar="HEADING",
        help="copy a column without reading it, though it looks like a keyword")  # fmt: skip
    add("--prefix", default="", help="goes before the names lower and upper")
    add("--delimiter", type=_delimiter, choices=DELIMITERS, metavar="CHARACTER",
        help="one of , ; | tab (default: the header's)")  # fmt: skip
    add("--decimal", choices=MARKS, metavar="MARK", help=". or , (default: the first rows')")
    add("--encoding", type=_encoding, help="of input and output (default: UTF-8)")
    add("--workers", type=int, default=1, help="threads; -1 uses all cores (default: 1)")
    flags.add_keywords(parser, [calls.SOURCE])
    shared: Any = parser.add_argument_group("one value for all rows, in place of a column")
    shared.add_argument("--method", help="a method of the model; see beltbook poisson --help")
    flags.add_keywords(shared, _keywords())


def _options(args: argparse.Namespace) -> dict[str, Any]:
    keywords = {keyword.name: keyword for keyword in _keywords()}
    options = {"method": args.method} if args.method else {}
    for name, value in flags.given(args, keywords.values()).items():
        keyword = keywords[name]
        options |= keyword.split(value) if isinstance(keyword, Pair) else {name: value}
    return options


def run(args: argparse.Namespace) -> None:
    settings = batch.Settings(
        options=_options(args),
        renamed=dict(args.column) | dict.fromkeys(args.keep, ""),
        model=args.model,
        delimiter=args.delimiter,
        decimal=args.decimal,
        prefix=args.prefix,
        source=args.source or "auto",
        workers=thread_count(args.workers),
    )
    encoder = codecs.getincrementalencoder(args.encoding or "utf-8")(_UNDECODABLE)
    raw = sys.stdin.buffer if args.input == "-" else open(args.input, "rb")  # noqa: SIM115
    size = os.path.getsize(args.input) if args.input != "-" else 0
    with (
        io.TextIOWrapper(raw, args.encoding or "utf-8-sig", _UNDECODABLE, newline="") as text,
        files.output(args.output) as output,
        tqdm(
            total=size or None,
            unit="B",
            unit_scale=True,
            leave=False,
            disable=output.isatty() or not sys.stderr.isatty(),
        ) as progress,
    ):
        for piece in batch.extended(text, settings):
            written = output.write(encoder.encode(piece))
            progress.update(raw.tell() - progress.n if size else written)
