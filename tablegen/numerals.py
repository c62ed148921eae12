"""Numbers as the cells of a delimited file hold them, with a decimal point or a decimal comma."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lookup.arrays import Floats

MARKS = {".": "point", ",": "comma"}

_FRACTION = re.compile(r"[+\-−]?\d*([.,])\d+([eE][+\-−]?\d+)?")
_PERHAPS_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2}([.,])\d{3}")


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
                cells = [cell.replace(",", ".").replace("−", "-") for cell in cells]
            return np.fromiter(map(float, cells), np.float64, len(cells))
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
        # Ten digits round by under 1e-7 here, and keep seven digits of the interval's width.
        short = (upper < 1e3) & (lower < 0.999 * upper)
        number = '"{}"' if self.mark == self.delimiter else "{}"
        forms = [number.format("%r"), number.format("%.10g"), "empty%.0s"]
        templates = np.array([2 * (self.delimiter + form) + "\n" for form in forms], object)
        template = "".join(templates[np.where(upper == 0, 2, short)].tolist())
        text = template % tuple(np.column_stack([lower, upper]).ravel().tolist())
        return text.replace(".", self.mark).splitlines()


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
