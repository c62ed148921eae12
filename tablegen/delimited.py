"""Reads delimited text in blocks, keeping each record's own text and line number."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, TextIO

DELIMITERS = (",", ";", "\t", "|")

_BLOCK_CHARACTERS = 1 << 17
_LONGEST_CELL = 1 << 24  # bounds what an unclosed quote can swallow
_LONGEST_TITLE = 200  # lines

Record = tuple[int, str, list[str]]  # line, text, cells


class Block(NamedTuple):
    """Consecutive records, without the blank ones. All have as many cells as the header."""

    lines: Sequence[int]  # where each starts
    texts: list[str]  # as written, without the line ending
    cells: list[str]  # row after row

    @property
    def width(self) -> int:
        return len(self.cells) // len(self.texts)

    def column(self, place: int) -> list[str]:
        return self.cells[place :: self.width]

    def halves(self) -> tuple["Block", "Block"]:
        row = len(self.texts) // 2
        cell = row * self.width
        return (
            Block(self.lines[:row], self.texts[:row], self.cells[:cell]),
            Block(self.lines[row:], self.texts[row:], self.cells[cell:]),
        )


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
            block = self._regular(lines) or self._rectangular(self._records(lines))
            if block.texts:
                yield block
            lines = self._stream.readlines(_BLOCK_CHARACTERS)

    def _regular(self, lines: list[str]) -> Block | None:
        """The quick way, for lines that each hold one full record."""
        width, delimiter = len(self.header.names), self.header.delimiter
        texts = list(map(str.rstrip, lines, repeat("\r\n")))
        joined = delimiter.join(texts)
        if '"' not in joined:
            if set(map(str.count, texts, repeat(delimiter))) != {width - 1}:
                return None
            cells = joined.split(delimiter)
        else:
            cells = []
            try:
                for row in _parse(lines, delimiter):
                    if len(row) != width:
                        return None
                    cells += row
            except csv.Error:  # perhaps only because the block ends inside quotes
                return None
        if len(cells) != width * len(lines):
            return None
        if not any(all(map(str.strip, cells[place::width])) for place in range(width)):
            return None  # a record may be blank
        self._line += len(lines)
        return Block(range(self._line - len(lines), self._line), texts, cells)

    def _records(self, lines: list[str]) -> Iterator[Record]:
        """Reads past the lines given if the last of them ends inside quotes."""

        def further() -> Iterator[str]:
            for line in iter(self._stream.readline, ""):
                lines.append(line)
                yield line

        reader = _parse(chain(lines.copy(), further()), self.header.delimiter)
        done = 0
        while done < len(lines):
            try:
                row = next(reader)
            except csv.Error as error:
                raise ValueError(
                    f"line {self._line + done}: a quote is unclosed or misplaced ({error}); "
                    'inside a quoted cell, write " as ""'
                ) from None
            yield self._line + done, "".join(lines[done : reader.line_num]).rstrip("\r\n"), row
            done = reader.line_num
        self._line += done

    def _rectangular(self, records: Iterator[Record]) -> Block:
        """Drop blank records, and add or drop empty cells at the end of the others."""
        width, delimiter = len(self.header.names), self.header.delimiter
        lines, texts, cells = [], [], []
        for line, text, row in records:
            if not "".join(row).strip():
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
            cells += row[:width]
        return Block(lines, texts, cells)


def _find_header(
    opening: list[str], rank: Callable[[list[str]], int], delimiters: Sequence[str]
) -> tuple[Header, int]:
    """The header, and the number of its last line."""
    candidates = []
    for start in islice((i for i, line in enumerate(opening) if line.strip()), _LONGEST_TITLE):
        for delimiter in delimiters:
            reader = _parse(islice(opening, start, None), delimiter, strict=False)
            try:
                candidates.append((start, next(reader), delimiter, start + reader.line_num))
            except csv.Error as error:
                raise ValueError(f"line {start + 1}: this is not delimited text: {error}") from None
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
