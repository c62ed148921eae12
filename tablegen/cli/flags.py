"""Command-line options made from the registry's arguments and keywords."""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from lookup import cl_from_sigma
from lookup.keywords import Choice, Keyword, Pair


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def number(text: str) -> float:
    return float(text)


def level(text: str) -> float:
    """0.95, 95% or 2sigma."""
    if text.endswith("%"):
        return float(f"{text[:-1].strip()}e-2")
    sigmas = text.lower().removesuffix("sigma").removesuffix("σ")
    return float(text if sigmas == text.lower() else cl_from_sigma(float(sigmas)))


def _reader(name: str) -> Callable[[str], float]:
    return level if name == "cl" else number


def numbers(text: str, read: Callable[[str], float] = number) -> list[float]:
    return [read(word) for word in text.strip("()[] ").split(",") if word]


class _Extend(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        so_far = getattr(namespace, self.dest) or []
        setattr(namespace, self.dest, so_far + [value for group in values for value in group])


def add_numbers(parser: argparse.ArgumentParser, name: str, meaning: str, **more: Any) -> None:
    """An option that takes several numbers: after spaces, after commas, or by being repeated."""

    def values(text: str) -> list[float]:
        return numbers(text, _reader(name))

    parser.add_argument(flag(name), type=values, nargs="+", action=_Extend, help=meaning, **more)


def add_keywords(
    parser: argparse.ArgumentParser, keywords: Iterable[Keyword], required: Iterable[str] = ()
) -> None:
    """One option for each distinct name. Those not given are None; see given()."""
    for name, keyword in {keyword.name: keyword for keyword in keywords}.items():
        default = keyword.default
        shown = f"{default:g}" if isinstance(default, float) else default
        meaning = keyword.meaning + ("" if default is None else f" (default: {shown})")
        meaning = meaning.replace("%", "%%")
        if isinstance(keyword, Pair):
            first, second = (part.name.removeprefix(f"{name}_").upper() for part in keyword.parts)
            add_numbers(parser, name, meaning, metavar=f"{first} {second}")
        elif isinstance(keyword, Choice):
            parser.add_argument(flag(name), choices=keyword.choices, help=meaning)
        else:
            parser.add_argument(
                flag(name), type=_reader(name), required=name in required, help=meaning
            )


def given(args: argparse.Namespace, keywords: Iterable[Keyword]) -> dict[str, Any]:
    """The values that the user gave, by keyword name."""
    values = {keyword.name: getattr(args, keyword.name) for keyword in keywords}
    return {name: value for name, value in values.items() if value is not None}


def add_table_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH",
        help="table files, or directories of them (default: the standard set)",
    )  # fmt: skip


def table_paths(args: argparse.Namespace) -> list[Path]:
    from tablegen.spec import standard_paths

    paths = []
    for path in args.paths:
        found = sorted(path.glob("*.h5")) if path.is_dir() else [path]
        if not found:
            raise ValueError(f"there is no table (*.h5) in {path}")
        paths += found
    return paths or standard_paths()
