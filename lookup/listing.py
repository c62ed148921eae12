"""Arrays of intervals as a short table, in text or HTML: one row each, the middle left out."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

import numpy as np

from lookup.arrays import Values
from lookup.containers import kind_of

Cells = Callable[[float, float], tuple[str, str]]  # the text of one interval's two limits
Row = tuple[str, str, str]  # label, lower, upper

_HEADER: Row = ("", "lower", "upper")
_GAP = "..."
_MOST_ROWS, _MOST_IN_A_LIST = 20, 4


class Listing(NamedTuple):
    caption: str
    rows: list[Row]

    def text(self) -> str:
        rows = [_HEADER, *self.rows] if self.rows else []
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            f"{label:<{widths[0]}}  {lower:>{widths[1]}}  {upper:>{widths[2]}}"
            for label, lower, upper in rows
        ]
        return "\n".join([self.caption, *lines])

    def html(self) -> str:
        caption = f"<p>{escape(self.caption)}</p>"
        if not self.rows:
            return caption
        head = "".join(f"<th>{cell}</th>" for cell in _HEADER)
        body = "".join(
            "<tr><th>{}</th><td>{}</td><td>{}</td></tr>".format(*map(escape, row))
            for row in self.rows
        )
        return f"{caption}<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def listing(lower: Values, upper: Values, cells: Cells) -> Listing:
    if kind_of(upper) == "awkward":
        return _jagged_listing(lower, upper, cells)
    caption = f"Interval of shape {np.shape(upper)}"
    if kind_of(upper.data if kind_of(upper) == "xarray" else upper) == "dask":
        return Listing(f"{caption}, not computed yet: pass it to dask.compute", [])
    lowers, uppers = np.broadcast_arrays(_array(lower), _array(upper))
    mask = np.broadcast_to(np.ma.getmask(upper) if kind_of(upper) == "masked" else 0, uppers.shape)

    def row(position: int) -> Row:
        index = tuple(map(int, np.unravel_index(position, uppers.shape)))
        shown = ("--", "--") if mask[index] else cells(float(lowers[index]), float(uppers[index]))
        return _label(upper, index), *shown

    counts = _counted(empty=np.sum((uppers == 0) & (mask == 0)), masked=np.count_nonzero(mask))
    return Listing(caption + counts, _ends(uppers.size, row, _MOST_ROWS))


def _array(limits: Values) -> Values:
    return limits.to_numpy(float, na_value=np.nan) if kind_of(limits) == "pandas" else limits


def _label(limits: Values, index: tuple[int, ...]) -> str:
    labels: list[object] = list(index)
    if kind_of(limits) == "pandas":
        labels = [axis[i : i + 1].tolist()[0] for axis, i in zip(limits.axes, index, strict=True)]
    elif kind_of(limits) == "xarray":
        known = getattr(limits, "indexes", {})
        labels = [
            f"{dim}={known[dim][i] if dim in known else i}"
            for dim, i in zip(limits.dims, index, strict=True)
        ]
    return ", ".join(map(str, labels))


def _jagged_listing(lower: Values, upper: Values, cells: Cells) -> Listing:
    import awkward as ak

    def row(low: Values, high: Values, position: int) -> Row:
        low, high = low[position], high[position]
        if high is None:
            return str(position), "None", "None"
        if not isinstance(high, ak.Array):
            return str(position), *cells(float(low), float(high))
        inner = _ends(len(high), lambda i: row(low, high, i), _MOST_IN_A_LIST)
        lows, highs = (", ".join(item[side] for item in inner) for side in (1, 2))
        return str(position), f"[{lows}]", f"[{highs}]"

    empty = ak.count_nonzero(ak.flatten(upper, axis=None) == 0)
    caption = f"Interval of type {upper.type}" + _counted(empty=empty)
    return Listing(caption, _ends(len(upper), lambda i: row(lower, upper, i), _MOST_ROWS))


def _counted(**counts: Values) -> str:
    return "".join(f", {count} {what}" for what, count in counts.items() if count)


def _ends(size: int, row: Callable[[int], Row], most: int) -> list[Row]:
    if size <= most:
        return [row(i) for i in range(size)]
    edge = max(2, most // 4)
    return [*map(row, range(edge)), (_GAP, _GAP, _GAP), *map(row, range(size - edge, size))]
