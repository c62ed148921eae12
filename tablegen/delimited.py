"""Reads delimited text in blocks, keeping each record's own text and line number."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple, TextIO

DELIMITERS = (",", ";", "\t", "|")

_BLOCK_CHARACTERS = 1 << 17
_LONGEST_CELL = 1 << 24  # bounds what an unclosed quote can swallow
_LONGEST_TITLE = 200  # lines


class Block(NamedTuple):
    """Consecutive records, without the blank ones. All have as many cells as the header."""

    lines: Sequence[int]  # where each starts
    texts: list[str]  # as written, without the line ending
    rows: list[list[str]]

    def part(self, start: int, stop: int | None) -> "Block":
        return Block(self.lines[start:stop], self.texts[start:stop], self.rows[start:stop])


class Header(NamedTuple):
    line: int
    text: str
    names: list[str]
    delimiter: str
    newline: str


def _parse(lines: Iterator[str] | list[str], delimiter: str, strict: bool = True) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-").replace(",", "").replace(".", "").isdigit()


class Reader:
    """A table under its header: the first of the opening lines that `rank` puts highest."""

    def __init__(
        self,
        stream: TextIO,
        rank: Callable[[list[str]], int],
        delimiters: Sequence[str] = DELIMITERS,
    ) -> None:
        csv.field_size_limit(_LONGEST_CELL)
        self._stream = stream
        opening = stream.readlines(_BLOCK_CHARACTERS)
        self.header, end = _find_header(opening, rank, delimiters)
        self._line = end + 1
        self._opening = opening[end:]

    def blocks(self) -> Iterator[Block]:
        lines = self._opening or self._stream.readlines(_BLOCK_CHARACTERS)
        while lines:
            block = self._rectangular(self._records(lines))
            if block.rows:
                yield block
            lines = self._stream.readlines(_BLOCK_CHARACTERS)

    def _records(self, lines: list[str]) -> Block:
        first = self._line
        try:
            rows = list(_parse(lines, self.header.delimiter))
        except csv.Error:  # perhaps only because the block ends inside quotes
            rows = []
        if len(rows) != len(lines):
            return self._multiline_records(lines)
        self._line += len(lines)
        return Block(range(first, self._line), [line.rstrip("\r\n") for line in lines], rows)

    def _multiline_records(self, lines: list[str]) -> Block:
        def further() -> Iterator[str]:
            for line in iter(self._stream.readline, ""):
                lines.append(line)
                yield line

        reader = _parse(chain(lines.copy(), further()), self.header.delimiter)
        starts, texts, rows, done = [], [], [], 0
        while done < len(lines):
            starts.append(self._line + done)
            try:
                rows.append(next(reader))
            except csv.Error as error:
                raise ValueError(
                    f"line {starts[-1]}: a quote is unclosed or misplaced ({error}); "
                    'inside a quoted cell, write " as ""'
                ) from None
            texts.append("".join(lines[done : reader.line_num]).rstrip("\r\n"))
            done = reader.line_num
        self._line += done
        return Block(starts, texts, rows)

    def _rectangular(self, block: Block) -> Block:
        """Drop blank records, and add or drop empty cells at the end of the others."""
        width, delimiter = len(self.header.names), self.header.delimiter
        filled = list(map(str.strip, map("".join, block.rows)))
        if set(map(len, block.rows)) == {width} and all(filled):
            return block
        lines, texts, rows = [], [], []
        for line, text, row, content in zip(*block, filled, strict=True):
            if not content:
                continue
            if len(row) < width:
                text += delimiter * (width - len(row))
                row += [""] * (width - len(row))
            elif len(row) > width:
                if "".join(row[width:]).strip():
                    raise ValueError(
                        f"line {line}, column {width + 1}: {len(row)} cells under a header of "
                        f"{width}; a cell that holds {delimiter!r} must be in quotes"
                    )
                text = text.rsplit(delimiter, len(row) - width)[0]
            lines.append(line)
            texts.append(text)
            rows.append(row)
        return Block(lines, texts, rows)


def _find_header(
    opening: list[str], rank: Callable[[list[str]], int], delimiters: Sequence[str]
) -> tuple[Header, int]:
    """The header, and the number of its last line."""
    candidates = []
    for start in islice((i for i, line in enumerate(opening) if line.strip()), _LONGEST_TITLE):
        for delimiter in delimiters:
            reader = _parse(islice(opening, start, None), delimiter, strict=False)
            candidates.append((start, next(reader), delimiter, start + reader.line_num))
    if not candidates:
        raise ValueError("the input is empty")
    start, names, delimiter, end = max(candidates, key=lambda c: (rank(c[1]), -c[0], len(c[1])))
    for line, cells, separator, _ in candidates:
        is_data = len(cells) == len(names) > 1 and all(map(_is_number, cells))
        if line < start and separator == delimiter and is_data:
            raise ValueError(f"line {line + 1}: numbers come before the header on line {start + 1}")
    whole = "".join(opening[start:end])
    newline = "\r\n" if whole.endswith("\r\n") else "\n"
    return Header(start + 1, whole.rstrip("\r\n"), names, delimiter, newline), end
