"""Appends the limits to every row of a delimited file, a block of rows at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple, TextIO

from lookup.arrays import Values
from lookup.registry.entries import Model
from tablegen import columns, numerals
from tablegen.batch_limits import Calculator
from tablegen.delimited import DELIMITERS, Block, Header, Reader


class Settings(NamedTuple):
    options: dict[str, Values]  # keywords for all rows, with pairs as their two parts
    renamed: dict[str, str]  # keywords by heading, and "" for a column to leave alone
    model: str | None
    delimiter: str | None
    decimal: str | None
    prefix: str
    source: str
    workers: int


def extended(stream: TextIO, settings: Settings) -> Iterator[str]:
    """The output in pieces. The first comes only once the header and its block have passed."""
    renamed = {columns.key(heading): name for heading, name in settings.renamed.items()}
    recogniser = columns.Recogniser(settings.model, settings.options, renamed)
    reader = Reader(stream, recogniser.rank, settings.delimiter or DELIMITERS)
    header = reader.header
    try:
        layout = recogniser.layout(header.names)
        pending = _extended_header(header, settings.prefix)
    except ValueError as error:
        raise ValueError(f"line {header.line}: {error}") from None
    _check_options(layout.model, settings.options)

    calculator = None
    for block in reader.blocks():
        if calculator is None:
            mark = settings.decimal or _decimal_mark(block, header, list(layout.columns.values()))
            notation = numerals.Notation(header.delimiter, mark)
            calculator = Calculator(
                layout, header.names, notation, settings.options, settings.source, settings.workers
            )
        limits = calculator.notation.write(*calculator.limits(block))
        pieces = [header.newline] * (3 * len(limits))
        pieces[::3], pieces[1::3] = block.texts, limits
        yield pending + "".join(pieces)
        pending = ""
    yield pending


def _extended_header(header: Header, prefix: str) -> str:
    added = [f"{prefix}lower", f"{prefix}upper"]
    if set(prefix) & {header.delimiter, '"', "\r", "\n"}:
        raise ValueError(f"--prefix {prefix!r} holds a delimiter, a quote or a line break")
    for name in header.names:
        if columns.key(name) in map(columns.key, added):
            raise ValueError(
                f"there is already a column {name!r}; name the new ones with, say, --prefix new_"
            )
    return header.delimiter.join([header.text, *added]) + header.newline


def _check_options(model: Model, options: dict[str, Values]) -> None:
    """Refuse a bad option as such, rather than as a fault of the first row."""
    numbers = model.numbers()
    for name, value in options.items():
        if name == "method":
            model.method(value)
        elif name not in numbers:
            model.keyword(name)
        elif not isinstance(value, str):
            numbers[name].check(value)


def _decimal_mark(block: Block, header: Header, used: Sequence[int]) -> str:
    """The mark that the first block shows: in the columns read, or failing that in any."""
    delimiter = header.delimiter
    read = chain.from_iterable(zip(*map(block.column, used), strict=True))
    if mark := numerals.shown_mark(read, delimiter):
        return mark
    # Among commas, a quoted 1,5 in the user's own column is more likely a list than a number.
    mark = numerals.shown_mark(() if delimiter == "," else block.cells, delimiter)
    for place in used:
        for line, cell in zip(block.lines, block.column(place), strict=True):
            if numerals.is_ambiguous(cell, delimiter) and not (mark and mark in cell):
                raise ValueError(
                    f"line {line}, column {header.names[place]!r}: {cell!r} is ambiguous, as its "
                    "mark may be a decimal mark or a thousands separator; name the decimal mark "
                    "with --decimal, or remove the separators"
                )
    return mark or numerals.usual_mark(delimiter)
