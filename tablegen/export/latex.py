"""Floats to paste into a paper. They need no package, and are split until each fits a page."""

import math
import re
from collections.abc import Iterator

from tablegen import markup
from tablegen.export import spelling
from tablegen.export.selection import Cell, Selection
from tablegen.export.sheets import Sheet, method_text, sheets

# Sizes at \footnotesize in the standard classes, whose pages are narrow. Widths are in ems.
_PAGE_WIDTH, _PAGE_LINES = 38.8, 36
_COLUMN_GAP = 0.6
_DIGIT_WIDTH = 0.5
_WIDTHS = dict.fromkeys(".[] ", 0.28) | dict.fromkeys("-=%CL", 0.84) | {",": 0.45, "e": 1.8}
_BLOCK_LINES = 3  # of a tabular, besides its rows
_FLOATS_HELD = 8  # LaTeX can keep only so many waiting

_SYMBOLS = {"mu": r"\mu", "sigma": r"\sigma", "CL": r"\mathrm{CL}", "dof": r"\mathrm{dof}"}


def _symbol(label: str) -> str:
    return "/".join(_SYMBOLS.get(word, word) for word in label.split("/"))


def _number(text: str) -> str:
    power = re.sub(r"e(-?)\+?0*(\d+)", r"{\\times}10^{\1\2}", text)
    return power.replace("%", r"\%")


def _cell(cell: Cell) -> str:
    return f"$[{_number(cell[0])}, {_number(cell[1])}]$" if cell else spelling.EMPTY


def _width(text: str) -> float:
    """Of plain text once it is set as mathematics, where e becomes a power of ten."""
    return sum(_WIDTHS.get(char, _DIGIT_WIDTH) for char in text)


def _parts(count: int, most: int) -> list[slice]:
    """The fewest parts of at most `most`, of nearly equal length."""
    size = math.ceil(count / math.ceil(count / most))
    return [slice(start, start + size) for start in range(0, count, size)]


def _column_parts(sheet: Sheet) -> list[slice]:
    """The fewest that each fit across the page."""
    room = _PAGE_WIDTH - max(map(_width, [sheet.down, *sheet.row_headings])) - _COLUMN_GAP
    widths = []
    for heading, cells in zip(sheet.column_headings, zip(*sheet.cells, strict=True), strict=True):
        texts = [f"[{','.join(cell)}]" if cell else spelling.EMPTY for cell in cells]
        widths.append(max(map(_width, [f"{sheet.across} = {heading}", *texts])) + _COLUMN_GAP)
    for most in range(int(room / min(widths)), 1, -1):
        parts = _parts(len(widths), most)
        if all(sum(widths[part]) <= room for part in parts):
            return parts
    return _parts(len(widths), 1)


def _tabular(sheet: Sheet, rows: slice, columns: slice) -> list[str]:
    headings = [f"${_symbol(sheet.across)} = {_number(x)}$" for x in sheet.column_headings[columns]]
    body = [
        " & ".join([f"${_number(heading)}$", *map(_cell, cells[columns])]) + r" \\"
        for heading, cells in zip(sheet.row_headings[rows], sheet.cells[rows], strict=True)
    ]
    return [
        rf"\begin{{tabular}}{{r{'c' * len(headings)}}}",
        r"\hline\noalign{\smallskip}",
        " & ".join([f"${_symbol(sheet.down)}$", *headings]) + r" \\",
        r"\noalign{\smallskip}\hline\noalign{\smallskip}",
        *body,
        r"\noalign{\smallskip}\hline",
        r"\end{tabular}\par\medskip",
    ]


def _pages(sheet: Sheet) -> Iterator[list[str]]:
    """The tabulars of each float. Short ones share a float."""
    row_parts = _parts(len(sheet.cells), _PAGE_LINES - _BLOCK_LINES)
    tabulars = [
        _tabular(sheet, rows, columns) for columns in _column_parts(sheet) for rows in row_parts
    ]
    for page in _parts(len(tabulars), _PAGE_LINES // (row_parts[0].stop + _BLOCK_LINES)):
        yield [line for tabular in tabulars[page] for line in tabular]


def _floats(selection: Selection) -> Iterator[list[str]]:
    table = selection.table
    for sheet in sheets(selection):
        level = sheet.level and rf" at {markup.latex(sheet.level)}~CL"
        title = f"Intervals for ${_symbol(selection.quantity)}${level}"
        for index, page in enumerate(_pages(sheet)):
            rest = ", continued." if index else f". {markup.latex(method_text(selection))}"
            yield [
                r"\begin{table*}[tp]\frenchspacing",
                rf"\caption{{{title}{rest}}}",
                r"\centering\footnotesize\smallskip",
                rf"\setlength{{\tabcolsep}}{{{_COLUMN_GAP / 2}em}}",
                *page,
                rf"{{\scriptsize From beltbook, edition {table.edition}, SHA-256",
                rf"\texttt{{{table.sha256}}}\par}}",
                r"\end{table*}",
            ]


def lines(selection: Selection) -> Iterator[str]:
    for index, float_lines in enumerate(_floats(selection)):
        if index and index % _FLOATS_HELD == 0:
            yield r"\clearpage"
        yield from float_lines
