"""`beltbook plot`: a figure, written to a file."""

import argparse
import inspect
from typing import Any

from lookup.analysis.posterior import CALIBRATION, PRIOR
from lookup.keywords import Number
from lookup.levels import CL
from tablegen.arguments import all_inputs
from tablegen.cli import flags

_KINDS = {
    "belt": "the intervals for every observation",
    "coverage": "the probability that the interval holds mu",
    "limits": "the limits against the background (given --n) or the observation",
    "sensitivity": "the upper limit expected without signal",
    "likelihood": "of one observation, or of several and their product",
    "posterior": "of a counted signal",
    "region": "for signal and background together, from on/off counts",
}
_MODELS = ("poisson", "gaussian", "student", "onoff")
_FIGURE_KEYWORDS = (
    CL,
    Number("mu_max", "greatest mu to show"),
    Number("b_max", "greatest background to show"),
    PRIOR,
    CALIBRATION,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: beltbook plot coverage --b 3 --method bayes,giunti -o coverage.pdf"
    kinds = "; ".join(f"{kind}: {meaning}" for kind, meaning in _KINDS.items())
    parser.add_argument("kind", choices=_KINDS, metavar="KIND", help=kinds)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="PNG, PDF or SVG")
    parser.add_argument("--model", help=f"{', '.join(_MODELS)} (default: as the arguments imply)")
    parser.add_argument(
        "--method", action="append", help="several are overlaid: repeat it, or use commas"
    )
    flags.add_keywords(parser, _FIGURE_KEYWORDS)
    for name, keyword in {keyword.name: keyword for keyword in all_inputs(_MODELS)}.items():
        if isinstance(keyword, Number):  # a likelihood takes one for each experiment
            parser.add_argument(flags.flag(name), type=_one_or_more, help=keyword.meaning)
        else:
            flags.add_keywords(parser, [keyword])


def _one_or_more(text: str) -> float | list[float]:
    try:
        values = flags.numbers(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text.strip()!r} is not a number") from None
    return values[0] if len(values) == 1 else values


def run(args: argparse.Namespace) -> None:
    from tablegen import plot

    draw = getattr(plot, args.kind)
    keywords: dict[str, Any] = flags.given(args, _FIGURE_KEYWORDS)
    if args.model is not None:
        keywords["model"] = args.model
    if args.method:
        keywords["method"] = [name.strip() for name in ",".join(args.method).split(",")]
    for name in sorted(keywords.keys() - inspect.signature(draw).parameters.keys()):
        raise ValueError(f"{flags.flag(name)} does not apply to a plot of the {args.kind}")
    keywords |= flags.given(args, all_inputs(_MODELS))
    plot.save(draw(plot.new_axes(), **keywords), args.output)
