"""Numbers as the cells of a delimited file hold them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lookup.arrays import Floats

MARKS = {".": "point", ",": "comma"}

_FRACTION = re.compile(r"[+\-−]?\d*([.,])\d+([eE][+\-−]?\d+)?")
_PERHAPS_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2}([.,])\d{3}")
_THREE_DIGITS = np.array([f"{i:03}" for i in range(1000)], "S4")
_WHOLE_PART = np.arange(1000).astype("S4")


class Notation(NamedTuple):
    delimiter: str
    mark: str

    def read(self, cells: list[str]) -> Floats:
        """The cells' values. The message of a ValueError is about the first cell."""
        text = "\0".join(cells)
        other = "," if self.mark == "." else "."
        try:
            if other in text or "_" in text:  # float() takes 1_000
                raise ValueError
            if self.mark == "," or "−" in text:
                text = text.replace(",", ".").replace("−", "-")
                return np.array(text.split("\0", len(cells) - 1), np.float64)
            return np.array(cells, np.float64)
        except ValueError:
            raise ValueError(self._fault(cells[0].strip(), other)) from None

    def _fault(self, cell: str, other: str) -> str:
        if not cell:
            return "the cell is empty; write nan for a missing value"
        if cell.endswith("%"):
            return f"{cell!r} is a percentage; write a plain number, such as 0.9 for 90%"
        if other in cell and re.fullmatch(r"[\d.,eE+\-−]+", cell):
            return (
                f"{cell!r} has a {MARKS[other]}, but the decimal mark so far is a "
                f"{MARKS[self.mark]}; remove thousands separators, or name the mark with --decimal"
            )
        return f"{cell!r} is not a number"

    def write(self, lower: Floats, upper: Floats) -> list[str]:
        """The two cells of each interval, with a delimiter before each."""
        limits = np.column_stack([lower, upper])
        # Nine decimals keep eight digits of these limits and of their difference.
        fits = (limits == 0) | ((limits >= 0.01) & (limits < 999))
        ordinary = fits[:, 0] & fits[:, 1] & (upper >= lower + 0.01)
        quote = '"' if self.mark == self.delimiter else ""
        texts = self._nine_decimals(np.where(ordinary[:, None], limits, 0), quote)
        template = 2 * f"{self.delimiter}{quote}%r{quote}"
        empty = 2 * f"{self.delimiter}empty"
        others = np.flatnonzero(~ordinary)
        for row, low, high in zip(others.tolist(), *limits[others].T.tolist(), strict=True):
            texts[row] = (template % (low, high)).replace(".", self.mark) if high else empty
        return texts

    def _nine_decimals(self, limits: Floats, quote: str) -> list[str]:
        """Spells three digits at a time from a table, several times faster than format()."""
        rest = np.rint(limits * 1e9).astype(np.int64)
        words = np.zeros((*limits.shape, 7), "S4")  # padded with NUL, which is dropped at the end
        for place in (5, 4, 3):
            rest, digits = np.divmod(rest, 1000)
            words[..., place] = _THREE_DIGITS[digits]
        words[..., 0] = self.delimiter + quote
        words[..., 1] = _WHOLE_PART[rest]
        words[..., 2] = self.mark
        words[limits == 0, 2:6] = b""
        words[..., 6] = np.array([quote, quote + "\n"], "S4")
        return words.tobytes().translate(None, b"\0").decode().splitlines()


def is_ambiguous(cell: str, delimiter: str) -> bool:
    """Whether the cell's mark could as well separate thousands, in a file with this delimiter."""
    match = _PERHAPS_THOUSANDS.fullmatch(cell.strip())
    return bool(match and (match[1] == "," or delimiter == ";"))


def shown_mark(cells: Iterable[str], delimiter: str) -> str:
    """The decimal mark of the first cell that leaves no doubt of it, or ""."""
    for cell in cells:
        if (match := _FRACTION.fullmatch(cell.strip())) and not is_ambiguous(cell, delimiter):
            return match[1]
    return ""


def usual_mark(delimiter: str) -> str:
    """Spreadsheets save with semicolons where the comma is taken as the decimal mark."""
    return "," if delimiter == ";" else "."
