"""The `beltbook` command.

Each subcommand is a module here with `configure(parser)` and `run(args)`, imported only when
used. `run` reports bad input by raising ValueError or OSError, and may return an exit status.
"""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

# Name: (module, one line of help).
COMMANDS = {
    "poisson": ("interval", "interval for a signal counted over a background"),
    "gaussian": ("interval", "interval for a non-negative mean with known sigma"),
    "student": ("interval", "interval for a non-negative mean with estimated sigma"),
    "binomial": ("interval", "interval for a proportion, also after selection"),
    "onoff": ("interval", "interval for a signal from on-source and off-source counts"),
    "compare": ("compare", "every method's interval for one observation"),
    "plot": ("plot", "draw belts, coverage, limits, sensitivity or likelihoods"),
    "batch": ("batch", "append intervals to every row of a CSV file"),
    "export": ("export", "write a table as CSV, JSON, Markdown, LaTeX, HEPData or a C header"),
    "publish": ("publish", "write the tables as a static web site"),
    "build": ("build", "build the standard tables, or a custom one"),
    "verify": ("verify", "check tables against their hashes and the kernels"),
    "info": ("info", "describe a table and how to cite it"),
}
_BAD_INPUT, _INTERRUPTED, _BROKEN_PIPE = 2, 130, 141


class _Help(argparse.HelpFormatter):
    def _format_args(self, action: argparse.Action, default_metavar: str) -> str:
        """Show a pair as LOW HIGH, which argparse would take for a list of any length."""
        if isinstance(action.metavar, str) and " " in action.metavar:
            return action.metavar
        return super()._format_args(action, default_metavar)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _normalised(words: Sequence[str]) -> list[str]:
    """Accept --b_error for --b-error, and values such as -1e-3, which argparse takes for flags."""
    result = []
    for word in words:
        if word.startswith("--"):
            flag, equals, value = word.partition("=")
            result.append(flag.replace("_", "-") + equals + value)
        else:
            negative = re.match(r"-(\.?\d|inf$)", word)
            result.append(f" {word}" if negative else word)
    return result


def _parser(chosen: str) -> argparse.ArgumentParser:
    from lookup import __version__

    parser = _Parser(
        prog="beltbook",
        description="Confidence intervals for parameters that cannot be negative.",
        epilog="example: beltbook poisson --n 0 --b 2.88",
    )
    parser.add_argument("--version", action="version", version=f"beltbook {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False, formatter_class=_Help
        )
        if name == chosen:
            module = import_module(f"tablegen.cli.{module_name}")
            command.set_defaults(command=name, run=module.run)
            module.configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = _normalised(sys.argv[1:] if argv is None else argv) or ["--help"]
    try:
        args, unknown = _parser(words[0]).parse_known_args(words)
        if unknown:
            raise ValueError(
                f"unrecognized arguments: {' '.join(unknown)} (see beltbook {words[0]} --help)"
            )
        status: int | None = args.run(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flush fails
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        print("beltbook: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except (ValueError, OSError, ArithmeticError, MemoryError, ImportError) as error:
        reason = " ".join(str(error).split()) or type(error).__name__
        print(f"beltbook: error: {reason}", file=sys.stderr)
        return _BAD_INPUT
